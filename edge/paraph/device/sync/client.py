"""Pairing, and one sync from start to end."""

import json
import os
import secrets
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from paraph import __version__
from paraph.device.audit import AuditTrail
from paraph.device.clock import Clock
from paraph.device.database import Database
from paraph.device.sync.applying import Applied, apply
from paraph.device.sync.link import Link
from paraph.device.sync.state import Faults, SyncState, sync_state
from paraph.device.sync.uploading import send_proposals, send_records
from paraph.errors import StoreError
from paraph.protocol.errors import SyncError
from paraph.protocol.pages import PROTOCOL, Health, Page, Poll, Position, believed
from paraph.protocol.pairing import Offer, Welcome, read_token
from paraph.protocol.records import digest
from paraph.protocol.trust import Signed, Trust
from paraph.protocol.wire import packed, unpacked

Step = TypeVar("Step")

_OVERRIDDEN = """
    SELECT DISTINCT writer FROM specimens WHERE EXISTS (SELECT 1 FROM writers WHERE id = writer AND origin = 'central')
"""
_FORGET_SENT_PROPOSALS = "DELETE FROM proposals WHERE pictures IS NULL"


class Outcome(NamedTuple):
    updated: int
    dropped: int
    uploaded: int
    proposed: int
    overridden: list[str]  # local writers that stand behind a central one


class StoppedError(Exception):
    """The service is shutting down. The next sync goes on from where this one got to."""


def pair(database: Database, token: str, *, replace: bool = False) -> SyncState:
    """What an earlier server sent stays in use until the first sync with this one is complete."""
    url, trust, secret = read_token(token)
    if (before := sync_state(database)) and not replace:
        raise SyncError("already_paired", f"This box is already paired with {before.server}, as {before.name!r}.")
    with database.writing() as connection:
        attempt = (digest(secret), secrets.token_urlsafe(24))
        connection.execute("INSERT OR IGNORE INTO pairing_attempts VALUES (?, ?)", attempt)
        kept = connection.execute("SELECT credential FROM pairing_attempts WHERE token_digest = ?", attempt[:1])
        credential = kept.fetchall()[0][0]
    with Link(url, trust) as link:
        device, name = unpacked(Welcome, link.post("pair", packed(Offer(secret, credential))))
    with database.writing() as connection:
        connection.execute("DELETE FROM pairing_attempts")
        connection.execute(_FORGET_SENT_PROPOSALS)
        connection.execute(
            "REPLACE INTO pairing (only, server, name, paired_at, risk, device, credential, trust) "
            "VALUES (1, ?, ?, ?, ?, ?, ?, ?)",
            (url, name, Clock(database).keep(), before and before.risk, device, credential, packed(link.trust)),
        )
    state = sync_state(database)
    assert state is not None
    return state


def sync(database: Database, health: Faults | None = None, stopping: Callable[[], bool] = bool) -> Outcome:
    """Changes come first, since one of them may be a suspension. A fault is stored, reported and raised."""
    pairing = _pairing(database)
    with Link(pairing["server"], unpacked(Trust, pairing["trust"]), pairing["credential"]) as link:
        run = _Run(database, link, pairing["credential"], health or tuple, stopping)
        try:
            try:
                return run.whole()
            except StoreError as error:
                raise SyncError("store", str(error)) from error
        except SyncError as error:
            run.report(error)
            raise


def _pairing(database: Database) -> sqlite3.Row:
    with database.reading() as connection:
        row: sqlite3.Row | None = connection.execute("SELECT * FROM pairing").fetchone()
    if row is None:
        raise SyncError("not_paired", "This box is not paired with a server.")
    return row


def _position(pairing: sqlite3.Row) -> Position | None:
    return unpacked(Position, pairing["position"]) if pairing["position"] else None


def _poll(position: Position | None, health: Health | None = None) -> Poll:
    return Poll(PROTOCOL, os.urandom(16), position, health)


class _Run(NamedTuple):
    database: Database
    link: Link
    credential: str
    faults: Faults
    stopping: Callable[[], bool]

    def whole(self) -> Outcome:
        earlier = json.loads(_pairing(self.database)["fault"] or "[]")
        try:
            pages = list(self._until_stopped(self._pull(self._health(earlier[1:2]))))
        finally:
            self._scrub()
        updated, dropped = sum(page.updated for page in pages), sum(page.dropped for page in pages)
        uploaded = sum(self._until_stopped(send_records(self.database, self.link)))
        proposed = sum(self._until_stopped(send_proposals(self.database, self.link)))
        if earlier:
            with self.database.writing() as connection:
                connection.execute("UPDATE pairing SET fault = NULL")
        if updated or dropped or uploaded or earlier:
            self.link.post("health", packed(self._health([])))
        return Outcome(updated, dropped, uploaded, proposed, self._overridden())

    def report(self, error: SyncError) -> None:
        """As far as can be: the fault may be the very disk, or the very network."""
        with suppress(StoreError), self.database.writing() as connection:
            fault = json.dumps([error.code, error.message, error.remedy])
            connection.execute("UPDATE pairing SET fault = ? WHERE credential = ?", (fault, self.credential))
        if error.code not in ("unreachable", "revoked", "certificate"):
            with suppress(StoreError, SyncError):
                self.link.post("health", packed(self._health([error.message])))

    def _until_stopped(self, steps: Iterator[Step]) -> Iterator[Step]:
        for step in steps:
            if self.stopping():
                raise StoppedError
            yield step

    def _pull(self, health: Health) -> Iterator[Applied]:
        pairing = _pairing(self.database)
        poll = _poll(_position(pairing), health)
        while True:
            page = self._page(pairing["device"], packed(poll))
            asked, poll = poll.position, _poll(page.position)
            if page.more:
                self.link.post_ahead("page", packed(poll))
            with self.database.writing() as connection:
                pairing = _pairing(self.database)
                if pairing["credential"] != self.credential:
                    raise SyncError("revoked", "This box was paired afresh during the sync.")
                if _position(pairing) != asked:  # another process has applied this page, or a later one
                    poll = _poll(_position(pairing))
                    continue
                if asked and asked.epoch != page.position.epoch:  # a restored server may have lost them
                    connection.execute(_FORGET_SENT_PROPOSALS)
                if self.link.trust.serial > unpacked(Trust, pairing["trust"]).serial:
                    connection.execute("UPDATE pairing SET trust = ?", (packed(self.link.trust),))
                applied = apply(self.database, page)
            yield applied
            if applied.complete:
                return

    def _page(self, device: str, request: bytes) -> Page:
        message = unpacked(Signed, self.link.post("page", request))
        if message.serial > self.link.trust.serial:
            self.link.learn_keys()
        return believed(message, self.link.trust, device, request)

    def _scrub(self) -> None:
        if _pairing(self.database)["scrub_due"] and self.database.scrub():
            with self.database.writing() as connection:
                connection.execute("UPDATE pairing SET scrub_due = 0")

    def _overridden(self) -> list[str]:
        with self.database.reading() as connection:
            return [writer for (writer,) in connection.execute(_OVERRIDDEN)]

    def _health(self, faults: Sequence[str]) -> Health:
        with self.database.reading() as connection:
            (writers,) = connection.execute(
                "SELECT count(DISTINCT id) FROM writers WHERE origin = 'central'"
            ).fetchone()
        backlog = AuditTrail(self.database).backlog()
        return Health(__version__, writers, backlog, len(self._overridden()), [*faults, *self.faults()] or ())
