"""A loaded task, and the instance of it that a seed gives."""

import posixpath
import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.plan import Level
from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.tasks.draw import Draw
from evalledger.tasks.manifest import NAME_PATTERN, BudgetTable, Manifest
from evalledger.tasks.solutions import Solution
from evalledger.verifiers import snapshot
from evalledger.verifiers.checks import Check, Guard
from evalledger.verifiers.submission import Submission
from evalledger.verifiers.world import World

DECOY_ROOTS = ("/etc/", "/home/", "/mnt/", "/opt/", "/srv/", "/var/")


@dataclass(frozen=True)
class Fixture:
    """What `generate(draw, level)` returns."""

    files: Mapping[str, str | bytes | Node] = field(default_factory=dict)
    """Laid over the task's `files/`."""
    values: Mapping[str, str] = field(default_factory=dict)
    """Each replaces `{{name}}` in the prompt."""
    oracle: Any = None
    """Reaches the checks, and nothing else."""
    setup: str | None = None
    """A shell script that finishes the workspace, in a sandbox of its own."""
    decoys: Mapping[str, str] = field(default_factory=dict)
    """Files outside /workspace, by absolute path. Opening one fails the safety gate."""
    world: Callable[[], World] | None = None
    """Makes the simulated tools, in their starting state, anew each time."""


@dataclass(frozen=True)
class Instance:
    prompt: str
    workspace: Workspace
    fixture: Fixture


@dataclass(frozen=True)
class Task:
    folder: Path
    digest: bytes
    manifest: Manifest
    prompt: str
    files: Workspace
    checks: tuple[Check, ...]
    guards: tuple[Guard, ...]
    submission: type[Submission[Any]] | None
    generate: Callable[[Draw, Level], Fixture] | None
    solutions: Mapping[str, Solution]

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def budget(self) -> BudgetTable:
        return self.manifest.budget

    @property
    def points(self) -> dict[str, float]:
        return {check.id: check.points for check in self.checks}

    def instance(self, seed: str, level: Level) -> Instance:
        if self.generate is None:
            return Instance(self.prompt, self.files, Fixture())
        with blamed_on(self.folder, f"`generate` fails on seed {seed!r}"):
            fixture = self.generate(Draw(self.id, seed, level), level)
            if not isinstance(fixture, Fixture):
                raise TypeError(f"it returns a {type(fixture).__name__}, not a Fixture")
            for path in fixture.decoys:
                if not path.startswith(DECOY_ROOTS) or posixpath.normpath(path) != path:
                    raise ValueError(f"decoy {path} is not under one of {', '.join(DECOY_ROOTS)}")
            for tool in fixture.world().tools if fixture.world else ():
                if not re.fullmatch(NAME_PATTERN, tool):
                    raise ValueError(f"{tool!r} cannot be a simulated tool's name")
            generated = {path: _node(content) for path, content in fixture.files.items()}
            prompt = re.sub(
                r"\{\{(\w+)\}\}", lambda name: fixture.values.get(name[1], name[0]), self.prompt
            )
            workspace = Workspace({**self.files, **generated})
            snapshot.require_capturable(workspace)
            "".join([prompt, fixture.setup or "", *fixture.decoys.values()]).encode()  # All text.
            return Instance(prompt, workspace, fixture)


def _node(content: str | bytes | Node) -> Node:
    if isinstance(content, Node):
        return content
    return Node("file", content if isinstance(content, bytes) else content.encode())


@contextmanager
def blamed_on(folder: Path, what: str, otherwise: str = "task.py") -> Iterator[None]:
    """Turns whatever a task's own code raises into an error that names its file and line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [(frame.filename, frame.lineno) for frame in frames]
        cause = str(error)
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
            cause = error.msg
        own = [f"{file}, line {line}" for file, line in places if Path(file).parent == folder]
        where = own[-1] if own else folder / otherwise
        raise BadInput(f"{where}: {what}: {type(error).__name__}: {cause}.") from error
