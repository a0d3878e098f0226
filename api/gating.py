"""Audits a run, holds it to a policy, and records the decision."""

import msgspec

from evalledger.api import sources
from evalledger.api.documents import summary, timestamp
from evalledger.api.figures import Document
from evalledger.api.policies import Gate
from evalledger.ledger import own_audit
from evalledger.ledger.audit.auditor import Audited
from evalledger.ledger.errors import Exit, Inconclusive, Tampered
from evalledger.ledger.format.events import Answer, GateDecided
from evalledger.ledger.format.plan import MICRO
from evalledger.ledger.format.policy import SCALED, Policy
from evalledger.ledger.home import Home
from evalledger.ledger.projections import gate as rules
from evalledger.ledger.projections.baseline import against_baseline
from evalledger.ledger.projections.scorecard import Scorecard, scorecard
from evalledger.ledger.service import examine

EXITS: dict[Answer, Exit] = {
    "pass": Exit.OK,
    "fail": Exit.VERDICT_AGAINST,
    "inconclusive": Exit.INCONCLUSIVE,
}


def decide(home: Home, name: str, gate: Gate) -> Document:
    run, audited = home.find_run(name), list[Audited]()
    report = own_audit.audit(home, run, each=audited.append)
    if report.contradictions:
        # Nothing is signed onto evidence that does not hold.
        return _document(run, None, gate, [rules.Ruling("audit", "fail", report.damage[0])])
    history = audited[0].history
    # Where there is no score to derive, `examine` says why.
    card = scorecard(history) if history and history.derivable else examine(home, run).card
    audit = rules.Ruling("audit", "pass", ", ".join(report.levels))
    if report.gaps:
        audit = rules.Ruling("audit", "inconclusive", str(report.gaps[0]))
    rulings, baseline = [audit, *rules.rulings(card, gate.policy)], None
    if gate.baseline and card.valid:
        try:
            baseline = sources.open_run(home, gate.baseline, gate.trust).card
            rulings += against_baseline(card, baseline, gate.policy)
        except (Tampered, Inconclusive) as error:
            answer: Answer = "fail" if isinstance(error, Tampered) else "inconclusive"
            required = "it verifies under `baseline_trust`"
            rulings.append(rules.Ruling("baseline", answer, error.cause, required))
    _record(home, run, gate, rules.decision(rulings), baseline)
    compared = baseline.history.run if baseline else None
    return _document(run, card, gate, rulings) | {"baseline": compared}


def _record(home: Home, run: str, gate: Gate, answer: Answer, baseline: Scorecard | None) -> None:
    history = baseline.history if baseline else None
    close = history.closed.leaf if history and history.closed else None
    with home.lock("admin"):
        stream = home.new_stream(run, "gate")
        stream.add(GateDecided(gate.policy, answer, history.run if history else None, close))
        home.writer.append(*stream.take())


def _document(
    run: str, card: Scorecard | None, gate: Gate, rulings: list[rules.Ruling]
) -> Document:
    return {
        "run_id": run,
        "decision": rules.decision(rulings),
        "rules": [ruling._asdict() for ruling in rulings],
        "policy": policy_document(gate.policy),
        "baseline": None,
        "run": summary(card) if card else None,
    }


def policy_document(policy: Policy) -> Document:
    rules = msgspec.to_builtins(policy)
    return {name: n / MICRO if name in SCALED else n for name, n in rules.items()}


def recorded_decisions(card: Scorecard) -> list[Document]:
    """Each with its rules derived again, but for the baseline's."""
    return [
        {
            "idx": event.idx,
            "time": timestamp(event.header.time),
            "run_id": card.history.run,
            "decision": decided.decision,
            "policy": policy_document(decided.policy),
            "baseline": decided.baseline,
            "rules": [
                r._asdict() for r in rules.rulings_at(card.history, event.idx, decided.policy)
            ],
        }
        for event in card.history.decisions
        if isinstance(decided := event.body, GateDecided)
    ]


def exit_code(decided: Document) -> Exit:
    invalid = decided["run"] and decided["run"]["protocol_status"] == "invalid"
    return Exit.UNMEASURED if invalid else EXITS[decided["decision"]]
