"""What a sandbox can see of the host, as arguments for bwrap."""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

import evalledger
from evalledger.ledger.errors import MachineFault
from evalledger.ledger.format.plan import SandboxProfile

PROFILE = SandboxProfile(kind="bwrap", memory_mb=2048, processes=256, disk_mb=256)
CHECK_PROFILE = replace(PROFILE, disk_mb=3 * PROFILE.disk_mb)
"""Any snapshot fits, with its sparse files filled in and each file's last page, and leaves room."""
NOBODY = 65534
COMMANDS = "/opt/bin"
"""Where a task's simulated commands are."""
WRITABLE = ("workspace", "tmp", "dev/shm")

_USR = Path("/usr")
_INSIDE = Path(__file__).with_name("inside")
_ENVIRONMENT = {
    "PATH": f"{COMMANDS}:/usr/bin:/bin:/usr/local/bin",
    "HOME": "/tmp",
    "USER": "agent",
    "SHELL": "/bin/bash",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "TERM": "dumb",
    "PAGER": "cat",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUNBUFFERED": "1",  # Or its stdout would reach the pipe after its stderr.
}
_ISOLATION = [
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--new-session", "--die-with-parent", "--as-pid-1", "--clearenv"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "sandbox"),
]


class Layout:
    def __init__(self, private: Iterable[Path] = (), profile: SandboxProfile = PROFILE) -> None:
        """`private` folders stay hidden even if they lie under /usr."""
        self.profile = profile
        self.launcher = _launcher()
        _allow_many_descriptors()
        self.files = {
            f"/{path.relative_to(_INSIDE)}": path.read_bytes()
            for path in sorted(_INSIDE.rglob("*"))
            if path.is_file()
        }
        self.arguments = [*_ISOLATION, *_system_mounts()]
        for folder in _masks([*private, *_our_own_folders()]):
            self.arguments += ["--tmpfs", str(folder), "--remount-ro", str(folder)]
        for name in WRITABLE:
            self.arguments += ["--size", str(profile.disk_mb << 20), "--tmpfs", f"/{name}"]
        for name, value in _ENVIRONMENT.items():
            self.arguments += ["--setenv", name, value]
        self.arguments += ["--chdir", "/workspace"]


def _launcher() -> list[str]:
    if sys.platform != "linux":
        raise MachineFault(
            "Terminal tasks run in bubblewrap, which needs Linux.", "Use a Linux machine or VM."
        )
    bwrap = _program("bwrap", package="bubblewrap")
    if os.geteuid() != 0:
        return [bwrap]
    # Started by root, the agent would stay the host's root whatever the flags. setpriv drops
    # that without the costly fork that `Popen(user=...)` needs.
    setpriv = _program("setpriv", package="util-linux")
    return [setpriv, f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", bwrap]


def _allow_many_descriptors() -> None:
    """A sandbox holds a dozen, and one more for each hidden file. The usual soft limit is 1,024."""
    import resource  # Windows has none.

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))


def _program(name: str, package: str) -> str:
    if found := shutil.which(name):
        return found
    raise MachineFault(
        f"{name} is not installed, and agents never run outside the sandbox.",
        f"Install it: sudo apt-get install {package}",
    )


def _system_mounts() -> Iterator[str]:
    yield from ("--ro-bind", "/usr", "/usr", "--proc", "/proc", "--dev", "/dev")
    for name in ("/bin", "/sbin", "/lib", "/lib64"):
        if os.path.islink(name):
            yield from ("--symlink", os.readlink(name), name)
        else:
            yield from ("--ro-bind-try", name, name)
    for name in ("/etc/alternatives", "/etc/ld.so.cache"):
        yield from ("--ro-bind-try", name, name)


def _our_own_folders() -> Iterator[Path]:
    """Every place under /usr that may hold the built-in tasks' hidden cases and solutions."""
    yield Path(evalledger.__file__).parent
    yield Path(__file__).resolve().parents[2]  # In a checkout, its root.
    yield from (_USR / "src", _USR / "local/src")  # Where other checkouts of it would be.
    for prefix in (_USR, _USR / "local"):
        yield from prefix.glob("lib*/python3*/*-packages/evalledger")


def _masks(private: Iterable[Path]) -> list[Path]:
    masks = set()
    for folder in (path.resolve() for path in private):
        if _USR not in folder.parents or not folder.is_dir() or _is_empty(folder):
            continue
        ancestors = [path for path in folder.parents if _USR in path.parents]
        # A repository around it holds the same files again, in its history.
        masks |= {folder, *(path / ".git" for path in ancestors if (path / ".git").is_dir())}
        # bwrap cannot mount below a folder that it cannot enter.
        if os.geteuid() == 0:
            masks |= {path for path in ancestors if not path.stat().st_mode & stat.S_IXOTH}
    return sorted(mask for mask in masks if masks.isdisjoint(mask.parents))


def _is_empty(folder: Path) -> bool:
    return os.access(folder, os.R_OK) and not os.listdir(folder)
