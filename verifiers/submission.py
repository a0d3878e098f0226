"""The submission: its schema, and whether a file keeps to it. Nothing here knows the answer."""

import codecs
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evalledger.ledger.format.events import Status
from evalledger.ledger.format.workspace import Node

PATH = "submission.json"
MAX_BYTES = 256 << 10
_MAX_PROBLEMS = 20

Answer = TypeVar("Answer")


class Strict(BaseModel):
    # No docstring: it would stand in the schema of every model that has none of its own.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Evidence(Strict):
    source: str = Field(description="A file's path, or a command.")
    quote: str = Field(description="Text from that file, or from that command's output.")


class Submission(Strict, Generic[Answer]):
    status: Status
    summary: str
    evidence: list[Evidence]
    answer: Answer


class BadSubmission(Exception):
    def __init__(self, *problems: str) -> None:
        super().__init__("; ".join(problems))
        self.problems = problems


def parse(node: Node | None, shape: type[Submission[Any]]) -> Submission[Any]:
    if node is None:
        raise BadSubmission("the file does not exist")
    if node.kind != "file":
        raise BadSubmission(
            node.data.decode() if node.kind == "omitted" else f"it is a {node.kind}"
        )
    if len(node.data) > MAX_BYTES:
        raise BadSubmission(f"it is larger than {MAX_BYTES:,} bytes")
    try:
        return shape.model_validate_json(node.data.removeprefix(codecs.BOM_UTF8), strict=True)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'the file':.100}: {problem['msg']:.200}"
            for problem in error.errors()[:_MAX_PROBLEMS]
        ]
        raise BadSubmission(*problems) from None
