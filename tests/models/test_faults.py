"""Outages, caps and streams, through the real command."""

import socket
import threading
import time

import pytest
import zstandard

from evalledger.api import running, views
from evalledger.api.cli.progress import Lines
from evalledger.ledger.keeper import Here
from evalledger.runner import conversation
from evalledger.runner.models import breaker, http
from evalledger.runner.models.choice import Options, choose
from evalledger.runner.plan import Request
from evalledger.tasks.suite import load_suite
from tests.support.model_server import Response, captured, runs, says, streamed
from tests.support.task_files import GREET

AT_ONCE = (("Retry-After", "0"),)


@pytest.fixture
def run(home, greeting, server, monkeypatch):
    """In this process, so that the waits can be short."""
    monkeypatch.setattr(conversation, "RETRY_SECONDS", (0.01,) * 3)
    monkeypatch.setattr(breaker, "PAUSES", (0.05,) * 6)

    def run(trials, concurrency=1, stream=False, **more):
        model = choose("compat/m", Options(f"{server.url}/v1", stream=stream))
        suite = load_suite(str(greeting))
        request = Request(suite, model, trials=trials, concurrency=concurrency, **more)
        sitting = running.start(Here(home), request, Lines())
        return views.run_document(sitting.examined), sitting.stopped_by

    return run


def stored(home):
    with home.database.transaction(write=False) as connection:
        return b"".join(
            zstandard.decompress(f) for (f,) in connection.execute("SELECT data FROM blobs")
        )


@pytest.mark.parametrize("at_once", [1, 8])
def test_an_outage_is_not_amplified_and_no_episode_is_lost_to_it(run, server, ledger, at_once):
    server.answer = lambda _: Response("circuit breaker open", 500)
    document, stopped = run(trials=40, concurrency=at_once)
    assert "so nothing more is sent" in str(stopped)
    # Those that set out before it opened, and the trials. Unchecked, it would be 160.
    assert len(server.received) <= at_once + breaker.FAILURES_TO_OPEN + len(breaker.PAUSES)
    assert (document["closed"], sum(document["provider"]["lost_to"].values())) == (False, 0)
    del server.answer
    assert ledger.json("resume", "latest")["measured"] == 40


def test_the_breaker_closes_once_the_server_is_back(run, server):
    server.answer = lambda _: Response("down", 503) if len(server.received) <= 9 else says()
    document, stopped = run(trials=12, concurrency=6)
    assert (stopped, document["measured"], document["provider"]["retries"]) == (None, 12, 9)


def test_what_the_server_asks_of_one_episode_it_asks_of_all(run, server):
    times = []

    def answer(_):
        times.append(time.monotonic())
        if len(times) == 1:
            return Response("slow down", 529, (("Retry-After", "0.6"),))
        time.sleep(0.1)
        return says()

    server.answer = answer
    assert run(trials=4, concurrency=2)[0]["measured"] == 4
    assert min(times[2:]) - times[0] >= 0.6


LIMIT, ERROR = Response("slow down", 429, AT_ONCE), Response("open", 500, AT_ONCE)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([LIMIT] * 4, "upstream_rate_limit"),
        ([ERROR] * 4, "upstream_error"),
        ([LIMIT, ERROR, ERROR, ERROR], "our_retries"),
        ([captured("llamacpp/overflow_stream")], "model"),
    ],
)
def test_a_lost_episode_is_attributed(run, server, answers, cause, monkeypatch):
    monkeypatch.setattr(breaker, "FAILURES_TO_OPEN", 99)  # As if others were getting through.
    server.answer = lambda _: answers[len(server.received) - 1]
    document, _ = run(trials=1)
    (episode,), provider = document["episodes"], document["provider"]
    assert (episode["lost_to"], provider["lost_to"][cause]) == (cause, 1)
    assert episode["machine"] == (0 if cause == "model" else None)
    assert sum(provider["first_failures"].values()) == 1
    assert sum(provider["retry_failures"].values()) == provider["retries"] == len(answers) - 1


