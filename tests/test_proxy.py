import asyncio
import gc
import gzip
import json
import secrets
import signal
import socket
import sqlite3
import tracemalloc
import zlib
from contextlib import AsyncExitStack, closing

import aiohttp
import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from evalledger.api.bundles import verify
from evalledger.api.leaderboards import leaderboard_document
from evalledger.api.proxying import proxying
from evalledger.ledger import own_audit, recorder, service
from evalledger.ledger.admin import notes
from evalledger.ledger.audit.auditor import Auditor
from evalledger.ledger.bundle import layout
from evalledger.ledger.errors import BadInput, Tampered
from evalledger.ledger.format import entry, pieces, requests
from evalledger.ledger.format import events as ev
from evalledger.ledger.format.blobs import Blob
from evalledger.ledger.keeper import Here
from evalledger.ledger.store import writer
from evalledger.runner.proxy.splicing import Splicer
from evalledger.runner.proxy.traffic import Longest
from evalledger.runner.proxy.upstream import Limits
from tests.support import bundles
from tests.support.upstream import PROTOCOLS, Upstream, chat, sse, streamed

KEY = "sk-live/4f9a1c77e0b2d865"
CHAT = "/chat/completions"
HI = [{"role": "user", "content": "hi"}]


class Proxy:
    """The proxy in this process, with its ledger."""

    def __init__(self, home, upstream, client):
        self.home, self.upstream, self.client = home, upstream, client
        self.warnings, self.running = [], AsyncExitStack()

    async def start(self, limits=None, longest=None):
        listener = socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self.id = await self.running.enter_async_context(
            proxying(
                Here(self.home), listener, self.upstream.url, self.warnings.append, limits, longest
            )
        )

    def post(self, path=CHAT, headers=None, **fields):
        body = {"messages": HI, "model": "m", **fields}
        return self.client.post(self.url + path, json=body, headers=headers)

    async def ask(self, *arguments, **fields):
        async with self.post(*arguments, **fields) as response:
            return response.status, await response.read()

    async def audited(self):
        """Stops, and gives the bodies of the events."""
        await self.running.aclose()
        report = own_audit.audit(self.home, None, every_signature=True)
        assert (report.verdict, report.contradictions) == ("holds", [])
        return self.events()

    def events(self):
        with self.home.reader() as log:
            auditor = Auditor(log, self.home.keys.trust(), keep_events=True)
            return [e.body for name in log.traffic() for e in auditor.audit_run(name).events]

    async def results(self):
        kinds = ev.ModelResponded | ev.ModelFailed
        return [body for body in await self.audited() if isinstance(body, kinds)]

    async def failures(self):
        return [getattr(result, "kind", None) for result in await self.results()]

    def blobs(self):
        with self.home.reader() as log:
            return {c: blob.data for name in log.traffic() for c, blob in log.blobs(name)}

    def stored(self):
        return b"\0".join([*self.blobs().values(), repr(self.events()).encode()])


@pytest.fixture
async def idle(home):
    async with Upstream() as upstream, aiohttp.ClientSession(auto_decompress=False) as client:
        proxy = Proxy(home, upstream, client)
        async with proxy.running:
            yield proxy


@pytest.fixture
async def proxy(idle):
    await idle.start()
    return idle


def always(make):
    async def answer(_):
        return make()

    return answer


def stalling(chunks, hung_up=None):
    async def answer(request):
        await streamed(request, chunks)
        try:
            await asyncio.Event().wait()
        finally:
            if hung_up:
                hung_up.set()

    return answer


