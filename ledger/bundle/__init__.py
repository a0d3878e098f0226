"""One file that carries a run to a stranger, and its offline check."""
