"""Re-verifies a ledger from its raw bytes, trusting nothing that was derived from them."""