async def test_the_official_sdks_work_through_it_streamed_or_not(proxy):
    import anthropic
    import openai

    async with openai.AsyncOpenAI(base_url=proxy.url, api_key=KEY, max_retries=0) as client:
        complete, respond = client.chat.completions.create, client.responses.create
        assert (await complete(model="m", messages=HI)).choices[0].message.content == "Hello"
        chunks = await complete(model="m", messages=HI, stream=True)
        assert [c.choices[0].delta.content async for c in chunks] == ["Hel", "lo", None]
        assert (await respond(model="m", input="hi")).output_text == "Hello"
        events = [event async for event in await respond(model="m", input="hi", stream=True)]
        assert [event.delta for event in events[:-1]] == ["Hel", "lo"]

    root, asked = proxy.url.removesuffix("/v1"), {"model": "m", "messages": HI, "max_tokens": 9}
    async with anthropic.AsyncAnthropic(base_url=root, api_key=KEY, max_retries=0) as client:
        assert (await client.messages.create(**asked)).content[0].text == "Hello"
        async with client.messages.stream(**asked) as stream:
            assert [text async for text in stream.text_stream] == ["Hel", "lo"]
        await proxy.upstream.stop()
        with pytest.raises(anthropic.InternalServerError, match="ledger proxy: the upstream fail"):
            await client.messages.create(**asked)

    *replies, down = await proxy.results()
    assert [proxy.blobs()[reply.text.blob] for reply in replies] == [b"Hello"] * 6
    assert [reply.first_token_ms is not None for reply in replies] == [False, True] * 3
    assert (replies[0].tokens_in, replies[0].tokens_out, down.kind) == (3, 2, "unreachable")
    assert all(KEY in " ".join(headers.values()) for _, headers, _ in proxy.upstream.seen)


async def test_bytes_pass_unchanged_and_the_request_is_durable_first(proxy):
    body, reply, before = b'{ "model" :"m",\n"x":"\\u00e9\xff"}', b" \x00\xfe", []

    async def answer(_):
        before.extend(proxy.events())
        return web.Response(status=201, body=reply, headers={"X-Request-Id": "7"})

    proxy.upstream.answer = answer
    headers = {
        "X-Mine": "1",
        "X-Forwarded-Host": "other.invalid",
        "Accept-Encoding": "br, deflate, gzip",
    }
    async with proxy.client.post(f"{proxy.url}/files?a=b+c", data=body, headers=headers) as got:
        assert (got.status, got.headers["X-Request-Id"], await got.read()) == (201, "7", reply)
    ((path, sent, received),) = proxy.upstream.seen
    assert (path, received) == ("/base/files?a=b+c", body)
    assert [sent.get(name) for name in headers] == ["1", None, "gzip"]
    assert requests.rebuild(b"", before[-1], lambda blob: proxy.blobs()[blob.blob]) == body
    assert proxy.blobs()[(await proxy.results())[0].reply.blob] == reply


async def test_a_stream_passes_as_it_arrives_and_a_caller_may_leave(proxy):
    whole, hung_up = chat("m", ["Hel", "lo"], True), asyncio.Event()
    for chunks in (whole[:1], whole):
        proxy.upstream.answer = stalling(chunks, hung_up)
        async with proxy.post(stream=True) as response:
            assert await response.content.readexactly(sum(map(len, chunks))) == b"".join(chunks)
        await hung_up.wait()
        hung_up.clear()
    left, finished = await proxy.results()
    assert left.kind == "cancelled"
    assert whole[0].strip() in proxy.blobs()[left.detail.blob]
    assert proxy.blobs()[finished.reply.blob] == b"".join(whole)


async def test_an_echoed_key_reaches_the_caller_and_never_the_ledger(proxy):
    proxy.upstream.pieces = ["it is ", KEY[:5], KEY[5:12], KEY[12:], "."]
    carriers = [
        ("", {"Authorization": f"Bearer {KEY}"}),
        ("", {"x-api-key": KEY}),
        ("", {"api-key": KEY}),
        ("", {"Cookie": f"theme=dark; session={KEY}"}),
        ("?key=" + KEY.replace("/", "%2F"), {}),
    ]
    for query, headers in carriers:
        for path in PROTOCOLS:
            for stream in (False, True):
                _, body = await proxy.ask(path + query, headers, stream=stream, user=KEY)
                assert KEY[12:].encode() in body
    texts = {proxy.blobs()[reply.text.blob] for reply in await proxy.results()}
    assert texts == {b"it is [API key removed]."}
    assert KEY[12:].encode() not in proxy.stored()


