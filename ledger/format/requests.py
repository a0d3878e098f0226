"""Stores each model request as a splice on the one before, so history never grows quadratically.

    request = previous[:keep] + frame with its inserts + the last keep_end bytes of previous

The frame is only scaffolding. Prompts, replies and output go in as inserts, which refer to the
blobs of the events that brought them, so erasing a text there erases it from every request.
"""

from collections.abc import Callable, Iterable, Iterator

from evalledger.ledger.format.blobs import Blob
from evalledger.ledger.format.canonical import encode
from evalledger.ledger.format.events import ExchangeRequested, Insert, ModelRequested


def escape(text: bytes) -> bytes:
    return encode(text.decode())[1:-1]


def cut_out(added: bytes, texts: Iterable[tuple[Blob, bytes]]) -> tuple[bytes, tuple[Insert, ...]]:
    """Splits a request's new bytes into a frame, and inserts wherever one of the texts stands."""
    found = []
    for blob, text in dict(texts).items():
        # A text starts a JSON string or a line in one, or is a whole JSON value.
        escaped = escape(text)
        forms = (b'":"', escaped, True), (b"\\n\\n", escaped, True), (b'":', text, False)
        for opening, form, is_escaped in forms if text else ():
            start = 0
            while (start := added.find(opening + form, start) + len(opening)) >= len(opening):
                found.append((start, -len(form), blob.blob, is_escaped))
                start += len(form)
    frame, inserts, position = bytearray(), [], 0
    for start, minus_length, commitment, is_escaped in sorted(found):
        if start >= position:
            frame += added[position:start]
            inserts.append(Insert(len(frame), Blob(commitment), is_escaped))
            position = start - minus_length
    return bytes(frame + added[position:]), tuple(inserts)


def rebuild(
    previous: bytes, splice: ModelRequested | ExchangeRequested, read: Callable[[Blob], bytes]
) -> bytes:
    new = (data for _, data in new_parts(splice, read))
    return b"".join([previous[: splice.keep], *new, previous[len(previous) - splice.keep_end :]])


def new_parts(
    splice: ModelRequested | ExchangeRequested, read: Callable[[Blob], bytes]
) -> Iterator[tuple[Blob, bytes]]:
    """A request's new bytes in order, each part with the blob that it comes from."""
    frame, position = read(splice.frame), 0
    for insert in splice.inserts:
        text = read(insert.text)
        yield splice.frame, frame[position : insert.offset]
        yield insert.text, escape(text) if insert.escaped else text
        position = insert.offset
    yield splice.frame, frame[position:]
