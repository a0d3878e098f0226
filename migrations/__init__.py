"""Alembic migrations of the store. A migration never rewrites signed bytes."""
