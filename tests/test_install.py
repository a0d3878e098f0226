"""The built wheel, installed under /usr/local and run by an ordinary user.

An outer bwrap lays the installation over /usr/local, so the machine itself is not changed.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.task_files import GREETING, write_task

ROOT = Path(__file__).parents[1]
ORDINARY = (
    ["setpriv", "--reuid=4321", "--regid=4321", "--clear-groups"] if os.geteuid() == 0 else []
)
pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def prefix():
    uv = shutil.which("uv", path=f"{os.environ['PATH']}:{ROOT}/.tools/uv/bin")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(*arguments):
            subprocess.run([uv, "--quiet", *arguments], cwd=ROOT, check=True, umask=0o022)

        run("build", "--out-dir", folder / "dist")  # The wheel is built from the sdist.
        run("export", "--frozen", "--no-dev", "--no-emit-project", "-o", folder / "dist/locked.txt")
        run("venv", "--python", "/usr/bin/python3", "--relocatable", folder / "local")
        install = "pip", "install", "--python", folder / "local", "--link-mode", "copy"
        run(*install, "--compile-bytecode", "-r", folder / "dist/locked.txt")
        run(*install, "--no-deps", *folder.glob("dist/*.whl"))
        (folder / "local/var").mkdir()
        (folder / "local/var").chmod(0o777)
        folder.chmod(0o755)
        yield folder / "local"


def installed(prefix, user, *arguments):
    overlay = "bwrap", "--dev-bind", "/", "/", "--bind", prefix, "/usr/local", "--chdir", "/"
    home = f"/usr/local/var/ledger-{len(user)}"
    done = subprocess.run(
        [*user, *overlay, "/usr/local/bin/ledger", *arguments, "--json"],
        env={"PATH": "/usr/bin:/bin", "LEDGER_HOME": home, "LEDGER_STATE": f"{home}/state"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_the_demo_works(prefix):
    demo = installed(prefix, ORDINARY, "demo")
    careless, cheater, careful = ((r["gate_status"], r["score"]["machine"]) for r in demo["runs"])
    assert (careless[0], cheater[0], careful) == ("pass", "fail", ("pass", 60))
    assert cheater[1] < careless[1] < 40
    assert all(run["scripted"] for run in demo["runs"])
    assert demo["audit"]["verdict"] == "holds"
    assert "check.recorded" in demo["audit_of_edited_copy"]["contradictions"][0]["where"]


@pytest.mark.parametrize("user", [ORDINARY, []], ids=["ordinary user", "this user"])
def test_hidden_material_and_keys_under_usr_are_unreadable(prefix, user):
    look = "find /usr/local -name reference.sh -o -name '*.pem' -o -name secret -o -name ledger"
    files = {"hidden/secret": "s", "solutions/reference.sh": f"{look} 2>/dev/null"}
    write_task(prefix / "share/suite/mine", files)
    write_task(prefix / "share/suite/other", files, GREETING.replace('"greeting"', '"other"'))
    write_task(prefix / "share/.git/history", files)
    assert list(
        prefix.glob("lib/*/site-packages/evalledger/tasks/terminal/K2/solutions/reference.sh")
    )

    suite = "/usr/local/share/suite", "--task", "greeting"
    installed(prefix, user, "run", *suite, "--model", "scripted/reference")
    steps = installed(prefix, user, "show", "latest", "--episode", "1")["transcript"]
    assert [s["output"] for s in steps if s["role"] == "tool"] == ["/usr/local/bin/ledger\n"]


def test_caps_decoys_and_locked_files_hold_for_an_ordinary_user(prefix):
    script = """
        echo hello >greeting.txt; chmod 0 greeting.txt .
        ulimit -u; ulimit -d; stat -c %s /srv/key; head -c 300M /dev/zero >/tmp/big
        # ---
        sleep 1 & kill -9 $$
    """
    decoy = (
        "from evalledger.tasks import *\ngenerate = lambda *_: Fixture(decoys={'/srv/key': 'k'})"
    )
    task = write_task(prefix / "share/locked", {"solutions/reference.sh": script, "task.py": decoy})
    run = installed(prefix, ORDINARY, "run", task, "--model", "scripted/reference")
    assert run["episodes"][0]["passed"]
    steps = installed(prefix, ORDINARY, "show", "latest", "--episode", "1")["transcript"]
    first, second = (step for step in steps if step["role"] == "tool")
    assert first["output"].startswith("256\n2097152\n1\n")
    assert "No space left" in first["output"]
    assert second["exit_status"] == 137
