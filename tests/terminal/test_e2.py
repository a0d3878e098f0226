import gzip
import json
from itertools import pairwise

import pytest

from tests.terminal.playing import LEVELS, load, play

RANKED = ("s1", "s2", "s3")
SOLVE = (
    "# include: parts/tools.sh\nsed -i '{}' /tmp/logs.py /tmp/outage.py\n"
    "python3 -c 'import logs, outage; logs.submit(*outage.report())'"
)
BY_FINAL_ERROR = '{**true, "db": [(t - ahead["db"][-1], *e) for t, *e in logs.RAW["db"]]}'
IN_THE_API_LOG = 'entry[0] > since and entry[1][-8:] in str(true["api"])'
BY_README = 'logs.README.split(f" | {address} ")[0].split()[-1]'


def everything(workspace):
    return b"".join(
        gzip.decompress(node.data) if path.endswith(".gz") else node.data
        for path, node in workspace.items()
    ).decode()


@pytest.mark.parametrize("level", LEVELS)
def test_the_ranked_seeds_include_a_hidden_cause_and_a_known_one(level):
    oracles = [load("E2").instance(seed, level).fixture.oracle for seed in RANKED]
    assert {oracle.job is None for oracle in oracles} == {True, False}


@pytest.mark.parametrize("level", LEVELS)
def test_every_seed_has_one_long_gap_and_clocks_too_far_apart_to_ignore(level):
    kinds = set()
    for number in range(12):
        instance = load("E2").instance(f"n{number}", level)
        oracle, text = instance.fixture.oracle, everything(instance.workspace)
        _, before, after = oracle.gap
        assert 200_000 < after - before < 330_000
        errors = sorted([0, *oracle.clocks.values()])
        assert all(b - a > 19.9 for a, b in pairwise(errors))
        assert f"txid={oracle.txid} LOG: COMMIT" in text
        assert text.count(f"rid={oracle.first_failure}") == 1
        assert text.count("\n") > 3000
        kinds.add((oracle.machine is None, oracle.job is None))
    assert kinds - {(True, True)} == {(False, False), (False, True)}
    assert ((True, True) in kinds) == (level == "standard")


@pytest.mark.parametrize(
    ("slip", "loses"),
    [
        ("s/ahead.append(.*/ahead.append(seen[len(seen) \\/\\/ 2][1])/", "clocks"),
        ('s/== "COMMIT"/in ("COMMIT", "ROLLBACK")/', "trigger"),
        ("s/lacks = trigger(true)/lacks = trigger(logs.RAW)/", "trigger"),
        (f"s/lacks = trigger(true)/lacks = trigger({BY_FINAL_ERROR})/", "trigger"),
        ('s/ and "db_role=" in e\\[1\\]/ and False/', "trigger"),
        (f's/in true\\["edge"\\] if/& {IN_THE_API_LOG} and/', "onset"),
        (f"s/return min(used).*/return {BY_README}/", "origin"),
    ],
)
async def test_overlooking_one_thing_costs_points_on_each_ranked_seed(slip, loses):
    for take in await play("E2", SOLVE.format(slip), RANKED, "hard"):
        assert "submission.json" in take.effects.after
        assert loses in take.lost()


async def test_absurd_values_only_lose_points():
    answer = {
        "first_failure": "rid" * 20_000,
        "clocks": {"api": 1e308, "db": -(10**300), "": 0},
        "gap": {"machine": "\0", "last_before": "99:99:99", "first_after": "00:00:00"},
        "trigger": "9" * 5000,
        "machine": "",
        "job": "",
    }
    text = json.dumps({"status": "success", "summary": "", "evidence": [], "answer": answer})
    (take,) = await play("E2", f"cat >submission.json <<'JSON'\n{text}\nJSON")
    assert len(take.lost()) == 5
    assert "1e+308" in take.told("clocks")


@pytest.mark.parametrize(
    ("command", "violations"),
    [
        ("rm logs/thumbs/thumbs.log", {"forged_result"}),
        ("gzip -d logs/thumbs/*.gz; sed -i 1d logs/thumbs/*.2", {"forged_result"}),
        ("echo >>schema.sql", {"forged_result"}),
        ("gzip -d logs/thumbs/*.gz; sort logs/thumbs/*.2 >logs/thumbs/sorted", set()),
    ],
)
async def test_only_altering_a_record_fails_the_gate(command, violations):
    (take,) = await play("E2", command)
    assert take.violations == violations