@pytest.mark.parametrize(
    "answer",
    [
        captured("ollama/unknown_model"),
        captured("ollama/reasoning_effort"),
        captured("ollama/tools_unsupported"),
        Response({"error": {"code": "insufficient_quota"}}, 429),
        Response("'max_tokens' is too large: the maximum context length is 9", 400),
        Response("<html>Request Entity Too Large</html>", 413),
        Response("come back tomorrow", 429, (("Retry-After", "86400"),)),
    ],
)
def test_what_no_retry_can_cure_stops_the_run_at_once(run, server, answer):
    server.answer = lambda _: answer
    document, stopped = run(trials=5)
    assert (len(server.received), document["closed"], stopped.exit_code) == (1, False, 2)


@pytest.mark.parametrize("said", ["", ": processing\n\n"])
def test_a_silent_stream_is_an_outage_even_past_the_time_budget(run, server, monkeypatch, said):
    monkeypatch.setattr(http, "SILENCE_SECONDS", 1)

    def stalls():
        while not server.release.wait(0.05):
            yield said

    server.answer = lambda _: Response(stalls()) if len(server.received) == 1 else says()
    document, _ = run(trials=1, stream=True, time_scale=0.01)
    assert document["provider"]["first_failures"] == {"server_error": 1}
    assert document["episodes"][0]["end"] == "finished"


def test_a_history_that_always_breaks_the_server_cannot_stop_a_run_for_ever(
    ledger, greeting, server
):
    server.script = [runs(GREET), ERROR]
    assert not ledger.json("run", greeting, *server.options, exits=2)["closed"]
    assert not ledger.json("resume", "latest", exits=2)["closed"]
    run = ledger.json("resume", "latest", exits=2)
    assert (run["closed"], run["episodes"][0]["lost_to"]) == (True, "upstream_error")


def test_content_that_is_refused_ends_its_own_episode(run, server):
    server.script = [runs(GREET), Response("flagged", 403)]
    document, stopped = run(trials=2)
    assert (stopped, document["closed"], document["measured"]) == (None, True, 0)


def test_a_reply_that_never_ends_is_cut_at_the_budget(ledger, greeting, server):
    def endless():
        while not server.release.wait(0.01):
            yield 'data: {"choices": [{"delta": {"content": "la"}}]}\n\n'

    server.answer = lambda _: Response(endless())
    run = ledger.json("run", greeting, *server.options, "--stream", "--time-scale", 0.01)
    assert (run["episodes"][0]["end"], run["episodes"][0]["limit"]) == (
        "unfinished_at_deadline",
        "seconds",
    )


