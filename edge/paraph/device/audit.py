"""The box's audit trail: records in a hash chain, and for a time the pictures that go with them."""

import dataclasses
import os
from collections.abc import Iterator

from paraph import __version__
from paraph.device.clock import Clock, timestamp
from paraph.device.database import Database
from paraph.errors import ParaphError
from paraph.protocol.records import DamagedRecordError, Link, Record, breaks_in, digest

DAY = 24 * 3600
_RETRY_DAYS = 7  # no longer than the least that records may be kept


class UnknownRecordError(ParaphError, LookupError):
    def __init__(self, record_id: str) -> None:
        super().__init__(f"There is no record {record_id[:40]!r} on this box.")


class ConflictError(ParaphError):
    """The record is not one of which that can be asked, or no longer."""


class AuditTrail:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._clock = Clock(database)

    def append(self, draft: Record, picture: bytes | None = None) -> Record:
        """Gives the draft its ID, time and place in the chain. It is on disk when the outermost transaction ends."""
        with self._database.writing() as connection:
            chain, last, previous = connection.execute("SELECT id, last_sequence, last_hash FROM chain").fetchone()
            record = dataclasses.replace(
                draft,
                id=f"{last + 1:06}-{os.urandom(5).hex()}",
                at=timestamp(),
                clock_trusted=self._clock.trusted(),
                release=__version__,
                ink_hash=digest(picture) if picture else "",
                chain=chain,
                sequence=last + 1,
                previous=previous,
            )
            now = self._clock.now()
            concerns = f"{record.kind} {record.concerns}" if record.concerns else None
            row = (record.sequence, record.id, now, record.writer, record.decision, record.milliseconds, concerns)
            connection.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*row, record.to_bytes()))
            connection.execute("UPDATE chain SET last_sequence = ?, last_hash = ?", (record.sequence, record.hash))
            if picture:
                connection.execute(
                    "INSERT INTO pictures VALUES (?, ?, ?, ?)", (record.sequence, record.writer, now, picture)
                )
        return record

    def _select(self, clause: str, *values: object) -> list[Record]:
        with self._database.reading() as connection:
            rows = connection.execute(f"SELECT CAST(body AS BLOB) FROM records {clause}", values).fetchall()
        return [Record.from_bytes(body) for (body,) in rows]

    def records(self, *, writer: str | None = None, newest_first: bool = False) -> Iterator[Record]:
        """In batches: a reader that lingers, as at a pager, would keep the journal from being emptied."""
        beyond, order, place = ("<", "DESC", 2**62) if newest_first else (">", "ASC", 0)
        query = f"""
            SELECT sequence, CAST(body AS BLOB) FROM records
            WHERE sequence {beyond} ?1 AND (?2 IS NULL OR writer = ?2) ORDER BY sequence {order} LIMIT 500
        """
        while True:
            with self._database.reading() as connection:
                rows = connection.execute(query, (place, writer)).fetchall()
            if not rows:
                return
            place = rows[-1]["sequence"]
            yield from (Record.from_bytes(body) for _, body in rows)

    def record(self, record_id: str) -> Record:
        found = self._select("WHERE id = ?", record_id)
        if not found:
            raise UnknownRecordError(record_id)
        return found[0]

    def sequel(self, kind: str, record: Record) -> Record | None:
        """The "resolution" or "offer" that followed a verification. There is at most one of each."""
        return next(iter(self._select("WHERE concerns = ?", f"{kind} {record.id}")), None)

    def open_reviews(self, days: float, most: int) -> list[Record]:
        """The newest first."""
        clause = """
            r WHERE time > ? AND decision = 'review'
            AND NOT EXISTS (SELECT 1 FROM records WHERE concerns = 'resolution ' || r.id) ORDER BY time DESC LIMIT ?
        """
        return self._select(clause, self._clock.now() - days * DAY, most)

    def verdicts_since(self, start: float) -> Iterator[tuple[float, str, float]]:
        """The time, decision and milliseconds of each verification."""
        with self._database.reading() as connection:
            query = "SELECT time, decision, milliseconds FROM records WHERE time >= ? AND milliseconds IS NOT NULL"
            yield from connection.execute(query, (start,))

    def picture(self, record: Record) -> bytes | None:
        """The clean ink, for `Signature.from_png`; None where there was none, or it has expired or been erased."""
        with self._database.reading() as connection:
            row = connection.execute("SELECT png FROM pictures WHERE sequence = ?", (record.sequence,)).fetchone()
        return bytes(row[0]) if row else None

    def backlog(self) -> int:
        with self._database.reading() as connection:
            return int(connection.execute("SELECT last_sequence - uploaded FROM chain").fetchone()[0])

    def mark_uploaded(self, sequence: int) -> None:
        """The server has everything up to this record. A lower number than before has the rest sent again."""
        with self._database.writing() as connection:
            connection.execute("UPDATE chain SET uploaded = max(pruned_sequence, min(last_sequence, ?))", (sequence,))

    def start_new_chain(self, note: str) -> None:
        """After a restore, when the server may already hold other records under the numbers to come."""
        with self._database.writing() as connection:
            connection.execute("UPDATE chain SET id = lower(hex(randomblob(8)))")
            self.append(Record(kind="restore", note=note, via="command"))

    def forget(self, writer: str) -> None:
        """Erases all that shows a writer's signature. Their records stay. `Database.scrub` should follow."""
        with self._database.writing() as connection:
            for table in ("pictures", "accepted", "failures", "proposals"):
                connection.execute(f"DELETE FROM {table} WHERE writer = ?", (writer,))

    def prune(self, picture_days: float, record_days: float) -> None:
        """Pictures go when their time is up; records only if the server has them as well."""
        with self._database.writing() as connection:
            now = self._clock.keep()
            kept, past = picture_days * DAY, "FROM pictures WHERE time <= ?1 - ?2"
            for table in ("pictures", "records"):  # a time in the future came from a wrong clock: count from today
                connection.execute(f"UPDATE {table} SET time = ?1 WHERE time > ?1", (now,))
            connection.execute(f"DELETE FROM accepted WHERE sequence IN (SELECT sequence {past})", (now, kept))
            expired = connection.execute(f"DELETE {past}", (now, kept))
            connection.execute("DELETE FROM retries WHERE abs(? - time) > ?", (now, _RETRY_DAYS * DAY))
            # Only from the start of the chain, so that what is left can still be checked.
            query = """
                SELECT sequence, CAST(body AS BLOB) FROM records WHERE sequence < coalesce(
                    (SELECT sequence FROM records WHERE sequence <= (SELECT uploaded FROM chain) AND +time > ?
                     ORDER BY sequence LIMIT 1),
                    (SELECT uploaded + 1 FROM chain))
                ORDER BY sequence DESC LIMIT 1
            """
            for last, body in connection.execute(query, (now - record_days * DAY,)).fetchall():
                connection.execute("DELETE FROM records WHERE sequence <= ?", (last,))
                connection.execute("UPDATE chain SET pruned_sequence = ?, pruned_hash = ?", (last, digest(body)))
        if expired.rowcount:  # out of the file itself, but without making a check wait as `scrub` could
            with self._database.reading() as connection:
                connection.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def check(self) -> tuple[Link, list[str]]:
        """The end of the chain, and a sentence for each fault in it or in its pictures."""
        faults: list[str] = []
        rows = """
            SELECT sequence, id, r.writer, decision, CAST(body AS BLOB), CAST(png AS BLOB)
            FROM records r LEFT JOIN pictures USING (sequence) ORDER BY sequence
        """

        def readable() -> Iterator[Record]:
            for sequence, *filed_under, body, png in connection.execute(rows):
                try:
                    record = Record.from_bytes(body)
                except DamagedRecordError as error:
                    faults.append(f"Record {sequence} cannot be read. {error}")
                    continue
                if (sequence, *filed_under) != (record.sequence, record.id, record.writer, record.decision):
                    faults.append(f"Record {sequence} has been altered: it differs from its index entry.")
                if png is not None and digest(png) != record.ink_hash:
                    faults.append(f"The picture of record {sequence} has been altered.")
                yield record

        with self._database.reading() as connection:
            connection.execute("BEGIN")  # one view, though the service may be adding records
            with connection:
                _, last, last_hash, pruned, pruned_hash, _ = connection.execute("SELECT * FROM chain").fetchone()
                breaks = list(breaks_in(readable(), Link(pruned, pruned_hash), Link(last, last_hash)))
        return Link(last, last_hash), faults + breaks
