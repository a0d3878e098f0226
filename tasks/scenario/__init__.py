"""Scenarios: tool-calling jobs that are one YAML or JSON file each."""
