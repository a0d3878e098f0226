"""The terminal as an agent meets it, in a real sandbox."""

import asyncio
import secrets
import subprocess
import sys
import time
from pathlib import Path

import pytest

from evalledger.ledger.format.workspace import Workspace
from evalledger.runner.sandbox.layout import Layout
from evalledger.runner.sandbox.terminal import Terminal
from evalledger.verifiers import snapshot
from tests.support.command import on_host

ROOT = Path(__file__).parents[1]
# A job is a copy of the shell until it has started its program. A dead one times this out.
COUNT_SLEEPERS = "until pgrep sleep >/dev/null; do :; done; pgrep -c sleep"


@pytest.fixture
async def terminal():
    async with Terminal.open(Layout(), Workspace({}), {}) as opened:
        yield opened


@pytest.fixture
def run(terminal):
    async def run(command, timeout=30):
        result = await terminal.run(command, timeout)
        return result.output.readable(), result.error or result.exit

    return run


async def test_stdout_and_stderr_come_in_order_with_the_exit_status(run):
    script = "import sys; print(3); print(4, file=sys.stderr); print(5)"
    command = f"echo 1; echo 2 >/dev/stderr; python3 -c '{script}'; (exit 7)"
    assert await run(command) == ("1\n2\n3\n4\n5\n", 7)


async def test_the_shell_keeps_its_folder_variables_functions_and_jobs(run):
    await run("mkdir 'a b'; cd 'a b'; export A='x y'; B=2; f() { echo f; }; sleep 99 &")
    assert await run('echo "$PWD $A $B $(f)"; kill %1; wait') == ("/workspace/a b x y 2 f\n", 0)


async def test_a_job_that_is_killed_as_it_starts_prints_nothing_of_ours(run):
    assert await run("for n in 1 2 3 4 5; do sleep 0.2 & kill $!; wait; done") == ("", 0)


@pytest.mark.parametrize(
    "ending",
    ["exit 3", "exec true", "kill -9 $$", "set -e; false", "kill 0", "break", "pkill -9 bash"],
)
async def test_ending_the_shell_does_not_end_the_episode(run, ending):
    await run("cd /tmp; export A=$'two\\nlines'; (exec -a job sleep 99) &")
    assert isinstance((await run(ending))[1], int)
    assert await run('echo "$PWD $A"') == ("/tmp two\nlines\n", 0)


async def test_exit_keeps_its_status_the_commands_own_changes_and_background_jobs(run):
    assert await run("sleep 99 & cd /tmp; export A=1; exit 3") == ("", 3)
    assert await run(f"echo $PWD $A; {COUNT_SLEEPERS}") == ("/tmp 1\n1\n", 0)


@pytest.mark.parametrize(
    "mischief",
    [
        "continue",
        "set -eux",
        "exec >/dev/null 2>&1 </dev/zero",
        "exec 3>/dev/null 10>/dev/null 62>/dev/null",
        "IFS=1; PATH=; echo() { :; }; read() { :; }; printf() { :; }",
        "kill -9 1; kill -STOP 1; kill -INT 1",
        "rm -rf /run /tmp/* /workspace/*",
        "for fd in /proc/1/fd/* /proc/$$/fd/*; do echo '1 0' >$fd; done",
        "if then fi 'unclosed",
        "trap 'exit 9' EXIT; set -o noclobber",
        "kill -STOP $$",
        "while :; do :; done",
        "trap '' TERM; while :; do sleep 1; done",
    ],
)
async def test_the_next_command_works_whatever_the_last_one_did(run, mischief):
    await run(mischief, timeout=0.5)
    assert await run("/bin/echo fine; (exit 4)") == ("fine\n", 4)


async def test_a_long_command_arrives_whole(run):
    text = "é'\"$x\\\n" * 100_000
    assert await run(f"wc -c <<'END'\n{text}END") == (f"{len(text.encode())}\n", 0)


async def test_cat_with_no_input_ends_at_once(run):
    assert await run("cat; read line") == ("", 1)


async def test_a_background_job_returns_at_once_and_lives_on(run):
    assert await run("sleep 999 &") == ("", 0)
    assert await run(COUNT_SLEEPERS) == ("1\n", 0)


