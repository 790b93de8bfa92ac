"""Run by Alembic, inside the transaction of `Database.migrate`."""

from alembic import context

from paraph.server.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
