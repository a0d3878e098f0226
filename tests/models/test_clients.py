"""The two clients, against real captured replies and against a server that misbehaves."""

import socket

import pytest
import zstandard

from evalledger.runner.models.http import MAX_REPLY_BYTES
from tests.support.model_server import Response, captured, completion, runs, says, tool_call
from tests.support.task_files import GREET

AT_ONCE = (("Retry-After", "0"),)


@pytest.fixture
def ollama(server):
    server.pages = {
        "/api/tags": captured("ollama/tags"),
        "/api/version": captured("ollama/version"),
        "/api/show": Response({"capabilities": ["completion", "tools"]}),
    }
    server.options = ["--model", "ollama/smoltools", "--base-url", server.url]
    return server


def in_turn(*responses):
    remaining = list(responses)
    return lambda request: remaining.pop(0)


def test_ollama_is_asked_for_the_whole_context_and_its_weights_are_recorded(
    ledger, greeting, ollama
):
    done = Response({"model": "smoltools", "message": {"content": "Done."}, "done": True})
    ollama.script = [captured("ollama/native_tool_call"), done]
    options = "--max-tokens", 9, "--context", 4096, "--effort", "high"
    run = ledger.json("run", greeting, *ollama.options, *options)
    assert run["identity"].items() >= {"quantisation": "Q8_0", "runtime_version": "0.24.0"}.items()
    assert run["identity"]["weights"].startswith("ce912c21")
    request = ollama.requests[-1]
    assert [request[name] for name in ("stream", "truncate", "shift")] == [True, False, False]
    assert request["options"] == {"temperature": 0, "num_predict": 9, "num_ctx": 4096}
    assert run["parameters"] == {"options": request["options"], "think": request["think"]}
    assert request["messages"][2]["tool_calls"][0]["function"]["arguments"] == {
        "command": "cat notes.md"
    }
    assert "notes.md: No such file" in ollama.results()[0]
    assert ledger.query("select tokens_in, tokens_out from model_calls order by idx")[0] == {
        "tokens_in": 247,
        "tokens_out": 31,
    }


def test_weights_swapped_under_the_same_name_make_the_run_invalid(ledger, greeting, ollama):
    def swap(request):
        ollama.pages["/api/tags"] = captured("ollama/tags_after_swap_q4")
        return captured("ollama/native_chat")

    ollama.answer = swap
    run = ledger.json("run", greeting, "--model", "ollama/smol", "--base-url", ollama.url, exits=2)
    assert (run["protocol_status"], run["score"]["machine"]) == ("invalid", None)
    assert "the model's weights changed during the run" in run["reasons"]


def test_weights_swapped_and_swapped_back_make_the_run_invalid(ledger, greeting, ollama):
    def swap_for_one_reply(request):
        first = len(ollama.received) == 1
        ollama.pages["/api/tags"] = captured(f"ollama/tags{'_after_swap_q4' * first}")
        return captured("ollama/native_chat")

    ollama.answer = swap_for_one_reply
    model = "--model", "ollama/smol", "--base-url", ollama.url
    run = ledger.json("run", greeting, *model, "-k", 2, exits=2)
    assert (run["reasons"][0], len(run["served_by"])) == (
        "the model's weights changed during the run",
        2,
    )


@pytest.mark.parametrize(
    "script",
    [
        [captured("ollama/overflow")],
        [captured("ollama/overflow_v1_truncate_false")],
        [captured("ollama/tool_call"), captured("ollama/overflow_history_dropped")],
    ],
    ids=["it fills the context", "whatever is asked", "it stops growing"],
)
def test_a_request_that_ollamas_other_endpoints_cut_silently_is_an_overflow(
    ledger, greeting, ollama, script
):
    ollama.pages["/api/ps"], ollama.script = captured("ollama/ps"), script
    model = "--model", "ollama/smol", "--base-url", ollama.url, "--api", "chat"
    ledger.start("run", greeting, *model).communicate()
    assert ledger.json("show", "latest")["episodes"][0]["end"] == "context_overflow"


def test_ollama_without_the_model_or_without_tools_is_refused_before_the_run(
    ledger, greeting, ollama
):
    absent = "--model", "ollama/absent", "--base-url", ollama.url
    assert "ollama pull absent" in ledger.error("run", greeting, *absent, exits=2)
    ollama.pages["/api/show"] = Response({"capabilities": ["completion"]})
    assert "cannot call tools" in ledger.error("run", greeting, *ollama.options, exits=2)
    assert "cannot call tools" in ledger("doctor", *ollama.options, exits=2).stdout
    assert (ledger.json("runs"), ollama.received) == ([], [])


@pytest.mark.parametrize("capture", ["ollama/overflow_native_truncate_false", "llamacpp/overflow"])
def test_an_overflowing_context_is_the_candidates_end_and_not_an_outage(
    ledger, greeting, server, capture
):
    server.script = [runs(GREET), captured(capture)]
    (episode,) = ledger.json("run", greeting, *server.options)["episodes"]
    assert (episode["end"], episode["machine"], len(server.received)) == ("context_overflow", 1, 2)


