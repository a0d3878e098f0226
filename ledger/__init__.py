"""Signed events in one Merkle tree, and everything derived from them."""
