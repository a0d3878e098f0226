"""Prints how many inclusion proofs a second pymerkle makes from SQLite, with its cache warm."""

import os
import random
import sys
import time

from pymerkle import SqliteTree


def main(path: str, size: int, proofs: int) -> None:
    with SqliteTree(path) as tree:
        tree.append_entries([os.urandom(1024) for _ in range(size)])
        for index in range(1, size, 100):
            tree.prove_inclusion(index, size)
        indexes = random.Random(1).choices(range(1, size + 1), k=proofs)
        started = time.perf_counter()
        for index in indexes:
            tree.prove_inclusion(index, size)
        print(proofs / (time.perf_counter() - started))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