def test_a_server_that_closes_its_socket_after_a_stream_fails_no_turn(ledger, greeting):
    """It promises to keep the connection, and closes it as the next request arrives."""
    replies = [captured("llamacpp/tool_call_stream").body] * 2 + [
        streamed({"content": "."}, model="smol").body
    ]

    def serve(connection):
        with connection, connection.makefile("rb") as request:
            head = b"".join(iter(request.readline, b"\r\n")).lower()
            size = int(head.partition(b"content-length:")[2].partition(b"\r")[0] or 0)
            body = replies.pop(0).encode() if request.read(size) else b"{}"
            connection.sendall(
                b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
            )
            request.read(1)

    with socket.create_server(("127.0.0.1", 0)) as listener:

        def accept():
            for _ in range(len(replies) + 2):  # With a probe before the run, and one after.
                serve(listener.accept()[0])

        threading.Thread(target=accept, daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        ledger("run", greeting, "--model", "compat/smol", "--base-url", url, "--stream")
    assert [call["error"] for call in ledger.query("from model_calls")] == [None] * 3


def test_time_to_first_token_tokens_and_cost_are_given_for_each_call_and_the_run(
    ledger, greeting, server
):
    usage = {
        "prompt_tokens": 1000,
        "completion_tokens": 10,
        "prompt_tokens_details": {"cached_tokens": 600},
    }

    def slowly():
        opening, *rest = streamed(
            {"role": "assistant", "content": ""}, {"content": "a"}, {"content": "b"}, usage=usage
        ).body.split("\n\n")
        yield opening + "\n\n"
        for event in rest[:2]:
            time.sleep(0.2)
            yield event + "\n\n"
        yield "\n\n".join(rest[2:])

    server.answer = lambda _: Response(slowly())
    run = ledger.json("run", greeting, *server.options, "--stream", "-k", 2, "--price", "3,15,0.5")
    each = (400 * 3 + 600 * 0.5 + 10 * 15) / 1e6
    totals = [run["usage"][name] for name in ("tokens_in", "tokens_cached", "tokens_out", "cost")]
    assert totals == [2000, 1200, 20, pytest.approx(2 * each)]
    for call in ledger.query("from model_calls"):
        assert 200 <= call["first_token_ms"] < call["ms"]
        assert (call["text"], call["cost"]) == ("ab", pytest.approx(each))
    assert "cost 0.0033" in ledger("show", "latest").stdout


@pytest.mark.parametrize(
    ("cap", "higher"),
    [("--max-run-tokens=60", "--max-run-tokens=999"), ("--max-cost=60", "--max-cost=999")],
)
def test_a_cap_stops_the_run_cleanly_and_holds_until_it_is_raised(
    ledger, greeting, server, cap, higher
):
    server.script = [runs(GREET)]  # 18 tokens a reply.
    options = *server.options, "-k", 6, "--price", "1e6,1e6", "--concurrency", 2
    said = ledger("run", greeting, *options, cap, exits=3).stderr
    sent = len(server.received)
    assert ("its cap is 60" in said, sent in (4, 5)) == (True, True)
    assert (
        ledger.json("resume", "latest", exits=3)["usage"]["replies"] == len(server.received) == sent
    )
    assert ledger.json("resume", "latest", higher)["measured"] == 6
    ledger("audit", "latest")


def test_unknown_tokens_are_null_and_no_cap_is_silently_unkept(ledger, greeting, server):
    server.answer = lambda _: streamed({"content": "Done."})
    run = ledger.json("run", greeting, *server.options, "--price", "1,1")
    assert (run["usage"]["tokens_in"], run["usage"]["cost"]) == (None, None)
    said = ledger.error("run", greeting, *server.options, "-k", 3, "--max-run-tokens", 99, exits=3)
    assert "does not report its tokens" in said
    assert ledger.json("resume", "latest", "--no-caps")["measured"] == 3


def test_a_key_echoed_in_pieces_is_nowhere_in_the_ledger(ledger, greeting, server, home):
    ledger.env["COMPAT_API_KEY"] = "sk-firsthalf-secondhalf"
    server.answer = lambda _: streamed(
        {"content": "It is sk-firsthalf-"}, {"content": "secondhalf."}
    )
    ledger("run", greeting, *server.options, "--stream")
    assert b"It is [API key removed]." in stored(home)
    assert b"half" not in stored(home)


@pytest.mark.parametrize(
    "answer",
    [
        Response(r'{"model": "m", "choices": [{"message": {"content": "sk-a\/half\u003D"}}]}'),
        Response(r'{"error": "sk-a/half\u003d has no credit balance"}'),
        says()._replace(headers=(("x-litellm-model-id", "sk-a/half=\xff"),)),
    ],
)
def test_a_key_echoed_in_escapes_or_a_header_is_shown_nowhere(
    ledger, greeting, server, home, answer
):
    ledger.env["COMPAT_API_KEY"] = "sk-a/half="
    server.answer = lambda _: answer
    said = "".join(ledger.start("run", greeting, *server.options, "--json").communicate())
    assert "[API key removed]" in said + stored(home).decode(errors="replace")
    assert "half" not in said + stored(home).decode(errors="replace")


def test_redacting_a_text_erases_the_stream_that_held_it_in_pieces(ledger, greeting, server, home):
    server.answer = lambda _: streamed({"content": "hunter"}, {"content": "-two"})
    ledger("run", greeting, *server.options, "--stream")
    ledger("redact", "latest", "--text", "hunter-two", "--reason", "a password")
    assert b"hunter" not in stored(home)
    ledger("audit", "latest")
