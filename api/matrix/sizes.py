"""Which configuration is the smaller, by the names of its model and its quantisation."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_UNQUANTISED_BITS = 16
_EFFORTS = "none", "minimal", "low", "medium", "on", "high", "xhigh", "max"
_PARAMETERS = re.compile(r"(?<![a-z\d.])(?:(\d+)x)?(\d+(?:\.\d+)?)([mbt])(?![a-z\d])")
_BITS = re.compile(r"(?<![a-z])(?:i?q|b?f|(?:mx|nv)?fp|nf|int|w)(\d{1,2})(?!\d)|(\d{1,2})[-_]?bit")
_FOUR_BITS = re.compile(r"awq|gptq")
_BILLIONS = {"m": 0.001, "b": 1, "t": 1000}


class Named(NamedTuple):
    model: str
    quantisation: str | None
    effort: str | None


def billions(model: str) -> float | None:
    found = _PARAMETERS.search(re.sub(r"(?<![\w.])(\d)_(?=\db)", r"\1.", model.lower()))
    return int(found[1] or 1) * float(found[2]) * _BILLIONS[found[3]] if found else None


def bits(quantisation: str | None) -> int:
    name = (quantisation or "").lower()
    if found := _BITS.search(name):
        return int(found[1] or found[2])
    return 4 if _FOUR_BITS.search(name) else _UNQUANTISED_BITS


def smallest_first(names: Sequence[Named]) -> tuple[list[int], str]:
    """Their places in order of size, and what that order goes by. Ties keep the file's order."""
    models = list(dict.fromkeys(name.model for name in names))
    sized = all(map(billions, models))

    def size(place: int) -> tuple[float, int, int]:
        model, quantisation, effort = names[place]
        width = bits(quantisation or model)
        weights = (billions(model) or 0) * width if sized else models.index(model)
        thinking = _EFFORTS.index(effort if effort in _EFFORTS else "on")
        return weights, width, thinking

    basis = "parameters times bits" if sized else "the models' order as listed, then bits"
    return sorted(range(len(names)), key=size), f"{basis}, then effort"
