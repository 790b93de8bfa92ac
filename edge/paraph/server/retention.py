"""Deleting what has been kept for long enough, by the server's clock, unless a legal hold covers it."""

import time
from typing import Any

from sqlalchemy import Column, ColumnElement, select, tuple_

from paraph.server.accounts import close_drafts
from paraph.server.core import Server
from paraph.server.history import DAY
from paraph.server.tables import devices, drafts, events, holds, pictures, records, retired_models

_AT_A_TIME = 2000  # rows; boxes and officers get their turn in between


def prune(server: Server, now: float | None = None) -> dict[str, int]:
    """Gives the number of rows that went from each table."""
    now, days = now or time.time(), server.settings.server
    oldest = now - days.record_days * DAY
    counts = {
        writer.table.name: _delete(server, writer, expired)
        for writer, expired in (
            (pictures.c.writer, pictures.c.received_at < max(now - days.picture_days * DAY, oldest)),
            (records.c.writer, records.c.received_at < oldest),
            (retired_models.c.account, retired_models.c.retired_at < oldest),
            (events.c.subject, events.c.at < oldest),
        )
    }
    with server.changing() as change:
        abandoned = drafts.c.device.is_(None) & (drafts.c.at < now - DAY)
        counts["uploads"] = close_drafts(change, abandoned)
        change.db.execute(drafts.delete().where(abandoned | (~drafts.c.waiting & (drafts.c.at < oldest))))
        if any(counts.values()):
            change.log("pruned", detail=", ".join(f"{name}: {count}" for name, count in counts.items() if count))
    server.database.scrub()
    return counts


def _delete(server: Server, writer: Column[Any], expired: ColumnElement[bool]) -> int:
    table, total = writer.table, 0
    some = select(*table.primary_key).where(expired, writer.not_in(select(holds.c.account))).limit(_AT_A_TIME)
    delete = table.delete().where(tuple_(*table.primary_key).in_(some))
    while True:
        with server.database.writing() as db:
            if table is records:  # so that the gap is not taken for tampering
                gone = db.execute(delete.returning(records.c.device, records.c.sequence)).all()
                for device, last in dict(sorted(gone)).items():
                    behind = devices.update().where(devices.c.id == device, devices.c.pruned_sequence < last)
                    db.execute(behind.values(pruned_sequence=last))
                count = len(gone)
            else:
                count = db.execute(delete).rowcount
        total += count
        if count < _AT_A_TIME:
            return total
