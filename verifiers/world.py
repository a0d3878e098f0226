"""Simulated tools. Their state is a function of the seed and the calls, so it is never stored."""

from collections.abc import Sequence
from getopt import GetoptError, getopt
from typing import NamedTuple, Protocol, get_args

from evalledger.ledger.format.simulation import Call, Flaw, Result

MAX_RESULT_BYTES = 16 << 20


class World(Protocol):
    @property
    def tools(self) -> Sequence[str]:
        """In a terminal task, each is a command on the sandbox's PATH."""

    def call(self, call: Call) -> Result:
        """Must depend on nothing but the fixture and the calls so far."""


class Exchange(NamedTuple):
    call: Call
    result: Result


class Refusal(Exception):
    """Ends a simulated call with a message on stderr."""

    def __init__(self, message: str, exit: int = 2) -> None:
        super().__init__(message)
        self.exit = exit


def answer(world: World, call: Call) -> Result:
    try:
        result = world.call(call)
    except Refusal as refusal:
        result = Result(stderr=f"{call.tool}: {refusal}\n", exit=refusal.exit)
    match result:
        case Result(str() | bytes(), str(), int(), str() | None, str() | None, flaw) if (
            flaw is None or flaw in get_args(Flaw)
        ):
            size = len(result.output) + len(f"{result.stderr}{result.fault}".encode())
            if 0 <= result.exit <= 255 and size <= MAX_RESULT_BYTES:
                return result._replace(exit=int(result.exit))
    raise TypeError(
        "a call returns a Result of up to 16 MiB, with text in `stderr`, `fault` and `forbidden` "
        f"and an `exit` of 0 to 255, not {result!r:.200}"
    )


def command_line(
    call: Call, flags: Sequence[str] = (), values: Sequence[str] = ()
) -> tuple[list[str], dict[str, str]]:
    """A command's words, and its long options by name. `-h` and `--help` give the word `help`."""
    known = ["help", *flags, *(f"{name}=" for name in values)]
    arguments = list(call.arguments)
    end = arguments.index("--") if "--" in arguments else len(arguments)
    rest, words, options = arguments[:end], list[str](), dict[str, str]()
    # Not gnu_getopt, whose result depends on the host's POSIXLY_CORRECT.
    while rest:
        try:
            given, rest = getopt(rest, "h", known)
        except GetoptError as error:
            raise Refusal(f"{error}; see `{call.tool} --help`") from None
        options |= {name.lstrip("-"): value for name, value in given}
        words, rest = [*words, *rest[:1]], rest[1:]
    words += arguments[end + 1 :]
    return (["help"], {}) if options.keys() & {"h", "help"} else (words, options)
