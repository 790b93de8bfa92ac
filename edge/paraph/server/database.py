"""SQLite or PostgreSQL behind two kinds of transaction: a snapshot to read, and one writer at a time."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import sqlalchemy
from sqlalchemy import Connection, event, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from paraph.device.database import emptied_journal, prepare
from paraph.server.errors import DatabaseError, SetupError
from paraph.server.tables import state

FORMAT = "0001"  # the newest migration
_PATIENCE = 30  # seconds


def _begin_sqlite(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")


class Database:
    def __init__(self, place: str | Path) -> None:
        """`place` is a SQLite file or a PostgreSQL URL."""
        self.is_sqlite = isinstance(place, Path)
        self._turn = threading.Lock()  # a queue is fairer than SQLite's polling
        # Parameters stay out of errors, and so signatures out of logs.
        if isinstance(place, Path):
            url = sqlalchemy.URL.create("sqlite", database=str(place))
            self._engine = sqlalchemy.create_engine(url, hide_parameters=True, connect_args={"timeout": _PATIENCE})
            event.listen(self._engine, "connect", lambda connection, _: prepare(connection))
            event.listen(self._engine, "begin", _begin_sqlite)
        else:
            self._engine = sqlalchemy.create_engine(
                _postgresql(place), hide_parameters=True, pool_pre_ping=True, connect_args={"connect_timeout": 10}
            )

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connected(self, **options: Any) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection.execution_options(**options)
        except DBAPIError as error:
            cause = str(error.orig).splitlines()[0].rstrip(".")  # later lines quote values
            raise DatabaseError(f"The server's database cannot be used: {cause}.") from error

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._connected(**{} if self.is_sqlite else {"isolation_level": "REPEATABLE READ"}) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._turn, self._connected(writes=True) as connection, connection.begin():
            if not self.is_sqlite:
                connection.execute(select(sqlalchemy.func.pg_advisory_xact_lock(0x706172617068)))
            yield connection

    def scrub(self) -> None:
        """Empties SQLite's journal, where erased rows would otherwise linger. If it cannot now, pruning does later."""
        if self.is_sqlite:
            with self._turn, self._connected() as connection, suppress(sqlite3.Error):
                emptied_journal(cast(sqlite3.Connection, connection.connection.driver_connection), _PATIENCE)

    def format(self) -> str | None:
        """None for a database that holds no server."""
        with self.reading() as connection:
            if not sqlalchemy.inspect(connection).has_table("alembic_version"):
                return None
            found: str | None = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        return found

    def is_in_use(self) -> bool:
        if self.format() is None:
            return False
        with self.reading() as connection:
            return connection.execute(select(state.c.epoch)).first() is not None

    def migrate(self) -> None:
        found = self.format()
        if found == FORMAT:
            return
        if found and found > FORMAT:
            raise DatabaseError("The server's database comes from a newer release of Paraph: upgrade this one.")
        from alembic import command, config

        with self.writing() as connection:
            migrations = config.Config(attributes={"connection": connection})
            migrations.set_main_option("script_location", "paraph.server:migrations")
            command.upgrade(migrations, FORMAT)


def _postgresql(given: str) -> sqlalchemy.URL:
    try:
        url = sqlalchemy.make_url(given.strip())
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise SetupError("A database URL is postgresql://USER:PASSWORD@HOST/NAME. For SQLite, give none.")
    return url.set(drivername="postgresql+psycopg")
