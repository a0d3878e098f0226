"""Publishing a run, retracting it, erasing its blobs. Each is a signed event, so it stays seen."""

import json
import shutil
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import quote

from evalledger.ledger import query, service
from evalledger.ledger.admin import spliced
from evalledger.ledger.audit.auditor import Auditor
from evalledger.ledger.bundle.withholding import blobs_of, hidden_parts
from evalledger.ledger.errors import BadInput
from evalledger.ledger.format import pieces
from evalledger.ledger.format.blobs import REFERENCE, Blob, references
from evalledger.ledger.format.entry import Event
from evalledger.ledger.format.events import (
    BlobRedacted,
    JudgeResponded,
    ModelFailed,
    ModelResponded,
    RunPublished,
    RunRetracted,
    RunUnpublished,
    ToolCalled,
    Withholdable,
)
from evalledger.ledger.format.parts import part_of
from evalledger.ledger.home import Home
from evalledger.ledger.projections.rows import run_row
from evalledger.ledger.store import run_list
from evalledger.ledger.store.database import Connection
from evalledger.ledger.store.reader import LogReader


class Redacted(NamedTuple):
    run: str
    erased: int
    still_in: list[int]
    """Events whose signed facts hold a text, as a seed or a name may. Those cannot be erased."""


def retract(home: Home, name: str, reason: str) -> str:
    run = home.find_run(name)

    def relist(connection: Connection) -> None:
        card = service.examine_in(home, LogReader(connection), run).card
        run_list.write(connection, [run_row(card)] if card.history.closed else [])

    with home.claim(run), home.lock("admin"):
        if service.examine(home, run).card.history.retraction:
            raise BadInput(f"Run {run} is retracted already.")
        stream = home.new_stream(run, "notes")
        stream.add(RunRetracted(reason))
        home.writer.append(*stream.take(), relist)
    return run


def publish(
    home: Home,
    name: str,
    without: Collection[Withholdable] = (),
    public_suites: Collection[str] = (),
    with_hidden: bool = False,
) -> tuple[str, RunPublished]:
    examined = service.examine(home, name)
    examined.require_intact(to="published")
    history = examined.card.history
    hidden = () if with_hidden else hidden_parts(history.plan, public_suites)
    publication = RunPublished(tuple(sorted({*without, *hidden})))
    if publication != history.publication:
        _note(home, history.run, publication)
    return history.run, publication


def unpublish(home: Home, name: str) -> str:
    history = service.examine(home, name).card.history
    if not history.publication:
        raise BadInput(f"Run {history.run} is not published.")
    _note(home, history.run, RunUnpublished())
    return history.run


def _note(home: Home, run: str, event: RunPublished | RunUnpublished) -> None:
    with home.lock("admin"):
        stream = home.new_stream(run, "notes")
        stream.add(event)
        home.writer.append(*stream.take())


def redact(
    home: Home, name: str, reason: str, events: Collection[int], texts: Collection[str]
) -> Redacted:
    """Erases the blobs of these events, and every blob of the run that holds one of the texts."""
    run = home.find_run(name)
    spellings = {spelling for text in texts for spelling in _spellings(text)}
    with home.claim(run), home.lock("admin"), home.lock("query"):
        with home.reader() as log:
            recorded, needed = _read(home, log, run)
            doomed = _select(recorded, events, spellings, log, run)
            if doomed & needed:
                cause = f"Run {run} is unfinished, and could not be finished without those blobs."
                raise BadInput(cause, f"Run `ledger resume {run}` first.")
        facts = [event.idx for event in recorded if _signs_any(event, spellings)]

        def erase(connection: Connection) -> None:
            ids = [(n,) for n, c in LogReader(connection).commitments(run) if c in doomed]
            connection.executemany("DELETE FROM blobs WHERE id = ?", ids)

        query.drop(home)
        if doomed:
            stream = home.new_stream(run, "notes")
            stream.add(BlobRedacted(tuple(sorted(doomed)), reason))
            home.writer.append(*stream.take(), erase)
        with home.lock("served"):
            shutil.rmtree(home.served, ignore_errors=True)
        # Even with nothing left to erase, so that running it again finishes an interrupted one.
        home.database.scrub()
    if not doomed and not facts and not any(isinstance(e.body, BlobRedacted) for e in recorded):
        raise BadInput(f"No blob of run {run} matches, so nothing was erased.")
    return Redacted(run, len(doomed), facts)


