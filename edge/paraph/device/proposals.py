"""The outbox of what clerks propose and officers decide: new customers, and new specimens."""

from collections.abc import Iterable
from typing import NamedTuple

import msgpack

from paraph.device.database import Database


class Proposal(NamedTuple):
    id: str  # that of its own audit record
    kind: str  # "enrolment" or "specimen"
    writer: str
    signer: str
    clerk: str
    at: str
    record: str  # for a specimen, the ID of the verification that it came from
    pictures: list[bytes]  # clean ink, for `Signature.from_png`


class Proposals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, proposal: Proposal) -> None:
        with self._database.writing() as connection:
            values = (*proposal[:-1], msgpack.packb(proposal.pictures))
            connection.execute("INSERT INTO proposals VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)

    def waiting(self, most: int = -1) -> list[Proposal]:
        """Those that the server does not have yet, oldest first."""
        with self._database.reading() as connection:
            query = "SELECT * FROM proposals WHERE pictures IS NOT NULL ORDER BY rowid LIMIT ?"
            rows = connection.execute(query, (most,)).fetchall()
        return [Proposal._make([*row[:-1], msgpack.unpackb(row[-1])]) for row in rows]

    def backlog(self) -> int:
        with self._database.reading() as connection:
            return int(connection.execute("SELECT count(*) FROM proposals WHERE pictures IS NOT NULL").fetchone()[0])

    def mark_sent(self, ids: Iterable[str]) -> None:
        """Their pictures leave the box."""
        with self._database.writing() as connection:
            connection.executemany("UPDATE proposals SET pictures = NULL WHERE id = ?", [(one,) for one in ids])

    def settle(self, ids: Iterable[str]) -> None:
        """They have been approved or declined, and are forgotten."""
        with self._database.writing() as connection:
            connection.executemany("DELETE FROM proposals WHERE id = ?", [(one,) for one in ids])

    def is_enrolling(self, writer: str) -> bool:
        with self._database.reading() as connection:
            query = "SELECT 1 FROM proposals WHERE writer = ? AND kind = 'enrolment'"
            return connection.execute(query, (writer,)).fetchone() is not None
