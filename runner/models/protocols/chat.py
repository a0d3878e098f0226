"""The Chat Completions protocol."""

from collections.abc import Sequence
from typing import Annotated, Any

import msgspec

from evalledger.runner.models.client import Call, Failure, Message, Reply, Tokens
from evalledger.runner.models.protocols import wire

PATH = "/chat/completions"
_THOUGHTS = "reasoning", "reasoning_content", "thinking"
_BLOCKS = "reasoning_details", "thinking_blocks", "reasoning_items"
"""Signed or encrypted reasoning: OpenRouter's name for it, then LiteLLM's two."""
_GROWING = {"reasoning.text": "text", "thinking": "thinking"}
"""The types of block that a stream sends in pieces, and the field that grows."""


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: msgspec.Raw = wire.NO_ARGUMENTS


class _ToolCall(msgspec.Struct):
    function: _Function = msgspec.field(default_factory=_Function)
    id: str | None = None
    index: int | None = None
    extra_content: Any = None
    """Where some models keep a signature of their reasoning, which they want back."""


class _Part(msgspec.Struct):
    text: str = ""


class Said(msgspec.Struct):
    """An assistant's message, or in a stream a piece of one."""

    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    thinking: str | None = None
    reasoning_details: list[Any] | None = None
    thinking_blocks: list[Any] | None = None
    reasoning_items: list[Any] | None = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content)
        return self.content or self.refusal or ""

    def thoughts(self) -> Message:
        """Under the names that they came by, which is how they are sent back."""
        names = *_THOUGHTS, *_BLOCKS
        return {name: value for name in names if (value := getattr(self, name))}

    def reasoned(self) -> str:
        return self.reasoning or self.reasoning_content or self.thinking or ""

    def calls(self, turn: int) -> list[Call]:
        return [
            wire.call(call.id, call.function.name, call.function.arguments, turn, place)
            for place, call in enumerate(self.tool_calls or [], 1)
        ]


class _Choice(msgspec.Struct):
    message: Said
    finish_reason: str | None = None


class _Cached(msgspec.Struct):
    cached_tokens: wire.TokenCount = None


class _Usage(msgspec.Struct):
    prompt_tokens: wire.TokenCount = None
    completion_tokens: wire.TokenCount = None
    prompt_tokens_details: _Cached | None = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    model: str | None = None
    usage: _Usage | None = None


class _Delta(msgspec.Struct):
    delta: Said | None = None
    index: int = 0
    finish_reason: str | None = None


class _Chunk(msgspec.Struct):
    choices: list[_Delta] | None = None
    model: str | None = None
    usage: Any = None
    provider: Any = None
    openrouter_metadata: Any = None
    system_fingerprint: Any = None


def parameters(sampling: wire.Sampling) -> Message:
    wire.refuse(sampling, "context")
    temperature, max_tokens, effort, seed, _ = sampling
    return wire.given(
        temperature=temperature, max_tokens=max_tokens, reasoning_effort=effort, seed=seed
    )


def opening(
    settings: Message, stream: bool, system: str, prompt: str, tools: list[Message]
) -> Message:
    streaming = {"stream": True, "stream_options": {"include_usage": True}} if stream else {}
    return {**settings, **streaming, **wire.given(tools=tools), "messages": turns(system, prompt)}


def turns(system: str, prompt: str) -> list[Message]:
    return [{"role": "system", "content": system}, {"role": "user", "content": prompt}]


def results(results: Sequence[tuple[Call, str]]) -> list[Message]:
    return [{"role": "tool", "tool_call_id": call.id, "content": text} for call, text in results]


def read(whole: bytes, turn: int) -> Reply:
    completion = wire.reply(whole, _Completion)
    choice, usage = completion.choices[0], completion.usage or _Usage()
    if choice.finish_reason in ("error", "abort"):
        raise Failure("bad_reply", whole)
    said, calls = choice.message, choice.message.calls(turn)
    replayed = [
        {
            "id": call.id,
            "type": "function",
            "function": {
                "name": wire.replayable_name(call),
                "arguments": wire.replayable(call.arguments),
            },
            **wire.given(extra_content=written.extra_content),
        }
        for call, written in zip(calls, said.tool_calls or [], strict=True)
    ]
    message = {"role": "assistant", "content": said.text() or None, **said.thoughts()}
    cached = (usage.prompt_tokens_details or _Cached()).cached_tokens
    return Reply(
        model=completion.model,
        text=said.text(),
        reasoning=said.reasoned(),
        calls=calls,
        truncated=choice.finish_reason == "length",
        tokens=Tokens(usage.prompt_tokens, usage.completion_tokens, cached),
        replay=[{**message, "tool_calls": replayed}],
    )


