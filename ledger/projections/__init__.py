"""Pure functions of events: no clock, no I/O, no randomness."""
