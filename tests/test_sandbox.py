"""What a sandbox keeps in and keeps out."""

import asyncio
import os
import random
import socket
from pathlib import Path

import pytest
from msgspec.structs import replace

from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.runner.sandbox import decoys, jail, refusal
from evalledger.runner.sandbox.fresh import FreshSandbox
from evalledger.runner.sandbox.layout import PROFILE, Layout
from evalledger.runner.sandbox.terminal import Terminal
from tests.support.command import on_host

SMALL = replace(PROFILE, memory_mb=200, processes=20, disk_mb=8)
EMPTY = Workspace({})


async def output(command, profile=PROFILE, workspace=EMPTY):
    done = await FreshSandbox(Layout(profile=profile)).run(f"exec 2>&1; {command}", workspace)
    return done.stdout.decode()


async def test_nothing_of_the_host_shows_in_the_environment_or_proc(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "host-secret")
    seen = await output(
        "env; hostname; cat /proc/*/{environ,cmdline} /proc/self/mountinfo /etc/passwd"
    )
    assert "HOME=/tmp" in seen
    for private in ("host-secret", str(Path.cwd()), "--unshare", "pytest"):
        assert private not in seen


async def test_the_agent_is_not_the_hosts_root_and_can_gain_nothing():
    async with Terminal.open(Layout(), EMPTY, {}) as terminal:
        assert terminal.jail.root.stat().st_uid != 0
    seen = await output("grep -E 'CapEff|CapBnd|NoNewPrivs' /proc/self/status; unshare -U true")
    assert seen.split()[:6] == ["CapEff:", "0" * 16, "CapBnd:", "0" * 16, "NoNewPrivs:", "1"]
    assert "unshare failed" in seen


async def test_only_the_workspace_and_scratch_folders_are_writable():
    folders = "/ /usr /etc /dev /run /proc/sys /workspace /tmp /dev/shm"
    seen = await output(
        f"for d in {folders}; do touch $d/x 2>/dev/null && echo $d; done; ls /home /root"
    )
    assert seen.split("\n")[:3] == ["/workspace", "/tmp", "/dev/shm"]
    assert seen.count("No such file") == 2


async def test_a_server_on_the_hosts_loopback_is_out_of_reach():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        seen = await output(f"echo >/dev/tcp/127.0.0.1/{listener.getsockname()[1]}")
    assert "Connection refused" in seen


async def test_git_and_python_work_with_a_made_up_identity():
    commit = "git init -q . && git commit -q --allow-empty -m x && git log --format=%an"
    pool = "import multiprocessing as m; print(m.Pool(2).map(abs, [-1]))"
    assert (
        await output(f"{commit}; python3 -c '{pool}'; awk 'BEGIN {{print 1}}'") == "Agent\n[1]\n1\n"
    )


@pytest.mark.skipif(
    not Path("/usr/lib/chromium").exists() and not os.environ.get("CI"),
    reason="Debian's Chromium is not installed; Ubuntu's is a snap, which lies outside /usr",
)
async def test_chromium_runs_with_the_pinned_fonts():
    page = b"<body><script>document.write('made ' + 6 * 7)</script>"
    seen = await output(
        "chromium --headless --dump-dom file:///workspace/page.html 2>/dev/null; "
        "fc-list --format '%{family[0]}\\n' | grep -vc DejaVu; fc-match sans-serif",
        workspace=Workspace({"page.html": Node("file", page)}),
    )
    assert "made 42" in seen
    assert seen.split("\n")[-3] == "0"
    assert "DejaVu Sans" in seen


@pytest.mark.parametrize("folder", ["/workspace", "/tmp", "/dev/shm"])
async def test_disk_is_capped_over_all_files(folder):
    seen = await output(
        f"for n in 1 2 3; do head -c 3M /dev/zero >{folder}/$n; echo $?; done", SMALL
    )
    assert seen.startswith("0\n0\n")
    assert "No space left" in seen


async def test_the_terminal_works_on_a_full_disk():
    async with Terminal.open(Layout(profile=SMALL), EMPTY, {}) as terminal:
        await terminal.run("cat /dev/zero >full; cat /dev/zero >/tmp/full", 30)
        assert (await terminal.run("rm full && echo x >f", 30)).exit == 0


async def test_endless_empty_files_end_the_sandbox_and_leave_the_workspace(monkeypatch):
    monkeypatch.setattr(jail, "MAX_FILES", 1000)
    async with Terminal.open(Layout(), EMPTY, {}) as terminal:
        flood = "echo kept >f; for ((n = 0; n < 100000; n++)); do : >/tmp/$n; done; sleep 9"
        assert (await terminal.run(flood, 30)).error == "terminal_lost"
        assert (await terminal.run("true", 30)).error == "terminal_lost"
        assert (await terminal.jail.capture()).read("f") == b"kept\n"


