"""The open formats that the ledger is built from: Ed25519, RFC 6962, signed notes, DSSE."""
