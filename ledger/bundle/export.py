"""Writes a run's bundle, or one of its receipts."""

import hashlib
import os
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from evalledger.ledger import service
from evalledger.ledger.audit import tree
from evalledger.ledger.bundle import layout, receipt, withholding
from evalledger.ledger.crypto.dsse import seal
from evalledger.ledger.crypto.merkle import Prover, Subtree
from evalledger.ledger.crypto.note import open_checkpoint
from evalledger.ledger.errors import BadInput, Inconclusive, MachineFault
from evalledger.ledger.evidence import LOG
from evalledger.ledger.format import canonical
from evalledger.ledger.format.events import ReceiptKind
from evalledger.ledger.format.parts import Part
from evalledger.ledger.home import Home
from evalledger.ledger.store.database import Connection
from evalledger.ledger.store.reader import LogAsOf, Moment
from evalledger.ledger.witness.client import Cosigned, hand_out

_MOST_EARLIER = 1000


class Exported(NamedTuple):
    run: str
    cosigned: Cosigned
    withheld: list[Part]


class _Excerpt(LogAsOf):
    """Notes each tree hash that is asked of it."""

    def __init__(self, connection: Connection, moment: Moment) -> None:
        super().__init__(connection, moment)
        self.needed: dict[Subtree, bytes] = {}

    def hashes(self, subtrees: Sequence[Subtree]) -> list[bytes]:
        found = super().hashes(subtrees)
        self.needed.update(zip(subtrees, found, strict=True))
        return found


class _Taken(NamedTuple):
    log: _Excerpt
    examined: service.Examined
    cosigned: Cosigned


@contextmanager
def _excerpt(home: Home, name: str, unfinished_too: bool = False) -> Iterator[_Taken]:
    run = home.find_run(name)
    # No key changes and no blob is erased between the checkpoint and the signing of the manifest.
    with home.lock("admin"):
        cosigned = hand_out(home)
        with home.reader() as log:
            moment = Moment(cosigned.note, cosigned.size, cosigned.last_blob)
            excerpt = _Excerpt(log.connection, moment)
            # Auditing the excerpt finds exactly the hashes that a stranger's audit will ask for.
            examined = service.examine_in(home, excerpt, run)
            examined.require_intact(to="exported")
            if not (examined.receipts or unfinished_too):
                raise Inconclusive(
                    f"Run {run} is unfinished.", f"`ledger resume {run}` finishes it."
                )
            yield _Taken(excerpt, examined, cosigned)


def _receipts(home: Home, log: _Excerpt, examined: service.Examined) -> dict[ReceiptKind, bytes]:
    indexes = {event.idx for event in examined.card.history.receipts}
    stored = [event for event in log.events(examined.card.history.run) if event.idx in indexes]
    prover = Prover(log.size(), log.hashes)
    return {
        issued.kind: receipt.write(event, log, home.keys.trust(), prover)
        for issued, event in zip(examined.receipts, stored, strict=True)
    }


def write_receipt(home: Home, name: str, file: IO[bytes], kind: ReceiptKind) -> Exported:
    with _excerpt(home, name) as (log, examined, cosigned):
        if examined.card.history.retraction:
            raise BadInput(
                "The run was retracted, which a receipt alone cannot show.", "Export its bundle."
            )
        file.write(_receipts(home, log, examined)[kind] + b"\n")
    return Exported(examined.card.history.run, cosigned, [])


def write_bundle(
    home: Home,
    name: str,
    file: IO[bytes],
    *,
    without: Collection[Part] = (),
    public_suites: Collection[str] = (),
    with_hidden: bool = False,
    since: Collection[int] = (),
) -> Exported:
    with _excerpt(home, name) as taken:
        history = taken.examined.card.history
        hidden = () if with_hidden else withholding.hidden_parts(history.plan, public_suites)
        parts: set[Part] = {"local", *without, *hidden}
        _pack(home, taken, file, parts, since)
    return Exported(history.run, taken.cosigned, sorted(parts - {"local"}))


def write_for_producer(home: Home, name: str, file: IO[bytes]) -> None:
    """As a bundle, but of a run that may be unfinished, and with nothing withheld."""
    with _excerpt(home, name, unfinished_too=True) as taken:
        _pack(home, taken, file, (), ())


def _pack(
    home: Home, taken: _Taken, file: IO[bytes], without: Collection[Part], since: Collection[int]
) -> None:
    log, examined, cosigned = taken
    run, trust = examined.card.history.run, home.keys.trust()
    withheld = withholding.withheld(examined.events, without, log, run)
    withheld &= {commitment for _, commitment in log.commitments(run)}

    checkpoint = open_checkpoint(cosigned.note, trust.logs)
    handed_out = (open_checkpoint(note, trust.logs).size for note in log.handed_out())
    earlier = {*since, *islice((s for s in handed_out if s < log.size()), _MOST_EARLIER)}
    for size in earlier:
        if tree.earlier_root(size, checkpoint, log) is None:
            raise BadInput(f"The log has {log.size():,} events, so it cannot extend {size:,}.")
    hashes = sorted(log.needed.items())
    receipts = _receipts(home, log, examined)

    def members() -> dict[str, Iterable[bytes]]:
        return {
            layout.KEYS: [trust.key_lines().encode()],
            layout.CHECKPOINT: [cosigned.note],
            **{layout.RECEIPTS[kind]: [data] for kind, data in receipts.items()},
            layout.LOG_EVENTS: (layout.to_line(e) + b"\n" for e in log.events(LOG)),
            layout.EVENTS: (layout.to_line(e) + b"\n" for e in log.events(run)),
            layout.HASHES: (layout.HASH_RECORD.pack(*at, digest) for at, digest in hashes),
            layout.WITHHELD: sorted(withheld),
            layout.BLOBS: (
                layout.BLOB_HEAD.pack(commitment, salt, len(data)) + data
                for commitment, (salt, data) in log.blobs(run)
                if commitment not in withheld
            ),
        }

    for compression in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED):
        file.truncate(file.seek(0))
        with zipfile.ZipFile(file, "w", compression) as archive:
            digests = {n: _write(archive, n, chunks) for n, chunks in members().items()}
            manifest = layout.Manifest(layout.FORMAT, run, digests, (*sorted(earlier),))
            sealed = seal(layout.PAYLOAD_TYPE, canonical.encode(manifest), home.signer("issuer"))
            _write(archive, layout.MANIFEST, [canonical.encode(sealed)])
        if sum(m.file_size for m in archive.infolist()) <= layout.most_unpacked(file.tell()):
            break


def _write(archive: zipfile.ZipFile, name: str, chunks: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    with archive.open(name, "w", force_zip64=name in (layout.EVENTS, layout.BLOBS)) as member:
        for chunk in chunks:
            digest.update(chunk)
            member.write(chunk)
    return digest.digest()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """The file appears whole, or not at all."""
    draft = path.parent / f".{path.name}.{os.getpid()}"
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is not a file.", "Give -o the name of one.")
    try:
        file = draft.open("wb")
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
    try:
        with file:
            yield file
        draft.replace(path)
    except OSError as error:
        raise MachineFault(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)
