"""The prose in hidden/."""

import tomllib
from pathlib import Path

from evalledger.tasks import texts

TEXTS = texts(Path(__file__).with_name("hidden"))
WORDS, STEPS, _STORIES = (tomllib.loads(TEXTS[f"{n}.toml"]) for n in ("words", "steps", "stories"))
STORIES, WAYS = _STORIES["stories"], _STORIES["ways"]
