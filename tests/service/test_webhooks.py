"""Webhooks, checked by the Standard Webhooks library."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.service.samples import COMPLETION, objectives, played
from tests.support.command import wait_until
from tests.support.service import serving


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.status, self.tries = f"http://127.0.0.1:{self.server_port}", 200, []

    def taken(self, path, secret):
        accepted = (t for t in self.tries if (t[0], t[1]) == (path, 200))
        return [Webhook(secret).verify(body, headers) for _, _, headers, body in accepted]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = self.rfile.read(int(self.headers["Content-Length"])), self.server.status
        self.server.tries.append((self.path, status, dict(self.headers), body))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with Receiver() as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def settled(ledger):
    return not any(webhook["waiting"] for webhook in ledger.json("webhooks", "list"))


def test_runs_decisions_and_alerts_are_each_told_once_and_signed(ledger, home, receiver, tmp_path):
    played(home, "before", 40)
    secret = ledger.json("webhooks", "add", f"{receiver.url}/all")["secret"]
    other = ledger.json("webhooks", "add", f"{receiver.url}/gates", "--on", "gate")["secret"]
    (policy := tmp_path / "policy.toml").write_text("min_completion_rate = 0.9")

    def told(count):
        wait_until(lambda: len(receiver.taken("/all", secret)) >= count and settled(ledger))
        return receiver.taken("/all", secret)

    with serving(ledger, "--slo", objectives(tmp_path, COMPLETION)) as server:
        run = played(home, "after", 10)
        ledger("gate", run, "--policy", policy, exits=1)
        by_type = {message["type"]: message["data"] for message in told(4)}
        assert by_type["run.finished"]["url"] == f"{server.url}/runs/{run}"
        assert by_type["run.finished"]["reliability"]["passed"] == 10
        assert by_type["gate.decided"]["decision"] == "fail"
        assert by_type["alert.raised"]["standing"]["name"] == "completion"
        server.stop()
        server.start()
        ledger("retract", run, "--reason", "An experiment.")
        kinds = sorted((m["type"], m["data"].get("kind")) for m in told(6))
    assert kinds == [
        *(
            (f"alert.{what}", kind)
            for what in ("raised", "resolved")
            for kind in ("budget_spent", "model_change")
        ),
        ("gate.decided", None),
        ("run.finished", None),
    ]
    assert [message["type"] for message in receiver.taken("/gates", other)] == ["gate.decided"]
    with pytest.raises(WebhookVerificationError):
        receiver.taken("/all", other)


def test_nothing_is_lost_while_the_receiver_or_the_server_is_down(ledger, home, receiver):
    secret = ledger.json("webhooks", "add", f"{receiver.url}/hook")["secret"]
    receiver.status = 307
    with serving(ledger) as server:
        runs = [played(home, "m", 1, trials=1)]
        wait_until(lambda: len(receiver.tries) >= 2)
        server.stop(kill=True)
        runs.append(played(home, "m", 1, trials=1))
        (listed,) = ledger.json("webhooks", "list")
        assert (listed["waiting"], listed["problem"]) == (1, "it answered 307")
        receiver.status = 200
        server.start()
        wait_until(lambda: len(receiver.taken("/hook", secret)) == 2 and settled(ledger))
    assert sorted(m["data"]["run_id"] for m in receiver.taken("/hook", secret)) == sorted(runs)
    assert len({headers["webhook-id"] for _, _, headers, _ in receiver.tries}) == 2
    assert {path for path, *_ in receiver.tries} == {"/hook"}
    ledger("webhooks", "remove", listed["id"])
    assert ledger.json("webhooks", "list") == []


def test_a_wrong_url_or_id_is_refused(ledger):
    for url in ("example.org/hook", "file:///etc/passwd", "http://", "http://a b/", "http://a:x/"):
        assert "not a URL" in ledger.error("webhooks", "add", url)
    assert "No webhook" in ledger.error("webhooks", "remove", "nothing")
