import unittest

from thinout import plan

NOW = "2023-03-20T18:00Z"


class InputTest(unittest.TestCase):
    def test_comments_and_blank_lines(self):
        listing = "# store 2\n\na 2023-03-01T12:00Z  # first\nb 2023-03-02T12:00Z\n"
        self.assertEqual(plan(listing, "last 1  # for now\n", NOW), ["a"])

    def test_an_empty_listing(self):
        self.assertEqual(plan("", "last 1", NOW), [])

    def test_a_bad_listing(self):
        for listing in ("a", "a 2023-03-01T12:00", "a 2023-03-01T12:00Z size=4"):
            with self.subTest(listing), self.assertRaises(ValueError):
                plan(listing, "last 1", NOW)

    def test_a_bad_policy(self):
        for policy in ("", "yearly 1", "last -1", "within 3"):
            with self.subTest(policy), self.assertRaises(ValueError):
                plan("", policy, NOW)
