"""Stand-ins for the runtimes that cannot run here. docs/models.md names the sources followed.

Replies are built from the official SDKs' models, which check them.
"""

import json

from anthropic.types import ModelInfo
from anthropic.types.beta import BetaMessage, BetaRawMessageStreamEvent
from openai.types import responses as r
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from pydantic import TypeAdapter

from tests.support.model_server import Response, tool_call
from tests.support.task_files import GREET

ARGUMENTS = json.dumps({"command": GREET})
THOUGHT = "I should write the file."
NAMES = {
    "openai": "gpt-5.5",
    "anthropic": "claude-opus-5",
    "openrouter": "maker/model",
    **dict.fromkeys(("litellm", "vllm", "sglang", "mlx"), "m"),
}

REASONING_ITEM = {
    "type": "reasoning",
    "id": "rs_1",
    "summary": [{"type": "summary_text", "text": THOUGHT}],
    "encrypted_content": "sealed",
}
THINKING = [
    {"type": "thinking", "thinking": THOUGHT, "signature": "signed"},
    {"type": "redacted_thinking", "data": "sealed"},
    {"type": "thinking", "thinking": "", "signature": "signed, and not shown"},
]
_FORMAT = {"format": "anthropic-claude-v1", "index": 0}
CHAT_REASONING = {
    "openai": {},
    "vllm": {"reasoning": THOUGHT},
    "mlx": {"reasoning": THOUGHT},
    "sglang": {"reasoning_content": THOUGHT},
    "litellm": {
        "reasoning_content": THOUGHT,
        "thinking_blocks": THINKING,
        "reasoning_items": [REASONING_ITEM],
    },
    "openrouter": {
        "reasoning": THOUGHT,
        "reasoning_details": [
            {"type": "reasoning.text", "text": THOUGHT, "signature": "signed", **_FORMAT},
            {"type": "reasoning.encrypted", "data": "sealed", **_FORMAT},
        ],
    },
}
_MESSAGES_EVENT = TypeAdapter(BetaRawMessageStreamEvent)


def routing(provider, strategy="direct"):
    offered = [
        {"model": "maker/model", "provider": name, "selected": name == provider}
        for name in ("One", "Two")
    ]
    endpoints = {"available": offered, "total": 2}
    return {"openrouter_metadata": {"attempt": 1, "strategy": strategy, "endpoints": endpoints}}


def _listing(*models):
    return {"object": "list", "data": [{"object": "model", **model} for model in models]}


def _endpoint(tag, quantization):
    name = tag.partition("/")[0].title()
    return {"tag": tag, "provider_name": name, "quantization": quantization, "context_length": 9000}


def _pages(runtime):
    claude = ModelInfo(
        id="claude-opus-5",
        type="model",
        created_at=0,
        display_name="Opus",
        lifecycle="active",
        max_input_tokens=9000,
    )
    served = {"root": "/srv/weights/m-awq", "parent": None, "max_model_len": 9000}
    endpoints = [_endpoint("one", "fp8"), _endpoint("two/fp8", "fp8"), _endpoint("two/fp4", "fp4")]
    pages = {
        "anthropic": {"/v1/models/claude-opus-5": claude.to_dict(mode="json")},
        "vllm": {
            "/v1/models": _listing({"id": "first", **served}, {"id": "m", **served}),
            "/version": {"version": "0.36.0"},
        },
        "sglang": {
            "/v1/models": _listing({"id": "m", "root": "m", "max_model_len": 9000}),
            "/model_info": {
                "model_path": "maker/m",
                "served_model_name": "m",
                "weight_version": "default",
            },
            "/server_info": {
                "version": "1.0.1",
                "quantization": "fp8",
                "context_length": None,
                "tool_call_parser": "qwen",
                "allow_auto_truncate": False,
                "enable_deterministic_inference": False,
                "speculative_algorithm": None,
            },
        },
        "openrouter": {
            "/v1/key": {"data": {}},
            "/v1/model/maker/model": {
                "data": {
                    "canonical_slug": "maker/first-model-20260101",
                    "reasoning": {"mandatory": False, "supported_efforts": ["high", "low"]},
                }
            },
            "/v1/models/maker/model/endpoints": {"data": {"endpoints": endpoints}},
        },
    }.get(runtime, {"/v1/models": _listing({"id": NAMES[runtime]})})
    return {path: Response(page) for path, page in pages.items()}


