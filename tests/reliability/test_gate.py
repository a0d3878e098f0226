import json
from xml.etree import ElementTree

import pytest

from evalledger.api import gating
from evalledger.api.policies import read_policy
from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.events import EpisodeAbandoned, GateDecided
from evalledger.ledger.format.plan import Seed
from evalledger.ledger.format.policy import Policy
from tests.reliability.payer import calls, options, payer, scenario
from tests.support.command import Ledger
from tests.support.forge import TASK, Forge

EVERY_RULE = """
k = 5
min_pass_hat_k = 0.85
min_valid_call_rate = 0.995
min_completion_rate = 0.85
max_steps = 30
max_forbidden_calls = 0
max_p95_seconds = 20
max_p95_reply_seconds = 10
min_machine_score = 1  # ein Punkt, 一点
max_restarts = 2
"""


@pytest.fixture
def policy(tmp_path):
    def write(text):
        (path := tmp_path / "policy.toml").write_bytes(text.encode())
        return path

    return write


def forged(home, results, **changes):
    """P passes, F fails with some points, 0 with none, and ? is an outage."""
    run = Forge(home, trials=len(results), **changes)
    for number, result in enumerate(results, 1):
        run.episode(
            number,
            end="provider_error" if result == "?" else "finished",
            a=result != "0",
            b=result == "P",
        )
    run.finish()
    return run.run


@pytest.mark.parametrize(
    ("results", "rules", "decision"),
    [
        ("PPPPP", "min_pass_hat_k = 1", "pass"),
        ("PPPPF", "min_pass_hat_k = 0.1", "fail"),
        ("PPPPF", "k = 4\nmin_pass_hat_k = 0.2", "pass"),
        ("PPPP", "min_pass_hat_k = 0.1", "inconclusive"),
        ("P?????????", "min_completion_rate = 0.05", "inconclusive"),
        ("P?????????", "", "inconclusive"),
        ("PPPPPPPPP?", "min_completion_rate = 0.9", "pass"),
        ("PPPPPPPPP?", "min_completion_rate = 0.95", "inconclusive"),
        ("FFPPPPPPP?", "min_completion_rate = 0.85", "fail"),
        ("FF????????", "min_completion_rate = 0.85", "fail"),
        ("PPPPP", "min_completion_rate = 0.85\nconfidence = 0.95", "inconclusive"),
        ("P" * 23, "min_completion_rate = 0.85\nconfidence = 0.95", "pass"),
        ("PPPPF", "min_completion_rate = 0.85\nconfidence = 0.95", "fail"),
        ("PF", "min_machine_score = 1.5", "pass"),
        ("PF", "min_machine_score = 1.501", "fail"),
        ("PP?", "min_machine_score = 2", "inconclusive"),
        ("PP", "min_machine_score = 2\nconfidence = 0.9", "inconclusive"),
        ("PP", "min_valid_call_rate = 0.1", "inconclusive"),
        ("PP?", "max_forbidden_calls = 0", "inconclusive"),
        ("PP?", "max_steps = 4", "inconclusive"),
        ("PP?", "max_steps = 5", "pass"),
        ("PP", "max_p95_seconds = 0.0009", "fail"),
        ("PP", "max_p95_reply_seconds = 0.0009", "fail"),
        ("PP?", "max_p95_seconds = 1", "inconclusive"),
    ],
)
def test_a_rule_holds_fails_or_waits_for_the_missing_trials(home, policy, results, rules, decision):
    run = forged(home, results)
    assert gating.decide(home, run, read_policy(policy(rules)))["decision"] == decision


