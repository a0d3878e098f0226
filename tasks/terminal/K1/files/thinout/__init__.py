"""Decides which backup snapshots to delete. README.md has the rules."""

from .planner import plan

__all__ = ["plan"]
