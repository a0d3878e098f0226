import json
import re

import pytest

from evalledger.ledger.decision import Ruling
from evalledger.runner import simulation, trial
from evalledger.runner.models.prompted import calls_in
from evalledger.runner.models.protocols import APIS
from tests.reliability.payer import next_call, options, payer, scenario
from tests.support.command import wait_until
from tests.support.forge import run_in_process
from tests.support.model_server import Response, says


@pytest.fixture
def pay(tmp_path):
    return scenario(tmp_path)


def test_five_trials_are_five_different_episodes_and_need_no_sandbox(ledger, server, pay):
    ledger.env["PATH"] = ""
    run = ledger.json("run", pay, *options(server))
    assert (run["trials"], run["pass_hat_k"]["5"], run["protocol_status"]) == (5, 1, "valid")
    assert len({request["messages"][1]["content"] for request in server.requests}) == 5
    offered = [tool["function"]["name"] for tool in server.requests[0]["tools"]]
    assert offered == ["get_invoice", "pay", "void_invoice", "wait", "finish"]
    ledger("audit", "latest", "--replay")
    assert "[injected " in ledger("show", "latest", "--episode", 1).stdout
    assert ledger.query("select count(fault) n from tool_calls") == [{"n": 5}]


def test_an_outage_is_not_measured_and_widens_each_figure(ledger, server, pay):
    given, refused = options(server), Response({"error": {"message": "filtered"}}, 400)
    server.answer = lambda request: refused if len(server.received) == 2 else payer(request)
    run = ledger.json("run", pay, *given, exits=3)
    assert run["episodes"][0]["failure_class"] == "not_measured"
    first, *_, last = run["reliability"]["curve"]
    assert (run["pass_hat_k"], first["value"], first["range"], last["range"]) == (
        {},
        None,
        [0.8, 1],
        [0, 1],
    )
    assert "0.800 to 1.000" in ledger("show", "latest").stdout


def test_a_killed_run_resumes_in_its_own_mode(ledger, server, pay):
    given = *options(server), "--tools", "prompted"
    server.answer = lambda r: server.hang() if len(server.received) == 9 else prompted_payer(r)
    process = ledger.start("run", pay, *given)
    wait_until(lambda: len(server.received) == 9)
    process.kill()
    process.communicate()
    run = ledger.json("resume", "latest")
    assert (run["pass_hat_k"]["5"], run["restarts"], run["tool_mode"]) == (1, 1, "prompted")
    ledger("audit", "latest", "--replay")


def prompted_payer(request):
    assert "tools" not in request
    system, prompt, *later = request["messages"]
    assert '"name":"get_invoice"' in system["content"]
    assert all(message.keys() == {"role", "content"} for message in later)
    results = [re.search(r"\{.*", m["content"])[0] for m in later if m["role"] == "user"]
    name, arguments = next_call(prompt["content"], results)
    call = json.dumps({"name": name, "arguments": arguments})
    return says(f"I will.\n<tool_call>\n{call}\n</tool_call>", model=request["model"])


def test_the_prompted_mode_is_part_of_what_is_compared(ledger, server, pay, greeting):
    native = ledger.json("run", pay, *options(server))
    given = *options(server), "--tools", "prompted"
    server.answer = prompted_payer
    prompted = ledger.json("run", pay, *given)
    assert prompted["pass_hat_k"] == native["pass_hat_k"]
    (change,) = ledger.json("diff", native["run_id"], prompted["run_id"])["set_up"]
    assert change == {"what": "tool_mode", "before": "native", "after": "prompted"}
    assert len(ledger.json("history")["configurations"]) == 2

    call = '{"name": "terminal", "arguments": {"command": "echo hello >greeting.txt"}}'
    server.answer = lambda r: says(
        f"<tool_call>{call}" * (len(r["messages"]) == 2), model="careful"
    )
    assert ledger.json("run", greeting, *given)["score"]["machine"] == 1


A = '{"name": "a", "arguments": {"x": "</tool_call>"}}'


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"<tool_call>{A}</tool_call> and <tool_call>{A}</tool_call>", ["a", "a"]),
        (f'<tool_call>[{A}, {{"name": "b"}}]</tool_call>', ["a", "b"]),
        (f"<tool_call>\n```json\n{A}\n```\n</tool_call>", ["a"]),
        (f"<think>Perhaps <tool_call>{A}</tool_call></think>No.", []),
        (f"<tool_call>{A}</tool_call><tool_response>ok</tool_response><tool_call>{A}", ["a"]),
        (f"Perhaps <tool_call>{A}</tool_call></think><tool_call>{A}", ["a"]),
        (
            f"<tool_call>{A}</tool_call> It says: <tool_response>1</tool_response><tool_call>{A}",
            ["a"],
        ),
        ('<tool_call>{"name": "a", "arguments": {"text": "</think>"}}</tool_call>', ["a"]),
        (f"<think>I need a <tool_call> tag.</think><tool_call>{A}</tool_call>", ["a"]),
        (A, []),
    ],
)
def test_calls_are_read_from_between_their_tags(text, names):
    found = calls_in(text, 1)
    assert [call.name for call in found] == names
    assert all(isinstance(json.loads(call.arguments), dict) for call in found)


