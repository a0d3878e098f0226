"""The statistics agree with scipy and with published figures, and keep their promises."""

import csv
import random
from collections import Counter
from functools import cache
from math import comb
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from evalledger.api.figures import reliability_document
from evalledger.ledger import service
from evalledger.ledger.format.plan import PlannedTask
from evalledger.ledger.statistics import distributions, intervals, paired, power
from tests.support.forge import TASK, Forge

TAU_BENCH = Path(__file__).parents[3] / "shared/data/tau-bench-gpt-4o-airline.csv"
ROUNDS = 1000
counts = st.integers(1, 5000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@pytest.mark.skipif(not TAU_BENCH.exists(), reason=f"{TAU_BENCH} is not there")
def test_tau_benchs_figures_come_out_of_a_ledger(home):
    rows = csv.DictReader(TAU_BENCH.read_text().splitlines())
    passed = {(row["task_id"], int(row["trial"]) + 1): float(row["reward"]) == 1 for row in rows}
    names = dict.fromkeys(task for task, _ in passed)
    tasks = tuple(PlannedTask(n, TASK.digest, TASK.budget, TASK.checks, "terminal") for n in names)
    run = Forge(home, tasks=tasks, trials=4)
    for episode in run.plan.episodes():
        run.episode(episode.number, b=passed[episode.task.id, episode.trial])
    curve = reliability_document(service.examine(home, run.close().run).card)["curve"]
    assert [round(point["value"], 3) for point in curve] == [0.420, 0.273, 0.220, 0.200]
    assert curve[-1]["pass_at_k"] == pytest.approx(
        len({t for t, _ in passed if any(passed[t, n] for n in range(1, 5))}) / 50
    )


@given(st.lists(st.integers(0, 12), min_size=1, max_size=9))
def test_the_curve_is_the_ratio_of_choices(passes):
    due = [sum(comb(c, k) / comb(12, k) for c in passes) / len(passes) for k in range(1, 13)]
    assert intervals.pass_hat_curve(passes, 12) == pytest.approx(due)


@given(counts, st.sampled_from([0.5, 0.95, 0.999]))
def test_a_shares_interval_is_scipys(count, confidence):
    due = stats.binomtest(*count).proportion_ci(confidence)
    found = intervals.interval_of_share(count[0] / count[1], count[1], confidence)
    assert found == pytest.approx(tuple(due), abs=1e-7)


@given(st.floats(0.01, 0.99), st.floats(1, 100_000), st.floats(0.001, 0.999))
def test_the_tail_is_scipys_for_counts_that_are_not_whole(share, trials, chance):
    due = stats.beta.cdf(chance, share * trials, trials - share * trials + 1)
    assert distributions.at_least(share * trials, trials, chance) == pytest.approx(due, abs=1e-7)


@given(counts)
def test_the_paired_test_is_scipys_exact_one(count):
    lost, won = count[0], count[1] - count[0]
    due = stats.binomtest(lost, lost + won).pvalue
    assert paired.mcnemar_p(lost, won) == pytest.approx(due, abs=1e-9)
    assert paired.sign_flip_p([-1000] * lost + [1000] * won + [0]) == pytest.approx(due, abs=1e-9)


@given(counts, counts)
def test_fishers_test_is_scipys(one, other):
    table = [[one[0], one[1] - one[0]], [other[0], other[1] - other[0]]]
    due = stats.fisher_exact(table, alternative="greater").pvalue
    assert distributions.fisher_p(*one, *other) == pytest.approx(due, abs=1e-7)


@pytest.mark.parametrize(("lost", "won", "pairs"), [(10, 3, 240), (1, 7, 20), (30, 30, 100)])
def test_the_changes_interval_ends_where_the_score_is_z(lost, won, pairs):
    """scipy finds the likeliest rates for a given change, which we have in closed form."""
    for change, sign in zip(paired.interval_of_change(lost, won, pairs), (1, -1), strict=True):
        down = optimize.minimize_scalar(
            lambda p, d=change: (
                -stats.multinomial.logpmf(
                    [lost, won, pairs - lost - won], pairs, [p, p + d, 1 - 2 * p - d]
                )
            ),
            bounds=(max(0, -change), (1 - change) / 2),
            options={"xatol": 1e-10},
        ).x
        score = (won - lost - pairs * change) / (pairs * (2 * down + change - change**2)) ** 0.5
        assert score == pytest.approx(sign * stats.norm.ppf(0.975), abs=1e-4)


@pytest.mark.parametrize("trials", [5, 25, 56, 400])
def test_power_is_what_scipys_tests_have(trials):
    question = power.Question(0.9, 0.8 if trials > 100 else 0.7, 0.05)
    rng, close = random.Random(4), 0.04

    @cache
    def p_values(before, after, lost, won):
        return {
            "known_rate": stats.binom.cdf(after, trials, question.before),
            "two_runs": stats.hypergeom.cdf(after, 2 * trials, before + after, trials),
            "diff": 2 * stats.binom.cdf(won, lost + won, 0.5),
        }

    noticed = Counter()
    for _ in range(ROUNDS):
        both = Counter(
            (rng.random() < question.before, rng.random() < question.after) for _ in range(trials)
        )
        lost, won, kept = both[True, False], both[False, True], both[True, True]
        noticed.update(
            d for d, p in p_values(kept + lost, kept + won, lost, won).items() if p <= 0.05
        )
    for design in "known_rate", "two_runs", "diff":
        assert power.power(design, question, trials) == pytest.approx(
            noticed[design] / ROUNDS, abs=close
        )


def chances(rng, chance, tasks):
    return [rng.betavariate(0.7, 0.4) if chance == "mixed" else chance for _ in range(tasks)]


@pytest.mark.parametrize(("tasks", "trials"), [(1, 5), (8, 5), (48, 5), (10, 15)])
@pytest.mark.parametrize("chance", [0, 0.02, 0.5, 0.9, 0.98, 0.998, 1, "mixed"])
def test_the_interval_of_pass_hat_k_covers_the_truth(chance, tasks, trials):
    rng, interval = random.Random(5), cache(intervals.interval_of_pass_hat_k)
    truth, covered = chances(rng, chance, tasks), Counter()
    for _ in range(ROUNDS // 2):
        passes = [sum(rng.random() < p for _ in range(trials)) for p in truth]
        curve = intervals.pass_hat_curve(passes, trials)
        for k in 1, 3, 5:
            low, high = interval(round(curve[k - 1], 9), tasks * trials, k)
            covered[k] += low <= sum(p**k for p in truth) / tasks <= high
            assert 0 < high - low < 2.2 * (k / (tasks * trials)) ** 0.5
    assert min(covered.values()) / (ROUNDS // 2) >= 0.93  # 95%, less two standard errors.


def two_runs(rng, before, after, trials=5):
    pairs = zip(before * trials, after * trials, strict=True)
    return [([int(rng.random() < p)], [int(rng.random() < q)]) for p, q in pairs]


@pytest.mark.parametrize("tasks", [4, 48])
@pytest.mark.parametrize("chance", [0.5, 0.9, 0.99, "mixed"])
def test_two_runs_of_one_model_raise_few_false_alarms(chance, tasks):
    rng = random.Random(6)
    truth = chances(rng, chance, tasks)
    alarms = sum(paired.paired_p(two_runs(rng, truth, truth)) < 0.05 for _ in range(ROUNDS))
    assert alarms / ROUNDS <= 0.05


@pytest.mark.parametrize("tasks", [8, 48])
@pytest.mark.parametrize("chance", [0.5, 0.9, 1])
def test_a_loss_at_the_gates_limit_is_rarely_ruled_out(chance, tasks):
    rng, interval, passed = random.Random(7), cache(paired.interval_of_change), 0
    for _ in range(ROUNDS):
        changes = Counter(
            b - a for (a,), (b,) in two_runs(rng, [chance] * tasks, [chance - 0.1] * tasks)
        )
        passed += interval(changes[-1], changes[1], 5 * tasks).low >= -0.1
    assert passed / ROUNDS <= 0.05


@pytest.mark.parametrize(("trials", "rate"), [(40, 0.97), (240, 0.99)])
def test_the_interval_of_well_formed_calls_covers_errors_that_come_in_bunches(trials, rate):
    rng, covered = random.Random(8), 0
    sizes = [rng.randint(2, 50) for _ in range(trials)]
    for _ in range(ROUNDS // 2):
        share = sum(size for size in sizes if rng.random() < rate) / sum(sizes)
        low, high = intervals.interval_of_share(share, intervals.effective_count(sizes))
        covered += low <= rate <= high
    assert covered / (ROUNDS // 2) >= 0.93