async def test_a_key_is_not_kept_from_an_error_an_escape_a_second_choice_or_a_cut(proxy):
    escaped = json.dumps(chat("m", [KEY], False)).replace("sk-", "\\u0073k-")
    second = sse(*({"choices": [{"index": 1, "delta": {"content": p}}]} for p in KEY.split("-")))
    second[0] = second[0].replace(b'"sk"', b'"sk-"')
    first = chat("m", ["a", "b"], True)
    answers = [
        always(lambda: web.json_response({"error": f"bad key {KEY}"}, status=401)),
        always(lambda: web.Response(text=escaped)),
        lambda request: streamed(request, [second[0], first[0], second[1], *first[1:]]),
        lambda request: streamed(request, chat("m", [KEY[:5], KEY[5:-1]], True)[:2]),
    ]
    for proxy.upstream.answer in answers:
        await proxy.ask(headers={"x-api-key": KEY})
    assert await proxy.failures() == ["refused", None, None, "bad_reply"]
    assert KEY[8:-1].encode() not in proxy.stored() + repr(proxy.warnings).encode()


@given(st.lists(st.text('ab/"\\é', max_size=3), max_size=6), st.text('ab/"\\é', min_size=2))
def test_a_text_is_found_however_a_stream_cuts_it(around, text):
    for cut in range(len(text)):
        reply = b"".join(chat("m", [*around, text[:cut], text[cut:], *around], True))
        assert pieces.holds(reply, text.encode())
        assert not pieces.holds(reply, f"{text}!".encode())


async def test_compressed_replies_pass_compressed_and_are_recorded_plain(proxy):
    plain = json.dumps(chat("m", [f"Hello {KEY}"], False)).encode()
    events = [gzip.compress(chunk) for chunk in chat("m", ["Hello ", KEY], True)]
    for coding, chunks in [("gzip", events), ("deflate", [zlib.compress(plain)])]:
        headers = {"Content-Encoding": coding}
        proxy.upstream.answer = lambda request, c=chunks, h=headers: streamed(request, c, h)
        assert await proxy.ask(headers={"x-api-key": KEY}) == (200, b"".join(chunks))
    proxy.upstream.answer = always(lambda: web.Response(body=b"?!", headers=headers))
    assert (await proxy.ask())[0] == 502
    *read, unread = await proxy.results()
    assert [proxy.blobs()[reply.text.blob] for reply in read] == [b"Hello [API key removed]"] * 2
    assert unread.kind == "bad_reply"


async def test_requests_that_could_steer_it_or_come_from_a_page_go_nowhere(idle, caplog):
    await idle.start(Limits(request_bytes=100, request_seconds=0.05))

    async def status(line, *headers, host="127.0.0.1", body=""):
        reader, sender = await asyncio.open_connection("127.0.0.1", idle.port)
        with closing(sender):
            sender.write(
                "\r\n".join([f"{line} HTTP/1.1", f"Host: {host}", *headers, "", body]).encode()
            )
            return int((await reader.readline()).split()[1])

    assert await status("GET /v1/models", host="rebound.invalid") == 403
    assert await status("GET /v1/models", host="localhost.rebound.invalid") == 403
    assert await status("POST /v1/responses", "Origin: http://page.invalid") == 403
    assert await status("GET /v1/models", "Sec-Fetch-Site: cross-site") == 403
    for path in ("..", "a/../..", "%2e%2E/x", "..%2fx", "%252e%252e/x", "..;/x", "..\\x", "/x"):
        assert await status(f"GET /v1/{path}") == 400, path
    for path in ("%c0%ae%c0%ae/x", "%ef%bc%8e%ef%bc%8e/x", "a%00"):
        assert await status(f"GET /v1/{path}") == 400, path
    for target in ("/", "/v1x", "/v1@x", "/api/chat", f"{idle.upstream.url}/v1/models"):
        assert await status(f"GET {target}") == 404, target
    assert await status("TRACE /v1/models") == 405
    assert await status("POST /v1/x", "Content-Encoding: gzip") == 415
    assert await status("POST /v1/x", "Content-Length: 101") == 413
    assert (
        await status("POST /v1/x", "Transfer-Encoding: chunked", body=f"ff\r\n{'x' * 255}") == 413
    )
    assert await status("POST /v1/x", "Content-Length: 10") == 408
    assert await status("GET /v1/x", f"Bad Header: {KEY}") == 400
    assert KEY not in caplog.text
    assert (idle.upstream.seen, len(await idle.audited())) == ([], 1)


