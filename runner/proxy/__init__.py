"""The recording proxy: a relay, and the journal that it records in."""
