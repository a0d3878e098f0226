"""Remote producers: what the server takes, what it refuses, and runs that outlive it."""

import io
import json
import os
import secrets
import signal
from base64 import b64decode, b64encode
from contextlib import closing
from types import SimpleNamespace

import pytest
import requests
from msgspec.structs import replace

from evalledger.ledger import own_audit
from evalledger.ledger.bundle import export
from evalledger.ledger.bundle.reader import Bundle
from evalledger.ledger.crypto.merkle import leaf_hash
from evalledger.ledger.format import batch, blobs, entry
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import plan as p
from evalledger.ledger.format import streams as names
from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.ledger.home import HALTED
from evalledger.ledger.recorder import Stream
from evalledger.ledger.remote.credentials import read_credentials
from evalledger.ledger.remote.producer import Producer
from evalledger.ledger.witness.client import hand_out
from tests.support.command import wait_until
from tests.support.forge import TASK, Forge
from tests.support.model_server import runs, says
from tests.support.service import serving
from tests.support.witness import enlist, witness


class Remote:
    """Stands in for a forge's home, so that what it writes goes to the server."""

    def __init__(self, server, name="laptop"):
        self.server, self.writer = server, self
        self.file = server.producer(name)[1][-1]
        self.own, self.secret = read_credentials(self.file), secrets.token_bytes(32)

    def stream(self, run, name, signer=None):
        signer = signer or self.own.signers()[names.ROLE_OF_KIND[names.kind(name)]]
        return Stream(entry.log_id(self.own.trust.origin), run, name, signer, self.secret)

    def post(self, records, blobs):
        events = [{"entry": r.entry, "salt": r.salt, "body": r.body} for r in records]
        body = {"events": events, "blobs": [blob._asdict() for blob in blobs.values()]}
        data = json.dumps(body, default=lambda raw: b64encode(raw).decode())
        return self.server.ask("POST", "/api/v1/producer/events", self.own.token, data=data)

    def append(self, records, blobs):
        answer = self.post(records, blobs)
        assert answer.ok, answer.text
        return answer.json()["added"]


@pytest.fixture
def remote(served):
    return Remote(served)


def opening(forge, signer=None):
    stream = forge.home.stream(forge.run, "agent.1.1", signer)
    stream.add(ev.EpisodeStarted("T", "s1", 1, stream.text("system"), stream.text("prompt")))
    stream.add(ev.WorkspaceMaterialized(stream.tree(Workspace({"f": Node("file", b"data")}))))
    stream.add(ev.ModelRequested(1, stream.text("request")))
    return stream


def resigned(record, signer, **changes):
    header = replace(record.header, **changes)
    return record._replace(header=header, entry=entry.sign(header, signer))


def test_a_batch_that_an_audit_would_fault_is_refused_whole(home, served, remote):
    forge, other = Forge(remote), Remote(served, "other")
    records, sent = opening(forge).take()
    first, second, last = records
    signers, nobodys = remote.own.signers(), blobs.Salted(bytes(16), b"stray")
    runner, file = signers["runner"], next(c for c, blob in sent.items() if blob.data == b"data")

    def ending(**changes):
        return [first, second, resigned(last, changes.pop("signer", runner), **changes)]

    def with_body(body):
        *head, end = ending(body=blobs.commit(last.salt, body))
        return [*head, end._replace(body=body)]

    by_verifier = {"signer": signers["verifier"], "key": signers["verifier"].verifier.id}
    cases = [
        (
            [first, second, last._replace(entry=bytes(64) + last.entry[64:])],
            sent,
            400,
            "Event 3 of the batch has a wrong signature",
        ),
        (
            [first, second, last._replace(body=last.body.replace(b":1}", b":2}"))],
            sent,
            409,
            "not the one that was signed",
        ),
        (with_body(last.body + b" "), sent, 409, "canonical"),
        (with_body(last.body[:-1] + b',"zebra":1}'), sent, 409, "does not understand"),
        ([first, last], {}, 409, "has 1 events, not 2"),
        (ending(prev=first.header.body), sent, 409, "does not follow"),
        (ending(log="0" * 16), sent, 409, "another log"),
        (ending(run="0" * 16), sent, 400, "exactly one run"),
        (ending(time=2**50), sent, 400, "Set the clock"),
        (ending(**by_verifier), sent, 409, "another key"),
        ([resigned(first, by_verifier["signer"], key=by_verifier["key"])], {}, 409, "may not sign"),
        ([resigned(first, runner, run=None)], {}, 400, "exactly one run"),
        ([resigned(first, runner, run="0" * 16)], {}, 409, "begin with a plan"),
        ([resigned(first, runner, stream="agent.2.1")], {}, 409, "never planned"),
        (opening(forge, home.signer("runner")).take()[0], {}, 403, "not granted to laptop"),
        (opening(forge, other.own.signers()["runner"]).take()[0], {}, 403, "not granted to laptop"),
        (records, {c: blob for c, blob in sent.items() if c != file}, 400, "lacks it"),
        (records, sent | {b"": nobodys}, 400, "none of its events refers to"),
        ([first._replace(entry=b"short")], {}, 400, "header of event 1"),
    ]
    before = served.get("/log/checkpoint").text
    for events, attached, status, why in cases:
        answer = remote.post(events, attached)
        assert (answer.status_code, why in answer.text) == (status, True), (why, answer.text)
    assert served.get("/log/checkpoint").text == before
    assert remote.append(records, sent) == 3
    assert own_audit.audit(home, None, every_signature=True).verdict == "holds"