def _read(home: Home, log: LogReader, run: str) -> tuple[list[Event], set[bytes]]:
    """The events, and the blobs that may not be erased yet."""
    if run in log.traffic():
        return Auditor(log, home.keys.trust(), keep_events=True).audit_run(run).events, set()
    examined = service.examine_in(home, log, run)
    return examined.events, _needed_to_resume(examined, log)


def _signs_any(event: Event, spellings: set[bytes]) -> bool:
    facts = REFERENCE.sub(b"", event.raw)
    return any(spelling in facts for spelling in spellings)


def _needed_to_resume(examined: service.Examined, log: LogReader) -> set[bytes]:
    history = examined.card.history
    if history.closed:
        return set()
    waiting = {stream for stream, attempt in history.by_stream.items() if attempt.awaits_checks}
    # A judge reads every episode's workspace and verdicts, once all have been played.
    parts = ("workspaces", "evidence") if history.plan.judge else ("workspaces",)
    workspaces = (
        event
        for event in examined.events
        if (history.plan.judge or event.header.stream in waiting) and part_of(event) in parts
    )
    return blobs_of([history.planned, *workspaces], log, history.run)


def _select(
    events: list[Event], indexes: Collection[int], spellings: set[bytes], log: LogReader, run: str
) -> set[bytes]:
    chosen = [event for event in events if event.idx in indexes]
    if strays := set(indexes) - {event.idx for event in chosen}:
        raise BadInput(f"Event {min(strays)} is not one of run {run}.")
    doomed = {commitment for event in chosen for commitment, _ in references(event.raw)}
    # A proxy's events do not spell out a reply's calls, nor the text of one that was cut off.
    replies = {e.body.reply.blob for e in events if isinstance(e.body, ModelResponded)}
    replies |= {e.body.detail.blob for e in events if isinstance(e.body, ModelFailed)}
    stored = set()
    for commitment, (_, data) in log.blobs(run):
        stored.add(commitment)
        forms = [data, pieces.joined(data)] if commitment in replies else [data]
        if any(spelling in form for form in forms for spelling in spellings):
            doomed.add(commitment)
    doomed.update(spliced.blobs_holding(spellings, events, log, run))

    # A streamed reply holds its text and its calls in pieces, which no search finds.
    latest: dict[str, Blob] = {}
    for event in events:
        body, parts = event.body, list[Blob | None]()
        if isinstance(body, ModelResponded):
            latest[event.header.stream], parts = body.reply, [body.text, body.reasoning]
        elif isinstance(body, ToolCalled) and event.header.stream in latest:
            parts = [body.arguments]
        elif isinstance(body, JudgeResponded):
            latest[event.header.stream], parts = body.reply, [body.reasons]
        if any(part.blob in doomed for part in parts if part):
            doomed.add(latest[event.header.stream].blob)

    # A file that only an erased manifest named would be left behind with no owner.
    trees = {c for event in events for c, is_tree in references(event.raw) if is_tree}
    named = {commitment for event in events for commitment, _ in references(event.raw)}
    for _, manifest in log.blobs(run, trees - doomed):
        named.update(file for file, _ in references(manifest.data))
    return (doomed | (blobs_of(events, log, run) - named)) & stored


def _spellings(text: str) -> set[bytes]:
    """As it is; as JSON escapes it, in a reply and in a call's arguments; and in a file's name."""
    forms = {text}
    for _ in range(2):
        escaped = {json.dumps(f, ensure_ascii=only)[1:-1] for f in forms for only in (True, False)}
        go = {ord(c): f"\\u{ord(c):04x}" for c in "<>&"}
        forms |= {
            *escaped,
            *(f.translate(go) for f in escaped),
            *(f.replace("/", "\\/") for f in escaped),
        }
    return {
        f.encode(errors="surrogateescape") for f in (*forms, quote(text, errors="surrogateescape"))
    }
