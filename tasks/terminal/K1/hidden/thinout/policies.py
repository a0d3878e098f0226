"""Reads a policy."""

from . import lines, times, volumes


def _count(text):
    if not text.isdecimal():
        raise ValueError(f"{text!r} is not a count")
    return int(text)


_READERS = {
    "last": _count,
    "daily": _count,
    "weekly": _count,
    "monthly": _count,
    "within": times.parse_span,
    "zone": times.parse_offset,
}
_UNSET = {"last": 0, "daily": 0, "weekly": 0, "monthly": 0, "within": None}


def parse(text):
    """Settings by volume. The general ones are under None."""
    policy = {}

    def add(words):
        volume = volumes.canonical(words.pop(0)[:-1]) if words[0].endswith(":") else None
        if len(words) != 2 or words[0] not in _READERS:
            raise ValueError("expected: [VOLUME:] SETTING VALUE")
        policy.setdefault(volume, {})[words[0]] = _READERS[words[0]](words[1])

    lines.read(text, add)
    if not policy:
        raise ValueError("the policy is empty")
    return policy


def settings_for(policy, volume):
    general, own = policy.get(None, {}), policy.get(volume, {})
    return {**_UNSET, "zone": times.parse_offset("Z"), **general, **own}
