"""Finds the names that would tell a blind judge whose work it reads."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from evalledger.ledger.format.workspace import Workspace

_MAKERS = "alibaba anthropic chatgpt claude deepseek glm gpt kimi openai qwen smollm xai"
_EVERYDAY = "gemini gemma grok llama minimax mistral moonshot"
"""Models' names, and words too. They count with a version, or after `I am`."""


def _either(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


class Markers:
    def __init__(self, model: str, run: str, prompt: str, workspace: Workspace) -> None:
        """What the task's own prompt and files say gives nobody away, and so does not count."""
        files = (f"{path} {node.data.decode(errors='replace')}" for path, node in workspace.items())
        self._own_text, self._own = chain([prompt], files), set[str]()
        name = model.rpartition("/")[2]
        # A model's own name counts if it is no plain word, as in `tiny-v2` but not `reference`.
        spellings = (n for n in (model, name, name.partition(":")[0]) if not n.isalpha())
        everyday = _EVERYDAY.split()
        always = {*_MAKERS.split(), run, *(n for n in spellings if len(n) > 3)}
        always |= {word for word in everyday if word in model.casefold()}
        self._pattern = re.compile(
            rf"(?<![a-z])(?:({_either(always)})|({_either(everyday)})(?=[ -]?v?\d)"
            rf"|(?:i am|i'm) ({_either(everyday)}))(?![a-z])",
            re.IGNORECASE,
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
