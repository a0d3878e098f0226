"""Turns timesheets into payslips. README.md has the rules."""

__version__ = "1.4.0"
