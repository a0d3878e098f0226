"""Who may call what, and that nothing private shows."""

import http.client
import io
import os
import pty
import re
import socket
import subprocess
import zipfile
from base64 import b64decode
from contextlib import closing
from datetime import datetime
from ipaddress import ip_address

import duckdb
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from evalledger.api.http.app import PAGES, ROUTES
from evalledger.ledger.home import Home
from evalledger.ledger.projections.rows import TABLES
from tests.support.command import LEDGER, wait_until
from tests.support.service import serving

CALLERS = "nobody", "read", "metrics", "ingest"
RUN = "/api/v1/runs/{run}"
ANYONE = {
    *("GET /", "GET /runs", "GET /history", "GET /matrix", "GET /diff", "GET /log", "GET /api"),
    *("GET /sign-in", "POST /sign-in", "POST /sign-out", "GET /verify", "POST /verify"),
    *("GET /static/{name}", "GET /robots.txt", "GET /log/checkpoint", "GET /log/trust"),
    *("GET /log/tile/{path:path}", "GET /api/v1/proofs/inclusion/{idx}"),
    *("GET /api/v1/proofs/consistency", "GET /api/v1/runs", "GET /api/v1/leaderboard"),
    *("POST /api/v1/verify", "GET /data/{table}.parquet", "HEAD /data/{table}.parquet"),
}
PUBLISHED_OR_READ = {
    *(f"GET {RUN}{rest}" for rest in ("", "/gates", "/bundle", "/receipts/{kind}", "/history")),
    *(f"GET {RUN}/episodes{rest}" for rest in ("", "/{episode}", "/{episode}/changes")),
    *(f"GET {RUN}/events{rest}" for rest in ("", "/live", "/{idx}")),
    *(f"GET {RUN}/matrix", f"GET {RUN}/blobs/{{commitment}}", "GET /api/v1/diff"),
    *(f"GET /runs/{{run}}{rest}" for rest in ("", "/history", "/matrix", "/badge.svg")),
    *(f"GET /runs/{{run}}/episodes{rest}" for rest in ("", "/{episode}", "/{episode}/changes")),
    *("GET /runs/{run}/events", "GET /runs/{run}/events/{idx}", "GET /leaderboard/{run}"),
}
PUBLISHED_ALONE = {"GET /data/{run}/{table}.parquet", "HEAD /data/{run}/{table}.parquet"}
SCOPED = {
    "GET /metrics": "metrics",
    "GET /slo": "read",
    "GET /api/v1/slo": "read",
    "GET /api/v1/producer": "ingest",
    "POST /api/v1/producer/events": "ingest",
    "GET /api/v1/producer/runs/{run}": "ingest",
    "GET /api/v1/producer/runs/{run}/evidence": "ingest",
    "POST /api/v1/producer/runs/{run}/receipts": "ingest",
}


def status(site, route, caller, run):
    method, path = route.split()
    (event,) = site.json(f"/runs/{run}/events?type=episode.started&limit=1", site.tokens["read"])[
        "events"
    ]
    values = {"run": run, "episode": 1, "idx": event["idx"], "kind": "scored", "table": "runs"}
    values |= {"name": "site.css", "commitment": b64decode(event["body"]["prompt"]["blob"]).hex()}
    path = path.replace("{path:path}", "0/000.p/1").format(**values)
    more = (
        {"params": {"old": 1, "before": run, "after": run}}
        if "diff" in path or "cons" in path
        else {}
    )
    if path == "/diff":
        more = {}
    elif path.endswith("verify") and method == "POST":
        more = {
            "files": {"file": site.get(f"/api/v1/runs/{site.runs.public}/receipts/scored").content}
        }
    elif route == "POST /sign-in":
        more = {"data": {"token": site.tokens["read"]}}
    found = site.ask(
        method, path, site.tokens.get(caller, caller if "_" in caller else None), **more
    )
    return 200 if found.status_code == 303 else found.status_code


def test_every_route_is_in_the_tables_here():
    declared = (route for module in (*ROUTES, *PAGES) for route in module.router.routes)
    routes = {f"{method} {route.path}" for route in declared for method in route.methods}
    assert routes == ANYONE | PUBLISHED_OR_READ | PUBLISHED_ALONE | SCOPED.keys()