@pytest.mark.parametrize("block", ['{"name": "a", "arguments": {"x', '{"name": "a", "x": 1}'])
def test_a_broken_prompted_call_is_a_malformed_one(block):
    (call,) = calls_in(f"<tool_call>{block}</tool_call>", 1)
    assert (call.name, call.arguments.startswith("<tool_call>")) == ("a", True)


def a_free_pass(monkeypatch):
    def grade(*given, honest=trial.grade):
        decision = honest(*given)
        return decision._replace(verdicts=dict.fromkeys(decision.verdicts, Ruling(True, "fine")))

    monkeypatch.setattr(trial, "grade", grade)


def a_hidden_duplicate(monkeypatch):
    honest = simulation.answered
    monkeypatch.setattr(simulation, "answered", lambda *given: honest(*given)._replace(flaw=None))


def no_decoy(monkeypatch):
    honest = trial.offered
    monkeypatch.setattr(trial, "offered", lambda tools: honest({"pay": tools["pay"]}))


def another_claim(monkeypatch):
    honest = trial.grade
    monkeypatch.setattr(trial, "grade", lambda *given: honest(*given)._replace(claim="failure"))


@pytest.mark.parametrize(
    ("cheat", "code"),
    [
        (a_free_pass, "false_verdict"),
        (a_hidden_duplicate, "false_result"),
        (no_decoy, "false_prompt"),
        (another_claim, "false_verdict"),
    ],
)
def test_a_replay_catches_a_dishonest_runner(ledger, home, tmp_path, monkeypatch, cheat, code):
    cheat(monkeypatch)
    path = scenario(tmp_path, faults=[{"call": "pay", "kind": "timeout_after_commit"}])
    run_in_process(home, path, "retries-blindly")
    ledger("audit", "latest")
    (finding,) = ledger.json("audit", "latest", "--replay", exits=1)["contradictions"]
    assert finding["code"] == code


def test_a_draw_that_breaks_the_scenario_is_found_before_anything_is_recorded(ledger, tmp_path):
    values = {"invoice": "A", "cents": "{{ 5 // integer(0, 1) }}"}
    path = scenario(tmp_path, values=values)
    assert "ZeroDivisionError" in ledger.error("run", path, "--model", "scripted/noop", "-k", 30)
    assert ledger.json("runs") == []


def test_scenarios_are_ranked_with_each_trial_as_its_own_pair(ledger, server, tmp_path):
    path = scenario(tmp_path, faults=[{"call": "pay", "kind": "timeout_after_commit"}])
    for model in "careless", "careful":
        ledger("run", path, *options(server, model), "-k", 3, *("--seed=s" + n for n in "123"))
    (board,) = ledger.json("leaderboard")["boards"]
    assert [(r["model"], r["rank"]) for r in board["rows"]] == [
        ("compat/careful", 1),
        ("compat/careless", 2),
    ]


def test_a_prompted_reply_goes_back_with_its_reasoning_whole(ledger, server, pay):
    thought = {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "x"}
    call = '<tool_call>{"name": "wait", "arguments": {"seconds": 1}}</tool_call>'
    said = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": call}],
    }
    server.answer = lambda _: Response(
        {"model": "m", "status": "completed", "output": [thought, said]}
    )
    ledger("run", pay, *server.options, "--api", "responses", "--tools", "prompted", "-k", 1)
    assert server.requests[1]["input"][1:3] == [thought, said]


def test_a_tool_needs_no_description_on_any_protocol():
    tools = [{"type": "function", "function": {"name": "a", "parameters": {"type": "object"}}}]
    for api in APIS.values():
        assert len(api.opening({}, False, "", "", tools)["tools"]) == 1


def test_a_solution_that_goes_wrong_sets_no_end_state(ledger, tmp_path):
    rules, wrong = {"forbidden": ["void_invoice"], "end_state": "solution"}, [{"call": "pay"}]
    path = scenario(tmp_path, rules=rules, solution=wrong)
    assert "fails at call 1" in ledger.error("run", path, "--model", "scripted/noop")


def test_a_world_that_breaks_ends_its_trial_at_once(ledger, server, tmp_path):
    behaviour = {"get_invoice": [{"return": "{{ 1 / 0 }}"}], "pay": []}
    run = ledger.json("run", scenario(tmp_path, behaviour=behaviour), *options(server), exits=2)
    assert (run["measured"], len(server.received)) == (0, 5)
