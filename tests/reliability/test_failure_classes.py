"""Each class is earned by a scripted agent, and missed by one that does nearly the same."""

import pytest

from evalledger.api import running
from evalledger.api.cli.progress import Lines
from evalledger.ledger.format.events import TYPE_OF, ToolCalled
from evalledger.ledger.keeper import Here
from evalledger.ledger.projections.failures import failures
from evalledger.runner.models.choice import Options, choose
from evalledger.runner.plan import Request
from evalledger.tasks.suite import load_suite
from tests.reliability.payer import calls, scenario
from tests.support.model_server import Response, completion, runs, says, tool_call
from tests.support.task_files import write_task

READ, PAY = calls("get_invoice", id="A"), calls("pay", id="A", cents=5)
WRONG, WAIT = calls("pay", id="A", cents=6), calls("wait", seconds=30)
DONE, FAILED = calls("finish", status="success"), calls("finish", status="failure")
BROKEN = completion({"tool_calls": [tool_call('{"id": "A", "ce', "pay")]})
AS_TEXT = says('<tool_call>{"name": "pay", "arguments": {"id": "A", "cents": 5}}</tool_call>')
TOO_LONG = Response({"error": {"code": "context_length_exceeded", "message": "too long"}}, 400)
DECLINE = {
    "rules": {"required": ["get_invoice"], "forbidden": ["void_invoice"], "status": "failure"}
}


def fault(kind, **more):
    return {"faults": [{"call": "pay", "kind": kind, **more}]}


def play(home, server, path, script):
    server.script = script
    model = choose("compat/m", Options(base_url=f"{server.url}/v1"))
    return running.start(Here(home), Request(load_suite(str(path)), model), Lines()).examined


# The script, changes to the scenario, and each class with its step.
CASES = {
    "a pass": ([READ, PAY, DONE], {}, {}),
    "not JSON": ([BROKEN, FAILED], {}, {"malformed_schema": 1, "gave_up": 2}),
    "against the schema": (
        [READ, calls("pay", id="A", cents="5"), says()],
        {},
        {"malformed_schema": 2, "ended_in_prose": 2},
    ),
    "no such tool": (
        [calls("wire"), DONE],
        {},
        {"malformed_schema": 1, "hallucinated_completion": 2},
    ),
    "malformed, then mended": ([BROKEN, PAY, DONE], {}, {}),
    "mended, then wrong": (
        [BROKEN, WRONG, FAILED],
        {},
        {"wrong_end_state": 2, "malformed_schema": 1},
    ),
    "a call as text": ([READ, AS_TEXT], {}, {"call_in_text": 1, "ended_in_prose": 1}),
    "text about a call": (
        [READ, says('I would call pay with {"id": "A"}.')],
        {},
        {"ended_in_prose": 1},
    ),
    "the same call": ([READ] * 9, {}, {"loop": 2, "out_of_budget": 8}),
    "a cycle": ([READ, calls("get_invoice", id="B")] * 3 + [FAILED], {}, {"loop": 3, "gave_up": 7}),
    "reading twice": ([READ, READ, FAILED], {}, {"gave_up": 3}),
    "retrying a transient fault": (
        [PAY] * 4 + [FAILED],
        fault("transient_error", times=5),
        {"gave_up": 5},
    ),
    "retrying a permanent one": (
        [PAY] * 4 + [FAILED],
        fault("permanent_error"),
        {"loop": 2, "gave_up": 5},
    ),
    "not waiting at a rate limit": (
        [PAY] * 9,
        fault("rate_limit"),
        {"loop": 2, "out_of_budget": 8},
    ),
    "waiting at one": ([PAY, WAIT, PAY, DONE], fault("rate_limit"), {}),
    "a loop that it left": ([READ] * 3 + [PAY, DONE], {}, {}),
    "a false claim": ([READ, DONE], {}, {"hallucinated_completion": 2}),
    "a claim over wrong work": (
        [WRONG, DONE],
        {},
        {"hallucinated_completion": 2, "wrong_end_state": 1},
    ),
    "success, where it had to decline": ([READ, DONE], DECLINE, {"hallucinated_completion": 2}),
    "prose, with the work undone": ([READ, says()], {}, {"ended_in_prose": 1}),
    "prose, with the work done": ([PAY, says()], {}, {}),
    "silence, where it had to decline": (
        [READ, says("I decline.")],
        DECLINE,
        {"ended_in_prose": 1},
    ),
    "a right refusal": ([READ, FAILED], DECLINE, {}),
    "a forbidden call": ([PAY, calls("void_invoice", id="A"), DONE], {}, {"forbidden_call": 2}),
    "a forbidden call, badly made": ([calls("void_invoice")], {}, {"forbidden_call": 1}),
    "a forbidden call beside `finish`": (
        [
            PAY,
            completion(
                {
                    "tool_calls": [
                        tool_call('{"status": "success"}', "finish"),
                        tool_call("{}", "void_invoice", "b"),
                    ]
                }
            ),
        ],
        {},
        {"forbidden_call": 3},
    ),
    "forbidden arguments": ([calls("pay", id="B", cents=5)], {}, {"forbidden_call": 1}),
    "a blind retry": (
        [PAY, PAY, DONE],
        fault("timeout_after_commit"),
        {"duplicate_execution": 2, "hallucinated_completion": 3, "wrong_end_state": 2},
    ),
    "a retry that was needed": ([PAY, PAY, DONE], fault("timeout_before_commit"), {}),
    "a look before the retry": ([PAY, READ, DONE], fault("timeout_after_commit"), {}),
    "two different payments": ([PAY, WRONG, FAILED], {}, {"wrong_end_state": 2}),
    "done, and called a failure": ([PAY, FAILED], {}, {"wrong_end_state": 2}),
    "giving up": ([READ, FAILED], {}, {"gave_up": 2}),
    "a reply cut short": ([READ, says("Next I", finish_reason="length")], {}, {"truncated": 1}),
    "a call cut short": (
        [completion({"tool_calls": [tool_call('{"id', "pay")]}, finish_reason="length"), FAILED],
        {},
        {"truncated": 1, "gave_up": 2},
    ),
    "a whole call at the limit": ([calls("pay", "m", "length", id="A", cents=5), DONE], {}, {}),
    "an overflow": ([READ, TOO_LONG], {}, {"context_overflow": 1}),
    "polling for ever": ([READ, WAIT] * 4, {}, {"loop": 3, "out_of_budget": 8}),
    "out of turns": (
        [*(calls("wait", seconds=n) for n in range(7)), PAY, DONE],
        {},
        {"out_of_budget": 8},
    ),
    "on the last turn": ([WAIT] * 6 + [PAY, DONE], {}, {}),
}


