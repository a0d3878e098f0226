import unittest

from thinout import plan

NOW = "2023-03-20T18:00Z"
LISTING = """\
jan 2023-01-15T12:00Z
feb 2023-02-15T12:00Z
morning 2023-03-10T09:00Z
evening 2023-03-10T19:00Z
today 2023-03-20T12:00Z
"""


class RulesTest(unittest.TestCase):
    def test_last(self):
        self.assertEqual(plan(LISTING, "last 3", NOW), ["jan", "feb"])

    def test_within(self):
        self.assertEqual(plan(LISTING, "within 14d", NOW), ["jan", "feb"])

    def test_daily(self):
        self.assertEqual(plan(LISTING, "daily 3", NOW), ["jan", "morning"])

    def test_weekly(self):
        self.assertEqual(plan(LISTING, "weekly 2", NOW), ["jan", "feb", "morning"])

    def test_monthly(self):
        self.assertEqual(plan(LISTING, "monthly 2", NOW), ["jan", "morning", "evening"])


class SafeguardsTest(unittest.TestCase):
    def test_a_hold(self):
        listing = "audit 2022-11-02T12:00Z hold=forever\n" + LISTING
        self.assertEqual(plan(listing, "last 4", NOW), ["jan"])

    def test_a_base(self):
        listing = LISTING + "delta 2023-03-20T13:00Z base=jan\n"
        self.assertEqual(plan(listing, "last 4", NOW), ["feb"])
