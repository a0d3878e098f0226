"""A scripted model server on loopback."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

CAPTURES = Path(__file__).parents[1] / "captures"


class Response(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


def captured(name):
    response = json.loads((CAPTURES / f"{name}.json").read_text())["response"]
    return Response(response["body_text"], response["status"])


def completion(message, model="m", finish_reason="stop"):
    choice = {"message": {"role": "assistant", **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 11, "completion_tokens": 7}
    return Response({"model": model, "choices": [choice], "usage": usage})


def says(text="Done.", **options):
    return completion({"content": text}, **options)


def event_stream(*events):
    return "".join(f"data: {e if isinstance(e, str) else json.dumps(e)}\n\n" for e in events)


def streamed(*deltas, model="m", usage=None):
    chunks = [{"model": model, "choices": [{"delta": delta}]} for delta in deltas]
    last = {"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": usage}
    return Response(event_stream(*chunks, last, "[DONE]"))


def tool_call(arguments, name="terminal", id="call_a"):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


def runs(*commands, timeout=None, **options):
    extra = {"timeout": timeout} if timeout else {}
    calls = [
        tool_call(json.dumps({"command": command, **extra}), id=f"call_{number}")
        for number, command in enumerate(commands)
    ]
    return completion({"content": None, "tool_calls": calls}, **options)


class ModelServer(ThreadingHTTPServer):
    """Answers each episode with `script`, turn by turn, unless `answer` is replaced."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = []
        self.pages = {}
        self.received = []
        self.headers_seen = []
        self.release = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.options = ["--model", "compat/m", "--base-url", f"{self.url}/v1"]

    @property
    def requests(self):
        return [json.loads(body) for body in self.received]

    def answer(self, request):
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        return self.script[turn] if turn < len(self.script) else says()

    def hang(self):
        self.release.wait()
        return Response("", 500)

    def results(self):
        """What the model was told of its calls, in the last request."""
        return [m["content"] for m in self.requests[-1]["messages"] if m["role"] == "tool"]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(self.server.pages.get(self.path, Response("no such page", 404)))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path not in ("/v1/chat/completions", "/v1/messages", "/v1/responses", "/api/chat"):
            self.do_GET()
            return
        with suppress(json.JSONDecodeError):  # A client that was killed may send half a request.
            request = json.loads(body)
            self.server.received.append(body)
            self.server.headers_seen.append(dict(self.headers))
            self._send(self.server.answer(request))

    def _send(self, response):
        if isinstance(response.body, Iterator):
            self._trickle(response.body)
            return
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in (("Content-Length", len(text.encode())), *response.headers):
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(text.encode())

    def _trickle(self, pieces):
        with suppress(ConnectionError):
            self.send_response(200)
            self.end_headers()
            for piece in pieces:
                self.wfile.write(piece.encode())

    def log_message(self, *_):
        pass
