"""Error budgets, alerts and metrics, from runs and from proxied traffic."""

import json
import random
import re
from collections import Counter
from contextlib import contextmanager
from itertools import product
from math import prod

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families
from scipy import stats

from evalledger.ledger.format import events as ev
from evalledger.ledger.projections import objectives as slo
from evalledger.ledger.projections.activity import Deployment, Place, Tally
from evalledger.ledger.projections.falls import Observation
from evalledger.ledger.statistics.strata import Stratum, more_failures_p
from evalledger.runner.models.client import Call
from evalledger.runner.proxy.calls import count_valid
from tests.service.samples import COMPLETION, objectives, played
from tests.support.command import wait_until
from tests.support.forge import Forge
from tests.support.model_server import Response, completion, says, tool_call
from tests.support.service import serving

HOUR = 3_600_000
NOW = 1000 * 24 * HOUR
OBJECTIVE = slo.Objective("o", "completion", 0.85, window=28 * 24 * HOUR, recent=24 * HOUR)
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
TOOLS = [{"type": "function", "function": {"name": "count", "parameters": SCHEMA}}]


def seen(hours_ago, bad, total, model="m", task="t"):
    place = Place(0, Deployment(model, ""), "suite", (task,))
    return Observation(NOW - round(hours_ago * HOUR), "run", place, Tally(bad, total, bad, total))


def alerts(*observed, raised=(), objective=OBJECTIVE):
    return [alert.kind for alert in slo.standing(objective, observed, NOW, raised).alerts]


def test_the_budget_its_burn_and_each_models_share_follow_the_window():
    old, future = seen(29 * 24, 50, 50), seen(-1, 50, 50)
    found = slo.standing(OBJECTIVE, [old, seen(48, 6, 100, "a"), seen(1, 9, 100, "b"), future], NOW)
    assert (found.status, found.budget_left, OBJECTIVE.burn(found.recent)) == ("met", 0.5, 0.6)
    assert [(s.deployment.model, s.tally.bad) for s in found.spending] == [("a", 6), ("b", 9)]


@pytest.mark.parametrize(
    ("bad", "total", "status"),
    [
        (3, 20, "met"),
        (4, 20, "missed"),
        (0, 0, "inconclusive"),
        (0, 6, "inconclusive"),
        (1, 6, "missed"),
    ],
)
def test_too_little_is_never_met(bad, total, status):
    assert slo.standing(OBJECTIVE, [seen(1, bad, total)] * bool(total), NOW).status == status


def test_a_decline_is_told_from_a_change_of_model_and_from_a_change_of_work():
    assert alerts(seen(48, 2, 400), seen(1, 12, 100)) == ["decline"]
    assert alerts(seen(48, 2, 400, "a"), seen(1, 12, 100, "b")) == ["model_change"]
    assert alerts(seen(48, 12, 100, "a"), seen(1, 2, 400, "b")) == []
    rolled_back = seen(96, 2, 400, "a"), seen(72, 12, 100, "b"), seen(1, 0, 100, "a")
    assert alerts(*rolled_back) == []
    easy_then_hard = (
        seen(48, 0, 400, task="easy"),
        seen(48, 3, 10, task="hard"),
        seen(1, 30, 100, task="hard"),
    )
    assert alerts(*easy_then_hard) == []


def test_a_worse_model_is_found_among_others_but_not_beside_one_that_it_never_replaced():
    a, b = seen(72, 2, 400, "a"), seen(3, 12, 100, "b")
    assert alerts(a, b, seen(2, 0, 1, "c")) == ["model_change"]
    assert "model_change" in alerts(seen(480, 1, 2, "b"), a, b)
    side_by_side = (
        seen(h, bad, 100, m) for h in range(1, 200, 9) for m, bad in (("a", 0), ("b", 9))
    )
    assert alerts(*side_by_side) == []


def test_a_decline_is_cleared_by_evidence_and_not_by_silence():
    fell = seen(200, 2, 400), seen(100, 12, 100)
    assert alerts(*fell) == ["decline"]
    assert alerts(*fell, seen(1, 0, 2), raised=["decline"]) == ["decline"]
    assert alerts(*fell, seen(1, 0, 100), raised=["decline"]) == []


def test_an_alert_quotes_the_same_work_before_and_after():
    observed = (
        seen(48, 0, 100, task="easy"),
        seen(48, 900, 1000, task="hard"),
        seen(1, 30, 100, task="easy"),
    )
    assert (
        slo.standing(OBJECTIVE, observed, NOW).alerts[-1].what
        == "it fell from 100.00% to 70.00% of late"
    )