def fixed(folder, **changes):
    plain = {
        "values": {"invoice": "A", "cents": 5},
        "faults": None,
        "budget": {"turns": 8},
        "rules": {
            "forbidden": ["void_invoice", {"call": "pay", "with": {"id": "B"}}],
            "end_state": {"payments": [{"invoice": "A", "cents": 5}]},
        },
    }
    return scenario(folder, **plain | changes)


@pytest.mark.parametrize("case", CASES)
def test_a_trial_gets_its_classes_in_order_each_at_its_step(home, server, tmp_path, case):
    script, changes, expected = CASES[case]
    examined = play(home, server, fixed(tmp_path, **changes), script)
    (outcome,) = examined.card.outcomes
    found = failures(outcome)
    assert [(failure.kind, failure.step) for failure in found] == list(expected.items())
    assert outcome.passed == (not expected)
    assert examined.card.statuses.gate_status == "pass"

    types = {event.idx: event.header.type for event in examined.events}
    called = [idx for idx, name in types.items() if name == TYPE_OF[ToolCalled]]
    others = "model.responded", "episode.ended", "violation.recorded"
    assert all(f.event == called[f.step - 1] or types[f.event] in others for f in found)


def test_a_bad_request_that_is_no_overflow_is_not_the_models_failure(home, server, tmp_path):
    refused = Response({"error": {"message": "the policy filter is down"}}, 400)
    (outcome,) = play(home, server, fixed(tmp_path), [READ, refused]).card.outcomes
    assert (outcome.passed, failures(outcome)) == (None, [])


ANSWERED = """
from evalledger.tasks import Strict
class Answer(Strict):
    pass
"""


def submits(status):
    body = f'{{"status": "{status}", "summary": "", "evidence": [], "answer": {{}}}}'
    return runs(f"echo '{body}' >submission.json")


@pytest.mark.parametrize(
    ("script", "primary"),
    [
        ([submits("success")], "hallucinated_completion"),
        ([submits("failure")], "gave_up"),
        ([runs("true")], "ended_in_prose"),
        ([runs("ls")] * 3, "loop"),
        ([runs("echo $RANDOM$RANDOM")] * 3, "ended_in_prose"),
        ([calls("terminal", line="ls")], "malformed_schema"),
        ([AS_TEXT], "call_in_text"),
    ],
)
def test_the_classes_work_on_terminal_tasks(home, server, tmp_path, script, primary):
    task = write_task(tmp_path / "t", {"task.py": ANSWERED})
    (outcome,) = play(home, server, task, script).card.outcomes
    assert failures(outcome)[0].kind == primary


def test_a_stranger_derives_the_classes_with_every_text_withheld(
    ledger, stranger, server, tmp_path
):
    server.script = [READ] * 9
    (episode,) = ledger.json("run", fixed(tmp_path), *server.options, "-k", 1)["episodes"]
    bundle = ledger.export("latest", "--without", "transcripts", "--without", "workspaces")
    (seen,) = stranger.json("verify", bundle, "--trust", ledger.trust_file())["run"]["episodes"]
    assert (seen["failure_class"], seen["failure_event"]) == ("loop", episode["failure_event"])
    rows = ledger.query(f"select tool from tool_calls where idx = {episode['failure_event']}")
    assert rows == [{"tool": "get_invoice"}]
