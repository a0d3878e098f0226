"""Starts a new task or scenario, as a copy of one that passes every validity rule."""

import json
import re
from pathlib import Path

from evalledger.ledger.errors import BadInput
from evalledger.ledger.user_files import read_text, read_yaml_or_json
from evalledger.tasks.fixtures import fill, texts
from evalledger.tasks.manifest import NAME_PATTERN

_TEMPLATE = Path(__file__).with_name("template")
_SCENARIO = Path(__file__).with_name("scenario") / "example.yaml"


def new_task(folder: Path) -> list[str]:
    """Returns the paths that it wrote. The folder's name is the task's id."""
    name = folder.resolve().name
    if not re.fullmatch(NAME_PATTERN, name):
        raise BadInput(
            f"{name!r} cannot be a task's id.",
            "Name the folder with up to 64 letters, digits, dots, dashes or underscores.",
        )
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise BadInput(f"{folder} already exists.", "Give a new or an empty folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (NotADirectoryError, PermissionError) as error:
        raise BadInput(f"{folder} cannot be made: {error.strerror}.") from None
    files = texts(_TEMPLATE)
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(fill(text, id=name), "utf-8")
    return list(files)


def new_scenario(path: Path) -> list[str]:
    as_json = path.suffix.lower() == ".json"
    text = json.dumps(read_yaml_or_json(_SCENARIO), indent=2) if as_json else read_text(_SCENARIO)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise BadInput(f"{path} cannot be made: {error.strerror}.") from None
    return [path.name]