def test_a_request_that_never_got_its_reply_is_neither_answered_nor_in_time(ledger, home, tmp_path):
    forge = Forge(home, trials=3)
    for number, (replied, ms) in enumerate([(False, 5000), (True, 4000), (True, 10)], 1):
        stream = forge.stream(f"agent.{number}.1")
        text = stream.text("text")
        stream.add(ev.EpisodeStarted("T", "s1", number, text, text))
        for event in [ev.ModelRequested(1, text), ev.ModelResponded(text, 1, "m")] * replied:
            stream.add(event)
        forge.commit(
            stream, ev.ModelRequested(1 + replied, text), ev.ModelFailed("deadline", text, ms)
        )
    tables = 'indicator = "availability"', 'indicator = "latency"\nseconds = 2'
    file = objectives(tmp_path, *(f"{table}\ntarget = 0.9" for table in tables))
    found = ledger.json("slo", file, exits=1)["objectives"]
    assert [(own["bad"], own["total"]) for own in found] == [(1, 3), (2, 4)]


def test_an_alert_does_not_flap_at_its_threshold():
    near = seen(48, 8, 400), seen(1, 8, 100)
    assert (alerts(*near), alerts(*near, raised=["decline"])) == ([], ["decline"])
    assert alerts(seen(1, 149, 1000), raised=["budget_spent"]) == ["budget_spent"]
    assert alerts(seen(1, 140, 1000), raised=["budget_spent"]) == []


@pytest.mark.parametrize(
    "counts", [(3, 10, 1, 40), (12, 100, 2, 400), (0, 5, 9, 20), (700, 9000, 650, 9500)]
)
def test_one_stratum_gives_fishers_test(counts):
    bad, of, bad_before, of_before = counts
    table = [[bad, of - bad], [bad_before, of_before - bad_before]]
    exact = stats.fisher_exact(table, alternative="greater").pvalue
    assert more_failures_p([Stratum(*counts)]) == pytest.approx(exact, rel=0.01)


def test_strata_combine_as_an_enumeration_does():
    strata = [Stratum(3, 5, 1, 10), Stratum(2, 4, 2, 6), Stratum(1, 5, 0, 5), Stratum(4, 4, 0, 0)]
    laws = [
        stats.hypergeom(s.of + s.of_before, s.failed + s.failed_before, s.of) for s in strata[:3]
    ]
    outcomes = (ks for ks in product(range(6), repeat=3) if sum(ks) >= 6)
    exact = sum(prod(law.pmf(k) for law, k in zip(laws, ks, strict=True)) for ks in outcomes)
    assert more_failures_p(strata) == pytest.approx(exact)


def test_looking_four_times_a_day_for_a_month_seldom_alarms_and_a_real_fall_is_caught():
    def alarms(chance, falls_to):
        observed = []
        for step in range(4 * 30):
            rate = falls_to if step >= 4 * 29 else 0.05
            observed.append(seen(-6 * step, sum(chance.random() < rate for _ in range(60)), 60))
            if slo.standing(OBJECTIVE, observed, NOW + 6 * step * HOUR).alerts and step > 0:
                return True
        return False

    assert sum(alarms(random.Random(seed), 0.05) for seed in range(100)) <= 8
    assert sum(alarms(random.Random(seed), 0.15) for seed in range(30)) >= 27


@pytest.mark.parametrize(
    ("tools", "valid"),
    [
        (TOOLS, 1),
        ([{"type": "function", "name": "count", "parameters": SCHEMA}, {"type": "web_search"}], 1),
        ([{"name": "count", "input_schema": SCHEMA}], 1),
        ([{"type": "bash_20250124", "name": "count"}], 2),
        ([{"name": "count", "parameters": {"$ref": "nowhere.json"}}], None),
        ([{"name": "count", "parameters": {"type": 7}}], None),
        (None, None),
    ],
)
def test_a_proxied_call_is_held_to_the_tools_of_its_request(tools, valid):
    made = [("count", '{"n": 1}'), ("count", '{"n": "1"}'), ("count", "{"), ("other", '{"n": 1}')]
    calls = [Call("id", name, arguments, False) for name, arguments in made]
    assert count_valid(json.dumps({"tools": tools}).encode(), calls) == valid


def test_slo_reports_runs_and_exits_by_its_verdict(ledger, home, greeting, tmp_path):
    file = objectives(tmp_path, COMPLETION)
    ledger("run", greeting, "--model", "scripted/reference", "-k", 10)
    assert ledger.json("slo", file, exits=3)["objectives"][0]["value"] is None
    played(home, "old", 38)
    Forge(home).episode(end="provider_error").finish()
    Forge(home).episode(model="another", b=False).finish()
    (own,) = ledger.json("slo", file)["objectives"]
    assert (own["total"], own["bad"], own["budget"]) == (40, 2, 6)

    bad = played(home, "new", 22)
    report = ledger.json("slo", file, "--junit", tmp_path / "slo.xml", exits=1)
    assert [alert["kind"] for alert in report["alerts"]] == ["budget_spent", "model_change"]
    assert [(m["model"], m["spent"]) for m in report["objectives"][0]["models"]] == [
        ("compat/old", 2 / 12),
        ("compat/new", 18 / 12),
    ]
    assert 'failures="3"' in (tmp_path / "slo.xml").read_text()
    assert "from 95.00% to 55.00% with compat/new" in ledger("slo", file, exits=1).stdout
    ledger("slo", objectives(tmp_path, COMPLETION + '\nmodel = "*/old"'))
    ledger("retract", bad, "--reason", "An experiment.")
    ledger("slo", objectives(tmp_path, COMPLETION))


