import json
import re
from hashlib import sha256
from pathlib import Path

import pytest
import rfc8785
from hypothesis import given
from hypothesis import strategies as st

from evalledger.ledger.format import blobs, canonical, entry, requests
from evalledger.ledger.format import events as ev
from evalledger.ledger.format.workspace import Node, Workspace, from_manifest, to_manifest

LIMIT = canonical.MAX_SAFE_INTEGER
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-LIMIT, LIMIT) | st.text(),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.text(st.characters(max_codepoint=127)), inner)
    ),
    max_leaves=10,
)


class Blobs(dict):
    def store(self, data):
        self[blob := blobs.Blob(sha256(data).digest())] = data
        return blob


@given(VALUES)
def test_our_encoding_is_that_of_rfc_8785(value):
    assert canonical.encode(value) == rfc8785.dumps(value)
    canonical.check(rfc8785.dumps(value))


@pytest.mark.parametrize(
    "body",
    [
        b'{"reason":"a","reason":"b"}',
        b'{"reason": "a"}',
        b'{"reason":"\\u0061"}',
        b'{"reason":"\xff"}',
        b'{"reason":"a","x":1.5}',
        b'{"reason":"a","x":9007199254740992}',
        b'{"x":1,"reason":"a"}',
        b"[" * 100_000,
    ],
    ids=lambda body: repr(body[:40]),
)
def test_a_body_that_is_not_canonical_is_refused(body):
    for type_name in ("run.retracted", "from.later"):
        with pytest.raises(canonical.NotCanonical):
            entry.read_body(type_name, body)


def test_a_later_versions_type_or_field_is_not_understood_but_not_refused():
    assert entry.read_body("run.retracted", b'{"reason":"a"}') == ev.RunRetracted("a")
    assert entry.read_body("run.retracted", b'{"reason":"a","x":1}') is None
    assert entry.read_body("from.later", b'{"x":1}') is None


def test_text_that_looks_like_a_reference_is_not_one():
    reference = canonical.encode(blobs.Blob(bytes(32)))
    assert blobs.references(reference) == [(bytes(32), False)]
    assert blobs.references(canonical.encode(ev.RunRetracted(reference.decode()))) == []


def test_bytes_cannot_move_between_salt_and_data():
    commitment = blobs.commit(b"s" * 16, b"data")
    assert blobs.opens(commitment, b"s" * 16, b"data")
    assert not blobs.opens(commitment, b"s" * 16 + b"d", b"ata")


@given(st.binary(), st.lists(st.text(), max_size=4))
def test_a_splice_rebuilds_the_exact_request(previous, texts):
    store = Blobs()
    added = canonical.encode([{"content": text} for text in texts])
    known = [(store.store(text.encode()), text.encode()) for text in texts]
    frame, inserts = requests.cut_out(added, known)
    splice = ev.ModelRequested(1, store.store(frame), inserts, keep=len(previous))
    assert requests.rebuild(previous + b"]}", splice, store.get) == previous + added


def test_a_workspace_survives_its_manifest():
    store = Blobs()
    workspace = Workspace(
        {
            "a/b/\udcff 100%.txt": Node("file", b"\xff\0", 0o755, 5),
            "empty": Node("file"),
            "link": Node("link", b"/etc/passwd"),
            "fifo": Node("omitted", b"why"),
        }
    )
    assert from_manifest(to_manifest(workspace, store.store), store.get) == workspace


@pytest.mark.parametrize("path", ["../x", "/x", "a//b", "", "link/x", "link/a/b"])
def test_no_path_can_lead_out_of_a_workspace(path):
    with pytest.raises(ValueError, match=r"plain relative path|not a folder"):
        Workspace({"link": Node("link", b"/etc"), path: Node("file")})


def test_the_docs_list_every_event_type_with_its_fields():
    page = (Path(__file__).parents[1] / "docs/format.md").read_text()
    for name, kind in ev.TYPES.items():
        (row,) = re.findall(rf"^\| `{re.escape(name)}` \|.*", page, re.MULTILINE)
        missing = [field for field in kind.body.__struct_fields__ if f"`{field}`" not in row]
        assert not missing, f"{name}: {json.dumps(missing)}"


def test_every_default_in_signed_data_is_an_empty_value():
    for shape in canonical.Fact.__subclasses__():
        if shape.__module__.startswith("evalledger.ledger.format"):
            assert all(default in (None, 0, ()) for default in shape.__struct_defaults__), shape