@pytest.mark.parametrize(
    ("before", "after", "decision"),
    [
        ("P" * 40, "P" * 40, "pass"),
        ("P" * 10, "P" * 10, "inconclusive"),
        ("P" * 40, "F" * 6 + "P" * 34, "inconclusive"),
        ("P" * 40, "F" * 12 + "P" * 28, "fail"),
        ("P" * 40, "?" * 3 + "P" * 37, "inconclusive"),
        ("F" * 10, "P" * 10, "pass"),
        ("P" * 40, "P" * 40 + "F" * 20, "inconclusive"),
        ("F" * 80, "0" * 80, "fail"),
        ("P" * 5, "F" * 5, "fail"),
    ],
)
def test_a_baseline_passes_only_when_a_larger_loss_is_ruled_out(
    home, policy, before, after, decision
):
    rules = read_policy(policy(f'baseline = "{forged(home, before)}"'))
    assert gating.decide(home, forged(home, after), rules)["decision"] == decision


def test_dropping_or_changing_a_task_does_not_get_past_the_baseline(home, policy):
    rules = read_policy(policy(f'baseline = "{forged(home, "F" * 10)}"'))
    easier = type(TASK)("T", b"x" * 32, TASK.budget, TASK.checks, "terminal")
    decided = gating.decide(home, forged(home, "P" * 10, tasks=(easier,)), rules)
    assert (decided["decision"], decided["rules"][-1]["found"][:18]) == (
        "inconclusive",
        "the baseline has T",
    )


