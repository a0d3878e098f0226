"""The parts of a run whose blobs can be withheld."""

from typing import Literal

from evalledger.ledger.format import events as ev
from evalledger.ledger.format.entry import Event

Part = Literal[ev.Withholdable, "local"]
MEANING: dict[Part, str] = {
    "transcripts": "transcripts",
    "workspaces": "prompts, workspaces and simulated calls",
    "evidence": "the checks' evidence",
    "local": "the publisher's own paths and URLs",
}


def part_of(event: Event) -> Part:
    match event.body:
        case ev.RunPlanned():
            return "local"
        case ev.WorkspaceMaterialized() | ev.WorkspaceCaptured() | ev.VerificationStarted():
            return "workspaces"
        case ev.EpisodeStarted() | ev.ToolSimulated():  # A replay needs these, as it does files.
            return "workspaces"
        case ev.CheckRecorded() | ev.ViolationRecorded():
            return "evidence"
        case ev.JudgeRequested() | ev.JudgeResponded() | ev.JudgeFailed() | ev.JudgeSkipped():
            return "evidence"
    return "transcripts"
