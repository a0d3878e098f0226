"""Public conformance data, read from ../shared/vectors."""

import json
from base64 import b64decode
from pathlib import Path

import pytest

from evalledger.ledger.crypto import merkle
from evalledger.ledger.crypto.keys import Signer, Verifier
from evalledger.ledger.crypto.note import open_note
from evalledger.ledger.format import canonical

VECTORS = Path(__file__).parents[2] / "shared" / "vectors"
pytestmark = pytest.mark.skipif(not VECTORS.exists(), reason=f"{VECTORS} is not there")


def cases(folder):
    paths = sorted((VECTORS / folder).rglob("*.json"))
    return [pytest.param(json.loads(p.read_text()), id=f"{p.parent.name}/{p.stem}") for p in paths]


def proof(case):
    return [b64decode(digest) for digest in case["proof"] or []]


def test_tree_roots():
    tree = json.loads((VECTORS / "rfc6962/tree.json").read_text())
    frontier = merkle.Frontier()
    roots = [frontier.root().hex()]
    for leaf in tree["leaves"]:
        frontier.append(merkle.leaf_hash(bytes.fromhex(leaf)))
        roots.append(frontier.root().hex())
    assert roots == tree["roots_by_size"]


@pytest.mark.parametrize("case", cases("rfc6962/inclusion"))
def test_inclusion_proofs(case):
    leaf, root = b64decode(case["leafHash"]), b64decode(case["root"])
    holds = merkle.check_inclusion(leaf, case["leafIdx"], case["treeSize"], proof(case), root)
    assert holds != case["wantErr"]


@pytest.mark.parametrize("case", cases("rfc6962/consistency"))
def test_consistency_proofs(case):
    old, new = b64decode(case["root1"]), b64decode(case["root2"])
    holds = merkle.check_consistency(case["size1"], old, case["size2"], proof(case), new)
    assert holds != case["wantErr"]


def test_ed25519():
    vectors = json.loads((VECTORS / "rfc8032/ed25519.json").read_text())
    assert len(vectors) == 5
    for vector in vectors:
        seed, public, message, signature = (
            bytes.fromhex(vector[name]) for name in ("seed", "public", "message", "signature")
        )
        signer = Signer("name", seed)
        assert (signer.verifier.public, signer.sign(message)) == (public, signature)
        assert signer.verifier.verify(message, signature)
        assert not signer.verifier.verify(message + b"x", signature)


def test_the_signed_note_example():
    note, vkey = (VECTORS / "c2sp/example.note").read_bytes(), (VECTORS / "c2sp/example.vkey")
    key = Verifier.from_vkey(vkey.read_text().strip())
    assert key.vkey == vkey.read_text().strip()
    assert open_note(note, [key]) == ("This is an example message.\n", [key])
    with pytest.raises(ValueError, match="wrong"):
        open_note(note.replace(b"an example", b"no example"), [key])


@pytest.mark.parametrize("name", ["arrays", "unicode"])
def test_canonical_json_within_our_subset_matches_rfc_8785(name):
    expected = (VECTORS / f"rfc8785/output/{name}.json").read_bytes()
    given = (VECTORS / f"rfc8785/input/{name}.json").read_bytes()
    assert canonical.encode(json.loads(given)) == expected
    canonical.check(expected)
    with pytest.raises(canonical.NotCanonical):
        canonical.check(given)


def test_the_structures_vector_is_accepted_once_its_float_is_an_integer():
    expected = (VECTORS / "rfc8785/output/structures.json").read_bytes()
    given = (VECTORS / "rfc8785/input/structures.json").read_bytes()
    assert canonical.encode(json.loads(given, parse_float=lambda n: int(float(n)))) == expected
    canonical.check(expected)


@pytest.mark.parametrize(
    ("name", "why"), [("french", "ASCII"), ("weird", "ASCII"), ("values", "float")]
)
def test_canonical_json_outside_our_subset_is_refused(name, why):
    with pytest.raises(canonical.NotCanonical, match=why):
        canonical.check((VECTORS / f"rfc8785/output/{name}.json").read_bytes())
