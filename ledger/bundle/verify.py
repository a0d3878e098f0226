"""Audits a bundle or a receipt offline: no ledger, network, model or sandbox."""

import codecs
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import msgspec

from evalledger.ledger.audit import continuity, witnessed
from evalledger.ledger.audit.auditor import Auditor
from evalledger.ledger.audit.replay import Replay
from evalledger.ledger.audit.report import Finding, Report
from evalledger.ledger.bundle import layout, receipt
from evalledger.ledger.bundle.reader import Bundle, Malformed, NotABundle
from evalledger.ledger.crypto.dsse import Envelope, is_sealed_by
from evalledger.ledger.crypto.note import open_checkpoint, open_note
from evalledger.ledger.errors import BadInput
from evalledger.ledger.format import canonical
from evalledger.ledger.format.entry import Event
from evalledger.ledger.memory import Memory
from evalledger.ledger.projections.history import History
from evalledger.ledger.projections.scorecard import Scorecard, scorecard
from evalledger.ledger.trust import Trust, parse_trust

_UNREADABLE = (ValueError, msgspec.DecodeError, RecursionError)


@dataclass(frozen=True)
class Verification:
    report: Report
    card: Scorecard | None = None
    """A bundle's score and statuses, derived from its events. None if those do not hold."""
    statement: Any = None
    """What a lone receipt claims. None if it does not hold."""
    events: Sequence[Event] = ()
    """A bundle's, if they were asked for."""


def verify_file(
    path: Path,
    trust: Trust | None,
    *,
    every_signature: bool = False,
    replay: Replay | None = None,
    remember: bool = True,
    keep_events: bool = False,
) -> Verification:
    try:
        if not path.is_file():
            raise NotABundle("it is not a file" if path.exists() else "it does not exist")
        with path.open("rb") as file:
            return verify_opened(file, trust, every_signature, replay, remember, keep_events)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except NotABundle as error:
        raise BadInput(f"{path} cannot be verified: {error}.") from None


def verify_opened(
    file: IO[bytes],
    trust: Trust | None,
    every_signature: bool = False,
    replay: Replay | None = None,
    remember: bool = False,
    keep_events: bool = False,
) -> Verification:
    """Raises NotABundle."""
    start = file.read(64)
    if start.startswith(b"PK"):
        return _verify_bundle(Bundle(file), trust, every_signature, replay, remember, keep_events)
    if not start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
        raise NotABundle("it is neither a zip nor a receipt")
    verification = _verify_receipt(start + file.read(layout.MAX_LINE_BYTES), trust)
    if replay:
        verification.report.asked.append("replayed")
        what = "it has no workspaces to replay; that takes the run's bundle"
        verification.report.gaps.append(Finding("replayed", "withheld", "the receipt", what))
    return verification


class _Versioned(msgspec.Struct):
    format: int


def _require_known_format(found: int) -> None:
    if found != layout.FORMAT:
        raise NotABundle(
            f"it is of format {found}, and this version reads format {layout.FORMAT}; "
            "upgrade evalledger"
        )


def _settle_trust(keys: str, trust: Trust | None) -> tuple[Trust, list[Finding]]:
    """Evidence cannot vouch for itself. Under keys that nobody trusts it is only consistent."""
    claimed = parse_trust(keys)
    if claimed.key_lines() != keys or len({key.name for key in claimed.logs}) > 1:
        raise ValueError("it is not the list of one log's keys")
    if trust is None:
        what = "no trust file was given, so anyone could have made it; pass --trust FILE"
    elif unknown := trust.unknown_among(claimed):
        what = f"your trust file does not list its key {unknown[0].vkey}"
    else:
        return trust.narrowed_to(claimed), []
    return claimed, [Finding("intact", "untrusted", "the signer", what)]


def _verify_bundle(
    bundle: Bundle,
    trust: Trust | None,
    every_signature: bool,
    replay: Replay | None,
    remember: bool,
    keep_events: bool,
) -> Verification:
    # 1. The format is one that we know, whatever else may have changed in a later one.
    try:
        envelope = canonical.Reader(Envelope)(bundle.read(layout.MANIFEST))
        if envelope.payload_type != layout.PAYLOAD_TYPE:
            raise ValueError("it is of another type")
        _require_known_format(msgspec.json.decode(envelope.payload, type=_Versioned).format)
        manifest = canonical.Reader(layout.Manifest)(envelope.payload)
    except _UNREADABLE as error:
        raise NotABundle(f"its {layout.MANIFEST} is not a bundle's: {error}") from None

    # 2. It holds the members that its manifest lists, and nothing else.
    report = Report()
    try:
        changed = list(_check_members(bundle, manifest))
        report.contradictions += changed
        try:
            keys, untrusted = _settle_trust(bundle.read(layout.KEYS).decode(), trust)
        except ValueError as error:
            raise Malformed(layout.KEYS, str(error)) from None

        # 3. The run passes the same audit as in its ledger.
        auditor = Auditor(bundle, keys, every_signature=every_signature, keep_events=keep_events)
        report = auditor.report
        report.contradictions += changed
        report.gaps += untrusted
        history, events, _ = auditor.audit_run(manifest.run)
        if report.traffic:  # It would hold, with no score behind it.
            raise Malformed(layout.MANIFEST, "it names proxied traffic, which is no run")
        auditor.check_witnesses()

        # 4. The manifest, and with it the list of what is withheld, is signed by an issuer.
        report.contradictions += _check_seal(envelope, auditor)
        if history and not report.contradictions:
            report.contradictions += _check_receipt_files(bundle, history, keys, report)

        # 5. The log is the one that this auditor has seen before.
        if remember and history and not report.contradictions and not untrusted:
            _check_continuity(bundle, manifest, history, Memory("verified", keys.origin), report)

        if replay:
            report.asked.append("replayed")
            if history:
                replay(history, bundle, report)
    except Malformed as error:
        report.contradictions.append(_about(error.member, error.what))
        return Verification(report)
    derived = history and history.derivable and not report.contradictions
    return Verification(report, scorecard(history) if history and derived else None, events=events)


