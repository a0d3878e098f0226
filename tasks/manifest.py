"""task.toml."""

import posixpath
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from evalledger.ledger.user_files import Table, read_toml, validated
from evalledger.verifiers.work import CHECK_SECONDS

NAME_PATTERN = r"^\w[\w.+-]{0,63}$"
MAX_POINTS = 1_000_000

Name = Annotated[str, Field(pattern=NAME_PATTERN)]
Text = Annotated[str, Field(min_length=1)]
Seconds = Annotated[float, Field(gt=0, le=1_000_000)]
Times = Annotated[int, Field(ge=1, le=1_000_000)]


class BudgetTable(Table):
    turns: Times = 30
    calls: Times = 60
    seconds: Seconds = 600


class CheckTable(Table):
    id: Name
    points: float = 1
    requires: str | None = None
    file: str | None = None
    contains: Text | None = None
    command: Text | None = None
    stdin: str = ""
    stdout: str | None = None
    timeout: Seconds = CHECK_SECONDS

    @property
    def path(self) -> str:
        return posixpath.normpath(self.file or "").removeprefix("/workspace/")

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if (self.file is None) == (self.command is None):
            raise ValueError("a check has either `file` or `command`")
        foreign = {"contains"} if self.command else {"stdin", "stdout", "timeout"}
        if stray := sorted(foreign & self.model_fields_set):
            raise ValueError(f"`{stray[0]}` goes with `{'file' if self.command else 'command'}`")
        if self.file is not None and self.path.split("/")[0] in ("", ".", ".."):
            raise ValueError("`file` must lie inside the workspace")
        return self


class RubricTable(Table):
    question: Text
    levels: Annotated[list[Text], Field(min_length=2, max_length=101)]
    """What earns 0 points, 1 point, and so on."""


class Manifest(Table):
    id: Name
    prompt: str | None = None
    dimension: Name | None = None
    title: str = ""
    needs: list[Name] = Field([])
    budget: BudgetTable = BudgetTable()
    checks: list[CheckTable] = Field([])
    rubric: RubricTable | None = None

    @property
    def judge_points(self) -> int:
        return len(self.rubric.levels) - 1 if self.rubric else 0


def read_manifest(path: Path) -> Manifest:
    return validated(Manifest, read_toml(path), path)
