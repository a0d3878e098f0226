"""What a ledger's owner does to it: keys, redactions, retractions, backups."""
