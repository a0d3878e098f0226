"""Finds the names that would tell a blind judge whose work it reads."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from evalledger.ledger.format.workspace import Workspace

_NAMES = (
    "alibaba anthropic chatgpt claude codellama codestral deepseek devstral ministral mixtral "
    "nemotron openai qwen smollm tinyllama"
)
_ALSO_WORDS = "gemini gemma glm gpt granite grok kimi llama minimax mistral moonshot phi"
"""These count with a version, when introduced, or if they are the model's own."""
_ALSO_VENDORS = "google ibm meta microsoft nvidia xai"
"""These count when introduced, or before `AI`."""
_INTRODUCED = r"(?:i am|i'm|(?:built|created|developed|made|trained|written) by) "


def _either(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


class Markers:
    def __init__(self, model: str, run: str, prompt: str, workspace: Workspace) -> None:
        """What the task's own prompt and files say gives nobody away, and so does not count."""
        files = (f"{path} {node.data.decode(errors='replace')}" for path, node in workspace.items())
        self._own_text, self._own = chain([prompt], files), set[str]()
        name = model.rpartition("/")[2]
        # A name that is a plain word, such as `command` or `reference`, counts when introduced.
        spellings = (n for n in (model, name, name.partition(":")[0]) if not n.isalpha())
        stem = re.findall(r"^[a-z]{3,}", name.casefold())
        words, vendors = _ALSO_WORDS.split(), _ALSO_VENDORS.split()
        always = {*_NAMES.split(), run, *(n for n in spellings if len(n) > 3)}
        always |= set(words) & set(re.findall("[a-z]+", model.casefold()))
        self._pattern = re.compile(
            rf"(?<![a-z])(?:({_either(always)})|({_either(words)})(?=[ -]?v?\d)"
            rf"|({_either(vendors)})(?= ai\b)"
            rf"|{_INTRODUCED}({_either([*words, *vendors, *stem])}))(?![a-z])",
            re.IGNORECASE,
        )

    def masked(self, text: str) -> str:
        slips = {name.casefold() for name in self.found_in(text)}
        return self._pattern.sub(
            lambda at: "[a name]" if "".join(at.groups("")).casefold() in slips else at[0], text
        )

    def found_in(self, document: object) -> list[str]:
        """`document` is JSON, not yet encoded: after `\\n` a name would look like a longer word."""
        if found := self._names("\n".join(_strings(document))):
            self._own.update(name for own in self._own_text for name in self._names(own))
        return sorted(written for name, written in found.items() if name not in self._own)

    def _names(self, text: str) -> dict[str, str]:
        return {name.casefold(): name for name in map("".join, self._pattern.findall(text))}


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        yield from (text for item in value for text in _strings(item))
    elif isinstance(value, str):
        yield value
