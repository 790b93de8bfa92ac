"""How sync stands, for the counter's rules and the status page."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from paraph.device.database import Database

Faults: TypeAlias = Callable[[], Sequence[str]]  # what else is wrong with the box, for the server to show


class Fault(NamedTuple):
    code: str
    message: str
    remedy: str


class SyncState(NamedTuple):
    server: str
    name: str
    paired_at: float
    synced_at: float | None  # the last complete sync, by this box's clock
    server_time: float | None  # the same moment, by the server's
    risk: str | None
    fault: Fault | None


def sync_state(database: Database) -> SyncState | None:
    """None where the box is not paired."""
    with database.reading() as connection:
        row = connection.execute(f"SELECT {', '.join(SyncState._fields)} FROM pairing").fetchone()
    return row and SyncState(*row)._replace(fault=row["fault"] and Fault(*json.loads(row["fault"])))