def _about(member: str, what: str) -> Finding:
    return Finding("intact", "bad_member", f"member {member}", what)


def _check_members(bundle: Bundle, manifest: layout.Manifest) -> Iterator[Finding]:
    for name in sorted({*bundle.names, *manifest.members} - {layout.MANIFEST, *layout.MEMBERS}):
        yield _about(f"{name!a:.80}", "it does not belong in a bundle")
    for name in layout.MEMBERS:
        if bundle.digest(name) != manifest.members.get(name):
            yield _about(name, "it is not the one that the manifest lists")


def _check_seal(envelope: Envelope, auditor: Auditor) -> Iterator[Finding]:
    checkpoint = auditor.report.checkpoint
    grant = auditor.grants.by_key.get(envelope.signatures[0].keyid) if envelope.signatures else None
    issuer = grant and checkpoint and grant.role == "issuer" and grant.holds_at(checkpoint.size)
    if not (
        grant
        and issuer
        and len(envelope.signatures) == 1
        and is_sealed_by(envelope, grant.verifier)
    ):
        yield _about(layout.MANIFEST, "it is not signed by the log's issuer alone")


def _check_receipt_files(
    bundle: Bundle, history: History, trust: Trust, report: Report
) -> list[Finding]:
    """They are there to be taken out, so each must be the logged receipt, and stand on its own."""
    logged = {issued.kind: issued for issued in history.issued}
    findings = []
    for kind, name in layout.RECEIPTS.items():
        try:
            file = receipt.read(bundle.read(name))
            same = kind in logged and file.envelope == logged[kind].envelope
            if not same or (file.note, file.log.keys) != (report.note, trust.key_lines()):
                raise ValueError("it is not this run's receipt, at this bundle's checkpoint")
            assert report.checkpoint is not None
            if fault := next(receipt.check(file, trust, report.checkpoint, Report()), None):
                raise ValueError(str(fault))
        except ValueError as error:
            findings.append(_about(name, str(error)))
    return findings


def _check_continuity(
    bundle: Bundle, manifest: layout.Manifest, history: History, memory: Memory, report: Report
) -> None:
    closes = {history.run: history.closed.leaf} if history.closed else {}
    seen = continuity.against_excerpt(memory.recall(), bundle, manifest.earlier, closes, report)
    if seen and not memory.keep(seen):
        report.notices.append(f"this checkpoint could not be remembered in {memory.path.parent}")


class _VersionedReceipt(msgspec.Struct):
    log: _Versioned


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(unique := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return unique


def _verify_receipt(data: bytes, trust: Trust | None) -> Verification:
    try:
        if not canonical.is_modest(data):
            raise ValueError("it has far too many parts")
        # All that is signed is inside its strings, so an editor may lay it out as it likes.
        data = canonical.encode(json.loads(data, object_pairs_hook=_without_repeats))
        _require_known_format(msgspec.json.decode(data, type=_VersionedReceipt).log.format)
        file = receipt.read(data)
    except _UNREADABLE as error:
        how = "`ledger export RUN --format receipt` writes one"
        raise NotABundle(f"it is not a receipt with its proof ({error}); {how}") from None
    report = Report(asked=["intact"])
    try:
        keys, report.gaps = _settle_trust(file.log.keys, trust)
        report.checkpoint = open_checkpoint(file.note.encode(), keys.logs)
        report.note = file.note
        report.contradictions += receipt.check(file, keys, report.checkpoint, report)
        if keys.quorum:
            report.asked.append("witnessed")
            _, cosigners = open_note(file.note.encode(), keys.witness_keys)
            if not keys.has_quorum(cosigners):
                report.gaps.append(witnessed.no_quorum(cosigners, keys))
        statement = file.statement
    except _UNREADABLE as error:
        report.contradictions.append(Finding("intact", "bad_receipt", "the receipt", str(error)))
    return Verification(report, statement=None if report.contradictions else statement)