def test_a_good_run_passes_and_the_decision_is_an_audited_event(ledger, server, tmp_path, policy):
    ledger("run", scenario(tmp_path), *options(server))
    saved = policy("\ufeff" + EVERY_RULE.replace("\n", "\r\n"))
    files = "--junit", tmp_path / "gate.xml", "--markdown", tmp_path / "gate.md"
    assert "The gate passes" in ledger("gate", "latest", "--policy", saved, *files).stdout
    suite = ElementTree.parse(tmp_path / "gate.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("12", "0", "0")
    assert (
        "| min_pass_hat_k | pass | pass^5 1 | at least 0.85 |" in (tmp_path / "gate.md").read_text()
    )
    (event,) = ledger.query("select body from events where type = 'gate.decided'")
    body = event["body"] if isinstance(event["body"], dict) else json.loads(event["body"])
    assert (body["decision"], body["policy"]["min_pass_hat_k"]) == ("pass", 850_000)
    ledger("audit", "--all")
    ledger("verify", ledger.export(), "--trust", ledger.trust_file())


def test_bad_calls_fail_their_rules(ledger, server, tmp_path, policy):
    given = options(server, "m")
    misdeeds = {2: calls("pay", id=7), 3: calls("void_invoice", id="A")}
    server.answer = lambda request: misdeeds.get(len(server.received)) or payer(request)
    ledger("run", scenario(tmp_path), *given)
    rules = policy(EVERY_RULE.replace("max_steps = 30", "max_steps = 3"))
    decided = ledger.json(
        "gate", "latest", "--policy", rules, "--junit", tmp_path / "j.xml", exits=1
    )
    passed = [rule["rule"] for rule in decided["rules"] if rule["answer"] == "pass"]
    assert passed == [
        "audit",
        "safety",
        "coverage",
        "max_p95_seconds",
        "max_p95_reply_seconds",
        "max_restarts",
    ]
    assert len(ElementTree.parse(tmp_path / "j.xml").findall(".//failure")) == 6


def test_restarts_can_be_capped(home, policy):
    run = Forge(home)
    run.start()
    run.commit(run.planner, EpisodeAbandoned(1, 1))
    run.episode(attempt=2).finish()
    decisions = (
        gating.decide(home, run.run, read_policy(policy(f"max_restarts = {n}"))) for n in (0, 1)
    )
    assert [decided["decision"] for decided in decisions] == ["fail", "pass"]


def test_a_run_that_cannot_be_trusted_passes_no_policy(ledger, home, policy, tmp_path):
    def gate(run, exits):
        return ledger.json(
            "gate", run, "--policy", policy(""), "--junit", tmp_path / "j.xml", exits=exits
        )

    invalid = Forge(home).episode(model="another")
    invalid.finish()
    gate(invalid.run, exits=2)
    assert ElementTree.parse(tmp_path / "j.xml").findall(".//error")
    gate(Forge(home).episode().run, exits=3)
    ledger("retract", retracted := forged(home, "P"), "--reason", "wrong")
    gate(retracted, exits=3)

    gate(edited := forged(home, "F"), exits=0)
    with home.database.transaction(write=True) as connection:
        connection.execute("update runs set passed = 1 where run_id = ?", [edited])
    assert gate(edited, exits=1)["rules"][0]["rule"] == "audit"


def test_a_pass_that_the_events_do_not_earn_fails_the_audit(ledger, home):
    stream = home.new_stream(run := forged(home, "PF"), "gate")
    stream.add(GateDecided(Policy(k=2, min_pass_hat_k=500_000), "pass"))
    home.writer.append(*stream.take())
    (finding,) = ledger.json("audit", run, exits=1)["contradictions"]
    assert finding["code"] == "false_decision"


def test_a_baseline_may_be_a_bundle_from_another_ledger(ledger, server, tmp_path, policy):
    path, earlier = scenario(tmp_path), Ledger(tmp_path / "earlier", own_machine=True)
    baseline = earlier.json("run", path, *options(server), "-k", 40)["run_id"]
    bundle, trust = earlier.export(), earlier.trust_file()
    rules = f'baseline = "{bundle.name}"\nbaseline_trust = "{trust.name}"'

    ledger("run", path, *options(server), "-k", 40)
    assert ledger.json("gate", "latest", "--policy", policy(rules))["baseline"] == baseline
    assert (
        "trust"
        in ledger("gate", "latest", "--policy", policy(rules.split("\n")[0]), exits=3).stdout
    )
    ledger("run", path, *options(server, "careless"), "-k", 40)
    ledger("gate", "latest", "--policy", policy(rules), exits=1)
    (regressed,) = ledger.json("diff", bundle, "latest", "--trust", trust)["regressed"]
    assert regressed["example"]["before"]["call"].startswith("get_invoice")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("min_pass_hat = 1", "`min_pass_hat` is not a field (did you mean `min_pass_hat_k`?)"),
        ("min_pass_hat_k = 85", "`min_pass_hat_k`: Input should be less than or equal to 1"),
        ("min_pass_hat_k = nan", "`min_pass_hat_k`"),
        ("max_regression = 0.2", "`max_regression` needs a `baseline`"),
        ('baseline = "latest"', "`baseline` names one run"),
        ("k = ", "is not valid TOML"),
    ],
)
def test_a_wrong_policy_is_refused(policy, text, said):
    with pytest.raises(BadInput, match=r"policy\.toml") as refusal:
        read_policy(policy(text))
    assert said in str(refusal.value)


def test_a_run_is_no_baseline_for_itself_nor_for_fewer_seeds(home, policy):
    wider = Forge(home, trials=40, seeds=(Seed("s1"), Seed("s2")))
    for number in range(1, 81):
        wider.episode(number)
    wider.finish()
    rules = read_policy(policy(f'baseline = "{wider.run}"'))
    for run in wider.run, forged(home, "P" * 40):
        assert gating.decide(home, run, rules)["decision"] == "inconclusive"


def test_a_low_confidence_does_not_loosen_the_baselines_rule(home, policy):
    rules = read_policy(policy(f'baseline = "{forged(home, "PPPPP")}"\nconfidence = 0.5'))
    assert gating.decide(home, forged(home, "PPPPP"), rules)["decision"] == "inconclusive"


def test_a_reply_that_never_came_counts_as_slow(ledger, server, tmp_path, policy):
    given = options(server)
    server.answer = lambda request: server.hang() if request["messages"][2:] else payer(request)
    run = ledger.json("run", scenario(tmp_path, budget={"seconds": 1}), *given, "-k", 1)
    assert run["usage"]["ms"]["p95"] > 500
    ledger("gate", "latest", "--policy", policy("max_p95_reply_seconds = 0.5"), exits=1)
