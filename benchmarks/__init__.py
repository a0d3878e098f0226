"""Speed measurements. `python -m benchmarks.harness --help` is the way in."""
