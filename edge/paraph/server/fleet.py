"""The boxes: inviting, pairing, grouping and revoking them, and what they last said of their health."""

import os
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from paraph.protocol.errors import SyncError
from paraph.protocol.pages import Health
from paraph.protocol.pairing import Offer, Token, Welcome, written
from paraph.protocol.records import digest
from paraph.protocol.wire import packed, unpacked
from paraph.server.core import DEFAULT_GROUP, Change, Server, plain, written_time
from paraph.server.errors import ConflictError, NotFoundError
from paraph.server.sites import known_groups
from paraph.server.tables import Row, device_groups, devices, state
from paraph.writers.identity import normalised_id

TOKEN_HOURS = 24
_QUIET_SECONDS = 15 * 60


class Device(NamedTuple):
    name: str
    state: str  # "invited", "expired", "revoked", "quiet" or "online"
    groups: list[str]
    seen_at: float | None
    version: str | None
    writers: int | None
    backlog: int | None
    faults: list[str]
    flaws: int  # in its audit trail, and not yet acknowledged

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"seen_at": self.seen_at and written_time(self.seen_at)}


def device_named(db: Connection, name: str) -> Row:
    device = db.execute(select(devices).where(devices.c.name == normalised_id(name, "A box's name"))).first()
    if device is None:
        raise NotFoundError(f"There is no box {name!r}.")
    return device


def groups_of(db: Connection, device: str) -> list[str]:
    return sorted(db.scalars(select(device_groups.c.name).where(device_groups.c.device == device)))


def _put_in(change: Change, device: str, groups: Sequence[str]) -> str:
    names = known_groups(change.db, groups or [DEFAULT_GROUP])
    change.db.execute(device_groups.delete().where(device_groups.c.device == device))
    change.db.execute(device_groups.insert(), [{"device": device, "name": name} for name in names])
    return ", ".join(names)


def add_device(
    server: Server, name: str, groups: Sequence[str] = (), *, hours: float = TOKEN_HOURS, again: bool = False
) -> str:
    """Gives the pairing token. With `again`, a box of that name works on until the token is used."""
    name, secret = normalised_id(name, "A box's name"), os.urandom(16)
    invitation = {"invitation": digest(secret), "invited_until": time.time() + hours * 3600}
    with server.changing() as change:
        device = change.db.scalar(select(devices.c.id).where(devices.c.name == name))
        if device and not again:
            raise ConflictError(f"There is already a box {name!r}: say --again for a new token.")
        if device:
            change.db.execute(devices.update().where(devices.c.id == device).values(invitation))
        else:
            change.db.execute(devices.insert(), {"id": (device := os.urandom(8).hex()), "name": name} | invitation)
        change.log("invited box", name, _put_in(change, device, groups or groups_of(change.db, device)))
    return written(Token(server.url, server.keys.trust, secret))


def welcome(server: Server, offer: Offer) -> Welcome:
    """The token is spent, but the box that spent it may ask again."""
    credential = digest(offer.credential.encode())
    with server.changing() as change:
        device = change.db.execute(select(devices).where(devices.c.invitation == digest(offer.secret))).first()
        if device and device.credential == credential:
            return Welcome(device.id, device.name)
        if device is None or device.invited_until is None or len(offer.credential) < 32:
            raise SyncError("bad_token", "The pairing token has been used, withdrawn or replaced.")
        if device.invited_until < time.time():
            raise SyncError("bad_token", "The pairing token has expired.")
        paired = {"credential": credential, "invited_until": None, "health": None, "seen_at": time.time()}
        change.db.execute(devices.update().where(devices.c.id == device.id).values(paired))
        change.actor = f"box:{device.name}"
        change.log("paired", device.name)
    return Welcome(device.id, device.name)


def by_credential(server: Server, credential: str) -> Row:
    with server.reading() as db:
        device = db.execute(select(devices).where(devices.c.credential == digest(credential.encode()))).first()
    if device is None:
        raise SyncError("revoked", "The server does not know this box's credential: it was revoked or replaced.")
    return device


def move_device(server: Server, name: str, groups: Sequence[str]) -> None:
    with server.changing() as change:
        device = device_named(change.db, name)
        change.log("moved box", device.name, _put_in(change, device.id, groups))


def revoke_device(server: Server, name: str) -> None:
    with server.changing() as change:
        device = device_named(change.db, name)
        revoked = {"credential": None, "invitation": None, "invited_until": None}
        change.db.execute(devices.update().where(devices.c.id == device.id).values(revoked))
        change.log("revoked box", device.name)


def acknowledge_flaws(server: Server, name: str) -> None:
    """Clears the notice on the fleet's page, so that a new flaw stands out."""
    with server.changing() as change:
        device = device_named(change.db, name)
        change.db.execute(devices.update().where(devices.c.id == device.id).values(flaws=0))
        change.log("acknowledged flaws", device.name, str(device.flaws))


def begin_epoch(change: Change, after: int = 0) -> None:
    """Has every box take the server's data as it now is, though it be older than theirs."""
    epoch = max(change.db.execute(select(state.c.epoch)).scalar_one(), after, int(time.time())) + 1
    change.db.execute(state.update().values(epoch=epoch))


def resync(server: Server) -> None:
    with server.changing() as change:
        begin_epoch(change)
        change.log("had every box sync afresh")


def note_health(server: Server, device: Row, health: Health) -> None:
    faults = [plain(fault, 300) for fault in health.faults[:10]]
    health = health._replace(version=plain(health.version, 40), faults=faults)
    known = unpacked(Health, device.health).faults if device.health else ()
    with server.changing() as change:
        change.db.execute(
            devices.update().where(devices.c.id == device.id).values(seen_at=time.time(), health=packed(health))
        )
        if not known:  # a fault whose wording holds a figure would otherwise be logged at every poll
            for fault in faults:
                change.log("reported a fault", device.name, fault)


def list_devices(server: Server) -> list[Device]:
    groups = defaultdict(list)
    with server.reading() as db:
        for device, name in db.execute(select(device_groups).order_by(device_groups.c.name)):
            groups[device].append(name)
        return [_described(row, groups[row.id]) for row in db.execute(select(devices).order_by(devices.c.name))]


def _described(row: Row, groups: list[str]) -> Device:
    if row.credential:
        standing = "online" if time.time() - row.seen_at < _QUIET_SECONDS else "quiet"
    else:
        standing = "revoked" if not row.invitation else "invited" if row.invited_until > time.time() else "expired"
    faults = [f"Its audit trail has flaws: {row.flaws}. The history shows where."] if row.flaws else []
    if not row.health:
        return Device(row.name, standing, groups, row.seen_at, None, None, None, faults, row.flaws)
    health = unpacked(Health, row.health)
    if health.overridden:
        faults.append(f"Local writers overridden by central ones: {health.overridden}.")
    return Device(row.name, standing, groups, row.seen_at, *health[:3], [*health.faults, *faults], row.flaws)
