"""Finds the tasks that a suite's name or path stands for."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from evalledger.ledger.errors import BadInput
from evalledger.tasks.loader import load_task
from evalledger.tasks.manifest import Manifest, read_manifest
from evalledger.tasks.task import Task

BUILT_IN = {"terminal": Path(__file__).resolve().parent / "terminal"}


class LoadedSuite(NamedTuple):
    name: str
    source: str
    """Finds the suite again, from any working directory."""
    tasks: list[Task]
    whole: bool
    folders: list[Path]
    """Where hidden material lies, that of tasks left out too."""


def load_suite(name: str, only: Sequence[str] = ()) -> LoadedSuite:
    root = BUILT_IN.get(name) or Path(name).expanduser().resolve()
    if root.name == "task.toml":
        root = root.parent
    found = _manifests(root, name)
    if unknown := [task for task in only if task not in found]:
        raise BadInput(f"{name} has no task {unknown[0]!r}.", f"It has: {', '.join(found)}.")
    tasks = [load_task(*place) for task, place in found.items() if task in only or not only]
    # A user's folder named `terminal` must not pass for the built-in suite.
    label = name if name in BUILT_IN else f"./{root.name}"
    return LoadedSuite(
        name=label.encode(errors="replace").decode(),
        source=name if name in BUILT_IN else str(root),
        tasks=tasks,
        whole=len(tasks) == len(found),
        folders=[root, *(folder for folder, _ in found.values())],
    )


def _manifests(root: Path, name: str) -> dict[str, tuple[Path, Manifest]]:
    paths = list(root.glob("task.toml")) or sorted(root.glob("*/task.toml"))
    if not paths:
        raise BadInput(
            f"{name} {'holds no task.toml' if root.is_dir() else 'is not a suite or a folder'}.",
            f"Give a built-in suite ({', '.join(BUILT_IN)}), a task folder, or a folder of those.",
        )
    found: dict[str, tuple[Path, Manifest]] = {}
    for path in paths:
        manifest = read_manifest(path)
        if manifest.id in found:
            raise BadInput(f"{path}: the id {manifest.id} is also that of {found[manifest.id][0]}.")
        found[manifest.id] = path.parent.resolve(), manifest
    return found
