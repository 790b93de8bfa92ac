"""Credentials for counter software. Only their hashes are stored."""

import secrets

from werkzeug.datastructures import Authorization

from paraph.device.database import Database
from paraph.errors import InvalidValueError
from paraph.protocol.records import digest
from paraph.writers.identity import normalised_id


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str) -> str:
        name, token = normalised_id(name, "A token's name"), f"paraph_{secrets.token_urlsafe(32)}"
        with self._database.writing() as connection:
            if name in self.names():
                raise InvalidValueError(f"There is already a token named {name!r}: remove it first.")
            connection.execute("INSERT INTO tokens VALUES (?, ?)", (name, digest(token.encode())))
        return token

    def remove(self, name: str) -> None:
        name = normalised_id(name, "A token's name")
        with self._database.writing() as connection:
            if not connection.execute("DELETE FROM tokens WHERE name = ?", (name,)).rowcount:
                raise InvalidValueError(f"There is no token named {name!r}.")

    def names(self) -> list[str]:
        with self._database.reading() as connection:
            return [name for (name,) in connection.execute("SELECT name FROM tokens ORDER BY name")]

    def shown_in(self, header: str) -> str | None:
        """The name of the token in an Authorization header, as a bearer token or as a password."""
        shown = Authorization.from_header(header) if header.isascii() else None
        token = (shown and (shown.token or shown.password)) or ""
        hashed = digest(token.encode(errors="replace"))
        with self._database.reading() as connection:
            row = connection.execute("SELECT name FROM tokens WHERE hash = ?", (hashed,)).fetchone()
        return str(row[0]) if row else None
