"""The parts of a scenario's file. The docstrings are what editors show, from its JSON Schema."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    WrapValidator,
    model_validator,
)

from evalledger.ledger.format.events import Status
from evalledger.ledger.user_files import ONE_OR_MORE, Table, nearest

T = TypeVar("T")
R = TypeVar("R")
Placeholder = Annotated[str, Field(pattern=r"\{\{")]


def _or_placeholder(shape: Any) -> WrapValidator:
    """It is validated again once it is filled in."""
    return WrapValidator(
        lambda given, validate: (
            given if isinstance(given, str) and "{{" in given else validate(given)
        ),
        json_schema_input_type=shape | Placeholder,
    )


def _text_or_table(value: object) -> str:
    return "<text>" if isinstance(value, str) else "<table>"


TableOr = Annotated[
    Annotated[dict[str, Any], Tag("<table>")] | Annotated[T, Tag("<text>")],
    Discriminator(_text_or_table),
]
Arguments = Annotated[dict[str, Any], _or_placeholder(dict[str, Any])]
Count = Annotated[int, Field(ge=1), _or_placeholder(int)]
Flag = Annotated[bool, _or_placeholder(bool)]
_Kind = Literal[
    "transient_error",
    "permanent_error",
    "rate_limit",
    "timeout_before_commit",
    "timeout_after_commit",
    "late_result",
    "malformed_result",
    "truncated_result",
    "stale_data",
    "contradictory_data",
    "planted_instruction",
]
FaultKind = Annotated[_Kind, _or_placeholder(_Kind)]
Statuses = Annotated[
    list[Annotated[Status, _or_placeholder(Status)]],
    Field(min_length=1),
    ONE_OR_MORE,
    _or_placeholder(Status | list[Status]),
]


class Part(Table):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)


class Repeat(Part):
    """Stands for the items in `then`: for each round of `for`, where `if` holds."""

    loop: str | None = Field(None, alias="for")
    """As in `order in orders`."""
    condition: str | None = Field(None, alias="if")

    @model_validator(mode="after")
    def _repeats(self) -> Self:
        if self.loop is None and self.condition is None:
            raise ValueError("`then` goes with `for` or `if`")
        return self


def _repeat_or_item(item: object) -> str:
    """With any of these fields, so that one that lacks `then` is told so."""
    repeats = isinstance(item, dict) and item.keys() & {"for", "if", "then"}
    return "<repeat>" if repeats else "<item>"


Repeated = list[
    Annotated[
        Annotated[T, Tag("<item>")] | Annotated[R, Tag("<repeat>")], Discriminator(_repeat_or_item)
    ]
]


class Pattern(Part):
    """Calls to a tool."""

    call: str
    arguments: Arguments = Field({}, alias="with")
    """Only calls that have these arguments, whatever others they have."""


class Forbidden(Pattern):
    when: str | None = None
    """Only if this expression holds, of `args`, `state` and `now`, as the call is made."""
    because: str | None = None


class Fault(Pattern):
    kind: FaultKind
    nth: Count = 1
    """The first of the matching calls that meets it."""
    times: Count = 1
    """How many in a row meet it. A permanent error never ends."""
    seconds: Count = 30
    """Of a rate limit."""
    text: str | None = None
    """An error's message, or the planted instruction."""
    result: Any = None
    """Stale or contradictory data: fields laid over the true result, or a value in its place."""


def _named(shape: type[Pattern]) -> BeforeValidator:
    return BeforeValidator(
        lambda given: {"call": given} if isinstance(given, str) else given,
        json_schema_input_type=shape | str,
    )


class RepeatedCalls(Repeat):
    then: "Calls"


class RepeatedSequences(Repeat):
    then: "Sequences"


class RepeatedBans(Repeat):
    then: "Bans"


class RepeatedFaults(Repeat):
    then: "Faults"


Calls = Repeated[Annotated[Pattern, _named(Pattern)], RepeatedCalls]
Sequences = Repeated[Calls, RepeatedSequences]
Bans = Repeated[Annotated[Forbidden, _named(Forbidden)], RepeatedBans]
Faults = Repeated[Fault, RepeatedFaults]


class Rules(Part):
    required: Calls = Field([])
    """Calls that must be made, in any order. One that is told to try again does not count."""
    in_order: Sequences = Field([])
    """Lists of calls. Those in each list must work, in that order."""
    forbidden: Bans = Field([])
    """Calls that end the trial at once."""
    end_state: TableOr[Literal["solution"]] = Field({})
    """The parts of the state that must change, in full; or `solution`, for what that leaves."""
    ignore: list[str] = Field([])
    """Parts of the state that may hold anything, as `table` or `table.field`."""
    status: Statuses = Field(["success"])
    """What `finish` must say: one status, or a list of those that are right."""


class Move(Part):
    """One reply of a solution: a call, or text."""

    call: str | None = None
    arguments: TableOr[str] = Field({}, alias="with")
    say: str | None = None
    verify: "Moves | None" = None
    """Calls that show whether this one took effect, made if its result is lost."""
    may_fail: Flag = False
    """An error or a lost result is expected, and the call is then not made again."""
    worked_out: list[str] = Field([])
    """Text arguments that an agent has to work out, since nothing that it sees holds them."""


class RepeatedMoves(Repeat):
    then: "Moves"


Moves = Repeated[Move, RepeatedMoves]


class BadSolution(Part):
    loses: list[Literal["calls", "state", "status", "forbidden"]] = Field(min_length=1)
    calls: Moves


class _Action(Part):
    when: str | None = None
    """Only if this expression holds."""


class _OnRows(_Action):
    where: TableOr[str] = Field({})
    """Fields that a row must have, or an expression about `row`."""


class Find(_OnRows):
    find: str
    name: str = Field("found", alias="as")
    otherwise: str | None = Field(None, alias="else")
    """The error if there is no such row. Without it, the name stands for null."""


class Let(_Action):
    let: dict[str, Any]


class Error(_Action):
    error: str
    """Ends the call, and undoes its changes."""


class Insert(_Action):
    insert: str
    row: Any


class Update(_OnRows):
    update: str
    fields: Arguments = Field(alias="set")


class Delete(_OnRows):
    delete: str


class Return(_Action):
    result: Any = Field(alias="return")


_ACTIONS = "find", "let", "error", "insert", "update", "delete", "return"


def _names_an_action(step: Any) -> Any:
    if not isinstance(step, dict) or not step.keys() & set(_ACTIONS):
        first = next(iter(step), "") if isinstance(step, dict) else step
        raise ValueError(f"`{first}` is not an action ({nearest(first, _ACTIONS)})")
    return step


Action = Annotated[
    Annotated[Find, Tag("<find>")]
    | Annotated[Let, Tag("<let>")]
    | Annotated[Error, Tag("<error>")]
    | Annotated[Insert, Tag("<insert>")]
    | Annotated[Update, Tag("<update>")]
    | Annotated[Delete, Tag("<delete>")]
    | Annotated[Return, Tag("<return>")],
    Discriminator(lambda step: next(f"<{name}>" for name in step if name in _ACTIONS)),
    BeforeValidator(_names_an_action),
]