@pytest.mark.parametrize("route", sorted(ANYONE))
def test_anyone_may_call(site, route):
    assert [status(site, route, caller, site.runs.strong) for caller in CALLERS] == [200] * 4


@pytest.mark.parametrize("route", sorted(PUBLISHED_OR_READ | PUBLISHED_ALONE))
def test_a_private_run_takes_the_scope_read(site, route):
    assert [status(site, route, caller, site.runs.strong) for caller in CALLERS] == [200] * 4
    reader = 404 if route in PUBLISHED_ALONE else 200
    found = [status(site, route, caller, site.runs.hidden) for caller in CALLERS]
    assert found == [404, reader, 404, 404]


@pytest.mark.parametrize(("route", "scope"), SCOPED.items())
def test_a_scope_opens_its_own_routes_alone(site, route, scope):
    let_in = 400 if route.endswith("/events") else 200  # That batch is empty.
    expected = [401 if c == "nobody" else let_in if c == scope else 403 for c in CALLERS]
    assert [status(site, route, caller, site.runs.remote) for caller in CALLERS] == expected
    assert status(site, route, site.tokens[scope][:-1] + "x", site.runs.remote) == 401
    if "{run}" in route:
        assert status(site, route, "ingest", site.runs.strong) == 404


def crawl(site, token=None):
    """Every page and file that links lead to, but for most single events."""
    waiting, seen = ["/"], {}
    while waiting:
        if (path := waiting.pop()) not in seen:
            seen[path] = response = site.get(path, token)
            if "text/html" in response.headers.get("Content-Type", ""):
                links = re.findall(r'(?:href|src)="(/[^"#]*)', response.text)
                dull = any(
                    run in path
                    for run in (
                        site.runs.strong,
                        site.runs.twin,
                        site.runs.weak,
                        site.runs.careful,
                        site.runs.careless,
                    )
                )
                if not (dull and path.count("/") > 2):
                    waiting += (link.replace("&amp;", "&") for link in links)
    return seen


def unpacked(response, tmp_path):
    if response.content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(response.content))
        return str([archive.read(name) for name in archive.namelist()])
    if response.content.startswith(b"PAR1"):
        (path := tmp_path / "table.parquet").write_bytes(response.content)
        return str(duckdb.sql(f"from '{path}'").fetchall())
    return response.text


def test_no_link_is_broken_and_none_leads_the_public_to_a_secret(site, tmp_path):
    secrets = "private-transcript", "hidden-answer", site.model_url, str(site.folder)
    pages = crawl(site)
    assert {path: r.status_code for path, r in pages.items() if r.status_code != 200} == {}
    assert {f"/data/{site.runs.public}/{table}.parquet" for table in TABLES} < pages.keys()
    public = "".join(unpacked(response, tmp_path) for response in pages.values())
    assert [s for s in (*secrets, site.runs.private, site.runs.hidden) if s in public] == []

    reader = site.tokens["read"]
    plan = site.json(f"/runs/{site.runs.public}/events", reader)["events"][0]["idx"]
    paths = f"{site.runs.private}/episodes/1", f"{site.runs.public}/events/{plan}"
    private = "".join(site.get(f"/runs/{path}", reader).text for path in paths)
    assert [secret for secret in secrets if secret not in private] == []


def test_a_withheld_blob_cannot_be_asked_for_by_its_commitment(site):
    run = f"/runs/{site.runs.public}"
    checks = site.json(f"{run}/events?type=check.recorded")["events"]
    url = site.json(f"{run}/events")["events"][0]["body"]["plan"]["model"]["base_url"]
    for blob in (checks[-1]["body"]["evidence"], url):
        path = f"/api/v1{run}/blobs/{b64decode(blob['blob']).hex()}"
        assert [site.get(path, t).status_code for t in (None, site.tokens["read"])] == [404, 200]


def test_latest_and_a_prefix_stand_for_runs_that_the_caller_may_see(site):
    assert site.json("/runs/latest")["run_id"] == site.runs.open
    assert site.json("/runs/latest", site.tokens["read"])["run_id"] == site.runs.remote
    assert site.json(f"/runs/{site.runs.public[:8]}")["run_id"] == site.runs.public
    assert site.get(f"/api/v1/runs/{site.runs.private[:8]}").status_code == 404


