"""Each journal in journals/ is a test, against the output that the desk volunteers agreed on."""

import unittest
from pathlib import Path

import toolshed

JOURNALS = Path(__file__).with_name("journals")


class JournalTest(unittest.TestCase):
    maxDiff = None


def _comparing(path):
    def test(self):
        agreed = path.with_suffix(".out").read_text(encoding="utf-8")
        self.assertEqual(toolshed.run(path.read_text(encoding="utf-8")), agreed)

    return test


for _path in sorted(JOURNALS.glob("*.txt")):
    setattr(JournalTest, f"test_{_path.stem}", _comparing(_path))
