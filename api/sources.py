"""Opens a run to compare with, from the ledger or from a bundle."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from evalledger.ledger import service
from evalledger.ledger.bundle.reader import Bundle
from evalledger.ledger.bundle.verify import verify_file
from evalledger.ledger.errors import BadInput, Inconclusive, Tampered
from evalledger.ledger.evidence import Texts
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import streams
from evalledger.ledger.format.entry import Event
from evalledger.ledger.home import Home
from evalledger.ledger.projections.scorecard import Scorecard
from evalledger.ledger.projections.turns import Turn, turns
from evalledger.ledger.trust import read_trust

_SAID = ev.ModelResponded | ev.ToolCalled | ev.ToolReturned | ev.ToolSimulated


class Source(NamedTuple):
    card: Scorecard
    turns: Callable[[Collection[int]], dict[int, list[Turn]]]
    """Of these episodes."""


def names_a_file(name: str) -> bool:
    return not name.isalnum()


def open_run(home: Home, name: str, trust: Path | None = None) -> Source:
    """A bundle must verify under `trust`, or without it under this ledger's own keys."""
    if not names_a_file(name):
        examined = service.examine(home, name)
        examined.require_intact(to="compared")
        return from_examined(examined)
    path, keys = Path(name), read_trust(trust) if trust else home.keys.trust()
    verification = verify_file(path, keys, remember=False, keep_events=True)
    report, card = verification.report, verification.card
    if report.contradictions:
        raise Tampered(f"{path.name} does not verify: {report.contradictions[0]}.")
    if trust is None and any(gap.code == "untrusted" for gap in report.gaps):
        raise Inconclusive(
            f"{path.name} is from another ledger, and no trust file was given.",
            "Give it with --trust, or in a policy as `baseline_trust`.",
        )
    if report.verdict != "holds":
        raise Inconclusive(f"{path.name} cannot be relied on: {report.gaps[0].what}.")
    if card is None:
        raise BadInput(f"{path} is a receipt, which holds no trials.", "Export the run's bundle.")

    def read(episodes: Collection[int]) -> dict[int, list[Turn]]:
        with path.open("rb") as file:
            text = Texts(Bundle(file).blobs, card.history.run, verification.events)
            return turns_of(verification.events, text, episodes)

    return Source(card, read)


def from_examined(examined: service.Examined) -> Source:
    return Source(
        examined.card, lambda episodes: turns_of(examined.events, examined.text, episodes)
    )


def turns_of(
    events: Collection[Event], text: Texts, episodes: Collection[int]
) -> dict[int, list[Turn]]:
    def is_theirs(event: Event) -> bool:
        stream = event.header.stream
        return streams.kind(stream) == "agent" and streams.numbers(stream)[0] in episodes

    text.preload(lambda event: isinstance(event.body, _SAID) and is_theirs(event))
    return turns(filter(is_theirs, events), text)
