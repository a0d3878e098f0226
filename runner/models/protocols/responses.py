"""OpenAI's Responses protocol. Nothing is stored at the server: each request holds the history."""

from collections.abc import Sequence

import msgspec

from evalledger.runner.models.client import Call, Failure, Message, Reply, Tokens
from evalledger.runner.models.failures import inside_a_reply
from evalledger.runner.models.protocols import wire

PATH = "/responses"


class _Part(msgspec.Struct):
    text: str = ""
    refusal: str = ""


class _Item(msgspec.Struct):
    type: str
    content: list[_Part] | None = None
    summary: list[_Part] | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: msgspec.Raw = wire.NO_ARGUMENTS

    def text(self) -> str:
        return "".join(part.text or part.refusal for part in self.content or self.summary or [])


class _Cached(msgspec.Struct):
    cached_tokens: wire.TokenCount = None


class _Usage(msgspec.Struct):
    input_tokens: wire.TokenCount = None
    output_tokens: wire.TokenCount = None
    input_tokens_details: _Cached | None = None


class _Response(msgspec.Struct):
    output: list[msgspec.Raw]
    model: str | None = None
    status: str | None = None
    usage: _Usage | None = None


class _Event(msgspec.Struct):
    type: str = ""
    response: Message = {}
    item: Message = {}


def parameters(sampling: wire.Sampling) -> Message:
    wire.refuse(sampling, "seed", "context")
    return wire.given(
        temperature=sampling.temperature,
        max_output_tokens=sampling.max_tokens,
        reasoning=wire.given(effort=sampling.effort),
    )


def opening(
    settings: Message, stream: bool, system: str, prompt: str, tools: list[Message]
) -> Message:
    # Strict is the default here, and would make every optional argument required.
    offered = [{"type": "function", **tool["function"], "strict": False} for tool in tools]
    extras = wire.given(stream=stream or None, tools=offered)
    first = [{"role": "user", "content": prompt}]
    # Encrypted reasoning comes unasked, and a model that does not reason refuses to be asked.
    return {"store": False, **settings, **extras, "instructions": system, "input": first}


def results(results: Sequence[tuple[Call, str]]) -> list[Message]:
    return [
        {"type": "function_call_output", "call_id": call.id, "output": text}
        for call, text in results
    ]


def read(whole: bytes, turn: int) -> Reply:
    response = wire.reply(whole, _Response)
    if response.status not in (None, "completed", "incomplete"):
        raise Failure("bad_reply", whole)
    items = [wire.decode(bytes(raw), _Item) for raw in response.output]
    calls, replayed = list[Call](), []
    for item, raw in zip(items, response.output, strict=True):
        again = {k: v for k, v in wire.decode(bytes(raw), Message).items() if v is not None}
        if item.type == "function_call":
            calls.append(
                call := wire.call(item.call_id, item.name, item.arguments, turn, len(calls) + 1)
            )
            again |= {"call_id": call.id, "arguments": wire.replayable(call.arguments)}
        replayed.append(again)
    usage = response.usage or _Usage()
    cached = (usage.input_tokens_details or _Cached()).cached_tokens
    return Reply(
        model=response.model,
        text="".join(item.text() for item in items if item.type == "message"),
        reasoning="".join(item.text() for item in items if item.type == "reasoning"),
        calls=calls,
        truncated=response.status == "incomplete",
        tokens=Tokens(usage.input_tokens, usage.output_tokens, cached),
        replay=replayed,
    )


def assemble(raw: bytes) -> bytes:
    if not wire.is_event_stream(raw):
        return raw
    items = []
    for data in wire.events(raw):
        event = wire.reply(data, _Event)
        match event.type:
            case "error":
                raise inside_a_reply(data)
            case "response.output_item.done":
                items.append(event.item)
            case "response.completed" | "response.incomplete" | "response.failed":
                # An item's own last event holds the encrypted reasoning that is to go back.
                listed = wire.convert(event.response.get("output") or [], list[Message])
                output = items if len(items) >= len(listed) else listed
                return msgspec.json.encode({**event.response, "output": output})
    raise wire.cut_short()
