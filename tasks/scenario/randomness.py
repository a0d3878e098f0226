"""What differs from trial to trial: drawn values, and the faults that a level adds."""

import re
import string
from collections.abc import Iterable, Iterator
from typing import Any

from evalledger.tasks.draw import Draw
from evalledger.verifiers.scenario.shapes import Fault

_ALPHABETS = {"#": string.digits, "?": string.ascii_uppercase}
_NOISY_CALLS = 100


def drawing(draw: Draw) -> dict[str, Any]:
    """The functions that expressions draw with."""
    used: set[str] = set()

    def code(pattern: str) -> str:
        for _ in range(1000):
            drawn = re.sub(r"[#?]", lambda mark: draw.choice(_ALPHABETS[mark[0]]), pattern)
            if drawn not in used:
                used.add(drawn)
                return drawn
        raise ValueError(f"there are no more codes like {pattern}")

    functions = draw.integer, draw.choice, draw.sample, draw.shuffled, code
    return {function.__name__: function for function in functions}


def noise(draw: Draw, tools: Iterable[str]) -> Iterator[Fault]:
    """At `hard`, about one in five of a tool's first calls meets a passing fault."""
    for tool in tools:
        nth = draw.integer(1, 5)
        while nth <= _NOISY_CALLS:
            kind = draw.choice(("transient_error", "rate_limit"))
            yield Fault.model_construct(
                call=tool, arguments={}, kind=kind, nth=nth, seconds=draw.integer(2, 20)
            )
            nth += draw.integer(2, 8)
