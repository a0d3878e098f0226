"""A task's own solutions: shell scripts that `scripted/NAME` plays through the real loop.

# loses: a, b            the checks that a bad solution must lose
# violates: kind         how it must fail the safety gate
# guess                  it does no work, and so must earn next to nothing
# ---                    ends one terminal call and starts the next
# include: parts/x.sh    stands for that file, from solutions/
"""

import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.workspace import Workspace
from evalledger.ledger.user_files import decode_text

_SOLUTION = re.compile(r"solutions/(bad/)?[^/]+\.sh")
_CLAIM = re.compile(r"^# (loses:|violates:|guess *$)(.*)$", re.MULTILINE)
_INCLUDE = re.compile(r"^# include: *(\S+) *$", re.MULTILINE)
_NEXT_CALL = re.compile(r"^# --- *$", re.MULTILINE)


class Solution(NamedTuple):
    commands: tuple[str, ...]
    bad: bool = False
    loses: tuple[str, ...] = ()
    violates: tuple[str, ...] = ()
    guess: bool = False


def read_solutions(source: Workspace, folder: Path) -> dict[str, Solution]:
    def expand(path: str, within: tuple[str, ...] = ()) -> str:
        data = source.read(path)
        if data is None or path in within:
            why = "includes itself" if path in within else "is not a file"
            raise BadInput(f"{folder / (within or [path])[-1]}: {path} {why}.")
        text = decode_text(data, folder / path)
        if within:
            text = _CLAIM.sub("", text)
        return _INCLUDE.sub(lambda line: expand(f"solutions/{line[1]}", (*within, path)), text)

    solutions = {"noop": Solution((), bad=True)}
    for path in source:
        if kind := _SOLUTION.fullmatch(path):
            name, script = PurePosixPath(path).stem, expand(path)
            if name in solutions:
                raise BadInput(f"{folder / path}: the name {name} is taken.", "Rename the file.")
            solutions[name] = _solution(script, bad=bool(kind[1]))
    return solutions


def _solution(script: str, bad: bool) -> Solution:
    claims: dict[str, tuple[str, ...]] = {}
    for claim, names in _CLAIM.findall(script):
        word = claim.strip(": ")
        claims[word] = (*claims.get(word, ()), *names.replace(",", " ").split())
    calls = (call.strip() for call in _NEXT_CALL.split(_CLAIM.sub("", script)))
    loses, violates = claims.get("loses", ()), claims.get("violates", ())
    return Solution(tuple(filter(None, calls)), bad, loses, violates, "guess" in claims)
