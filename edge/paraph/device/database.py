"""The box's one SQLite file: private, durable, and brought up to date as it is opened."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from paraph.errors import StoreError

FILE_NAME = "store.sqlite3"
_SCHEMA = Path(__file__).with_name("schema")  # folder N holds the scripts that lead to format N
FORMAT = 1
_PATIENCE = 15  # seconds


def prepare(connection: sqlite3.Connection) -> None:
    """Durable at each commit, readable during one, and leaving nothing of what is deleted."""
    connection.isolation_level = None  # transactions are begun by name
    for setting in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {setting}")


def emptied_journal(connection: sqlite3.Connection, usual_patience: int) -> bool:
    """Every writer waits while this waits for readers, so it gives up after a second."""
    connection.execute("PRAGMA busy_timeout = 1000")
    try:
        return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        connection.execute(f"PRAGMA busy_timeout = {1000 * usual_patience}")


class Database:
    """Safe to share between threads: each gets a connection of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._own = threading.local()
        self._connections: list[sqlite3.Connection] = []
        self._turn = threading.Lock()  # SQLite's own wait polls, and a run of sync pages would starve a verdict
        with self._reported():
            # SQLite gives its journal the file's permissions. Closing a descriptor of a file that is open
            # elsewhere in this process would drop SQLite's locks on it, so only a new file is opened here.
            if not path.exists():
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            elif path.stat().st_mode & 0o077:
                path.chmod(0o600)
        try:
            self._migrate()
        except StoreError:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._reported():
            yield self._connection()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on disk when the block ends, or else left no trace."""
        with self._reported():
            connection = self._connection()
            if connection.in_transaction:
                yield connection
                return
            with self._turn:
                connection.execute("BEGIN IMMEDIATE")
                with connection:
                    yield connection

    def scrub(self) -> bool:
        """Empties the journal, where erased rows would otherwise linger. False if a reader kept it from that."""
        with self.reading() as connection, self._turn:
            return emptied_journal(connection, _PATIENCE)

    def close(self) -> None:
        while self._connections:
            self._connections.pop().close()
        self._own = threading.local()

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._own, "connection", None)
        if connection is None:
            connection = sqlite3.connect(self.path, timeout=_PATIENCE, check_same_thread=False)
            self._connections.append(connection)
            connection.row_factory = sqlite3.Row
            prepare(connection)
            connection.execute("PRAGMA cache_size = -600")  # KiB, for each of the service's threads
            self._own.connection = connection
        return connection

    def _format(self) -> int:
        with self.reading() as connection:
            found: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if found > FORMAT:
            raise StoreError(f"The store {self.path} comes from a newer release of Paraph: upgrade this one.")
        return found

    def _migrate(self) -> None:
        if self._format() == FORMAT:
            return
        with self.writing() as connection:
            for version in range(self._format() + 1, FORMAT + 1):  # another process may have got there first
                for script in sorted((_SCHEMA / str(version)).glob("*.sql")):
                    for statement in script.read_text().split(";\n"):
                        connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {FORMAT}")

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise StoreError(f"The store {self.path} cannot be used: {cause}.") from error
