"""A model server for the proxy to stand before. It says its pieces in any of the four protocols."""

import json

from aiohttp import web


def sse(*events):
    return [
        (f"event: {e['type']}\n" if "type" in e else "").encode()
        + f"data: {json.dumps(e)}\n\n".encode()
        for e in events
    ]


def chat(model, pieces, stream):
    facts = {"id": "c", "created": 1, "model": model}
    if not stream:
        choice = {"index": 0, "message": {"content": "".join(pieces)}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 3, "completion_tokens": 2}
        return {**facts, "choices": [choice], "usage": usage}
    deltas = [{"delta": {"content": p}} for p in pieces] + [{"delta": {}, "finish_reason": "stop"}]
    return [*sse(*({**facts, "choices": [{"index": 0, **d}]} for d in deltas)), b"data: [DONE]\n\n"]


def responses(model, pieces, stream):
    item = {"type": "message", "content": [{"type": "output_text", "text": "".join(pieces)}]}
    whole = {"id": "r", "model": model, "status": "completed", "output": [item]}
    deltas = ({"type": "response.output_text.delta", "delta": piece} for piece in pieces)
    return sse(*deltas, {"type": "response.completed", "response": whole}) if stream else whole


def messages(model, pieces, stream):
    usage = {"input_tokens": 3, "output_tokens": 2}
    facts = {"id": "m", "type": "message", "role": "assistant", "model": model, "usage": usage}
    if not stream:
        return {**facts, "content": [{"type": "text", "text": "".join(pieces)}]}
    deltas = ({"type": "text_delta", "text": piece} for piece in pieces)
    return sse(
        {"type": "message_start", "message": {**facts, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    )


def ollama(model, pieces, stream):
    def line(text, done):
        return {"model": model, "message": {"content": text}, "done": done}

    if not stream:
        return line("".join(pieces), True)
    lines = *(line(piece, False) for piece in pieces), line("", True)
    return [json.dumps(each).encode() + b"\n" for each in lines]


PROTOCOLS = {
    "/chat/completions": chat,
    "/responses": responses,
    "/messages": messages,
    "/api/chat": ollama,
}


async def streamed(request, chunks, headers=None):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", **(headers or {})})
    await response.prepare(request)
    for chunk in chunks:
        await response.write(chunk)
    return response


class Upstream:
    def __init__(self):
        self.pieces, self.model, self.headers = ["Hel", "lo"], None, {}
        self.answer = self.as_a_model
        self.seen = []

    async def __aenter__(self):
        app = web.Application(client_max_size=1 << 26)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/base"
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def stop(self):
        await self._runner.cleanup()

    async def _handle(self, request):
        self.seen.append((request.raw_path, request.headers, await request.read()))
        return await self.answer(request)

    async def as_a_model(self, request):
        asked, speak = await request.json(), PROTOCOLS[request.path.removeprefix("/base")]
        reply = speak(self.model or asked["model"], self.pieces, asked.get("stream"))
        if asked.get("stream"):
            return await streamed(request, reply, self.headers)
        return web.json_response(reply, headers=self.headers)
