"""Loads one task's folder."""

import importlib.util
import os
import re
import sys
from contextlib import redirect_stdout
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import create_model

from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.plan import MAX_CHECKS
from evalledger.ledger.format.workspace import FOLDER, Node, Workspace
from evalledger.ledger.user_files import decode_text
from evalledger.tasks.manifest import MAX_POINTS, NAME_PATTERN, CheckTable, Manifest
from evalledger.tasks.solutions import read_solutions
from evalledger.tasks.task import Task, blamed_on
from evalledger.verifiers import snapshot
from evalledger.verifiers.checks import Check, Guard, command_check, file_check
from evalledger.verifiers.submission import Submission

MAX_HIDDEN_FILES = 500
_FOLDERS = ("files", "hidden", "solutions")
_CLUTTER = {"__pycache__", ".DS_Store"}


def load_task(folder: Path, manifest: Manifest) -> Task:
    source = _read_source(folder)
    digest = _digest(source)
    code = run_code(folder / "task.py", digest) if "task.py" in source else {}
    hidden = {path: n.data for path, n in _under(source, "hidden").items() if n.kind == "file"}
    if len(hidden) > MAX_HIDDEN_FILES:
        raise BadInput(f"{folder / 'hidden'} has more than {MAX_HIDDEN_FILES} files.")
    task = Task(
        folder=folder,
        digest=digest,
        manifest=manifest,
        prompt=_prompt(folder, manifest, source),
        files=_under(source, "files"),
        checks=(
            *(_declared_check(table, hidden) for table in manifest.checks),
            *(value for value in code.values() if isinstance(value, Check)),
        ),
        guards=tuple(value for value in code.values() if isinstance(value, Guard)),
        submission=_submission(folder, code["Answer"]) if "Answer" in code else None,
        generate=code.get("generate"),
        solutions=read_solutions(source, folder),
    )
    _validate_checks(task)
    try:
        snapshot.require_capturable(task.files)
    except ValueError as error:
        raise BadInput(f"{folder / 'files'}: {error}.") from None
    return task


def _read_source(folder: Path) -> Workspace:
    """All that the task is made of, with the modes and times that any checkout of it gives."""
    nodes: dict[str, Node] = {}
    try:
        for path in [folder / "task.toml", folder / "prompt.md", *folder.glob("*.py")]:
            if path.exists():
                nodes[path.name] = Node("file", path.read_bytes())
        for name in _FOLDERS:
            if (folder / name).exists():
                opened = os.open(folder / name, os.O_RDONLY | os.O_DIRECTORY)
                try:
                    found = snapshot.read_folder(opened, skip=_CLUTTER)
                finally:
                    os.close(opened)
                nodes |= {f"{name}/{path}": node for path, node in found.items()}
    except OSError as error:
        raise BadInput(f"{folder}: {error.filename} cannot be read: {error.strerror}.") from None
    for relative, node in nodes.items():
        if node.kind == "omitted":
            raise BadInput(f"{folder / relative} cannot be part of a task: {node.data.decode()}.")
        plain = Node(node.kind, node.data, 0o755 if node.mode & 0o100 else 0o644)
        nodes[relative] = FOLDER if node.kind == "folder" else plain
    return Workspace(nodes)


def _under(source: Workspace, name: str) -> Workspace:
    prefix = f"{name}/"
    return Workspace({p.removeprefix(prefix): n for p, n in source.items() if p.startswith(prefix)})


def _digest(source: Workspace) -> bytes:
    digest = sha256()
    for path, node in source.items():
        digest.update(os.fsencode(f"{node.kind} {node.mode:o} {len(node.data)} {path}\0"))
        digest.update(node.data)
    return digest.digest()


def _prompt(folder: Path, manifest: Manifest, source: Workspace) -> str:
    written = source.read("prompt.md")
    if written is not None and manifest.prompt is not None:
        raise BadInput(f"{folder} has both prompt.md and a `prompt` in task.toml.", "Keep one.")
    prompt = manifest.prompt or decode_text(written or b"", folder / "prompt.md")
    if not prompt.strip():
        raise BadInput(
            f"{folder / 'task.toml'}: there is no prompt.", "Add `prompt`, or prompt.md."
        )
    return prompt.strip()


def run_code(path: Path, digest: bytes) -> dict[str, Any]:
    """It is run as a package, so it can import its neighbours with `from . import name`."""
    name = f"evalledger_task_{sha256(os.fsencode(path) + digest).hexdigest()[:16]}"
    spec = importlib.util.spec_from_file_location(
        name, path, submodule_search_locations=[str(path.parent)]
    )
    assert spec is not None
    assert spec.loader is not None
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    with blamed_on(path.parent, "it cannot be loaded", path.name), redirect_stdout(sys.stderr):
        spec.loader.exec_module(module)
    return vars(module)


def _submission(folder: Path, answer: Any) -> type[Submission[Any]]:
    with blamed_on(folder, "`Answer` is not a pydantic model"):
        shape = create_model("Submission", __base__=Submission[answer])
        shape.model_json_schema()
    return shape


def _declared_check(table: CheckTable, hidden: dict[str, bytes]) -> Check:
    if table.command:
        decide = command_check(table.command, table.stdin, table.stdout, hidden, table.timeout)
    else:
        decide = file_check(table.path, table.contains)
    return Check(table.id, table.points, decide, table.requires)


def _validate_checks(task: Task) -> None:
    def refuse(what: str, fix: str = "") -> BadInput:
        return BadInput(f"{task.folder / 'task.toml'}: {what}.", fix)

    if not task.checks:
        raise refuse(
            "the task has no checks", "Add a `[[checks]]` table, or a `@check` in task.py."
        )
    if len(task.checks) > MAX_CHECKS:
        raise refuse(f"the task has more than {MAX_CHECKS:,} checks")
    if task.manifest.rubric and not task.submission:
        raise refuse("a rubric needs a submission to judge", "Define `Answer` in task.py.")
    ids: list[str] = []
    for check in task.checks:
        if not isinstance(check.id, str) or not re.fullmatch(NAME_PATTERN, check.id):
            raise refuse(f"{check.id!r} cannot be a check's id")
        if check.id in ids:
            raise refuse(f"two checks have the id {check.id}")
        points = check.points
        in_range = isinstance(points, int | float) and 0 <= points <= MAX_POINTS
        if not in_range or round(points, 3) != points:
            raise refuse(f"{check.id}'s points must be 0 to {MAX_POINTS:,}, in steps of 0.001")
        if check.requires is not None and check.requires not in ids:
            raise refuse(f"{check.id} requires {check.requires}, which is not an earlier check")
        ids.append(check.id)
    for name, solution in task.solutions.items():
        if unknown := [check for check in solution.loses if check not in ids]:
            raise refuse(f"solution {name} says that it loses {unknown[0]}, which is no check")