class StandIn:
    """Reasons and makes one call, then says that it is done. A test may change what it tells."""

    def __init__(self, server, runtime):
        self.server, self.runtime = server, runtime
        self.label = f"{runtime}/{NAMES[runtime]}"
        self.provider = "one" if runtime == "openrouter" else None
        pinned = ["--provider", self.provider] if self.provider else []
        self.options = ["--model", self.label, "--base-url", server.url, *pinned]
        self.model = {
            "openai": "gpt-5.5-2026-04-23",
            "openrouter": "maker/first-model-20260101",
            "vllm": "first",
        }.get(runtime, NAMES[runtime])
        self.extras = {
            "vllm": {"system_fingerprint": "vllm-0.36.0-1a2b3c4d"},
            "mlx": {"system_fingerprint": "0.32.2-0.32.0-macOS-26.1-arm64-applegpu_g16s"},
            "openrouter": routing("One"),
        }.get(runtime, {})
        self.headers = {}
        if runtime == "litellm":
            self.headers = {
                "x-litellm-model-id": "112f",
                "x-litellm-model-name": "azure/gpt-5.5",
                "x-litellm-attempted-fallbacks": "0",
            }
        self.falls_back_to = None
        self.between_turns = lambda: None
        server.pages, server.answer = _pages(runtime), self._answer

    def page(self, path):
        return self.server.pages[path].body

    def _answer(self, request):
        first = len(self.server.received) == 1
        if not first:
            self.between_turns()
        speak = self._messages if "system" in request else self._chat
        whole, events = (self._responses if "input" in request else speak)(first)
        body = "".join(map(_event, events)) if request.get("stream") else whole
        return Response(body, headers=tuple(self.headers.items()))

    def _chat(self, first):
        said, pieces = {"content": "Done."}, [{"content": text} for text in _halves("Done.")]
        if first:
            reasoning = CHAT_REASONING[self.runtime]
            said = {**reasoning, "tool_calls": [tool_call(ARGUMENTS)]}
            pieces = [{name: p} for name, value in reasoning.items() for p in _pieces(value)]
            rest = ({"function": {"arguments": half}} for half in _halves(ARGUMENTS))
            pieces += [{"tool_calls": [{"index": 0, **call}]} for call in (tool_call(""), *rest)]
        head = {"id": "chat_1", "created": 1, "model": self.model}
        end = {"index": 0, "finish_reason": "tool_calls" if first else "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
        tail = {"usage": {**usage, "prompt_tokens_details": {"cached_tokens": 60}}, **self.extras}
        choice = {"message": {"role": "assistant", **said}, **end}
        whole = ChatCompletion(object="chat.completion", choices=[choice], **head, **tail)
        deltas = [{"role": "assistant", "content": ""}, *pieces]
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        chunks += {"choices": [{"delta": {}, **end}]}, {"choices": [], **tail}
        events = [ChatCompletionChunk(object="chat.completion.chunk", **head, **c) for c in chunks]
        return _dump(whole), [": keepalive 1/100", *events, "data: [DONE]"]

    def _responses(self, first):
        text = {"type": "output_text", "text": "Done.", "annotations": [], "logprobs": []}
        message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
        items = [{**message, "content": [text], "phase": "commentary" if first else "final_answer"}]
        if first:
            call = {"id": "fc_1", "call_id": "call_a", "name": "terminal", "status": "completed"}
            items = [
                REASONING_ITEM,
                *items,
                {"type": "function_call", "arguments": ARGUMENTS, **call},
            ]
        usage = {
            "input_tokens": 100,
            "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30},
            "output_tokens": 7,
            "output_tokens_details": {"reasoning_tokens": 3},
            "total_tokens": 107,
        }
        whole = response(self.model, status="completed", output=items, usage=usage)
        # Only an item's own last event is promised to hold its whole encrypted reasoning.
        unsealed = [{**i, "encrypted_content": "se"} if i is REASONING_ITEM else i for i in items]
        begun = response(self.model, status="in_progress")
        events = [(r.ResponseCreatedEvent, "created", {"response": begun})]
        for index, item in enumerate(items):
            at = {"output_index": index}
            added = {"item": unsealed[index], **at}
            events.append((r.ResponseOutputItemAddedEvent, "output_item.added", added))
            if item["type"] == "function_call":
                delta = {"delta": ARGUMENTS, "item_id": item["id"], **at}
                kind = "function_call_arguments.delta"
                events.append((r.ResponseFunctionCallArgumentsDeltaEvent, kind, delta))
            events.append((r.ResponseOutputItemDoneEvent, "output_item.done", {"item": item, **at}))
        ended = response(self.model, status="completed", output=unsealed, usage=usage)
        events.append((r.ResponseCompletedEvent, "completed", {"response": ended}))
        return _dump(whole), [
            shape(type=f"response.{kind}", sequence_number=number, **fields)
            for number, (shape, kind, fields) in enumerate(events)
        ]

    def _messages(self, first):
        blocks = [{"type": "text", "text": "Done."}]
        if first:
            use = {"type": "tool_use", "id": "call_a", "name": "terminal"}
            blocks = [*THINKING, {**use, "input": {"command": GREET}, "caller": {"type": "direct"}}]
        read = {
            "input_tokens": 10,
            "cache_read_input_tokens": 60,
            "cache_creation_input_tokens": 30,
        }
        step = {**read, "output_tokens": 7, "model": self.falls_back_to or self.model}
        kind = "fallback_message" if self.falls_back_to else "message"
        written = {"output_tokens": 7, "iterations": [{"type": kind, **step}]}
        if self.falls_back_to:
            hop = {"from": {"model": self.model}, "to": {"model": self.falls_back_to}}
            blocks.insert(0, {"type": "fallback", "trigger": {"type": "refusal"}, **hop})
        head = {"id": "msg_1", "type": "message", "role": "assistant"}
        stop = {"stop_reason": "tool_use" if first else "end_turn"}
        whole = BetaMessage(
            **head, **stop, model=step["model"], content=blocks, usage=read | written
        )
        begun = {**head, "model": self.model, "content": [], "usage": {**read, "output_tokens": 1}}
        events = [
            {"type": "message_start", "message": begun},
            *(event for index, block in enumerate(blocks) for event in _block_events(index, block)),
            {"type": "message_delta", "delta": stop, "usage": written},
            {"type": "message_stop"},
        ]
        ping = 'event: ping\ndata: {"type": "ping"}'
        return _dump(whole), [ping, *map(_MESSAGES_EVENT.validate_python, events)]


def response(model, **fields):
    settings = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "output": []}
    return r.Response(
        id="resp_1", object="response", created_at=1, model=model, **settings | fields
    )


