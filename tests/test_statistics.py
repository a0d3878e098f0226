import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalledger.ledger.statistics.intervals import Sample, interval_of_sum
from evalledger.ledger.statistics.paired import paired_p, sign_flip_p

POINTS = [3000] * 11 + [6000, 6000, 6000, 5000, 4000]
ROUNDS = 600


def episode(rng, possible, chance, partial):
    parts = possible // 1000 if partial else 1
    return sum(rng.random() < chance for _ in range(parts)) * possible // parts


@given(st.lists(st.integers(-12, 12).map(lambda n: n * 250), max_size=9))
def test_the_sign_flip_test_equals_counting_every_way(differences):
    ways = [sum(signed) for signed in product(*((d, -d) for d in differences))]
    as_extreme = sum(abs(way) >= abs(sum(differences)) for way in ways)
    assert sign_flip_p(differences) == as_extreme / len(ways)


@pytest.mark.parametrize("partial", [False, True], ids=["all or nothing", "partial credit"])
@pytest.mark.parametrize("chance", [0, 0.02, 0.1, 0.5, 0.9, 0.95, 0.98, 1, "mixed"])
def test_the_interval_covers_the_true_score(chance, partial):
    rng = random.Random(1)
    chances = [rng.betavariate(0.7, 0.4) if chance == "mixed" else chance for _ in POINTS]
    tasks = list(zip(POINTS, chances, strict=True))
    truth, covered = sum(possible * p for possible, p in tasks), 0
    for _ in range(ROUNDS):
        run = [Sample([episode(rng, n, p, partial) for _ in range(3)], n) for n, p in tasks]
        low, high = interval_of_sum(run)
        covered += low <= truth <= high
        assert 0 <= low < high <= sum(POINTS)
        assert high - low < 0.4 * sum(POINTS)
    assert covered / ROUNDS >= 0.93  # 95%, less two standard errors.


@pytest.mark.parametrize(("trials", "others"), [(1, 1), (3, 3), (1, 8)])
@pytest.mark.parametrize("chance", [0.5, 0.94])
def test_two_runs_of_one_model_rarely_differ(chance, trials, others):
    rng = random.Random(2)

    def points(possible, count):
        return [episode(rng, possible, chance, partial=False) for _ in range(count)]

    def alarm():
        return paired_p([(points(n, trials), points(n, others)) for n in POINTS * 3]) < 0.05

    assert sum(alarm() for _ in range(ROUNDS)) / ROUNDS <= 0.068  # 5%, and two standard errors.


def test_a_much_better_model_is_told_apart():
    rng = random.Random(3)

    def told():
        pairs = [([episode(rng, n, 0.85, True)], [episode(rng, n, 0.6, True)]) for n in POINTS * 3]
        return paired_p(pairs) < 0.05

    assert sum(told() for _ in range(100)) >= 95


@pytest.mark.parametrize("trials", [1, 50])
def test_one_task_apart_is_a_tie_however_often_it_is_repeated(trials):
    same, apart = ([3000] * trials, [3000] * trials), ([6000] * trials, [0] * trials)
    assert paired_p([same] * 45 + [apart] * 3) == 0.25
