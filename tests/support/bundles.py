"""Takes a bundle apart and puts it together again."""

import hashlib
import json
import zipfile
from base64 import b64decode

from evalledger.ledger.bundle import layout
from evalledger.ledger.crypto import dsse
from evalledger.ledger.format import canonical


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def resign(members, signer, **changes):
    """What a publisher who holds the keys does after an edit."""
    manifest = json.loads(b64decode(json.loads(members[layout.MANIFEST])["payload"]))
    listed = {n: hashlib.sha256(d).digest() for n, d in members.items() if n != layout.MANIFEST}
    payload = canonical.encode({**manifest, "members": listed, **changes})
    sealed = dsse.seal(layout.PAYLOAD_TYPE, payload, signer)
    return {**members, layout.MANIFEST: canonical.encode(sealed)}


def blob_records(members):
    data, records = members[layout.BLOBS], []
    while data:
        end = layout.BLOB_HEAD.size + layout.BLOB_HEAD.unpack_from(data)[2]
        records.append(data[:end])
        data = data[end:]
    return records


def codes(document):
    """Each finding's level and code."""
    return {(f["level"], f["code"]) for f in (*document["contradictions"], *document["gaps"])}
