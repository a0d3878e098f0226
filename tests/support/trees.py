"""A Merkle tree in memory, read as the store's is."""

from evalledger.ledger.crypto import merkle


def leaves(size):
    return [merkle.leaf_hash(b"%d" % n) for n in range(size)]


def hash_reader(size):
    stored = list(map(merkle.Frontier().append, leaves(size)))
    return lambda subtrees: [stored[last][level * 32 : level * 32 + 32] for last, level in subtrees]
