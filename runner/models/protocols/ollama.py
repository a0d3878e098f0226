"""Ollama's own API. Its other endpoints silently drop history that does not fit."""

from collections.abc import Sequence

import msgspec

from evalledger.runner.models.client import Call, Message, Reply, Tokens
from evalledger.runner.models.protocols import chat, wire

PATH = "/api/chat"


class _Chat(msgspec.Struct):
    message: chat.Said
    done: bool
    model: str | None = None
    done_reason: str | None = None
    prompt_eval_count: wire.TokenCount = None
    eval_count: wire.TokenCount = None


def parameters(sampling: wire.Sampling) -> Message:
    temperature, max_tokens, effort, seed, context = sampling
    options = wire.given(
        temperature=temperature, num_predict=max_tokens, seed=seed, num_ctx=context
    )
    return wire.given(options=options, think={"none": False, "on": True}.get(effort or "", effort))


def opening(
    settings: Message, stream: bool, system: str, prompt: str, tools: list[Message]
) -> Message:
    whole_context = {"stream": stream, "truncate": False, "shift": False}
    first = chat.turns(system, prompt)
    return {**settings, **whole_context, **wire.given(tools=tools), "messages": first}


def results(results: Sequence[tuple[Call, str]]) -> list[Message]:
    return [
        {"role": "tool", "tool_call_id": call.id, "tool_name": call.name, "content": text}
        for call, text in results
    ]


def read(whole: bytes, turn: int) -> Reply:
    answer = wire.reply(whole, _Chat)
    if not answer.done:
        raise wire.cut_short()
    said, calls = answer.message, answer.message.calls(turn)
    replayed = [
        {
            "id": call.id,
            "function": {
                "name": wire.replayable_name(call),
                "arguments": wire.replayable_object(call),
            },
        }
        for call in calls
    ]
    message = {"role": "assistant", "content": said.text(), **said.thoughts()}
    return Reply(
        model=answer.model,
        text=said.text(),
        reasoning=said.reasoned(),
        calls=calls,
        truncated=answer.done_reason == "length",
        tokens=Tokens(answer.prompt_eval_count, answer.eval_count),
        replay=[{**message, "tool_calls": replayed}],
    )


def assemble(raw: bytes) -> bytes:
    """A stream is one JSON object a line. Calls come whole."""
    if b"}\n{" not in raw:
        return raw
    lines = [wire.reply(line, _Chat) for line in raw.split(b"\n") if line.strip()]
    pieces = [line.message for line in lines]
    calls = [call for piece in pieces for call in piece.tool_calls or []]
    message = {**chat.joined(pieces), "tool_calls": calls}
    return msgspec.json.encode({**msgspec.structs.asdict(lines[-1]), "message": message})