def test_every_signature_of_a_large_batch_is_checked(served, remote):
    stream = opening(Forge(remote))
    for _ in range(300):
        stream.add(ev.FaultInjected("timeout"))
    records, sent = stream.take()
    forged = records[-1]._replace(entry=bytes(64) + records[-1].entry[64:])
    assert "Event 303 of" in remote.post([*records[:-1], forged], sent).text
    # An audit's shortcut, the last signature alone, would pass this one.
    runner, chain = remote.own.signers()["runner"], records[:200]
    chain[-1] = chain[-1]._replace(entry=bytes(64) + chain[-1].entry[64:])
    chain.append(resigned(records[200], runner, prev=leaf_hash(chain[-1].entry)))
    assert "Event 200 of" in remote.post(chain, sent).text
    assert remote.append(records, sent) == 303
    served.stop(kill=True)  # This waits for all that hold its output, the checking processes too.


def test_sending_again_is_harmless_across_a_restart_and_other_bytes_conflict(home, served, remote):
    forge = Forge(remote)
    records, sent = opening(forge).take()
    assert (
        remote.append(
            records[:1], {c: b for c, b in sent.items() if b.data in (b"system", b"prompt")}
        )
        == 1
    )
    assert [remote.append(records, sent) for _ in range(2)] == [2, 0]
    served.stop(kill=True)
    served.start()
    assert remote.append(records, sent) == 0
    assert remote.post(*opening(forge).take()).status_code == 409
    assert own_audit.audit(home, None).verdict == "holds"


def test_a_producer_cannot_add_to_anothers_run(home, served, remote):
    other = Remote(served, "other")
    for run in (Forge(remote).run, Forge(home).run):
        answer = other.post(*opening(SimpleNamespace(home=other, run=run)).take())
        assert (answer.status_code, "is not other's" in answer.text) == (403, True)


def test_nothing_is_added_to_an_abandoned_attempt_or_a_closed_run(remote):
    forge = Forge(remote)
    late = forge.start()
    forge.commit(forge.planner, ev.EpisodeAbandoned(1, 1))
    forge.episode(attempt=2).close()
    late.add(ev.FaultInjected("timeout"))
    assert "after the run was closed" in remote.post(*late.take()).text


def test_an_erased_blob_does_not_come_back(ledger, home, remote):
    forge = Forge(remote)
    stream = opening(forge)
    remote.append(*(first := stream.take()))
    ledger("redact", forge.run, "--text", "request", "--reason", "A test.")
    remote.append(*first)
    forge.commit(stream, ev.ModelResponded(stream.text("request"), 1, "m"))
    with home.reader() as log:
        assert b"request" not in [blob.data for _, blob in log.blobs(forge.run)]
    assert own_audit.audit(home, None).verdict == "holds"


def test_a_large_group_is_cut_between_streams_with_each_blob_sent_once(home, served, remote):
    forge, records, attached = Forge(remote, trials=5), [], {}
    for number in range(1, 6):
        stream = remote.stream(forge.run, names.agent(number, 1))
        stream.add(ev.EpisodeStarted("T", "s1", number, stream.text("same"), stream.text("same")))
        files = Workspace({"big": Node("file", os.urandom(1500_000))})
        stream.add(ev.WorkspaceMaterialized(stream.tree(files)))
        own, more = stream.take()
        records, attached = records + own, attached | more
    bodies = [json.loads(body) for body in batch.encoded(records, attached)]
    assert [len(body["events"]) for body in bodies] == [4, 4, 2]
    assert [b64decode(b["data"]) for body in bodies for b in body["blobs"]].count(b"same") == 1
    with closing(Producer(served.url, remote.file, 0, print)) as producer:
        producer.append(records, attached)
    assert own_audit.audit(home, None).events == 6 + 4 + 1 + 10


