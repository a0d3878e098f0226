"""The built-in scenarios."""

from collections import Counter
from functools import cache
from typing import get_args

import jsonschema
import pytest

from evalledger.ledger.format.plan import LEVELS
from evalledger.ledger.user_files import read_yaml_or_json
from evalledger.runner.validity.scenarios import check_scenario
from evalledger.tasks.scenario.file import json_schema
from evalledger.tasks.suite import BUILT_IN, load_suite
from evalledger.verifiers.scenario.shapes import FaultKind

IDS = sorted(path.stem for path in BUILT_IN["reliability"].glob("*/[!_]*.yaml"))
STEPS = {1: (2, 4), 2: (5, 9), 3: (10, 24), 4: (25, 50)}


@cache
def scenarios():
    return {scenario.id: scenario for scenario in load_suite("reliability").scenarios}


@pytest.mark.parametrize("name", IDS)
def test_each_meets_the_six_rules_and_its_tier(name):
    scenario = scenarios()[name]
    for level, count in zip(LEVELS, (20, 3), strict=True):
        problems = check_scenario(scenario, [f"s{n + 1}" for n in range(count)], level).problems
        assert [p for p in problems if count == 20 or p.severity == "broken"] == []
    fewest, most = STEPS[scenario.file.tier]
    assert (
        fewest <= len(scenario.played("reference", scenario.setting("s1", 1, "standard"))) <= most
    )


def test_they_span_the_domains_tiers_and_faults_and_keep_to_the_schema():
    everything = scenarios().values()
    assert len(everything) == 48
    assert set(Counter(scenario.file.domain for scenario in everything).values()) == {6}
    assert {scenario.file.tier for scenario in everything} == set(STEPS)
    settings = [s.setting("s1", trial, "standard") for s in everything for trial in range(1, 6)]
    assert {f.kind for s in settings for f in s.faults} == set(get_args(get_args(FaultKind)[0]))
    assert len({status for setting in settings for status in setting.statuses}) == 4
    validator = jsonschema.Draft202012Validator(json_schema())
    for scenario in everything:
        validator.validate(read_yaml_or_json(scenario.path))


def test_the_reference_passes_them_all_and_a_stranger_replays_it(ledger, stranger):
    run = ledger.json("run", "reliability", "--model", "scripted/reference", "-k", 2)
    assert run["pass_hat_k"] == {"1": 1, "2": 1}
    verified = stranger.json("verify", ledger.export(), "--trust", ledger.trust_file(), "--replay")
    assert "replayed" in verified["levels"]


def test_silence_passes_none(ledger):
    run = ledger.json("run", "reliability", "--model", "scripted/noop", "-k", 1)
    assert (run["score"]["machine"], run["reliability"]["classes"]) == (0, {"ended_in_prose": 48})
