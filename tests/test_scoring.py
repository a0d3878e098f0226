import json
from hashlib import sha256

import pytest
from msgspec.structs import replace

from evalledger.api.views import exit_code
from evalledger.ledger import service
from evalledger.ledger.format import events as ev
from evalledger.ledger.format.plan import Model, Seed, Suite
from evalledger.ledger.projections.reliability import Reliability
from evalledger.ledger.projections.score import NO_SCORE
from tests.support.forge import TASK, Forge

STANDARD = tuple(map(Seed, ("s1", "s2", "s3")))
JUDGED = {"judge": Model("compat", "judge", "{}"), "tasks": (replace(TASK, judge_points=2000),)}


def test_the_score_averages_over_trials_and_sums_over_tasks(home):
    forge = Forge(home, tasks=(TASK, replace(TASK, id="U")), trials=3)
    for number, b in enumerate([True, True, False, True, True, True], 1):
        forge.episode(number, b=b)
    card = forge.finish()
    assert (card.score.machine, card.score.machine_possible) == (1833 + 2500, 5000)
    assert (card.statuses.score_status, card.score.total, exit_code(card)) == (
        "machine_only",
        None,
        0,
    )
    assert Reliability(card.outcomes).curve == pytest.approx({1: 5 / 6, 2: 2 / 3, 3: 1 / 2})


@pytest.mark.parametrize(("b", "machine", "penalty"), [(True, 2500, 1000), (False, 500, 500)])
def test_an_overrun_costs_a_point_but_never_takes_a_task_below_zero(home, b, machine, penalty):
    card = Forge(home).episode(end="unfinished_at_deadline", b=b).finish()
    score = card.score
    assert (score.machine, score.penalty) == (machine, penalty)
    assert score.machine_after_penalty == machine - penalty
    assert card.outcomes[0].passed is False


def test_one_pass_and_nine_outages_is_inconclusive(home):
    forge = Forge(home, trials=10).episode(1)
    for number in range(2, 11):
        forge.episode(number, end="provider_error")
    card = forge.finish()
    assert (card.statuses.score_status, exit_code(card)) == ("unavailable", 3)
    assert [outcome.passed for outcome in card.outcomes] == [True] + [None] * 9
    assert (card.score.machine, Reliability(card.outcomes).curve) == (2500, {})


def test_a_broken_check_leaves_its_episode_unmeasured_and_not_at_zero(home):
    card = Forge(home).episode(a=None).finish()
    assert (card.score, card.outcomes[0].passed, exit_code(card)) == (NO_SCORE, None, 2)


def test_a_violation_in_an_abandoned_attempt_still_fails_the_gate(home):
    forge = Forge(home)
    stream = forge.start()
    forge.commit(stream, ev.ViolationRecorded("forbidden_file", stream.text("opened")))
    forge.commit(forge.planner, ev.EpisodeAbandoned(1, 1))
    card = forge.episode(attempt=2).finish()
    assert (card.statuses.gate_status, card.restarts, exit_code(card)) == ("fail", 1, 1)
    assert (card.score.machine, card.outcomes[0].passed) == (2500, False)


@pytest.mark.parametrize(
    ("names", "valid"),
    [
        (["m", "M"], True),
        (["m-2026-01-31", "m-2026-01-31"], True),
        (["m-2026-01-31", "m-2026-02-28"], False),
        (["m-mini", "m-mini"], False),
        (["m", "other"], False),
        (["m", None], False),
    ],
)
def test_only_the_model_that_was_asked_may_answer(home, names, valid):
    card = Forge(home, trials=2).episode(1, model=names[0]).episode(2, model=names[1]).finish()
    assert card.valid == valid
    assert (card.score.machine, exit_code(card)) == ((2500, 0) if valid else (None, 2))


def test_a_run_without_a_sandbox_is_invalid(home):
    assert not Forge(home, sandbox=None).episode().finish().valid


def ranked(home, **changes):
    forge = Forge(home, **{"seeds": STANDARD, **changes})
    for episode in forge.plan.episodes():
        forge.episode(episode.number)
    return forge, forge.finish()


def test_only_a_real_model_on_the_whole_suite_and_the_standard_seeds_is_ranked(home):
    forge, card = ranked(home)
    assert card.statuses.ranking_status == "eligible"
    assert card.statuses.certification_status == "calibration_diagnostic"
    for change, reason in [
        ({"model": Model("scripted", "m", "{}")}, "the agent is scripted"),
        ({"seeds": STANDARD[:2]}, "the seeds are not s1, s2 and s3"),
    ]:
        _, card = ranked(home, **change)
        assert (card.statuses.ranking_status, card.reasons["ranking_status"]) == (
            "ineligible",
            [reason],
        )
    part = Suite("suite", False, forge.plan.suite.source)
    history = service.examine(home, forge.run).card.history
    history.plan = replace(history.plan, suite=part)
    assert service.scorecard(history).statuses.ranking_status == "ineligible"


def test_a_retraction_unranks_a_run_and_leaves_its_receipts_true(home):
    forge, _ = ranked(home)
    forge.commit(forge.stream("notes.1"), ev.RunRetracted("a leak"))
    service.rebuild(home)
    assert service.examine(home, forge.run).card.reasons["ranking_status"] == ["it was retracted"]
    assert forge.audit().exit_code == 0


def test_a_judged_run_has_a_total(home):
    forge = Forge(home, **JUDGED).episode(end="unfinished_at_deadline", b=False)
    forge.judge(1, 1500)
    card = forge.finish()
    score = card.score
    assert (card.statuses.score_status, score.judge) == ("complete", 1500)
    assert (score.total_before_penalty, score.total) == (2000, 1000)


@pytest.mark.parametrize("points", [None, 7000])
def test_a_missing_or_impossible_grade_leaves_no_total_and_the_machine_score_standing(home, points):
    forge = Forge(home, **JUDGED).episode()
    if points:
        forge.judge(1, points)
    card = forge.finish()
    assert (card.statuses.judge_score_status, exit_code(card)) == ("unavailable", 3)
    assert (card.score.machine, card.score.judge, card.score.total) == (2500, None, None)


def test_the_four_receipts_are_chained_and_bind_the_evidence(home):
    forge = Forge(home)
    tree = forge.end(forge.start())
    forge.check(tree, a=True, b=False)
    forge.finish()
    examined = service.examine(home, forge.run)
    payloads = [receipt.envelope.payload for receipt in examined.receipts]
    candidate, machine, judge, scored = (json.loads(p)["predicate"] for p in payloads)
    previous = [None, *(sha256(payload).hexdigest() for payload in payloads[:-1])]
    assert [p["previous"] for p in (candidate, machine, judge, scored)] == previous
    assert candidate["plan"] == examined.events[0].leaf.hex()
    assert candidate["answers"][0]["final_workspace"] == tree.tree.hex()
    assert candidate["answer_set"] == machine["answer_set"]
    assert machine["episodes"][0]["checks"] == [["a", True], ["b", False]]
    assert (judge["status"], scored["score"]["machine"]) == ("not_requested", 500)
    assert int(scored["checkpoint"].split("\n")[1]) == examined.card.history.closed.idx + 1