def test_a_remote_run_scores_as_a_local_one_and_replays(ledger, served):
    machine, remote = served.producer()
    arguments = "run", "terminal", "--task", "K2", "--model", "scripted/reference"
    there, here = machine.json(*arguments, *remote), ledger.json(*arguments)
    assert (there["score"], len(there["receipts"])) == (here["score"], 4)
    assert not machine.home.exists()
    assert "replayed" in ledger.json("audit", there["run_id"], "--replay")["levels"]
    assert [run["machine"] for run in ledger.json("runs")] == [6, 6]
    ledger("audit", "--all", "--every-signature")


def test_a_remote_run_is_judged(served, other_server):
    machine, remote = served.producer()
    other_server.answer = lambda _: says('{"points": 2, "reasons": "Fair."}', model="j")
    judge = "--judge", "compat/j", "--judge-base-url", f"{other_server.url}/v1"
    run = machine.json(
        "run", "terminal", "--task", "K2", "--model", "scripted/reference", *judge, *remote
    )
    assert run["score"]["total"] == 8
    assert "8.0 / 8" in served.get("/runs/latest/badge.svg", served.token("read")).text


class Paced:
    """A model that answers only as many requests as it is let."""

    def __init__(self, model):
        self._model, self._limit, model.answer = model, 0, self._answer

    def _answer(self, request):
        wait_until(lambda: len(self._model.received) <= self._limit, 100)
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        return runs("echo hello > greeting.txt") if turn < 4 else says()

    def let(self, requests=10**6):
        self._limit = requests

    def hold_after(self, requests):
        self.let(requests)
        wait_until(lambda: len(self._model.received) > requests)


def test_a_run_survives_restarts_of_the_server_and_loses_nothing(ledger, served, server, greeting):
    machine, remote = served.producer()
    model = Paced(server)
    running = machine.start(
        "run", greeting, *server.options, "-k", 20, "--concurrency", 4, *remote, "--json"
    )
    for requests_seen, kill in (10, True), (35, False), (60, True):
        model.hold_after(requests_seen)
        served.stop(kill)
        model.let(requests_seen + 10)
        served.start()
    model.let()
    stdout, stderr = running.communicate()
    assert (running.returncode, "Trying again" in stderr) == (0, True), stderr
    run = json.loads(stdout)
    assert (run["measured"], run["restarts"], run["score"]["machine"]) == (20, 0, 1)
    assert len(server.received) == run["usage"]["replies"] == 100
    ledger("audit", "--all", "--every-signature")


@pytest.mark.parametrize(("waits", "interrupt", "exits"), [(0.2, False, 70), (300, True, 3)])
def test_a_run_that_gives_up_on_its_server_is_resumed(
    ledger, served, server, greeting, waits, interrupt, exits
):
    machine, remote = served.producer()
    model = Paced(server)
    running = machine.start(
        "run", greeting, *server.options, "-k", 4, *remote, "--server-wait", waits
    )
    model.hold_after(6)
    assert "by the producer laptop" in ledger.error("resume", "latest")
    served.stop(kill=True)
    model.let()
    while "Trying again" not in running.stderr.readline():
        assert running.poll() is None
    if interrupt:
        running.send_signal(signal.SIGINT)
    stderr = running.communicate(timeout=30)[1]
    assert (running.returncode, "`ledger resume" in stderr) == (exits, True), stderr
    served.start()
    run = machine.json("resume", "latest", *remote)
    assert (run["measured"], run["score"]["machine"], len(run["receipts"])) == (4, 1, 4)
    assert machine.json("resume", run["run_id"][:8], *remote) == run
    ledger("audit", "--all")


def test_keys_change_under_a_live_server(ledger, served, greeting):
    machine, remote = served.producer()
    run = "run", greeting, "--model", "scripted/reference"
    machine(*run, *remote)
    ledger("keys", "rotate", "runner", "issuer")
    machine(*run, *remote)
    ledger(*run)  # With the ledger's own keys, and not the newest of each role.
    ledger("keys", "rotate", "log")
    assert "rotated its keys" in machine.error(*run, *remote)
    ledger("producers", "remove", "laptop")
    file = remote[-1].rename(remote[-1].with_suffix(".old"))
    machine(*run, *served.producer()[1])
    assert served.get("/api/v1/producer", read_credentials(file).token).status_code == 401
    assert len(ledger.json("audit", "--all")["runs"]) == 4
    assert [row["name"] for row in ledger.json("producers", "list")] == ["laptop"]


