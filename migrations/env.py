"""Runs migrations inside the transaction that the store hands over."""

from alembic import context

context.configure(context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
