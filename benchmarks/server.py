"""A Chat Completions server that answers at once and checks that its commands were run.

`POST /script` says what to ask of the next contender; `GET /tally` says what it did.
"""

import asyncio
import json
import re
import secrets
import socket
import time
from collections import Counter
from typing import Any

from aiohttp import web

RESULT_KEY = b'"tool_call_id"'
RESULT_ID = re.compile(RESULT_KEY + rb':\s*"([^"]*)"')
MODEL = re.compile(rb'"model":\s*"([^"]*)"')


class Script:
    """Asks each episode for `turns` echoes through `tool`, then answers with no call."""

    def __init__(self, turns: int, tool: str, delay: float = 0) -> None:
        self.delay = delay
        self.turns = turns
        self.tool = tool
        self.tally: Counter[str] = Counter()
        self.awaited: dict[bytes, tuple[int, bytes]] = {}  # call id: its turn and its output

    def answer(self, body: bytes) -> dict[str, Any]:
        # Parsing a long history would take CPU from the contender, so only search its bytes.
        turn = body.count(RESULT_KEY)
        self.tally["requests"] += 1
        if turn:
            if not self._echo_came_back(body, turn):
                self.tally["bad_results"] += 1
                return {"role": "assistant", "content": "That is not the output I expected."}
            self.tally["echoes"] += 1
        if turn < self.turns:
            return {"role": "assistant", "content": None, "tool_calls": [self._call(turn + 1)]}
        self.tally["finished"] += 1
        return {"role": "assistant", "content": "I ran every command. The task is complete."}

    def _call(self, turn: int) -> dict[str, Any]:
        call_id, text = f"call_{secrets.token_urlsafe(18)}", secrets.token_hex(8)
        # The history repeats the command, so the output must be text that only a shell makes.
        command = f"echo {text} step $(({turn - 1} + 1))"
        self.awaited[call_id.encode()] = (turn, f"{text} step {turn}".encode())
        function = {"name": self.tool, "arguments": json.dumps({"command": command})}
        return {"id": call_id, "type": "function", "function": function}

    def _echo_came_back(self, body: bytes, turn: int) -> bool:
        last = RESULT_ID.match(body, body.rfind(RESULT_KEY))
        if last is None or last[1] not in self.awaited:
            return False
        awaited_turn, output = self.awaited.pop(last[1])
        return turn == awaited_turn and body.rfind(output) >= 0


class Server:
    def __init__(self) -> None:
        self.script = Script(turns=1, tool="terminal")

    async def set_script(self, request: web.Request) -> web.Response:
        self.script = Script(**await request.json())
        return web.json_response({})

    async def tally(self, request: web.Request) -> web.Response:
        return web.json_response(self.script.tally)

    async def models(self, request: web.Request) -> web.Response:
        model = {"id": "bench", "object": "model", "created": 1700000000, "owned_by": "local"}
        return web.json_response({"object": "list", "data": [model]})

    async def complete(self, request: web.Request) -> web.Response:
        body = await request.read()
        model = MODEL.search(body)
        if model is None:
            raise web.HTTPBadRequest(text="The request names no model.")
        message = self.script.answer(body)
        if self.script.delay:
            await asyncio.sleep(self.script.delay)
        reason = "tool_calls" if "tool_calls" in message else "stop"
        prompt_tokens, completion_tokens = len(body) // 4, 24
        return web.json_response(
            {
                "id": f"chatcmpl-{secrets.token_urlsafe(21)}",
                "object": "chat.completion",
                "created": int(time.time()),
                "model": model[1].decode(),
                "choices": [
                    {"index": 0, "message": message, "logprobs": None, "finish_reason": reason}
                ],
                "usage": {
                    "prompt_tokens": prompt_tokens,
                    "completion_tokens": completion_tokens,
                    "total_tokens": prompt_tokens + completion_tokens,
                },
            }
        )


def main() -> None:
    server = Server()
    app = web.Application(client_max_size=1 << 30)
    app.router.add_post("/script", server.set_script)
    app.router.add_get("/tally", server.tally)
    app.router.add_get("/v1/models", server.models)
    app.router.add_post("/v1/chat/completions", server.complete)
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    web.run_app(app, sock=listener, access_log=None, backlog=1024, print=None)


if __name__ == "__main__":
    main()