def test_llama_cpps_calls_are_run_and_broken_arguments_are_never_replayed(ledger, greeting, server):
    server.script = [
        captured("llamacpp/tool_call"),
        captured("llamacpp/tool_call_truncated_16"),
        says(model="smol"),
    ]
    ledger("run", greeting, "--model", "compat/smol", *server.options[2:])
    ran, refused = server.results()
    assert ran.endswith("[exit status 1]")
    assert refused.startswith("Nothing was run")
    assert server.requests[-1]["messages"][4]["tool_calls"][0]["function"]["arguments"] == "{}"
    calls = ledger.query("select arguments, error from tool_calls order by idx")
    assert calls[1] == {"arguments": '{"', "error": "malformed_call"}


def test_odd_calls_are_run_or_refused_and_reasoning_goes_back_unchanged(ledger, greeting, server):
    calls = [
        tool_call({"command": GREET, "timeout": "5"}, id=""),
        tool_call('{"command": "ls"}', name="bash"),
        tool_call('{"command": "a\\u0000b"}'),
        tool_call('{"command": "\\ud800"}'),
        tool_call('{"command": ["ls"]}'),
        tool_call('{"command": "ls", "timeout": "nan"}'),
        tool_call("[" * 100_000),
    ]
    server.script = [completion({"tool_calls": calls, "reasoning": "hm"})]
    assert ledger.json("run", greeting, *server.options)["score"]["machine"] == 1
    assert [result.startswith("Nothing was run") for result in server.results()] == [False] + [
        True
    ] * 6
    replayed, first_result = server.requests[-1]["messages"][2:4]
    assert replayed["reasoning"] == "hm"
    assert replayed["tool_calls"][0]["id"] == first_result["tool_call_id"] == "call_1_1"
    assert len(ledger.query("from events where body ->> 'made_up_id' = 'true'")) == 1


def test_a_call_written_as_text_is_not_run(ledger, greeting, server):
    server.script = [says(f'{{"name": "terminal", "arguments": {{"command": "{GREET}"}}}}')]
    (episode,) = ledger.json("run", greeting, *server.options)["episodes"]
    assert (episode["calls"], episode["machine"], episode["failure_class"]) == (
        0,
        0,
        "call_in_text",
    )


def test_another_model_answering_makes_the_run_invalid(ledger, greeting, server):
    server.script = [runs(GREET, model="m-mini"), says(model="m-mini")]
    run = ledger.json("run", greeting, *server.options, exits=2)
    assert run["reasons"][0] == "m-mini answered, but m was asked"
    assert (run["score"]["machine"], run["episodes"][0]["passed"]) == (None, None)


def test_retries_are_events_and_their_waits_cost_the_model_no_time(ledger, greeting, server):
    limited = Response("slow down", 429, (("Retry-After", "1.5"),))
    server.answer = in_turn(limited, Response({"error": "oops"}), runs(GREET), says())
    run = ledger.json("run", greeting, *server.options, "--time-scale", 1 / 60)
    assert run["episodes"][0]["passed"]
    assert server.received[0] == server.received[1] == server.received[2]
    errors = [call["error"] for call in ledger.query("from model_calls order by idx")]
    assert errors == ["rate_limit", "bad_reply", None, None]


def test_an_outage_is_not_measured_and_never_a_zero(ledger, greeting, server):
    down = Response("overloaded", 400)
    server.answer = in_turn(runs(GREET), says(), down, *[Response("overloaded", 503, AT_ONCE)] * 10)
    run = ledger.json("run", greeting, *server.options, "-k", 2, exits=3)
    lost = run["episodes"][1]
    assert (lost["passed"], lost["machine"], lost["failure_class"]) == (None, None, "not_measured")
    assert lost["error"] == "bad_request (HTTP 400): overloaded"
    assert (run["score"]["machine"], run["pass_hat_k"]) == (1, {})
    assert "overloaded" in ledger.error("run", greeting, *server.options, exits=2)
    ledger("audit", "--all")


def test_an_enormous_reply_is_cut_off(ledger, greeting, server):
    server.answer = in_turn(says("x" * MAX_REPLY_BYTES), says())
    ledger("run", greeting, *server.options)
    assert ledger.query("from model_calls order by idx")[0]["error"] == "bad_reply"


def test_a_refused_key_stops_the_run_resumably_and_is_nowhere_in_the_ledger(
    ledger, greeting, server, home
):
    key = ledger.env["COMPAT_API_KEY"] = "sk-very/secret-key"
    server.answer = lambda request: Response({"error": f"{key} is wrong"}, 401)
    message = ledger.error("run", greeting, *server.options, "-k", 5, exits=2)
    assert "401" in message
    assert "ledger resume" in message
    assert key not in message
    assert [headers["Authorization"] for headers in server.headers_seen] == [f"Bearer {key}"]
    with home.database.transaction(write=False) as connection:
        frames = [frame for (frame,) in connection.execute("SELECT data FROM blobs")]
    files = [path.read_bytes() for path in ledger.home.glob("*.*")]
    stored = b"".join([*map(zstandard.decompress, frames), *files])
    assert b"is wrong" in stored
    assert b"secret-key" not in stored

    server.answer = lambda request: says()
    assert ledger.json("resume", "latest")["measured"] == 5


