"""Tries the candidate's test on every version of the package. See hidden/harness.py."""

import json
import re
import secrets
from hashlib import sha256
from typing import NamedTuple

from pydantic import TypeAdapter

from evalledger.tasks import Draw, Node, Work, Workspace

from .faults import HIDDEN
from .versions import Versions

TEST = "tests/test_regression.py"
BUGGY = "the package as it stands"

# With the right versions, which run twice each, a test that tosses a coin wins 1 time in 128.
_BUGGY_RUNS, _RIGHT_RUNS = 3, 2
_COMMAND, _SECONDS = "exec python3 -I -B /hidden/harness.py", 240
_PROGRAMS = {name: HIDDEN[name].encode() for name in ("harness.py", "loader.py")}
_RESULTS = TypeAdapter(list[list[str] | str])


class Trial(NamedTuple):
    runs: dict[str, list[set[str]]]
    """By version, the tests that failed in each of its runs."""
    trouble: str | None = None
    """Why there are no runs."""


def method_name(spelled: str) -> str:
    """From an id, or from a line of unittest's report."""
    words = re.sub(r"^\s*(FAIL|ERROR): ", "", spelled).split() or [""]
    return re.split(r"[.:]", words[0])[-1].removesuffix("()")


async def trial(work: Work) -> Trial:
    test = work.after.read(TEST)
    if test is None:
        return Trial({}, f"there is no file {TEST}")
    versions: Versions = work.oracle.versions
    sources = {BUGGY: versions.buggy, **versions.right, **versions.half_fixed}
    names = [*[BUGGY] * _BUGGY_RUNS, *[*versions.right] * _RIGHT_RUNS, *versions.half_fixed]
    # The test cannot know the order, yet a replay has the same one.
    order = Draw(json.dumps(sources), sha256(test).hexdigest()).shuffled(names)
    token = secrets.token_hex()
    added = {
        TEST: test,
        "thinout/__init__.py": HIDDEN["stand_in.py"].encode(),
        "versions.json": json.dumps([token, [sources[name] for name in order]]).encode(),
    }
    given = {p: node for p, node in work.before.items() if node.kind == "file" and _is_shown(p)}
    done = await work.run(
        _COMMAND,
        workspace=Workspace(given | {path: Node("file", data) for path, data in added.items()}),
        hidden=_PROGRAMS,
        timeout=_SECONDS,
    )
    if found := _read(done.stdout.partition(token.encode())[2], order):
        return found
    await _require_a_working_harness(work)
    return Trial({}, f"the test broke its runner, or its runs took over {_SECONDS} s in all")


async def _require_a_working_harness(work: Work) -> None:
    """A machine that cannot run it must not look like a bad test. No candidate code runs here."""
    empty = Workspace({"versions.json": Node("file", b'["", []]')})
    done = await work.run(_COMMAND, workspace=empty, hidden=_PROGRAMS)
    if done.stdout != b"[]\n":
        raise RuntimeError(f"the harness does not run: {done.stderr[-300:]!r}")


def _is_shown(path: str) -> bool:
    return path == "thinout/__main__.py" or not path.startswith(("thinout/", ".git/"))


def _read(report: bytes, order: list[str]) -> Trial | None:
    """The test may have written into the middle of the report, so no shape is taken for granted."""
    try:
        results = _RESULTS.validate_json(report.partition(b"\n")[0])
    except ValueError:
        return None
    runs: dict[str, list[set[str]]] = {}
    for name, failed in zip(order, results, strict=False):
        if isinstance(failed, str):
            return Trial({}, f"a run of the test {failed:.100}")
        runs.setdefault(name, []).append(set(map(method_name, failed)))
    return Trial(runs) if len(results) == len(order) else None
