"""A scenario's simulated world, and the rules that grade a trial in it."""
