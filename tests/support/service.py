"""A real `ledger serve`, in its own process."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests

from tests.support.command import Ledger


class Server:
    def __init__(self, ledger, *options):
        self.ledger, self.options, self.port = ledger, options, 0
        self.said = ""
        self.start()

    def start(self):
        self.process = self.ledger.start("serve", "--port", self.port, "--json", *self.options)
        first = self.process.stdout.readline()
        assert first, self.process.stderr.read()
        self.url = json.loads(first)["listening"]
        self.port = int(self.url.rpartition(":")[2])

    def stop(self, kill=False):
        if self.process.returncode is None:
            (self.process.kill if kill else self.process.terminate)()
            self.said += self.process.communicate()[1]
            assert kill or self.process.returncode == 0, self.said

    def ask(self, method, path, token=None, headers=None, **more):
        headers = {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})}
        with requests.Session() as session:
            session.trust_env = False
            more.setdefault("allow_redirects", False)
            return session.request(method, self.url + path, headers=headers, timeout=60, **more)

    def get(self, path, token=None, **more):
        return self.ask("GET", path, token, **more)

    def json(self, path, token=None):
        response = self.get(f"/api/v1{path}", token)
        assert response.status_code == 200, response.text
        return response.json()

    def token(self, *scopes):
        options = (word for scope in scopes for word in ("--scope", scope))
        return self.ledger.json("tokens", "create", "test", *options)["token"]

    def producer(self, name="laptop"):
        """Another machine, and the options that send its runs here."""
        file = self.ledger.home.with_name(f"{name}.producer")
        self.ledger("producers", "add", name, "-o", file)
        machine = Ledger(self.ledger.home.with_name(name), own_machine=True)
        return machine, ("--server", self.url, "--producer", file)


@contextmanager
def serving(ledger, *options):
    server = Server(ledger, *options)
    try:
        yield server
    finally:
        server.stop()
    assert "Traceback" not in server.said, server.said


@contextmanager
def lying(honest, lies):
    """Passes on the honest server's answers, but for the paths that hold one of these words."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = honest.get(self.path)
            lie = next((told for word, told in lies.items() if word in self.path), None)
            body = answer.content if lie is None else lie(answer.content) if callable(lie) else lie
            self.send_response(answer.status_code if lie is None else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
