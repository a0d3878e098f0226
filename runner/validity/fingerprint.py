"""A digest of what a generator gives. Run as a program, it shows what another process would get."""

import asyncio
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from hashlib import sha256

from evalledger.ledger.format.plan import Level
from evalledger.tasks.suite import load_suite
from evalledger.tasks.task import Task


def fingerprint(task: Task, seed: str, level: Level) -> str:
    instance = task.instance(seed, level)
    fixture = instance.fixture
    parts = instance.prompt, dict(instance.workspace), fixture.setup, sorted(fixture.decoys.items())
    return sha256(ascii(parts).encode()).hexdigest()


async def elsewhere(task: Task, seeds: Sequence[str], level: Level) -> list[str]:
    """With sets in another order, in another time zone."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, str(task.folder), level, *seeds),
        env={**os.environ, "PYTHONHASHSEED": "random", "TZ": "XXX-13"},
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
    )
    return (await process.communicate())[0].decode().split()


def _main(folder: str, level: str, *seeds: str) -> None:
    with redirect_stdout(sys.stderr):
        (task,) = load_suite(folder).tasks
        digests = [fingerprint(task, s, "hard" if level == "hard" else "standard") for s in seeds]
    print(*digests)


if __name__ == "__main__":
    _main(*sys.argv[1:])
