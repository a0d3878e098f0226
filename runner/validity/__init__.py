"""`ledger tasks check`: proves the six validity rules for a task. Nothing here is recorded."""
