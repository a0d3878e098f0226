"""The wire protocols, on real captures and on the odd replies that servers are known to send."""

import json

import pytest

from evalledger.runner.models.client import Failure
from evalledger.runner.models.protocols import APIS
from tests.support.model_server import captured, event_stream, streamed


def read(api, raw):
    return APIS[api].read(APIS[api].assemble(raw.encode()), 1)


@pytest.mark.parametrize(
    ("api", "capture", "tokens"),
    [
        ("chat", "llamacpp/tool_call", 264),
        ("chat", "llamacpp/tool_call_stream", 264),
        ("messages", "llamacpp/anthropic_tool_call", 264),
        ("chat", "ollama/tool_call", 247),
        ("chat", "ollama/tool_call_stream", 247),
        ("ollama", "ollama/native_tool_call", 247),
    ],
)
def test_a_real_servers_call_is_read(api, capture, tokens):
    reply = read(api, captured(capture).body)
    (call,) = reply.calls
    assert (call.name, json.loads(call.arguments)) == ("terminal", {"command": "cat notes.md"})
    assert (call.made_up_id, reply.truncated, reply.tokens.read) == (False, False, tokens)


@pytest.mark.parametrize(
    ("api", "capture", "tokens"),
    [
        ("chat", "llamacpp/chat_stream", (None, None, None)),
        ("chat", "llamacpp/chat_stream_usage", (37, 12, 36)),
        ("messages", "llamacpp/anthropic_messages", (37, 12, 24)),
        ("messages", "llamacpp/anthropic_messages_stream", (37, 2, 36)),
        ("chat", "ollama/chat_stream_usage", (16, 2, None)),
        ("messages", "ollama/anthropic_messages", (16, 12, None)),
    ],
)
def test_a_real_servers_text_and_tokens_are_read(api, capture, tokens):
    reply = read(api, captured(capture).body)
    assert reply.text.startswith("The capital")
    assert (reply.truncated, reply.tokens) == (True, tokens)


def piece(arguments, index=0, id=None, name=None):
    return {
        "tool_calls": [
            {"index": index, "id": id, "function": {"name": name, "arguments": arguments}}
        ]
    }


@pytest.mark.parametrize(
    ("pieces", "calls"),
    [
        (
            [piece('{"a"', id="x", name="t"), piece(":1}"), piece('{"a":2}', id="y", name="t")],
            ['{"a":1}', '{"a":2}'],
        ),
        (
            [piece('{"a":1}', name="t"), piece('{"a":', name="t"), piece("2}")],
            ['{"a":1}', '{"a":2}'],
        ),
        (
            [piece("{", 0, "x", "t"), piece("{", 1, "y", "t"), piece('"a":1}'), piece("}", 1)],
            ['{"a":1}', "{}"],
        ),
        ([piece("{", id="x", name="t"), piece('"a":1}', id="x", name="t")], ['{"a":1}']),
        ([piece({"a": 1}, id="x", name="t"), piece(None)], ['{"a": 1}']),
        ([piece("", id="x", name="t"), piece('{"a', id="y", name="t")], ["", '{"a']),
    ],
    ids=["one index", "one index, no ids", "interleaved", "id repeated", "object", "never {}"],
)
def test_streamed_parallel_calls_are_told_apart(pieces, calls):
    assert [call.arguments for call in read("chat", streamed(*pieces).body).calls] == calls


def test_a_stream_may_have_comments_crlf_and_no_space():
    raw = streamed({"content": "a\u2028"}, {"content": "b"}).body
    assert (
        read("chat", ": busy\n\n" + raw.replace("\n", "\r\n").replace("data: ", "data:")).text
        == "a\u2028b"
    )


HALF = {"choices": [{"delta": {"content": "the context length is"}}]}
OLLAMA_HALF = json.dumps({"message": {"content": "a"}, "done": False})


@pytest.mark.parametrize(
    ("api", "raw", "kind"),
    [
        ("chat", '{"error": {"message": "oops"}}', "bad_reply"),
        ("chat", '{"error": {"code": 429}}', "rate_limit"),
        ("chat", event_stream(HALF, {"error": {"message": "oops"}}, "[DONE]"), "bad_reply"),
        ("chat", event_stream(HALF), "bad_reply"),
        ("chat", event_stream({"choices": [{"delta": {}}]}, "[DONE]"), "bad_reply"),
        ("chat", event_stream({"error": "Context size has been exceeded."}), "server_error"),
        ("chat", event_stream(HALF, {"error": "exceeds the context size"}), "context_overflow"),
        (
            "messages",
            event_stream({"type": "error", "error": {"type": "overloaded_error"}}),
            "rate_limit",
        ),
        ("messages", event_stream({"type": "message_start", "message": {}}), "bad_reply"),
        ("responses", event_stream({"type": "response.created"}), "bad_reply"),
        ("responses", event_stream({"type": "error", "code": "server_error"}), "bad_reply"),
        ("ollama", f'{OLLAMA_HALF}\n{{"error": "error parsing tool call"}}\n', "unparsable_call"),
        ("ollama", f"{OLLAMA_HALF}\n{OLLAMA_HALF}\n", "bad_reply"),
    ],
    ids=lambda value: value[-30:].strip(),
)
def test_an_error_in_a_200_or_in_mid_stream_is_a_failure_and_the_part_is_dropped(api, raw, kind):
    with pytest.raises(Failure) as failure:
        read(api, raw)
    assert failure.value.kind == kind
    assert b"the context length is" not in failure.value.detail


def test_a_stream_under_two_names_matches_neither():
    raw = event_stream({"model": "other", **HALF}) + streamed({}).body
    assert read("chat", raw).model == "m and other"