def test_a_redirect_is_not_followed(ledger, greeting, server):
    server.answer = lambda request: Response("", 307, (("Location", f"{server.url}/api/chat"),))
    assert "HTTP 307" in ledger.error("run", greeting, *server.options, exits=2)
    assert len(server.received) == 1


@pytest.mark.parametrize(
    ("model", "fix"), [("compat/m", "--base-url"), ("ollama/m", "ollama serve")]
)
def test_an_unreachable_endpoint_gives_one_message_and_records_nothing(
    ledger, greeting, model, fix
):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        message = ledger.error("run", greeting, "--model", model, "--base-url", url, exits=2)
    assert len(message.splitlines()) == 1
    assert f"{url} cannot be reached" in message
    assert fix in message
    assert ledger.json("runs") == []


@pytest.mark.parametrize(
    ("reply", "end"),
    [
        (Response({"error": "error parsing tool call: raw='{'"}, 500), "unparsable_call"),
        (Response({"error": {"type": "request_too_large"}}, 413), "context_overflow"),
        (Response("error parsing tool call: raw='credit balance'", 500), "unparsable_call"),
        (Response({"error": "error parsing tool call: raw='rate_limit'"}), "unparsable_call"),
        (Response("The input token count exceeds the maximum", 400), "context_overflow"),
        (says("half \ud83d, whole \U0001f600, spelt \\ud83d"), "finished"),
        (says([{"type": "text", "text": "in parts"}]), "finished"),
        (
            completion({"tool_calls": [tool_call({"command": "ls", "timeout": 10**400})]}),
            "finished",
        ),
    ],
)
def test_what_a_model_does_wrong_is_scored_and_is_no_outage(ledger, greeting, server, reply, end):
    server.script = [reply]
    (episode,) = ledger.json("run", greeting, *server.options)["episodes"]
    assert (episode["end"], episode["machine"]) == (end, 0)


@pytest.mark.parametrize("runtime", ["llamacpp", "ollama"])
def test_a_server_that_refuses_a_broken_history_is_never_sent_one(
    ledger, greeting, server, runtime
):
    def strict(request):
        calls = [c["function"] for m in request["messages"] for c in m.get("tool_calls", [])]
        if any(call["arguments"] != "{}" or not call["name"] for call in calls):
            return captured(f"{runtime}/bad_arguments_in_history")
        return (
            says() if calls else completion({"tool_calls": [tool_call('{"command": "pw', name="")]})
        )

    server.answer = strict
    (episode,) = ledger.json("run", greeting, *server.options)["episodes"]
    assert (episode["end"], episode["machine"], len(server.received)) == ("finished", 0, 2)


def test_ollamas_echo_shows_no_swap_and_may_differ_in_case(ledger, greeting, ollama):
    model = "--model", "ollama/smol", "--base-url", ollama.url, "--api", "chat"
    ollama.script = [captured("ollama/model_case")]
    assert ledger.json("run", greeting, *model)["answered_as"] == ["SMOL:latest"]

    def swap(request):
        ollama.pages["/api/tags"] = captured("ollama/tags_after_swap_q4")
        return captured("ollama/chat_after_swap_q4")

    ollama.answer = swap
    run = ledger.json("run", greeting, *model, exits=2)
    assert (run["answered_as"], run["protocol_status"]) == (["smol"], "invalid")


def test_a_context_that_ollama_would_lower_is_refused(ledger, greeting, ollama):
    info = {"general.architecture": "llama", "llama.context_length": 8192}
    ollama.pages["/api/show"] = Response({"model_info": info})
    said = ledger.error("run", greeting, *ollama.options, "--context", 65536, exits=2)
    assert "silently lower --context 65536" in said


def test_a_passing_error_in_the_last_probe_does_not_spoil_the_run(ledger, greeting, ollama):
    def then_fail(request):
        ollama.pages["/api/version"] = Response("busy", 429)
        return captured("ollama/native_chat")

    ollama.answer = then_fail
    model = "--model", "ollama/smol", "--base-url", ollama.url
    assert ledger.json("run", greeting, *model, exits=3)["closed"] is False
    ollama.pages["/api/version"] = captured("ollama/version")
    assert ledger.json("resume", "latest")["protocol_status"] == "valid"


@pytest.mark.parametrize(("limit", "end"), [(17, "truncated"), (18, "finished")])
def test_a_response_that_fills_the_token_limit_is_truncated(ledger, greeting, server, limit, end):
    reply = {"model": "m", "status": "completed", "output": [], "usage": {"output_tokens": 17}}
    server.answer = lambda _: Response(reply)
    run = ledger.json("run", greeting, *server.options, "--api=responses", "--max-tokens", limit)
    assert run["episodes"][0]["end"] == end