async def test_a_redirect_is_followed_by_neither_the_proxy_nor_its_caller(proxy):
    moved = {"Location": f"{proxy.upstream.url}/elsewhere"}
    proxy.upstream.answer = always(lambda: web.Response(status=307, headers=moved))
    assert (await proxy.ask())[0] == 502
    assert (len(proxy.upstream.seen), await proxy.failures()) == (1, ["refused"])


async def test_replies_that_are_enormous_or_never_end_are_cut_off(idle):
    await idle.start(Limits(reply_bytes=10_000, reply_seconds=0.5, silence_seconds=0.1, at_once=1))
    bomb, packed = gzip.compress(bytes(1_000_000)), {"Content-Encoding": "gzip"}
    idle.upstream.answer = always(lambda: web.Response(body=bomb, headers=packed))
    assert (await idle.ask())[0] == 502
    for idle.upstream.answer in (stalling([b": " * 10_000]), stalling([b": waiting\n\n"])):
        with pytest.raises(aiohttp.ClientError):
            await idle.ask(stream=True)
    idle.upstream.answer = lambda _: asyncio.Event().wait()
    assert sorted(status for status, _ in await asyncio.gather(idle.ask(), idle.ask())) == [
        503,
        504,
    ]
    assert await idle.failures() == ["bad_reply", "bad_reply", "server_error", "deadline"]


async def test_nothing_passes_while_the_ledger_cannot_record(proxy):
    def alter(sql):
        with closing(sqlite3.connect(proxy.home.database.path)) as database:
            database.execute(sql)

    async def fill_the_disk(request):
        alter("CREATE TRIGGER no BEFORE INSERT ON events BEGIN SELECT raise(ABORT, 'full'); END")
        return await proxy.upstream.as_a_model(request)

    proxy.upstream.answer = fill_the_disk
    for _ in ("the reply is held back", "the request is"):
        status, body = await proxy.ask()
        assert (status, len(proxy.upstream.seen)) == (503, 1)
        assert b"the ledger cannot record" in body
    assert "full" in proxy.warnings[0]
    alter("DROP TRIGGER no")
    with pytest.raises(aiohttp.ClientError):
        await proxy.ask(stream=True)
    alter("DROP TRIGGER no")
    proxy.upstream.answer = proxy.upstream.as_a_model
    assert (await proxy.ask())[0] == 200
    assert await proxy.failures() == [None]


async def test_interleaved_conversations_grow_linearly_and_rebuild_exactly(proxy):
    async def converse():
        history = [{"role": "system", "content": "Be brief. " * 50}]
        for _ in range(30):
            said = {"role": "user", "content": secrets.token_hex(100)}
            # As with Anthropic's caching, a mark moves to the newest message.
            assert (await proxy.ask(messages=[*history, {**said, "cache": 1}], n=1))[0] == 200
            history.append(said)

    await asyncio.gather(*(converse() for _ in range(8)))
    asked = [body for body in await proxy.audited() if isinstance(body, ev.ExchangeRequested)]
    blobs, rebuilt = proxy.blobs(), [b""]
    for each in asked:
        rebuilt.append(requests.rebuild(rebuilt[each.base or 0], each, lambda b: blobs[b.blob]))
    assert sorted(rebuilt[1:]) == sorted(body for _, _, body in proxy.upstream.seen)
    assert sum(map(len, blobs.values())) < 8 * 30 * 300


@given(st.lists(st.lists(st.sampled_from([b'"', b"\\", b"a", b"b" * 300])).map(b"".join)))
def test_any_bytes_rebuild_from_their_splice(bodies):
    splicer = Splicer()
    for number, body in enumerate(bodies, 1):
        splice = splicer.splice(number, body, Blob)
        previous = bodies[splice.base - 1] if splice.base else b""
        assert requests.rebuild(previous, splice, lambda blob: blob.blob) == body