def test_publishing_withholding_redacting_and_unpublishing_take_effect_at_once(
    ledger, greeting, served, tmp_path
):
    run = ledger.json("run", greeting, "--model", "scripted/reference")["run_id"]
    paths = (
        f"/runs/{run}/episodes/1",
        f"/data/{run}/tool_calls.parquet",
        f"/api/v1/runs/{run}/bundle",
    )

    def shown():
        found = map(served.get, paths)
        return {r.status_code if not r.ok else "echo hello" in unpacked(r, tmp_path) for r in found}

    assert shown() == {404}
    assert ledger.json("publish", run)["withheld"] == ["evidence", "transcripts", "workspaces"]
    assert shown() == {False}
    ledger("publish", run, "--with-hidden")
    assert shown() == {True}
    ledger("redact", run, "--text", "echo hello", "--reason", "A test.")
    assert not (ledger.home / "served").exists()
    assert shown() == {False}
    assert "[erased]" in served.get(paths[0]).text
    assert "were erased: A test." in served.get(f"/runs/{run}").text
    ledger("unpublish", run)
    assert shown() == {404}
    assert "is not published" in ledger.error("unpublish", run)
    ledger("audit", "--all")


def test_a_token_is_stored_hashed_and_ends_when_it_is_revoked(ledger, served):
    made = ledger.json("tokens", "create", "dashboard", "--scope", "metrics")
    assert served.get("/metrics", made["token"]).ok
    stored = b"".join(path.read_bytes() for path in ledger.home.glob("ledger.sqlite*"))
    assert made["token"][-64:].encode() not in stored
    ledger("tokens", "revoke", made["id"])
    assert served.get("/metrics", made["token"]).status_code == 401
    assert re.search(r"dashboard +metrics .* yes", ledger("tokens", "list").stdout)
    assert "No token has" in ledger.error("tokens", "revoke", "nothing")


def test_a_browser_takes_only_a_token_that_reads(site):
    def sign_in(scope, next="/", **headers):
        form = {"token": site.tokens[scope], "next": next}
        return site.ask("POST", "/sign-in", data=form, headers=headers)

    accepted = sign_in("read", "/runs")
    assert accepted.headers["Location"] == "/runs"
    assert re.search("HttpOnly.*SameSite=lax", accepted.headers["Set-Cookie"])
    assert sign_in("read", "//elsewhere.example").headers["Location"] == "/"
    assert sign_in("ingest").status_code == 401
    assert sign_in("read", **{"Sec-Fetch-Site": "cross-site"}).status_code == 403
    (name,) = accepted.cookies.keys()
    assert site.get("/api/v1/producer", cookies={name: site.tokens["ingest"]}).status_code == 401


def test_only_a_person_at_a_terminal_is_given_a_link_that_signs_in(ledger):
    ours, theirs = pty.openpty()
    process = subprocess.Popen([*LEDGER, "serve", "--port", "0"], env=ledger.env, stdout=theirs)
    with open(ours) as terminal:
        _, link = terminal.readline(), terminal.readline()
        port, token = re.search(r":(\d+)/sign-in#(\S+)", link).groups()
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", "/", headers={"Authorization": f"Bearer {token}"})
            assert b"Sign out" in connection.getresponse().read()
        process.terminate()
        assert process.wait() == 0
    os.close(theirs)
    piped = ledger.start("serve", "--port", 0)
    said = piped.stdout.readline() + piped.stdout.readline()
    piped.kill()
    piped.communicate()
    assert "tokens create" in said
    assert "evl_" not in said


def test_it_listens_on_loopback_and_answers_to_its_own_names_alone(ledger):
    with serving(ledger, "--url", "https://evals.example.org") as server:
        assert server.url.startswith("http://127.0.0.1:")
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", server.port))
        hosts = "localhost:1", "evals.example.org", "rebound.example", "127.0.0.1.example"
        found = [server.get("/log/checkpoint", headers={"Host": h}).status_code for h in hosts]
        assert found == [200, 200, 400, 400]
        assert "Another `ledger serve`" in ledger.error("serve", "--port", 0)
    assert "--url" in ledger.error("serve", "--host", "0.0.0.0")
    for url in (
        "evals.example.org",
        "https://a.example/path",
        "https://*",
        "http://u@a",
        "http://a:x",
    ):
        assert "no path" in ledger.error("serve", "--url", url)


