"""Runs many configurations from one file, and names the smallest that meets a policy."""
