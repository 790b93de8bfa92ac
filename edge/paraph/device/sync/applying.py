"""Putting a page that has been believed into the box's store: all of it, or none."""

import shutil
import sqlite3
from typing import NamedTuple

from paraph.device.audit import AuditTrail
from paraph.device.clerks import Clerks
from paraph.device.clock import Clock
from paraph.device.database import Database
from paraph.device.proposals import Proposals
from paraph.errors import StoreError
from paraph.protocol.pages import ACCOUNT, CLERK, FORM, PROPOSAL, Page, Removal
from paraph.protocol.records import digest
from paraph.protocol.wire import packed

_HELD = {ACCOUNT: ("writers", "id"), CLERK: ("clerks", "name"), FORM: ("forms", "name")}
_MOST_RESERVE = 64 * 2**20
_SWEPT_AT_A_TIME = 160  # a verdict may be waiting for the store
_SWEEP = "DELETE FROM unconfirmed WHERE (kind, key) IN (SELECT * FROM unconfirmed LIMIT ?) RETURNING kind, key"


class Applied(NamedTuple):
    updated: int
    dropped: int
    complete: bool


def apply(database: Database, page: Page) -> Applied:
    with database.writing() as connection:
        _check_room(database, connection, page)
        if page.afresh:
            for kind, (table, key) in _HELD.items():
                held = f"SELECT ?, {key} FROM {table} WHERE origin = 'central'"
                connection.execute(f"INSERT OR IGNORE INTO unconfirmed {held}", (kind,))
        replaced = _put(database, connection, page)
        removals = [*page.removals]
        unsent = [] if page.more else connection.execute(_SWEEP, (_SWEPT_AT_A_TIME,)).fetchall()
        removals += [Removal(*row) for row in unsent]
        if complete := not page.more and len(unsent) < _SWEPT_AT_A_TIME:
            _finish(database, connection, page)
        dropped = sum(_remove(database, connection, removal) for removal in removals)
        connection.execute(
            "UPDATE pairing SET position = ?, risk = ?, scrub_due = scrub_due OR ?",
            (packed(page.position), page.risk, bool(replaced or removals)),
        )
    return Applied(len(page.accounts), dropped, complete)


def _check_room(database: Database, connection: sqlite3.Connection, page: Page) -> None:
    """New writers must not take the room that the audit trail needs, without which nothing is accepted."""
    disk = shutil.disk_usage(database.path.parent)
    size = sum(len(signer.model) for account in page.accounts for signer in account.signers)
    if disk.free < min(_MOST_RESERVE, disk.total // 10) + 2 * size:  # once in the journal, once in the file
        known = "SELECT 1 FROM writers WHERE id = ? AND origin = 'central'"
        if not all(connection.execute(known, (account.id,)).fetchone() for account in page.accounts):
            raise StoreError("The disk is too full for more writers: what is left is kept for the audit trail.")


def _put(database: Database, connection: sqlite3.Connection, page: Page) -> int:
    """Gives the number of older models that made way."""
    ids = [(account.id,) for account in page.accounts]
    replaced = connection.executemany("DELETE FROM writers WHERE id = ? AND origin = 'central'", ids).rowcount
    connection.executemany(
        "REPLACE INTO writers (origin, id, signer, method, specimens, suspended, enrolled_at, version, model) "
        "VALUES ('central', ?, ?, ?, ?, ?, ?, ?, ?)",
        [(account.id, *signer) for account in page.accounts for signer in account.signers],
    )
    for clerk in page.clerks:
        Clerks(database).put(clerk.name, clerk.pin_hash)
    for name, form in page.forms:
        connection.execute("REPLACE INTO forms VALUES ('central', ?, ?, ?)", (name, digest(form)[:16], form))
    for kind, items in ((ACCOUNT, page.accounts), (CLERK, page.clerks), (FORM, page.forms)):
        connection.executemany("DELETE FROM unconfirmed WHERE kind = ? AND key = ?", [(kind, it[0]) for it in items])
    return replaced


def _remove(database: Database, connection: sqlite3.Connection, removal: Removal) -> bool:
    """Whether a central writer left the box."""
    if removal.kind == PROPOSAL:
        Proposals(database).settle([removal.key])
    if removal.kind not in _HELD:
        return False
    table, column = _HELD[removal.kind]
    key = (removal.key,)
    held = connection.execute(f"DELETE FROM {table} WHERE {column} = ? AND origin = 'central'", key).rowcount
    if removal.kind != ACCOUNT:
        return False
    if removal.erased:
        AuditTrail(database).forget(removal.key)
    if held and removal.erased:
        connection.execute("DELETE FROM writers WHERE id = ?", key)
        connection.execute("DELETE FROM specimens WHERE writer = ?", key)
    elif held:  # a local writer that had been overridden must not come back to life unseen
        connection.execute("UPDATE writers SET suspended = 1 WHERE id = ?", key)
    return bool(held)


def _finish(database: Database, connection: sqlite3.Connection, page: Page) -> None:
    clock = Clock(database)
    clock.compare(page.time)
    connection.execute("UPDATE pairing SET synced_at = ?, server_time = ?", (clock.keep(), page.time))
    # A server that was restored, or is another one, holds fewer records than it once said.
    (uploaded,) = connection.execute("SELECT uploaded FROM chain").fetchone()
    if page.records < uploaded:
        AuditTrail(database).mark_uploaded(page.records)
