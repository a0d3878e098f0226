"""The ways in. Wiring and presentation only."""
