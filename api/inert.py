"""Text from models and candidates reaches a terminal or a report only through this."""

import re

# Control characters, those that reverse the direction of the text around them, and non-characters.
_ACTIVE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def inert(text: object) -> str:
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def one_line(text: object) -> str:
    return inert(text).replace("\n", "\\n").replace("\t", " ")
