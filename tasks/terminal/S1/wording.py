"""The prose in hidden/."""

import tomllib
from pathlib import Path

from evalledger.tasks import texts

TEXTS = texts(Path(__file__).with_name("hidden"))
WORDS = tomllib.loads(TEXTS["words.toml"])
_REQUESTS = tomllib.loads(TEXTS["requests.toml"])
STORIES, WAYS = _REQUESTS["stories"], _REQUESTS["ways"]