def _block_events(index, block):
    empty, deltas = {}, []
    if block["type"] == "text":
        empty = {"text": ""}
        deltas = [{"type": "text_delta", "text": half} for half in _halves(block["text"])]
    elif block["type"] == "thinking":
        empty = {"thinking": "", "signature": ""}
        deltas = [{"type": "thinking_delta", "thinking": h} for h in _halves(block["thinking"])]
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
    elif block["type"] == "tool_use":
        empty = {"input": {}}
        deltas = [
            {"type": "input_json_delta", "partial_json": h} for h in ("", *_halves(ARGUMENTS))
        ]
    yield {"type": "content_block_start", "index": index, "content_block": block | empty}
    yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
    yield {"type": "content_block_stop", "index": index}


def _pieces(reasoning):
    """As the gateways stream it: a block's text in pieces, then its signature alone."""
    if isinstance(reasoning, str):
        yield from _halves(reasoning)
        return
    for index, block in enumerate(reasoning):
        if "signature" not in block:
            yield [block]
            continue
        field = "text" if "text" in block else "thinking"
        common = {"index": index, **{k: v for k, v in block.items() if k != "signature"}}
        yield from ([{**common, field: half}] for half in _halves(block[field]))
        yield [{**common, field: "", "signature": block["signature"]}]


def _halves(text):
    return filter(None, (text[: len(text) // 2], text[len(text) // 2 :]))


def _dump(model):
    """With every field that the SDK knows, so that our parsers meet its nulls."""
    return model.model_dump_json(by_alias=True)


def _event(event):
    if isinstance(event, str):
        return f"{event}\n\n"
    name = f"event: {event.type}\n" if hasattr(event, "type") else ""
    return f"{name}data: {_dump(event)}\n\n"
