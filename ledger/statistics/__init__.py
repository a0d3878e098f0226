"""Intervals, comparisons and power. All are about these tasks on fresh trials."""
