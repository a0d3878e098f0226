"""The SQL database that holds the log."""
