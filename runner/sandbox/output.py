"""Collects a command's output in flat memory, and makes it readable."""

import re

_ESCAPE_SEQUENCE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|\([0AB])")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


class Output:
    """Keeps the first and the last `keep` bytes, and counts them all."""

    def __init__(self, keep: int) -> None:
        self.size = 0
        self._keep = keep
        self._kept = bytearray()

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._kept += chunk
        del self._kept[self._keep : -self._keep]

    @property
    def data(self) -> bytes:
        return bytes(self._kept)

    @property
    def cut_at(self) -> int | None:
        return self._keep if self.size > len(self._kept) else None

    def readable(self) -> str:
        if self.cut_at is None:
            return _readable(self._kept)
        head, tail = self._kept[: self._keep], self._kept[self._keep :]
        note = f"[{self.size - len(self._kept):,} of {self.size:,} bytes cut here]"
        return f"{_readable(head)}\n{note}\n{_readable(tail)}"


def _readable(data: bytearray) -> str:
    text = _ESCAPE_SEQUENCE.sub("", data.decode(errors="backslashreplace"))
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)
