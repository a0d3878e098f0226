"""Whole timesheets, against payslips that payroll worked out by hand."""

import unittest
from pathlib import Path

from shiftpay import payslip

SHEETS = Path(__file__).with_name("sheets")


class PayslipTest(unittest.TestCase):
    maxDiff = None

    def compare(self, name):
        timesheet = (SHEETS / f"{name}.txt").read_text(encoding="utf-8")
        by_hand = (SHEETS / f"{name}.payslip").read_text(encoding="utf-8")
        self.assertEqual(payslip.render(timesheet), by_hand)

    def test_day_shifts(self):
        self.compare("day_shifts")

    def test_night_shifts(self):
        self.compare("night_shifts")

    def test_leave(self):
        self.compare("leave")

    def test_cancelled_shift(self):
        self.compare("cancelled_shift")

    def test_quick_return(self):
        self.compare("quick_return")

    def test_a_run_of_days(self):
        self.compare("a_run_of_days")

    def test_spot_check(self):
        self.compare("spot_check")
