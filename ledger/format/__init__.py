"""The stored format. Events live for ever: add types and optional fields, change nothing."""