def assemble(raw: bytes) -> bytes:
    if not wire.is_event_stream(raw):
        return raw
    whole: Message = {}
    pieces, names, finish_reason, done = [], set(), None, False
    for data in wire.events(raw):
        if done := data == b"[DONE]":
            break
        chunk = wire.reply(data, _Chunk)
        facts = {name: getattr(chunk, name) for name in _Chunk.__struct_fields__[1:]}
        whole |= {name: value for name, value in facts.items() if value}
        names.add(chunk.model)
        for choice in (choice for choice in chunk.choices or [] if choice.index == 0):
            pieces.append(choice.delta or Said())
            finish_reason = choice.finish_reason or finish_reason
    message = joined(pieces)
    if not (finish_reason or (done and (message["content"] or message["tool_calls"]))):
        raise wire.cut_short()
    whole["model"] = " and ".join(sorted(filter(None, names))) or None
    whole["choices"] = [{"message": message, "finish_reason": finish_reason}]
    return msgspec.json.encode(whole)


def joined(pieces: Sequence[Said]) -> Message:
    message: Message = {"content": "".join(piece.text() for piece in pieces)}
    for name in _THOUGHTS:
        message[name] = "".join(getattr(piece, name) or "" for piece in pieces)
    for name in _BLOCKS:
        message[name] = _joined_blocks([b for piece in pieces for b in getattr(piece, name) or []])
    return {**message, "tool_calls": _joined_calls([c for p in pieces for c in p.tool_calls or []])}


def _joined_blocks(pieces: Sequence[Any]) -> list[Any]:
    """A signature comes last and covers its whole block, so pieces cannot go back as they came."""
    groups: list[list[Any]] = []
    for piece in pieces:
        if not groups or not _continues(groups[-1][-1], piece):
            groups.append([])
        groups[-1].append(piece)
    return [_joined_block(group) if _growing_field(group[0]) else group[0] for group in groups]


def _growing_field(piece: object) -> str | None:
    return _GROWING.get(str(piece.get("type"))) if isinstance(piece, dict) else None


def _continues(last: Any, piece: Any) -> bool:
    if not _growing_field(last) or not _growing_field(piece) or last.get("signature"):
        return False
    return all(last.get(name) == piece.get(name) for name in ("type", "index"))


def _joined_block(group: Sequence[Message]) -> Message:
    block = group[0] | {name: value for piece in group for name, value in piece.items() if value}
    field = _GROWING[block["type"]]
    block[field] = "".join(str(piece.get(field) or "") for piece in group)
    if field == "thinking":
        block.pop("index", None)  # LiteLLM numbers the pieces. Anthropic's block has no such field.
    return block


def _joined_calls(pieces: Sequence[_ToolCall]) -> list[Message]:
    """Parallel calls may share an index. Then a new id, or with none a name, starts one."""
    groups: list[list[_ToolCall]] = []
    latest: dict[int | None, list[_ToolCall]] = {}
    for piece in pieces:
        group = latest.get(piece.index)
        named_anew = group and piece.function.name and not piece.id and _is_whole(_arguments(group))
        if group is None or piece.id not in (None, "", group[0].id) or named_anew:
            groups.append(group := [])
            latest[piece.index] = group
        group.append(piece)
    return [
        {
            "id": group[0].id,
            "function": {
                "name": next(filter(None, (piece.function.name for piece in group)), None),
                "arguments": _arguments(group),
            },
            "extra_content": next(filter(None, (piece.extra_content for piece in group)), None),
        }
        for group in groups
    ]


def _arguments(group: Sequence[_ToolCall]) -> str:
    written = (piece.function.arguments for piece in group)
    return "".join(wire.text_of(part) for part in written if bytes(part) != b"null")


def _is_whole(arguments: str) -> bool:
    return arguments.rstrip().endswith("}") and wire.replayable(arguments) == arguments
