"""Checks claims against what the events give: receipts, gates' decisions and tables' rows."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import msgspec

from evalledger.ledger.audit.report import Finding, at
from evalledger.ledger.crypto.dsse import is_sealed_by
from evalledger.ledger.format.canonical import is_modest
from evalledger.ledger.format.events import GateDecided
from evalledger.ledger.grants import Grants
from evalledger.ledger.projections import gate, receipts
from evalledger.ledger.projections.history import History
from evalledger.ledger.projections.rows import Row


def check_receipts(
    history: History, grants: Grants, covers_close: Callable[[str], bool]
) -> Iterator[Finding]:
    issued = list(zip(history.receipts, history.issued, strict=True))
    last, scored = issued[-1]
    if tuple(receipt.kind for _, receipt in issued) != receipts.KINDS:
        what = f"the run's receipts are not exactly: {', '.join(receipts.KINDS)}"
        yield at(last, "derived", "bad_receipt", what, history.run)
        return
    try:
        checkpoint = receipts.claimed_checkpoint(scored.envelope.payload)
    except (ValueError, msgspec.DecodeError, RecursionError):
        checkpoint = ""
    if not covers_close(checkpoint):
        what = "the scored receipt names no checkpoint of this log that covers the run's close"
        yield at(last, "derived", "bad_receipt", what, history.run)
    derived = receipts.statements(history, checkpoint)
    for event, receipt in issued:
        envelope, issuer = receipt.envelope, grants.verifier(event.header.key)
        sealed = issuer is not None and is_sealed_by(envelope, issuer)
        if not sealed or envelope.payload_type != receipts.PAYLOAD_TYPE:
            what = f"the {receipt.kind} receipt is not an in-toto statement signed by its issuer"
            yield at(event, "derived", "bad_receipt", what, history.run)
        elif envelope.payload != derived[receipt.kind]:
            difference = _json_difference(envelope.payload, derived[receipt.kind])
            what = f"the {receipt.kind} receipt does not follow from the events: {difference}"
            yield at(event, "derived", "false_receipt", what, history.run)


def check_decisions(history: History) -> Iterator[Finding]:
    """A pass must follow from the policy and the events, on every rule but the baseline's."""
    for event in history.decisions:
        if isinstance(decided := event.body, GateDecided) and decided.decision == "pass":
            rulings = gate.rulings_at(history, event.idx, decided.policy)
            if unmet := [ruling for ruling in rulings if ruling.answer != "pass"]:
                what = f"the gate is signed as passed, but {unmet[0].rule}: {unmet[0].found}"
                yield at(event, "derived", "false_decision", what, history.run)


def check_rows(
    table: str, stored: Sequence[Row], derived: Sequence[Row], run: str
) -> Iterator[Finding]:
    """Names the first row that differs. A row's first column says which row it is."""
    found, due = Counter(stored), Counter(derived)
    extra, missing = found - due, due - found
    if not extra and not missing:
        return
    row = next(iter(extra or missing))
    twin = next((other for other in missing if other[0] == row[0]), None)
    if not extra:
        what = "the row is missing"
    elif twin is None:
        what = "no event gives this row"
    else:
        what = _difference("", row._asdict(), twin._asdict())
    where = f"{table}, row with {row._fields[0]} {row[0]}"
    advice = "`ledger rebuild` derives the table again"
    yield Finding("derived", "false_row", where, f"{what}; {advice}", run or None)


def _json_difference(claimed: bytes, derived: bytes) -> str:
    if not is_modest(claimed):
        return "it is too large to say where"
    try:
        return _difference("", msgspec.json.decode(claimed), msgspec.json.decode(derived))
    except (ValueError, msgspec.DecodeError, RecursionError):
        return "it is not JSON"


def _difference(path: str, claimed: object, derived: object) -> str:
    if isinstance(claimed, list) and isinstance(derived, list):
        claimed, derived = dict(enumerate(claimed)), dict(enumerate(derived))
    if isinstance(claimed, dict) and isinstance(derived, dict):
        for key in {**derived, **claimed}:
            if claimed.get(key) != derived.get(key):
                inner = f"{path}.{key}" if path else str(key)
                return _difference(inner, claimed.get(key), derived.get(key))
        return "it is not in canonical form"
    return f"{path} is {claimed!r:.80}, but the events give {derived!r:.80}"