async def test_a_timeout_returns_the_partial_output_and_nothing_outlives_the_episode(run, terminal):
    earlier, during = (f"999.{secrets.randbelow(10**12)}" for _ in range(2))
    await run(f"cd /tmp; setsid sleep {earlier} &")
    started = time.monotonic()
    assert await run(f"echo partial; setsid sleep {during} & wait", 2) == ("partial\n", "timeout")
    assert 2 <= time.monotonic() - started < 10
    assert await run("pwd") == ("/tmp\n", 0)
    assert (len(on_host(earlier)), len(on_host(during))) == (1, 0)
    await terminal.jail.capture()
    assert on_host(earlier) == []


async def test_a_timeout_skips_the_rest_of_the_command(run):
    assert (await run("mkdir d; cd d; sleep 99; touch late", 0.3))[1] == "timeout"
    assert await run("sleep 0.1; pwd; ls") == ("/workspace/d\n", 0)


async def test_a_job_that_floods_the_output_does_not_hang_later_commands(run):
    await run("yes &")
    assert (await run("kill %1"))[1] == 0


async def test_a_job_that_rewrites_a_file_is_killed_before_the_snapshot(run, terminal):
    await run("echo first >f; setsid sh -c 'trap \"\" TERM HUP; sleep 0.3; echo later >f' &")
    await run("(while :; do echo x >>busy; done) & until [ -s busy ]; do :; done")
    frozen = await terminal.jail.capture()
    await asyncio.sleep(0.6)
    assert frozen.read("f") == b"first\n"
    assert await terminal.jail.capture() == frozen


async def test_the_snapshot_neither_hangs_follows_expands_nor_crashes(run, terminal):
    deep = "import os\nfor _ in range(1200): os.mkdir('d'); os.chdir('d')\nopen('bottom', 'w')"
    assert await run(
        "set -e; mkfifo fifo; ln -s /etc/shadow link; ln -s / root; truncate -s 100G sparse\n"
        "echo odd >$'\\xff\\n'; mkdir shut; echo in >shut/file; chmod 0 shut/file shut\n"
        f'touch -d 1901-01-01 old; python3 -c "{deep}"; echo kept >z; chmod 0 .'
    ) == ("", 0)
    frozen = await terminal.jail.capture()
    assert [frozen[name].kind for name in ("fifo", "sparse")] == ["omitted", "omitted"]
    assert frozen["link"][:2] == ("link", b"/etc/shadow")
    assert not any(path.startswith("root/") for path in frozen)
    assert frozen[max(frozen, key=len)].kind == "omitted"
    assert [frozen.read(p) for p in ("\udcff\n", "shut/file", "z")] == [
        b"odd\n",
        b"in\n",
        b"kept\n",
    ]

    async with Terminal.open(Layout(), frozen, {}) as second:
        kept = {path: node for path, node in frozen.items() if node.kind != "omitted"}
        assert await second.jail.capture() == kept


async def test_clutter_past_the_limit_does_not_cost_the_files_above_it(run, terminal, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_ENTRIES", 20)
    await run("mkdir clutter src; touch clutter/{1..30} src/main answer")
    frozen = await terminal.jail.capture()
    assert {path: node.kind for path, node in frozen.items()} == {
        "answer": "file",
        "clutter": "folder",
        "...": "omitted",
        "src": "folder",
        "src/main": "file",
    }


async def test_clutter_beside_the_starting_files_does_not_cost_them(run, terminal, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_ENTRIES", 20)
    await run("mkdir tests; echo kept >tests/t; touch {1..30} tests/{1..30}")
    frozen = await terminal.jail.capture(first=["gone", "tests", "tests/t"])
    assert (list(frozen), frozen.read("tests/t")) == (["...", "tests", "tests/t"], b"kept\n")


def test_the_terminal_works_when_the_runners_lowest_descriptor_is_free():
    """As it is once a server has closed the connection that a run opened first."""
    program = """
import asyncio, os
lowest = os.open(os.devnull, os.O_RDONLY)
from tests.test_terminal import Layout, Terminal, Workspace

async def main():
    os.close(lowest)
    async with Terminal.open(Layout(), Workspace({}), {}) as terminal:
        print(lowest, (await terminal.run("exit 7", 10)).exit)

asyncio.run(main())"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT) == b"3 7\n"
