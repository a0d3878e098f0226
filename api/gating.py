"""Audits a run, holds it to a policy, and records the decision."""

import msgspec

from evalledger.api import sources
from evalledger.api.documents import summary
from evalledger.api.figures import Document
from evalledger.api.policies import Gate
from evalledger.ledger import own_audit
from evalledger.ledger.errors import Exit, Inconclusive, Tampered
from evalledger.ledger.format.events import Answer, GateDecided
from evalledger.ledger.format.plan import MICRO
from evalledger.ledger.format.policy import SCALED
from evalledger.ledger.home import Home
from evalledger.ledger.projections import gate as rules
from evalledger.ledger.projections.baseline import against_baseline
from evalledger.ledger.projections.history import History
from evalledger.ledger.projections.scorecard import Scorecard, scorecard
from evalledger.ledger.service import examine

EXITS: dict[Answer, Exit] = {
    "pass": Exit.OK,
    "fail": Exit.VERDICT_AGAINST,
    "inconclusive": Exit.INCONCLUSIVE,
}


def decide(home: Home, name: str, gate: Gate) -> Document:
    run, histories = home.find_run(name), list[History]()
    report = own_audit.audit(home, run, each=histories.append)
    if report.contradictions:
        # Nothing is signed onto evidence that does not hold.
        return _document(run, None, gate, [rules.Ruling("audit", "fail", report.damage[0])])
    if not (histories and histories[0].derivable):
        examine(home, run)  # It says why.
    card = scorecard(histories[0])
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
    policy = msgspec.to_builtins(gate.policy)
    return {
        "run_id": run,
        "decision": rules.decision(rulings),
        "rules": [ruling._asdict() for ruling in rulings],
        "policy": {name: n / MICRO if name in SCALED else n for name, n in policy.items()},
        "baseline": None,
        "run": summary(card) if card else None,
    }


def exit_code(decided: Document) -> Exit:
    invalid = decided["run"] and decided["run"]["protocol_status"] == "invalid"
    return Exit.UNMEASURED if invalid else EXITS[decided["decision"]]
