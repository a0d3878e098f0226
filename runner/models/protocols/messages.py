"""Anthropic's Messages protocol."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from evalledger.runner.models.client import Call, Message, Reply, Tokens
from evalledger.runner.models.protocols import wire

PATH = "/messages"
_MAX_TOKENS = 32_000
"""The protocol has no default."""
_GROWING = {
    "text": "text",
    "thinking": "thinking",
    "signature": "signature",
    "partial_json": "input",
}
"""A field of a delta, and the field of its block that it adds to."""


class _Block(msgspec.Struct):
    type: str
    text: str = ""
    thinking: str = ""
    id: str | None = None
    name: str | None = None
    input: msgspec.Raw = wire.NO_ARGUMENTS


class _Iteration(msgspec.Struct):
    type: str = ""


class _Usage(msgspec.Struct):
    input_tokens: wire.TokenCount = None
    output_tokens: wire.TokenCount = None
    cache_read_input_tokens: wire.TokenCount = None
    cache_creation_input_tokens: wire.TokenCount = None
    iterations: list[_Iteration] | None = None


class _Message(msgspec.Struct):
    content: list[msgspec.Raw] | None
    model: str | None = None
    stop_reason: str | None = None
    usage: _Usage | None = None


class _Event(msgspec.Struct):
    type: str
    index: int = 0
    message: Message = {}
    content_block: Message = {}
    delta: Message = {}
    usage: Message | None = None


def parameters(sampling: wire.Sampling) -> Message:
    wire.refuse(sampling, "seed", "context")
    settings = wire.given(
        temperature=sampling.temperature, max_tokens=sampling.max_tokens or _MAX_TOKENS
    )
    if sampling.effort == "none":
        return {**settings, "thinking": {"type": "disabled"}}
    if sampling.effort:
        return {
            **settings,
            "thinking": {"type": "adaptive"},
            "output_config": {"effort": sampling.effort},
        }
    return settings


def opening(
    settings: Message, stream: bool, system: str, prompt: str, tools: list[Message]
) -> Message:
    offered = [
        {
            "name": tool["name"],
            **wire.given(description=tool.get("description")),
            "input_schema": tool["parameters"],
        }
        for tool in (tool["function"] for tool in tools)
    ]
    extras = wire.given(stream=stream or None, tools=offered)
    return {
        **settings,
        **extras,
        "system": system,
        "messages": [{"role": "user", "content": prompt}],
    }


def results(results: Sequence[tuple[Call, str]]) -> list[Message]:
    blocks = [
        {"type": "tool_result", "tool_use_id": call.id, "content": text} for call, text in results
    ]
    return [{"role": "user", "content": blocks}]


def read(whole: bytes, turn: int) -> Reply:
    message = wire.reply(whole, _Message)
    blocks = [wire.decode(bytes(raw), _Block) for raw in message.content or []]
    calls, replayed = list[Call](), list[object]()
    for block, raw in zip(blocks, message.content or [], strict=True):
        if block.type == "tool_use":
            calls.append(call := wire.call(block.id, block.name, block.input, turn, len(calls) + 1))
            use = {"type": "tool_use", "id": call.id, "name": wire.replayable_name(call)}
            replayed.append({**use, "input": wire.replayable_object(call)})
        elif block.type != "text":
            replayed.append(wire.decode(bytes(raw), Message))  # Thinking goes back as it came.
        elif block.text.strip():  # An empty one is refused.
            replayed.append({"type": "text", "text": block.text})
    usage = message.usage or _Usage()
    cached, read_anew = usage.cache_read_input_tokens, usage.input_tokens
    if read_anew is not None:
        read_anew += (cached or 0) + (usage.cache_creation_input_tokens or 0)
    kinds = [block.type for block in blocks] + [step.type for step in usage.iterations or []]
    return Reply(
        model=message.model,
        text="".join(block.text for block in blocks),
        reasoning="".join(block.thinking for block in blocks),
        calls=calls,
        truncated=message.stop_reason in ("max_tokens", "model_context_window_exceeded"),
        tokens=Tokens(read_anew, usage.output_tokens, cached),
        replay=[{"role": "assistant", "content": replayed}],
        fallback=any(kind.startswith("fallback") for kind in kinds),
    )


def assemble(raw: bytes) -> bytes:
    if not wire.is_event_stream(raw):
        return raw
    message: Message = {}
    usage: Message = {}
    blocks: dict[int, Message] = defaultdict(dict)
    pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
    for event in (wire.reply(data, _Event) for data in wire.events(raw)):
        match event.type:
            case "message_start":
                message, usage = (
                    event.message,
                    wire.convert(event.message.get("usage") or {}, Message),
                )
            case "content_block_start":
                blocks[event.index] = block = event.content_block
                if (
                    block.get("type") == "fallback"
                ):  # The stream began under the first model's name.
                    message = message | wire.convert(block.get("to") or {}, Message)
            case "content_block_delta":
                for name in _GROWING.keys() & event.delta.keys():
                    pieces[event.index, _GROWING[name]].append(wire.convert(event.delta[name], str))
            case "message_delta":
                message, usage = message | event.delta, usage | wire.given(**event.usage or {})
            case "message_stop":
                break
    else:
        raise wire.cut_short()
    for (index, field), parts in pieces.items():
        if text := "".join(parts):
            begun = blocks[index].get(field)
            blocks[index][field] = begun + text if isinstance(begun, str) else text
    content = [blocks[index] for index in sorted(blocks)]
    return msgspec.json.encode({**message, "content": content, "usage": usage})
