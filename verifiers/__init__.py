"""Checks on a frozen workspace. They record verdicts, and never add up a score."""
