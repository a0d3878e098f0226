"""Times each request straight to a server and through `ledger proxy`, by turns.

Exits 1 if the proxy adds 3 ms or more at the median, beyond its two syncs of the disk.
"""

import http.client
import json
import multiprocessing
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from aiohttp import web

from benchmarks import machine, report
from benchmarks.process import TOOLS, BenchmarkError

LEDGER = [sys.executable, "-m", "evalledger.api.cli"]
LIMIT_MS, SYNCS = 3, 2
CONVERSATIONS, TURNS, TOKENS = 5, 100, 50
HEADERS = {"Authorization": "Bearer sk-benchmark-0123456789", "Content-Type": "application/json"}


def serve(listener: socket.socket) -> None:
    def event(delta: dict[str, str], end: str | None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": end}
        return b"data: %b\n\n" % json.dumps({"model": "m", "choices": [choice]}).encode()

    async def complete(request: web.Request) -> web.StreamResponse:
        words = [f" {secrets.token_hex(2)}" for _ in range(TOKENS)]
        if b'"stream": true' not in await request.read():
            choice = {"message": {"content": "".join(words)}, "finish_reason": "stop"}
            return web.json_response({"model": "m", "choices": [choice]})
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for word in words:
            await response.write(event({"content": word}, None))
        await response.write_eof(event({}, "stop") + b"data: [DONE]\n\n")
        return response

    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    web.run_app(app, sock=listener, print=None, access_log=None)


def milliseconds(connection: http.client.HTTPConnection, body: bytes) -> float:
    started = time.perf_counter()
    connection.request("POST", "/v1/chat/completions", body, HEADERS)
    response = connection.getresponse()
    if (reply := response.read()) and response.status != 200:
        raise BenchmarkError(f"HTTP {response.status}: {reply!r}")
    return (time.perf_counter() - started) * 1000


def measure(ports: list[int], stream: bool, folder: Path) -> dict[str, str]:
    pairs, synced = [], []
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile(dir=folder, buffering=0))
        ways = [
            stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", p))) for p in ports
        ]
        for _ in range(CONVERSATIONS):
            messages = []
            for _ in range(TURNS):
                messages.append({"role": "user", "content": secrets.token_hex(250)})
                body = json.dumps({"messages": messages, "model": "m", "stream": stream}).encode()
                pairs.append([milliseconds(way, body) for way in ways])
                synced.append(sum(machine.one_fsync_seconds(file) for _ in range(SYNCS)))
    syncs = median(synced) * 1000
    added = median(proxied - direct for direct, proxied in pairs) - syncs
    return {
        "reply": f"a stream of {TOKENS} tokens" if stream else "whole",
        "direct ms": f"{median(direct for direct, _ in pairs):.2f}",
        "proxied ms": f"{median(proxied for _, proxied in pairs):.2f}",
        "two syncs ms": f"{syncs:.2f}",
        "added beyond them ms": f"{added:.2f}",
        "required": f"under {LIMIT_MS}",
        "met": report.verdict(added < LIMIT_MS),
    }


def main() -> int:
    TOOLS.mkdir(exist_ok=True)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-", dir=TOOLS)))
        os.environ.update(LEDGER_HOME=f"{scratch}/home", LEDGER_STATE=f"{scratch}/state")
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        port = listener.getsockname()[1]
        (server := multiprocessing.Process(target=serve, args=[listener])).start()
        stack.callback(server.kill)
        command = [
            *LEDGER,
            "proxy",
            "--upstream",
            f"http://127.0.0.1:{port}/v1",
            "--port=0",
            "--json",
        ]
        proxy = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        stack.callback(proxy.terminate)
        assert proxy.stdout is not None
        ports = [port, urlsplit(json.loads(proxy.stdout.readline())["url"]).port]
        rows = [measure(ports, stream, scratch) for stream in (False, True)]

        count = "select count(text) as replies from model_calls where identity_fault is null"
        (found,) = json.loads(subprocess.check_output([*LEDGER, "query", count, "--json"]))
        if found["replies"] != len(rows) * CONVERSATIONS * TURNS:
            raise BenchmarkError(f"the proxy recorded only {found['replies']} replies")
        print(report.table(rows), machine.describe(scratch, []), sep="\n\n")
    return int(any(row["met"] != report.verdict(True) for row in rows))


if __name__ == "__main__":
    sys.exit(main())