async def test_memory_does_not_grow_from_one_stretch_to_the_next(idle, monkeypatch):
    monkeypatch.setattr(writer, "_MOST_TIPS", 10)
    await idle.start(longest=Longest(exchanges=10))

    async def held_after(count):
        for _ in range(count // 5):
            await asyncio.gather(*(idle.ask(user=secrets.token_hex(500)) for _ in range(5)))
        gc.collect()
        ours = [tracemalloc.Filter(True, f"*/{part}") for part in ("runner/*", "ledger/[rs]*")]
        return sum(trace.size for trace in tracemalloc.take_snapshot().filter_traces(ours).traces)

    tracemalloc.start()
    try:
        early, late = await held_after(30), await held_after(150)
    finally:
        tracemalloc.stop()
    assert early > 0
    assert late - early < 150 * 50
    assert await idle.failures() == [None] * 180


async def test_a_text_is_erased_once_its_stretch_is_over(idle):
    await idle.start(longest=Longest(exchanges=3))
    await idle.ask(user="I live at 12 Elm Road")
    idle.upstream.answer = lambda request: streamed(
        request, chat("m", ["12 Elm ", "Row"], True)[:2]
    )
    await idle.ask(user="I live at 12 Elm Row")
    with pytest.raises(BadInput, match="still running"):
        notes.redact(idle.home, idle.id, "private", [], ["12 Elm Row"])
    idle.upstream.answer = idle.upstream.as_a_model
    await idle.ask()
    await idle.ask()
    assert notes.redact(idle.home, idle.id, "private", [], ["12 Elm Row"]).erased == 2
    assert await idle.failures() == [None, "bad_reply", None, None]
    assert b"Row" not in idle.stored()
    assert b"12 Elm Road" in idle.stored()


@pytest.mark.parametrize(
    ("stream", "base", "what"),
    [("exchange.2", None, "numbered in order"), ("exchange.1", 1, "no earlier exchange")],
)
async def test_an_audit_catches_exchanges_out_of_order(proxy, stream, base, what):
    forged = proxy.home.stream(proxy.id, stream)
    forged.add(ev.ExchangeRequested("GET", forged.text("/"), forged.text(""), base=base))
    proxy.home.writer.append(*forged.take())
    (finding,) = own_audit.audit(proxy.home, proxy.id).contradictions
    assert what in finding.what


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
async def test_the_command_leaves_a_ledger_that_audits_however_it_ends(idle, ledger, ending):
    with ledger.start("proxy", "--upstream", idle.upstream.url, "--port", 0, "--json") as process:
        try:
            started = json.loads(process.stdout.readline())
            idle.url, idle.upstream.model = started["url"], "small"
            assert (await idle.ask())[0] == 200
            idle.upstream.answer = stalling(chat("m", ["Hel"], True)[:1])
            async with idle.post(stream=True) as response:
                await response.content.readline()
                process.send_signal(ending)
                _, stderr = await asyncio.to_thread(process.communicate)
        finally:
            process.kill()
    assert f"exchange 1 of {started['run_id']}: small answered, but m was asked" in stderr
    assert "Traceback" not in stderr
    expected = (0, [None, "cancelled"]) if ending == signal.SIGINT else (-ending, [None])
    assert (process.returncode, await idle.failures()) == expected


async def test_other_commands_take_traffic_in_their_stride(idle, ledger, greeting):
    run = ledger.json("run", greeting, "--model", "scripted/noop")["run_id"]
    await idle.start()
    await idle.ask("/api/chat", stream=True)
    idle.upstream.model = "small"
    await idle.ask("/messages")
    idle.upstream.model, idle.upstream.headers = None, {"x-litellm-attempted-fallbacks": "1"}
    await idle.ask()
    await idle.running.aclose()

    assert [row["run_id"] for row in ledger.json("runs")] == [run]
    assert ledger.json("show", "latest")["run_id"] == run
    assert "proxied traffic" in ledger.error("show", idle.id)
    assert ledger.json("leaderboard")["unreadable"] == []
    assert ledger.json("redact", idle.id, "--text", "Hello", "--reason", "private")["erased"] == 4
    ledger("rebuild")
    calls = ledger.query("select * from model_calls where episode is null order by turn")
    assert [(c["asked"], c["model"], c["identity_fault"], c["text"]) for c in calls] == [
        ("m", "m", None, None),
        ("m", "small", "small answered, but m was asked", None),
        ("m", "m", "a fallback model answered", None),
    ]
    assert f"holds: proxied traffic {idle.id}" in ledger("audit", idle.id[:8]).stdout
    everything = ledger.json("audit", "--all")
    assert (everything["runs"], everything["traffic"]) == ([run], [idle.id])
    assert "2 of its exchanges" in everything["notices"][0]

    # With no score to derive, neither a replay nor a bundle may pass on it.
    assert own_audit.audit(idle.home, idle.id, replay=lambda *_: None).verdict == "inconclusive"
    members = bundles.members_of(path := ledger.export())
    with idle.home.reader() as log:
        members[layout.EVENTS] = b"".join(layout.to_line(e) + b"\n" for e in log.events(idle.id))
    bundles.pack(path, bundles.resign(members, idle.home.signer("issuer"), run=idle.id))
    assert "proxied traffic" in str(verify(path, remember=False).report.contradictions[-1])


async def calls_of(proxy, ledger, columns):
    await proxy.audited()
    rows = ledger.query(f"select {columns} from model_calls order by turn")
    return [tuple(row.values()) for row in rows]


async def test_a_reply_that_breaks_is_still_checked(proxy, ledger):
    odd = {**chat("small", ["a"], False), "usage": {"prompt_tokens": -1}}
    ours = chat("m", ["a"], True)[:1]
    for proxy.upstream.answer in [
        lambda request: streamed(request, chat("small", ["a"], True)[:1]),
        always(lambda: web.json_response(odd)),
        always(lambda: web.Response(text=json.dumps(odd)[:-9])),
        lambda request: streamed(request, ours, {"x-litellm-attempted-fallbacks": "1"}),
        lambda request: streamed(request, ours + sse({"content_block": {"type": "fallback"}})),
        lambda request: streamed(request, ours),
    ]:
        await proxy.ask()
    assert await calls_of(proxy, ledger, "error, model, identity_fault") == [
        *[("bad_reply", "small", "small answered, but m was asked")] * 3,
        *[("bad_reply", "m", "a fallback model answered")] * 2,
        ("bad_reply", "m", None),
    ]
    assert "small answered" in proxy.warnings[1]


async def test_openrouter_s_routing_is_heeded(proxy, ledger):
    routed = {"provider": "X", "openrouter_metadata": {"strategy": "fallback"}}
    whole, (first, *rest) = chat("m", ["a"], False), chat("m", ["a"], True)
    for proxy.upstream.answer in [
        always(lambda: web.json_response(whole | routed)),
        lambda request: streamed(request, [first, *sse({"choices": [], **routed}), *rest]),
        lambda request: streamed(request, [first, *sse(routed)]),
        always(lambda: web.json_response(whole | {"provider": {}})),
    ]:
        await proxy.ask()
    assert await calls_of(proxy, ledger, "served_by, identity_fault") == [
        *[("X", "a fallback model answered")] * 3,
        (None, None),
    ]


async def test_a_request_whose_model_cannot_be_read_is_a_fault(proxy):
    proxy.upstream.answer = always(lambda: web.json_response(chat("m", ["a"], False)))
    for body in (b'{"model":"m","n":NaN}', b'\xef\xbb\xbf{"model":"m"}', b'{"Model":"m"}'):
        for path in (CHAT, "/files"):
            async with proxy.client.post(proxy.url + path, data=body) as response:
                assert response.status == 200
    assert ["model cannot be read" in warning for warning in proxy.warnings] == [True] * 3


def test_a_run_cannot_pass_for_traffic(home, ledger, greeting, monkeypatch):
    run, posing = ledger.json("run", greeting, "--model", "scripted/noop")["run_id"], "ab" * 8
    opening, planning = home.stream(posing, "traffic.1"), home.stream(posing, "plan.1")
    opening.add(opened := ev.TrafficOpened("1", opening.text("u")))
    with monkeypatch.context() as later:
        later.setitem(recorder.TYPE_OF, ev.TrafficOpened, "traffic.later")
        later.setitem(recorder.TYPES, "traffic.later", recorder.TYPES["traffic.opened"])
        later.setitem(entry.BODY_READERS, "traffic.later", lambda _: None)
        opening.add(opened)
        home.writer.append(*opening.take())
    planning.add(service.examine(home, run).card.history.planned.body)
    home.writer.append(*planning.take())

    assert "its stream has no place" in str(own_audit.audit(home, None).contradictions)
    assert leaderboard_document(home)["damaged"] == [posing]
    damaged, listed = service.list_runs(home)
    assert (type(damaged), listed.run_id, service.rebuild(home)) == (Tampered, run, 2)


async def test_a_key_in_the_body_or_split_at_a_block_s_start_is_not_kept(proxy):
    await proxy.ask(api_key=KEY, key="an ordinary value")
    await proxy.ask(mcp_servers=[{"authorization_token": KEY}])
    chunks = PROTOCOLS["/messages"]("m", [KEY[5:]], True)
    chunks[1] = chunks[1].replace(b'""', json.dumps(KEY[:5]).encode())
    for sent in (chunks, chunks[:3]):
        proxy.upstream.answer = lambda request, sent=sent: streamed(request, sent)
        await proxy.ask("/messages", {"x-api-key": KEY})
    assert await proxy.failures() == [None, None, None, "bad_reply"]
    assert KEY[8:].encode() not in proxy.stored()
    assert b"an ordinary value" in proxy.stored()


async def test_a_header_that_names_the_model_is_no_key(proxy):
    await proxy.ask(headers={"X-Model-Key": "gpt-4o-mini"}, model="gpt-4o-mini")
    assert proxy.warnings == []
    await proxy.ask(headers={"x-api-key": KEY}, model=KEY)
    assert [reply.model for reply in await proxy.results()] == ["gpt-4o-mini", "[API key removed]"]


async def test_a_text_is_erased_however_a_request_escapes_or_splices_it(proxy):
    proxy.upstream.answer = always(web.Response)
    for body in (b'Jo "JJ" Smith', b'Jo "JJ" Smythe', rb'["Ren\u00C9e \uD83D\uDE00"]', b"other"):
        async with proxy.client.post(f"{proxy.url}/files", data=body) as response:
            assert response.status == 200
    await proxy.audited()
    texts = ['Jo "JJ" Smythe', "RenÉe 😀"]
    assert notes.redact(proxy.home, proxy.id, "private", [], texts).erased == 3
    assert set(proxy.blobs().values()) == {proxy.upstream.url.encode(), b"/files", b"", b"other"}


@pytest.mark.parametrize(
    ("rest", "kind"),
    [
        (b"Transfer-Encoding: chunked\r\n\r\n", "server_error"),
        (b"X-A: a\x01b\r\nContent-Length: 4\r\n\r\n", "bad_reply"),
        (b"X-A: a\x01b\r\nContent-Type: text/event-stream\r\n\r\n", "bad_reply"),
    ],
)
async def test_broken_http_from_the_upstream_is_a_failure(proxy, rest, kind):
    async def answer(request):
        request.transport.write(b"HTTP/1.1 200 OK\r\n" + rest)
        await asyncio.sleep(0.1)
        request.transport.write(b"zz\r\n")
        request.transport.close()
        await asyncio.Event().wait()

    proxy.upstream.answer = answer
    assert (await asyncio.wait_for(proxy.ask(), 20))[0] == 502
    assert await proxy.failures() == [kind]


async def test_a_path_may_be_percent_encoded_and_a_head_keeps_its_length(proxy):
    proxy.upstream.answer = always(lambda: web.Response(body=bytes(55)))
    async with proxy.client.head(f"{proxy.url}/models/caf%C3%A9") as response:
        assert (response.status, response.content_length) == (200, 55)
    assert proxy.upstream.seen[0][0] == "/base/models/caf%C3%A9"


def test_an_upstream_with_a_password_is_refused(ledger):
    refusal = ledger.error("proxy", "--upstream", "http://me:hunter2@127.0.0.1/v1")
    assert "--upstream" in refusal
    assert "hunter2" not in refusal
