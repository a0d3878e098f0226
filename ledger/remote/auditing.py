"""Audits a run on somebody's server. All that it sends is checked here, under our own trust."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from evalledger.ledger.audit import headers
from evalledger.ledger.audit.replay import Replay
from evalledger.ledger.audit.report import Finding, Report
from evalledger.ledger.bundle.reader import NotABundle
from evalledger.ledger.bundle.verify import Verification, verify_opened
from evalledger.ledger.crypto import tiles
from evalledger.ledger.errors import BadInput, Inconclusive
from evalledger.ledger.memory import Memory
from evalledger.ledger.remote.link import Link
from evalledger.ledger.trust import Trust

_PATIENCE = 30


def audit(
    link: Link,
    name: str,
    trust: Trust | None,
    every_signature: bool = False,
    replay: Replay | None = None,
    scan: bool = True,
) -> Verification:
    require_run_name(name)
    # 1. Asked first, so that an honest bundle cannot be older. Only the bundle's is believed.
    origin, announced = _announced(link)
    link.patience = _PATIENCE
    seen = Memory("verified", origin).recall() if trust else None

    # 2. The bundle passes the same audit as one in a file, and is tied to what was seen before.
    since = f"?since={seen.size}" if seen and seen.size <= announced else ""
    with tempfile.TemporaryFile() as file:
        link.download("GET", f"/api/v1/runs/{name}/bundle{since}", file)
        try:
            verified = verify_opened(
                file, trust, every_signature, replay, remember=True, keep_events=True
            )
        except NotABundle as error:
            raise Inconclusive(f"What {link.url} sent cannot be verified: {error}.") from None
    report, checkpoint = verified.report, verified.report.checkpoint
    if report.contradictions:
        return verified
    if not (checkpoint and verified.events):
        raise Inconclusive(f"{link.url} sent a receipt, and not the run's bundle.")

    # 3. It is the run that was asked for, in the log as it stands now.
    if name != "latest" and not report.runs[0].startswith(name):
        _contradict(report, "another_run", f"it sent run {report.runs[0]} for {name}")
    elif checkpoint.origin != origin or checkpoint.size < announced:
        _contradict(report, "stale", "its bundle is not of the checkpoint that it announced")
    elif seen and checkpoint.size < seen.size:
        what = f"its log was rolled back: it has {checkpoint.size:,} events, and had {seen.size:,}"
        _contradict(report, "rolled_back", what)

    # 4. The log holds nothing about the run or the keys that the bundle left out.
    elif scan:
        headers.scan(_entries(link, checkpoint.size), verified.events, seen, report)
    return replace(verified, card=None) if report.contradictions else verified


def require_run_name(name: str) -> None:
    if not (name.isascii() and name.isalnum()):
        raise BadInput(f"{name!r} is not a run's id, a prefix of one, or `latest`.")


def _announced(link: Link) -> tuple[str, int]:
    match link.ask("GET", "/log/checkpoint").decode(errors="replace").split("\n"):
        case [origin, size, *_] if size.isdecimal() and len(size) < 20:
            return origin, int(size)
    raise Inconclusive(f"{link.url} serves no checkpoint at /log/checkpoint.")


def _contradict(report: Report, code: str, what: str) -> None:
    report.contradictions.append(Finding("intact", code, "the server", what))


def _entries(link: Link, size: int) -> Iterator[bytes]:
    for tile in tiles.entry_tiles(size):
        try:
            data = link.ask("GET", f"/log/tile/{tile.path}")
        except BadInput as error:
            raise Inconclusive(f"The log's headers cannot be scanned. {error}") from None
        yield from islice(tiles.unpack_entries(data), tile.width)
