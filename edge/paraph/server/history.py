"""Searching what the boxes recorded and what was changed here, and the evidence for one transaction."""

import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, select, true

from paraph.errors import InvalidValueError
from paraph.protocol.records import COLUMNS, Record, digest
from paraph.server.core import Server, plain, written_time
from paraph.server.errors import NotFoundError
from paraph.server.intake import record_in
from paraph.server.tables import Row, devices, events, pictures, records, retired_models, signers
from paraph.web.spreadsheet import csv_lines
from paraph.writers.identity import normalised_id

DAY = 24 * 3600
_RECORDS = select(records, devices.c.name).join(devices, devices.c.id == records.c.device)


class Query(NamedTuple):
    """As typed; what is empty matches all. Days are in UTC, and both are included."""

    writer: str = ""
    box: str = ""
    decision: str = ""
    clerk: str = ""
    reference: str = ""  # or a record's ID
    since: str = ""
    until: str = ""
    flawed: str = ""


class Entry(NamedTuple):
    number: int
    hash: str
    box: str
    received_at: float
    flaw: str
    record: Record

    def to_dict(self) -> dict[str, Any]:
        return {
            "box": self.box,
            "received_at": written_time(self.received_at),
            "flaw": self.flaw,
        } | self.record.to_dict()


class Evidence(NamedTuple):
    entry: Entry
    sequels: list[Entry]  # a clerk's resolution, or an offer as a specimen
    picture: bytes | None
    model: bytes | None


def _entry(row: Row) -> Entry:
    return Entry(row.number, row.hash, row.name, row.received_at, row.flaw, record_in(row.body, row.sequence))


def _midnight(day: str) -> float:
    try:
        return datetime.combine(date.fromisoformat(day.strip()), datetime.min.time(), UTC).timestamp()
    except ValueError:
        raise InvalidValueError(f"A day is written YYYY-MM-DD, not {day!r}.") from None


def _matching(query: Query) -> ColumnElement[bool]:
    given = {name: normalised_id(text, f"The {name}") for name, text in query._asdict().items() if text.strip()}
    exact = {
        "writer": records.c.writer,
        "box": devices.c.name,
        "decision": records.c.decision,
        "clerk": records.c.clerk,
    }
    conditions = [column == given[name] for name, column in exact.items() if name in given]
    if reference := given.get("reference"):
        conditions.append((records.c.reference == reference) | (records.c.id == reference))
    if "flawed" in given:
        conditions.append(records.c.flaw != "")
    if given.keys() & {"since", "until"}:
        start = _midnight(given.get("since", "0001-01-01"))
        end = _midnight(given.get("until", "9999-12-31")) + DAY - 0.001
        # A box whose clock was not trusted may be years out, so the day that its record arrived counts too.
        arrived = ~records.c.clock_trusted & records.c.received_at.between(start, end)
        conditions.append(records.c.at.between(start, end) | arrived)
    return and_(true(), *conditions)


def search(server: Server, query: Query, before: int | None = None, most: int = 50) -> list[Entry]:
    """The latest to arrive come first."""
    found = _RECORDS.where(_matching(query), records.c.number < before if before else true())
    with server.reading() as db:
        return [_entry(row) for row in db.execute(found.order_by(records.c.number.desc()).limit(most))]


def everything(server: Server, query: Query) -> Iterator[Entry]:
    """In short transactions, so that a slow download holds nothing up."""
    before = None
    while entries := search(server, query, before, 1000):
        yield from entries
        before = entries[-1].number


def exported(server: Server, query: Query) -> Iterator[str]:
    _matching(query)  # a bad query is refused before the first line is sent
    with server.changing() as change:
        change.log(
            "exported history",
            query.writer.strip() and normalised_id(query.writer),
            " ".join(f"{k}={v}" for k, v in query._asdict().items() if v),
        )
    rows = ([it.box, written_time(it.received_at), it.flaw, *it.record.to_row()] for it in everything(server, query))
    return csv_lines(["box", "received_at", "flaw", *COLUMNS], rows)


def evidence(server: Server, record_id: str) -> Evidence:
    """By its ID, or by its hash where a flawed trail has two of one ID."""
    named = plain(record_id)
    with server.reading() as db:
        query = _RECORDS.where((records.c.id == named) | (records.c.hash == named)).order_by(records.c.number)
        row = db.execute(query).first()
        if row is None:
            raise NotFoundError(f"There is no record {named!r}. Its box may not have uploaded it yet.")
        entry = _entry(row)
        sequels = db.execute(_RECORDS.where(records.c.concerns == row.id, records.c.device == row.device))
        picture = db.scalar(select(pictures.c.png).where(pictures.c.hash == row.hash))
        return Evidence(entry, list(map(_entry, sequels)), picture, _model(db, entry.record))


def _model(db: Connection, record: Record) -> bytes | None:
    for table in (signers, retired_models):
        query = select(table.c.model).where(table.c.account == record.writer, table.c.version == record.model_version)
        if model := db.scalar(query):
            return bytes(model)
    return None


def evidence_file(server: Server, record_id: str) -> bytes:
    """A ZIP file. Each part can be checked against the hash that the record gives for it."""
    entry, sequels, picture, model = evidence(server, record_id)
    record = entry.record
    parts = {"record.json": record.to_bytes(), "picture.png": picture, "model.msgpack": model}
    parts |= {f"sequel-{number}.json": sequel.record.to_bytes() for number, sequel in enumerate(sequels, 1)}
    summary = {
        "format": 1,
        "server": server.url,
        "record": entry.to_dict(),
        "sequels": [sequel.to_dict() for sequel in sequels],
        "picture_matches_record": digest(picture) == record.ink_hash if picture else None,
        "model_matches_record": digest(model).startswith(record.model_version) if model else None,
        "missing": [name for name, data in parts.items() if data is None],
        "sha256": {name: digest(data) for name, data in parts.items() if data},
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("summary.json", json.dumps(summary, indent=2, ensure_ascii=False))
        for name, data in parts.items():
            if data:
                archive.writestr(name, data)
    with server.changing() as change:
        change.log("exported evidence", record.writer[:300], record.id)
    return file.getvalue()


def changes(server: Server, subject: str = "", before: int | None = None, most: int = 50) -> Sequence[Row]:
    """Who changed what, the latest first. `subject` is a writer, box, user or actor."""
    query = select(events).where(events.c.id < before if before else true())
    if subject.strip():
        named = normalised_id(subject, "A name")
        query = query.where((events.c.subject == named) | (events.c.actor == named))
    with server.reading() as db:
        return db.execute(query.order_by(events.c.id.desc()).limit(most)).all()
