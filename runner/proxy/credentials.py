"""Finds the caller's keys in a request, so that they can be kept out of the record."""

import re
from base64 import b64decode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from urllib.parse import unquote, unquote_plus

from evalledger.runner.models.secrets import Secrets

_NAMES_A_KEY = re.compile(r"auth|key|token|secret|password|credential|sig(nature)?$|^code$", re.I)


def secrets_of(headers: Mapping[str, str], query: str) -> Secrets:
    keys = {
        spelling
        for key in _keys(headers, query)
        for spelling in (key, unquote(key), unquote_plus(key))
        if spelling.isprintable()
    }
    # The longest first, or a key that holds another would be left in part.
    return Secrets(sorted(keys, key=len, reverse=True))


def _keys(headers: Mapping[str, str], query: str) -> Iterator[str]:
    for name, value in headers.items():
        if name.lower() == "cookie":
            yield from (cookie.split("=", 1)[-1].strip(' "') for cookie in value.split(";"))
        elif _NAMES_A_KEY.search(name):
            scheme, _, key = value.strip().partition(" ")
            yield key.strip() or scheme
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    yield from b64decode(key).decode().split(":", 1)
    for name, _, value in (pair.partition("=") for pair in query.split("&")):
        if _NAMES_A_KEY.search(unquote(name)):
            yield value
