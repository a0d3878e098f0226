"""What the judge reads: the task, the rubric, the verified facts and the submission."""

import json
import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evalledger.ledger.decision import Effects, Ruling
from evalledger.verifiers import quotes
from evalledger.verifiers.identity import Markers
from evalledger.verifiers.submission import Submission

# In bytes as sent, so that no submission can overflow the judge's context and escape its grade.
MAX_SUMMARY, MAX_QUOTE, _MAX_SOURCE, _MAX_ANSWER, _MAX_FACT = 4000, 400, 150, 5000, 600
MAX_QUOTES, _MAX_VIOLATIONS = 20, 5

_PASSED = {True: "passed", False: "failed", None: "not measured"}
_TOKEN_START = re.compile(r"<|\[(?=/?[A-Z_]+\])")
"""Some servers take `<|im_end|>` or `[INST]` in a message for the chat template's own token."""


class Assignment(NamedTuple):
    prompt: str
    shape: type[Submission[Any]]
    question: str
    levels: Sequence[str]


class Facts(NamedTuple):
    """What was recorded of an attempt, less all that could tell whose it is."""

    effects: Effects
    verdicts: Mapping[str, Ruling]
    violations: Sequence[str]


def contents(
    assignment: Assignment, submitted: Submission[Any], facts: Facts, markers: Markers
) -> dict[str, object]:
    def fact(text: str) -> str:
        """A verdict may quote a file's name, of which the agent was never warned."""
        return _cut(markers.masked(text), _MAX_FACT)

    evidence = submitted.evidence[:MAX_QUOTES]
    before, after, _ = facts.effects
    answer = submitted.model_dump(mode="json")["answer"]
    if len(encode(answer).encode()) > _MAX_ANSWER:
        answer = _cut(json.dumps(answer, ensure_ascii=False), _MAX_ANSWER)
    return {
        "task": assignment.prompt,
        "rubric": {"question": assignment.question, "points": dict(enumerate(assignment.levels))},
        "verified_facts": {
            "checks": [
                {"check": check, "result": _PASSED[passed], "found": fact(found)}
                for check, (passed, found, *_) in facts.verdicts.items()
            ],
            "violations": list(map(fact, facts.violations[:_MAX_VIOLATIONS])),
            "quotes": [quotes.standing(item, before, after) for item in evidence],
        },
        "submission": {
            "status": submitted.status,
            "summary": _cut(submitted.summary, MAX_SUMMARY),
            "evidence": [
                {"source": _cut(item.source, _MAX_SOURCE), "quote": _cut(item.quote, MAX_QUOTE)}
                for item in evidence
            ],
            "answer": answer,
        },
    }


def encode(value: object) -> str:
    """JSON, in which no text of the candidate's can close its string and pose as our own."""
    text = json.dumps(value, ensure_ascii=False)
    return _TOKEN_START.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _cut(text: str, limit: int) -> str:
    def size(characters: int) -> int:
        return len(encode(text[:characters]).encode()) - len('""')

    fitting = bisect_right(range(1, min(len(text), limit) + 1), limit, key=size)
    return text if fitting == len(text) else f"{text[:fitting]}[cut]"