@pytest.mark.parametrize(
    ("head", "table", "said"),
    [
        ("", 'indicator = "valid_call"\ntarget = 0.9', "did you mean `valid_calls`"),
        ("", 'indicator = "completion"\ntarget = 85', "as in 0.995"),
        ("", 'indicator = "completion"\ntarget = 1.0', "below 1"),
        ("", 'indicator = "latency"\ntarget = 0.9', "`seconds`"),
        ("", COMPLETION + '\nsource = "traffic"', "no trials"),
        ("", COMPLETION + "\n[[objectives]]\n" + COMPLETION, "its own `name`"),
        ("window = 28\n", COMPLETION, '"28d"'),
        ('window = "1d"\n', COMPLETION, "shorter than"),
        ('windw = "7d"\n', COMPLETION, "did you mean `window`"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(ledger, tmp_path, head, table, said):
    assert re.search(
        f"slo.toml.*{said}", ledger.error("slo", objectives(tmp_path, table, head=head))
    )


@contextmanager
def proxied(ledger, upstream):
    proxy = ledger.start("proxy", "--upstream", f"{upstream.url}/v1", "--port", 0, "--json")
    url = json.loads(proxy.stdout.readline())["url"] + "/chat/completions"

    def ask(answer, times=1, model="m"):
        upstream.answer = lambda _: answer
        for _ in range(times):
            requests.post(url, json={"model": model, "messages": [], "tools": TOOLS})

    try:
        yield ask
    finally:
        proxy.terminate()
        proxy.communicate()


def counts(arguments, model="m"):
    return completion({"tool_calls": [tool_call(arguments, "count")]}, model)


def samples(server, token):
    families = text_string_to_metric_families(server.get("/metrics", token).text)
    found = (sample for family in families for sample in family.samples)
    return Counter(
        {(s.name.removeprefix("evalledger_"), *s.labels.values()): s.value for s in found}
    )


def test_traffic_and_runs_feed_objectives_and_metrics_and_a_restart_resets_none(
    ledger, home, server, tmp_path
):
    file = objectives(
        tmp_path,
        'indicator = "valid_calls"\ntarget = 0.9\nsource = "traffic"',
        'indicator = "availability"\ntarget = 0.9',
        'indicator = "latency"\ntarget = 0.9\nseconds = 60',
        COMPLETION + '\nname = "unused"\nsuite = "none"',
    )
    with serving(ledger, "--slo", file) as served, proxied(ledger, server) as ask:
        token = served.token("metrics", "read")
        played(home, "m", 3, trials=4)
        ask(counts('{"n": 1}'), 30)
        ask(Response("your key is wrong", 401))
        ask(counts('{"n": "one"}', "m-2027-01-01"), 8)
        ask(says('<tool_call>{"name": "count"}</tool_call>', model="m-2027-01-01"))
        ask(Response("down", 503), 2)
        ask(says(), model='hostile "\n')
        wait_until(lambda: served.json("/slo", token)["objectives"][2]["total"] == 44)
        standing, found = served.json("/slo", token), samples(served, token)
        assert [(o["bad"], o["total"]) for o in standing["objectives"]] == [
            (9, 39),
            (2, 46),
            (0, 44),
            (0, 0),
        ]
        assert [alert["kind"] for alert in standing["alerts"]] == ["budget_spent", "model_change"]
        outages = {m["detail"]: m["bad"] for m in standing["objectives"][1]["models"] if m["bad"]}
        assert outages == {"m-2027-01-01": 2}
        assert standing["objectives"] == ledger.json("slo", file, exits=1)["objectives"]
        expected = {
            ("tool_calls_total", "m", "malformed", "traffic"): 9,
            ("model_requests_total", "m", "failed", "traffic"): 2,
            ("model_requests_total", 'hostile "\n', "answered", "traffic"): 1,
            ("trials_total", "compat/m", "passed", "runs"): 3,
            ("tokens_total", "out", "m", "traffic"): 7 * 39,
            ("model_reply_seconds_count", "m", "traffic"): 39,
            ("model_reply_seconds_bucket", "0.1", "compat/m", "runs"): 4,
            ("runs", "finished"): 1,
        }
        assert {key: found[key] for key in expected} == expected
        assert found["slo_alert", "model_change", "valid_calls"] == 1
        assert found["slo_good_ratio", "availability"] == pytest.approx(44 / 46)
        assert ("slo_good_ratio", "unused") not in found
        assert found["http_request_duration_seconds_count", "objectives", "200"] >= 2
        served.stop()
        served.start()
        assert {key: samples(served, token)[key] for key in expected} == expected
