from itertools import combinations

import pytest

from evalledger.ledger.crypto import dsse, merkle
from evalledger.ledger.crypto.keys import Signer, Verifier
from evalledger.ledger.crypto.note import Checkpoint, open_checkpoint, sign_note
from tests.support.trees import hash_reader, leaves

LEAVES = leaves(40)
LOG, OTHER = Signer("example/log", bytes(32)), Signer("example/other", bytes(31) + b"\1")


def root_by_the_rfc(leaves):
    if len(leaves) == 1:
        return leaves[0]
    split = max(2**n for n in range(8) if 2**n < len(leaves))
    return merkle.node_hash(root_by_the_rfc(leaves[:split]), root_by_the_rfc(leaves[split:]))


ROOTS = [None, *(root_by_the_rfc(LEAVES[:size]) for size in range(1, len(LEAVES) + 1))]
read = hash_reader(len(LEAVES))


def corruptions(proof):
    yield [*proof, bytes(32)]
    for position in range(len(proof)):
        yield [*proof[:position], bytes(32), *proof[position + 1 :]]
        yield [*proof[:position], *proof[position + 1 :]]


def test_every_leaf_is_proved_at_every_size_and_no_corrupt_proof_passes():
    for index, size in combinations(range(len(LEAVES) + 1), 2):
        proof = merkle.prove_inclusion(index, size, read)
        assert merkle.check_inclusion(LEAVES[index], index, size, proof, ROOTS[size])
        for bad in corruptions(proof):
            assert not merkle.check_inclusion(LEAVES[index], index, size, bad, ROOTS[size])


def test_every_tree_is_proved_to_extend_every_smaller_one_and_no_corrupt_proof_passes():
    for old, size in combinations(range(1, len(LEAVES) + 1), 2):
        proof = merkle.prove_consistency(old, size, read)
        assert merkle.check_consistency(old, ROOTS[old], size, proof, ROOTS[size])
        assert not merkle.check_consistency(old, bytes(32), size, proof, ROOTS[size])
        for bad in corruptions(proof):
            assert not merkle.check_consistency(old, ROOTS[old], size, bad, ROOTS[size])


def test_scattered_leaves_lead_to_the_root_only_in_their_own_places():
    def root(size, *placed):
        frontier = merkle.Frontier()
        for index, leaf in placed:
            frontier.skip_to(index, read)
            frontier.append(LEAVES[leaf])
        frontier.skip_to(size, read)
        return frontier.root()

    for first, second, size in combinations(range(20), 3):
        assert root(size, (first, first), (second, second)) == ROOTS[size]
        assert root(size, (first, second), (second, first)) != ROOTS[size]


def test_a_checkpoint_opens_under_its_key_whoever_else_signed_it():
    checkpoint = Checkpoint("example/log", 3, ROOTS[3])
    cosignature = checkpoint.sign(OTHER).partition(b"\n\n")[2]
    assert open_checkpoint(checkpoint.sign(LOG) + cosignature, [LOG.verifier]) == checkpoint
    with pytest.raises(ValueError, match="no trusted key"):
        open_checkpoint(checkpoint.sign(OTHER), [LOG.verifier])


@pytest.mark.parametrize(
    "text", ["example/other\n3\n{}\n", "example/log\n03\n{}\n", "example/log\n3\n"]
)
def test_a_signed_note_that_is_not_this_logs_checkpoint_is_refused(text):
    with pytest.raises(ValueError, match="checkpoint"):
        open_checkpoint(sign_note(text.format("A" * 43 + "="), LOG), [LOG.verifier])


def test_a_vkey_whose_base64_holds_a_plus_is_read():
    keys = (Signer("example/log", bytes([n]) * 32).verifier for n in range(20))
    key = next(key for key in keys if key.vkey.count("+") > 2)
    assert Verifier.from_vkey(key.vkey).public == key.public


def test_a_dsse_signature_covers_the_type_and_counts_bytes():
    assert dsse.pae(b"t/x", "é".encode()) == "DSSEv1 3 t/x 2 é".encode()
    sealed = dsse.seal("t/x", b"payload", LOG)
    assert dsse.is_sealed_by(sealed, LOG.verifier)
    assert not dsse.is_sealed_by(sealed, OTHER.verifier)
    assert not dsse.is_sealed_by(dsse.Envelope("t/y", b"payload", sealed.signatures), LOG.verifier)


@pytest.mark.parametrize("size", [255, 256, 257, 768, 1000])
def test_the_prover_of_many_gives_the_same_proofs(size):
    read = hash_reader(size)
    prover = merkle.Prover(size, read, tiles_kept=2)
    for index in range(size):
        assert prover.inclusion(index) == merkle.prove_inclusion(index, size, read)
