"""task.toml."""

import difflib
import posixpath
import tomllib
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from evalledger.ledger.errors import BadInput
from evalledger.verifiers.work import CHECK_SECONDS

NAME_PATTERN = r"^\w[\w.+-]{0,63}$"
MAX_POINTS = 1_000_000
MAX_MANIFEST_BYTES = 1 << 20

Name = Annotated[str, Field(pattern=NAME_PATTERN)]
Text = Annotated[str, Field(min_length=1)]
Seconds = Annotated[float, Field(gt=0, le=1_000_000)]
Times = Annotated[int, Field(ge=1, le=1_000_000)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class BudgetTable(_Table):
    turns: Times = 30
    calls: Times = 60
    seconds: Seconds = 600


class CheckTable(_Table):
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


class RubricTable(_Table):
    question: Text
    levels: Annotated[list[Text], Field(min_length=2, max_length=101)]
    """What earns 0 points, 1 point, and so on."""


class Manifest(_Table):
    id: Name
    prompt: str | None = None
    dimension: Name | None = None
    title: str = ""
    needs: list[Name] = []
    budget: BudgetTable = BudgetTable()
    checks: list[CheckTable] = []
    rubric: RubricTable | None = None

    @property
    def judge_points(self) -> int:
        return len(self.rubric.levels) - 1 if self.rubric else 0


_TABLES: dict[object, type[_Table]] = {
    "budget": BudgetTable,
    "checks": CheckTable,
    "rubric": RubricTable,
}


def decode_text(data: bytes, path: Path) -> str:
    """Drops a byte-order mark and Windows line endings."""
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise BadInput(
            f"{path} is not UTF-8 (at byte {error.start}).", "Save it as UTF-8."
        ) from None


def read_manifest(path: Path) -> Manifest:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MANIFEST_BYTES + 1)
        if len(data) > MAX_MANIFEST_BYTES:
            raise BadInput(f"{path} is over 1 MiB.", "Move its data to files/ or hidden/.")
        return Manifest.model_validate(tomllib.loads(decode_text(data, path)))
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise BadInput(f"{path}: {'; '.join(map(_explain, error.errors()[:5]))}.") from None


def _explain(problem: ErrorDetails) -> str:
    place = problem["loc"]
    name = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in place).lstrip(".")
    match problem["type"]:
        case "missing":
            return f"`{name}` is missing"
        case "extra_forbidden":
            known = list((_TABLES[place[0]] if len(place) > 1 else Manifest).model_fields)
            nearest = difflib.get_close_matches(str(place[-1]).lower(), known, n=1)
            hint = f"did you mean `{nearest[0]}`?" if nearest else f"known: {', '.join(known)}"
            return f"`{name}` is not a field ({hint})"
        case "string_pattern_mismatch":
            return f"`{name}` must be up to 64 letters, digits, dots, dashes or underscores"
        case "model_type":
            return f"`{name}` must be a table"
        case "list_type" if name == "checks":
            return "each check is headed `[[checks]]`, in double brackets"
    return f"`{name}`: {problem['msg'].removeprefix('Value error, ')}"