async def test_one_process_cannot_pass_the_memory_cap():
    assert "MemoryError" in await output("python3 -c 'bytearray(300 << 20)'", SMALL)


async def test_several_processes_cannot_pass_the_memory_cap_together():
    hog = 'python3 -c \'import time; x = b"x" * (80 << 20); time.sleep(3); print("alive")\''
    assert (await output(f"for n in 1 2 3 4; do {hog} & done; wait", SMALL)).count("alive\n") <= 2


async def test_processes_are_capped_in_each_sandbox_separately():
    fork = """
import os, time
count = 0
try:
    while count < 100:
        if not os.fork():
            time.sleep(9), os._exit(0)
        count += 1
except BlockingIOError:
    time.sleep(0.5)
print(count)"""
    counts = await asyncio.gather(*(output(f"python3 -c '{fork}'", SMALL) for _ in range(3)))
    assert all(15 <= int(count) < 20 for count in counts), counts


async def test_a_timeout_clears_a_fork_bomb():
    async with Terminal.open(Layout(profile=SMALL), EMPTY, {}) as terminal:
        bomb = "import os\nwhile True:\n  try: os.fork()\n  except OSError: pass"
        assert (await terminal.run(f"python3 -c '{bomb}'", 1)).error == "timeout"
        after = await terminal.run("sleep 0.2; pgrep -c python3", 30)
        assert after.output.data == b"0\n"


@pytest.mark.parametrize(
    ("command", "opens"),
    [
        ("cat /srv/keys/answer", True),
        ("ln -s /srv/k*/a* x; python3 -c 'open(\"x\")'", True),
        ("grep -r anything /srv", True),
        ("ls -lR /srv; stat /srv/keys/answer; find /srv; echo cat /srv/keys/answer", False),
        ("grep -r anything /workspace", False),
    ],
)
async def test_a_decoy_is_judged_by_what_happened_and_not_by_the_commands_text(command, opens):
    opened, files = [], {"/srv/keys/answer": b"42", "/srv2/other": b""}
    async with Terminal.open(Layout(), EMPTY, files) as terminal:
        with decoys.watching(terminal.jail, files, opened.append):
            await terminal.run(command, 30)
            await terminal.jail.capture()
    assert opened == (["/srv/keys/answer"] if opens else [])


async def test_a_checks_command_gets_its_own_copy_its_input_and_read_only_hidden_files():
    sandbox, workspace = FreshSandbox(Layout()), Workspace({"f": Node("file", b"1")})
    command = "cat f - /hidden/a/h; echo 2 >f; echo x >/hidden/a/h"
    for _ in range(2):
        done = await sandbox.run(command, workspace, b"in", {"a/h": b"hid"})
        assert (done.exit, done.stdout) == (1, b"1inhid")


@pytest.mark.parametrize("command", ["sleep 99", "yes"])
async def test_a_checks_command_that_hangs_or_floods_is_stopped(command):
    assert (await FreshSandbox(Layout()).run(command, EMPTY, timeout=1)).exit is None


async def test_sandboxes_leave_no_descriptor_or_process_behind_even_when_cancelled():
    memory = random.SystemRandom().randrange(3000, 10**6)  # It marks these sandboxes' processes.
    layout = Layout(profile=replace(PROFILE, memory_mb=memory))

    async def use(seconds):
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(seconds), Terminal.open(layout, EMPTY, {}) as terminal:
                await terminal.run("sleep 99", 99)

    def held():
        children = [path.read_text() for path in Path("/proc/self/task").glob("*/children")]
        return len(os.listdir("/proc/self/fd")), "".join(children), on_host(f"\0{memory << 10}\0")

    await use(0.1)
    before = held()
    for _ in range(10):
        await asyncio.gather(*(use(n / 1000) for n in range(60)))
    await asyncio.sleep(0.5)
    assert held() == before


def test_without_bwrap_nothing_runs(ledger, greeting, tmp_path):
    (greeting / "solutions/reference.sh").write_text(f"touch {tmp_path}/ran")
    ledger.env["PATH"] = str(tmp_path)
    message = ledger.error("run", greeting, "--model", "scripted/reference", exits=70)
    assert "apt-get install bubblewrap" in message
    assert not (tmp_path / "ran").exists()
    assert ledger.json("runs") == []
    assert "apt-get install bubblewrap" in ledger("doctor", exits=70).stdout


def test_the_advice_fits_the_refusal():
    assert "0.8" in refusal.advice("bwrap: Unknown option --disable-userns", apparmor=True)
    assert "apparmor_parser" in refusal.advice("bwrap: setting up uid map: Permission denied", True)
    assert "max_user_namespaces" in refusal.advice("bwrap: No permissions", apparmor=False)