def test_a_log_key_rotated_in_mid_run_is_no_verdict_on_the_run(ledger, served, server, greeting):
    (machine, remote), model = served.producer(), Paced(server)
    running = machine.start("run", greeting, *server.options, *remote)
    model.hold_after(2)
    ledger("keys", "rotate", "log")
    model.let()
    assert ("rotated its keys" in running.communicate()[1], running.returncode) == (True, 64)
    assert ledger.json("show", "latest")["score"]["machine"] == 1


def test_a_ledger_that_is_halted_under_a_live_server_takes_no_more(home, remote):
    forge = Forge(remote)
    (home.path / HALTED).write_text("a witness has seen more")
    assert remote.post(*opening(forge).take()).status_code == 503


def test_a_run_that_grows_while_it_is_exported_is_not_called_tampered(home, monkeypatch):
    forge = Forge(home)
    monkeypatch.setattr(export, "hand_out", lambda home: (hand_out(home), forge.start())[0])
    export.write_for_producer(home, forge.run, file := io.BytesIO())
    assert len(list(Bundle(file).events(forge.run))) == 1


def test_odd_plans_break_no_page(served, remote):
    nested = p.Model("compat", "m", "[" * 985 + "]" * 985)
    for task in (TASK, replace(TASK, kind="scenario")):
        run = Forge(remote, model=nested, tasks=(task,)).episode().close().run
    token = served.token("read")
    for path in ("/", "/history", f"/runs/{run}", f"/runs/{run}/history", "/api/v1/leaderboard"):
        assert served.get(path, token).ok, path


def test_a_revoked_key_is_refused_though_its_token_holds(ledger, remote):
    forge, key = Forge(remote), remote.own.signers()["runner"].verifier.id
    ledger("keys", "revoke", key, "--from", 0, "--reason", "Stolen.")
    assert "is revoked" in remote.post(*opening(forge).take()).text


def test_witnesses_see_a_remote_runs_plan_and_its_receipts(ledger, greeting, tmp_path):
    with witness(tmp_path / "w", ledger.trust_file()) as other:
        enlist(ledger, other["trust_line"], "quorum w")
        with serving(ledger) as served:
            machine, remote = served.producer()
            machine("run", greeting, "--model", "scripted/reference", *remote)
            assert "\u2014 w " in served.get("/log/checkpoint").text
    assert "witnessed" in ledger.json("audit", "latest")["levels"]


def test_a_proxy_records_on_the_server(ledger, served, server):
    machine, remote = served.producer()
    proxy = machine.start("proxy", "--upstream", f"{server.url}/v1", "--port", 0, *remote, "--json")
    said = json.loads(proxy.stdout.readline())
    for _ in range(3):
        requests.post(f"{said['url']}/chat/completions", json={"model": "m", "messages": []})
    proxy.terminate()
    assert (proxy.communicate()[1], proxy.returncode) == ("", 0)
    assert ledger.query("select count(*) as n from model_calls") == [{"n": 3}]
    path = f"/runs/{said['run_id']}"
    assert "exchange.requested" in served.get(path, served.token("read"), allow_redirects=True).text
    assert served.get(path).status_code == 404
    assert served.json("/leaderboard")["unpublished"] == 0


def test_mistakes_in_setting_up_are_named(ledger, served, server, greeting, tmp_path):
    machine, (_, url, _, file) = served.producer()
    run = "run", greeting, "--model", "scripted/noop"
    assert file.stat().st_mode & 0o077 == 0
    assert "--producer FILE" in machine.error(*run, "--server", url)
    assert "http://" in machine.error(*run, "--server", "localhost", "--producer", file)
    assert "answered 404" in machine.error(*run, "--server", server.url, "--producer", file)
    with serving(type(ledger)(tmp_path / "another")) as another:
        assert "another ledger" in machine.error(*run, "--server", another.url, "--producer", file)
    assert "cannot be reached" in machine.error(
        *run, "--server", another.url, "--producer", file, exits=70
    )
    assert "already" in ledger.error("producers", "add", "laptop", "-o", tmp_path / "new")
    assert "exists" in ledger.error("producers", "add", "second", "-o", file)
    assert "small letters" in ledger.error("producers", "add", "a/b", "-o", tmp_path / "new")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    machine.env["LEDGER_PRODUCER"] = str(file)
    machine(*run, "--server", url + "/")
    file.write_text(file.read_text().replace('judge = "', 'judge = "AAAA'))
    assert "not a producer's file" in machine.error(*run, "--server", url)