@pytest.mark.parametrize(
    ("path", "caller", "size", "refusal"),
    [
        ("/api/v1/verify", None, 65 << 20, 413),
        ("/verify", None, 65 << 20, 413),
        ("/sign-in", None, 17 << 10, 413),
        ("/api/v1/producer/events", "ingest", 385 << 20, 413),
        ("/api/v1/producer/events", None, 300 << 20, 401),
    ],
)
def test_an_oversized_request_is_refused_before_its_body_is_sent(site, path, caller, size, refusal):
    headers = {"Content-Length": size, "Content-Type": "multipart/form-data; boundary=b"}
    headers |= {"Authorization": f"Bearer {site.tokens[caller]}"} if caller else {}
    with closing(http.client.HTTPConnection("127.0.0.1", site.port, timeout=10)) as connection:
        connection.request("POST", path, headers=headers)
        assert connection.getresponse().status == refusal


def test_a_body_of_unstated_length_and_a_long_url_are_held_to_their_limits(site):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert site.ask("POST", "/sign-in", data=iter([b"a" * 20_000]), headers=form).status_code == 413
    assert site.get("/runs?model=" + "a" * 5000).status_code == 414


def test_every_answer_carries_the_content_security_policy(site):
    for path in ("/", "/nothing", "/api/v1/runs", f"/runs/{site.runs.public}/badge.svg"):
        headers = site.get(path).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'none'; style-src 'self'")
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert headers["X-Content-Type-Options"] == "nosniff"
    private = site.get(f"/runs/{site.runs.private}/badge.svg", site.tokens["read"])
    assert private.headers["Cache-Control"] == "no-store"


def test_a_fault_of_the_machine_names_its_paths_to_the_owner_alone(ledger, greeting):
    run = ledger.json("run", greeting, "--model", "scripted/noop")["run_id"]
    ledger("publish", run)
    with closing(Home(ledger.home)) as home:
        home.keys.files("issuer")[0].unlink()
    with serving(ledger) as server:
        assert server.get(f"/runs/{run}").ok
        refused = server.get(f"/api/v1/runs/{run}/bundle")
    assert (refused.status_code, str(ledger.home) in refused.text) == (503, False)
    assert str(ledger.home) in server.said


def test_only_so_many_uploads_are_taken_at_once(served):
    def begun():
        connection = http.client.HTTPConnection("127.0.0.1", served.port)
        headers = {"Content-Length": 1 << 20, "Content-Type": "multipart/form-data; boundary=b"}
        connection.request("POST", "/api/v1/verify", headers=headers)
        return connection

    def answer():
        return served.ask("POST", "/api/v1/verify", files={"file": b"no bundle"}).status_code

    stalled = [begun() for _ in range(17)]
    wait_until(lambda: answer() == 429)
    for connection in stalled:
        connection.close()
    wait_until(lambda: answer() == 400)


def test_it_serves_tls_and_a_client_says_how_to_trust_its_certificate(
    ledger, stranger, greeting, tmp_path
):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    private, name = ed25519.Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=test")
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    valid = datetime(2020, 1, 1), datetime(2120, 1, 1)
    signed = x509.CertificateBuilder(name, name, private.public_key(), 1, *valid)
    cert.write_bytes(
        signed.add_extension(loopback, False).sign(private, None).public_bytes(Encoding.PEM)
    )
    key.write_bytes(private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    ledger("run", greeting, "--model", "scripted/noop")
    ledger("publish", "latest")
    assert "--tls-key" in ledger.error("serve", "--port", 0, "--tls-cert", cert)
    with serving(ledger, "--tls-cert", cert, "--tls-key", key) as server:
        audit = "audit", "latest", "--server", server.url, "--trust", ledger.trust_file()
        assert "SSL_CERT_FILE" in stranger.error(*audit)
        stranger.env["SSL_CERT_FILE"] = str(cert)
        stranger(*audit)
