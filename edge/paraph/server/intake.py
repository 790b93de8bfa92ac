"""Taking in a box's audit records, each once, and noting where its hash chain does not hold."""

import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, select

from paraph.protocol.records import MOST_BYTES, NO_RECORD, DamagedRecordError, Record, digest
from paraph.protocol.uploads import Entry
from paraph.server.accounts import erased_among
from paraph.server.core import Server
from paraph.server.tables import Row, devices, pictures, records

_SEARCHED = ("id", "chain", "writer", "decision", "clerk", "reference", "concerns")


def record_in(body: bytes, sequence: int) -> Record:
    """What cannot be read is kept all the same, and shown as such."""
    try:
        return Record.from_bytes(body)
    except DamagedRecordError:
        return Record(id=f"damaged-{digest(body)[:12]}", kind="damaged", decision="damaged", sequence=sequence)


def columns_of(record: Record) -> dict[str, Any]:
    try:
        at = datetime.fromisoformat(record.at).astimezone(UTC).timestamp()
    except (ValueError, OverflowError):
        at = 0
    searched = {name: getattr(record, name)[:300] for name in _SEARCHED}  # PostgreSQL indexes no long text
    return searched | {"sequence": record.sequence, "at": at, "clock_trusted": record.clock_trusted}


def receive(server: Server, device: Row, entries: Sequence[Entry]) -> None:
    if not entries:
        return
    now, hashes = time.time(), [digest(entry.record) for entry in entries]
    read = [record_in(entry.record, entry.sequence) for entry in entries]
    with server.changing() as change:
        db = change.db
        wanted = [*hashes, *{record.previous for record in read}.difference(hashes)]
        held = dict(db.execute(select(records.c.hash, records.c.sequence).where(records.c.hash.in_(wanted))).all())
        numbered = records.c.device == device.id, records.c.sequence.in_([record.sequence for record in read])
        places = {
            (chain, number)
            for chain, number in db.execute(select(records.c.chain, records.c.sequence).where(*numbered))
        }
        erased = erased_among(db, {record.writer for record in read})
        rows, kept = [], []
        for entry, hashed, record in zip(entries, hashes, read, strict=True):
            if hashed in held:
                continue
            flaw = _flaw(record, entry, held, places, device.pruned_sequence)
            held[hashed] = record.sequence
            places.add((record.chain, record.sequence))
            columns = columns_of(record) | {"hash": hashed, "received_at": now}
            rows.append(columns | {"device": device.id, "flaw": flaw, "body": entry.record[: 2 * MOST_BYTES]})
            if entry.picture and record.writer not in erased and server.settings.server.picture_days:
                kept.append(
                    {name: columns[name] for name in ("hash", "writer", "received_at")}
                    | {"signer": record.signer, "png": entry.picture}
                )
        for table, new in ((records, rows), (pictures, kept)):
            if new:
                db.execute(table.insert(), new)
        flawed = [row for row in rows if row["flaw"]]
        if flawed:
            change.log("sent a flawed audit trail", device.name, f"Record {flawed[0]['sequence']}: {flawed[0]['flaw']}")
        end = {"last_sequence": entries[-1].sequence, "last_hash": hashes[-1], "flaws": devices.c.flaws + len(flawed)}
        db.execute(devices.update().where(devices.c.id == device.id).values(end))


def _flaw(record: Record, entry: Entry, held: dict[str, int], places: set[tuple[str, int]], pruned: int) -> str:
    if record.kind == "damaged":
        return "It cannot be read."
    if (record.chain, record.sequence) in places:
        return "The box has sent another record under this number: its trail was rewritten or put back."
    before = 0 if record.previous == NO_RECORD else held.get(record.previous)
    if before != record.sequence - 1 and not 1 < record.sequence <= pruned + 1:
        return "The record before it is missing or was altered."
    if entry.picture and digest(entry.picture) != record.ink_hash:
        return "Its picture was altered."
    return ""


def check(server: Server) -> Iterator[str]:
    """A sentence for each flaw: those seen on arrival, and whatever has been done to the database since."""
    with server.reading() as db:
        for device in db.execute(select(devices).order_by(devices.c.name)).all():
            query = select(records, pictures.c.png).outerjoin(pictures, pictures.c.hash == records.c.hash)
            query = query.where(records.c.device == device.id).order_by(records.c.sequence)
            last = NO_RECORD
            for row in db.execute(query.execution_options(yield_per=200)):
                if flaw := row.flaw or _tampering(db, row, last, device.pruned_sequence):
                    yield f"{device.name}, record {row.sequence}: {flaw}"
                last = row.hash
            if device.last_sequence > device.pruned_sequence and not _is_held(db, device.last_hash):
                yield f"{device.name}, record {device.last_sequence}: It has been removed from the server."


def _is_held(db: Connection, hashed: str) -> bool:
    return db.scalar(select(records.c.number).where(records.c.hash == hashed)) is not None


def _tampering(db: Connection, row: Row, last: str, pruned: int) -> str:
    record = record_in(row.body, row.sequence)
    if digest(row.body) != row.hash or any(row._mapping[name] != it for name, it in columns_of(record).items()):
        return "It has been altered on the server."
    if row.png and digest(row.png) != record.ink_hash:
        return "Its picture has been altered on the server."
    if record.previous != last and row.sequence > pruned + 1 and not _is_held(db, record.previous):
        return "The record before it has been removed from the server."
    return ""
