"""Finds the tasks and scenarios that a suite's name or path stands for."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from evalledger.ledger.errors import BadInput
from evalledger.ledger.user_files import read_yaml_or_json
from evalledger.tasks.loader import load_task
from evalledger.tasks.manifest import read_manifest
from evalledger.tasks.task import Task

if TYPE_CHECKING:
    from evalledger.tasks.scenario.scenario import Scenario

BUILT_IN = {name: Path(__file__).resolve().parent / name for name in ("terminal", "reliability")}
SCENARIO_SUFFIXES = ".yaml", ".yml", ".json"


class LoadedSuite(NamedTuple):
    name: str
    source: str
    """Finds the suite again, from any working directory."""
    tasks: list[Task]
    scenarios: "list[Scenario]"
    whole: bool
    folders: list[Path]
    """Where hidden material lies, that of tasks left out too."""

    @property
    def members(self) -> "list[Task | Scenario]":
        return [*self.tasks, *self.scenarios]

    def only(self, id: str) -> "LoadedSuite":
        return self._replace(
            tasks=[task for task in self.tasks if task.id == id],
            scenarios=[scenario for scenario in self.scenarios if scenario.id == id],
        )


class _Found(NamedTuple):
    id: str
    path: Path
    load: "Callable[[], Task | Scenario]"


def load_suite(name: str, only: Sequence[str] = ()) -> LoadedSuite:
    root = BUILT_IN.get(name) or Path(name).expanduser().resolve()
    if root.name == "task.toml":
        root = root.parent
    found = _by_id(root, name)
    if unknown := [task for task in only if task not in found]:
        raise BadInput(f"{name} has no task {unknown[0]!r}.", f"It has: {', '.join(found)}.")
    members = [member.load() for member in found.values() if member.id in only or not only]
    # A user's folder named `terminal` must not pass for the built-in suite.
    label = name if name in BUILT_IN else f"./{root.name}"
    folders = [m.path.parent.resolve() for m in found.values() if m.path.name == "task.toml"]
    return LoadedSuite(
        name=label.encode(errors="replace").decode(),
        source=name if name in BUILT_IN else str(root),
        tasks=[member for member in members if isinstance(member, Task)],
        scenarios=[member for member in members if not isinstance(member, Task)],
        whole=len(members) == len(found),
        folders=[root, *folders],
    )


def _by_id(root: Path, name: str) -> dict[str, _Found]:
    found: dict[str, _Found] = {}
    for member in (*_tasks(root), *_scenarios(root, built_in=name in BUILT_IN)):
        if other := found.get(member.id):
            raise BadInput(f"{member.path}: the id {member.id} is also that of {other.path}.")
        found[member.id] = member
    if not found:
        what = (
            "holds no task.toml and no scenario" if root.is_dir() else "is not a suite or a folder"
        )
        raise BadInput(
            f"{name} {what}.",
            f"Give a built-in suite ({', '.join(BUILT_IN)}), a task's folder, a scenario's YAML "
            "or JSON file, or a folder of those.",
        )
    return found


def _tasks(root: Path) -> Iterator[_Found]:
    for path in list(root.glob("task.toml")) or sorted(root.glob("*/task.toml")):
        manifest = read_manifest(path)
        yield _Found(manifest.id, path, partial(load_task, path.parent.resolve(), manifest))


def _scenarios(root: Path, built_in: bool) -> Iterator[_Found]:
    paths = [path for path in _files(root) if path.suffix.lower() in SCENARIO_SUFFIXES]
    if not paths:
        return
    from evalledger.tasks.scenario.file import Bases, extended, is_a_scenario  # Slow to import.
    from evalledger.tasks.scenario.loader import load_scenario, scenario_id

    bases: Bases = {}

    def read(path: Path) -> "Scenario":
        return load_scenario(path, *extended(path, read_yaml_or_json(path), bases))

    for path in paths:
        if built_in:  # Its name is its id, so it is read only if it is asked for.
            yield _Found(path.stem, path, partial(read, path))
            continue
        try:
            data = read_yaml_or_json(path) if path.stat().st_size else None
        except BadInput as error:
            advice = "If it is no scenario, move it or start its name with _."
            raise BadInput(str(error), "" if path == root else advice) from None
        if path == root or is_a_scenario(data):
            written, file = extended(path, data, bases)
            yield _Found(scenario_id(path, file), path, partial(load_scenario, path, written, file))


def _files(root: Path) -> list[Path]:
    """In the folder and in those within it, but for tasks' folders and shared files."""
    if root.is_file() or (root / "task.toml").exists():
        return [root] * root.is_file()
    inside = sorted([*root.glob("[!._]*"), *root.glob("[!._]*/[!._]*")])
    return [p for p in inside if p.is_file() and not (p.parent / "task.toml").exists()]
