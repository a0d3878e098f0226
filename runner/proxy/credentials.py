"""Finds the caller's keys in a request, so that they can be kept out of the record."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from urllib.parse import unquote, unquote_plus

from evalledger.runner.models.secrets import Secrets

_NAMES_A_KEY = re.compile(r"auth|key|token|secret|password|credential|sig(nature)?$|^code$", re.I)
# A body is full of names such as `key` and `signature`, so there only these count.
_SURELY_A_KEY = (
    r"(?:api[_-]?key|authorization|(?:auth|authorization|access|bearer|refresh|session)[_-]?token"
    r"|secret(?:[_-]?access)?[_-]?key|client[_-]?secret)"
)
_KEY_IN_JSON = re.compile(
    rb'"[\w-]{0,32}%b"\s*:\s*("(?:[^"\\]|\\.){1,8192}+")' % _SURELY_A_KEY.encode(), re.I
)


def secrets_of(headers: Mapping[str, str], query: str, body: bytes, model: str) -> Secrets:
    keys = {
        spelling
        for key in (*_keys(headers, query, model), *_keys_in(body))
        for spelling in (key, unquote(key), unquote_plus(key))
        if spelling.isprintable()
    }
    # The longest first, or a key that holds another would be left in part.
    return Secrets(sorted(keys, key=len, reverse=True))


def _keys_in(body: bytes) -> Iterator[str]:
    for value in _KEY_IN_JSON.findall(body):
        with suppress(ValueError):
            yield from _credentials(json.loads(value))


def _credentials(value: str) -> Iterator[str]:
    scheme, _, key = value.strip().partition(" ")
    yield key.strip() or scheme
    if scheme.lower() == "basic":
        with suppress(ValueError):
            yield from b64decode(key).decode().split(":", 1)


def _keys(headers: Mapping[str, str], query: str, model: str) -> Iterator[str]:
    for name, value in headers.items():
        if name.lower() == "cookie":
            yield from (cookie.split("=", 1)[-1].strip(' "') for cookie in value.split(";"))
        elif re.search(_SURELY_A_KEY, name, re.I):
            yield from _credentials(value)
        elif _NAMES_A_KEY.search(name):  # Such as X-Model-Key, which may only name the model.
            yield from (key for key in _credentials(value) if key not in model)
    for name, _, value in (pair.partition("=") for pair in query.split("&")):
        if _NAMES_A_KEY.search(unquote(name)):
            yield value
