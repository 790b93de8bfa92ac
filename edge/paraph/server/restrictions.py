"""Who is shut out and who is let in, carried over a restore: going back to a backup must undo neither."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, select

from paraph.protocol.pages import CLERK
from paraph.server.accounts import SIGNER_ERASED, erase_account, erase_signer
from paraph.server.core import Change, audiences_of
from paraph.server.sites import group_names
from paraph.server.tables import (
    accounts,
    device_groups,
    devices,
    erasures,
    events,
    groups,
    holds,
    signers,
    state,
    tokens,
    users,
)

_UPLOADED = {"last_sequence": 0, "last_hash": None, "pruned_sequence": 0, "flaws": 0}


class Restrictions(NamedTuple):
    erased: Sequence[str]
    erased_signers: Sequence[tuple[str, str]]
    suspended: Sequence[str]
    suspended_signers: Sequence[tuple[str, str]]
    access: dict[Table, list[dict[str, Any]]]
    clerks: dict[str, list[str]]
    risk: str | None


def restrictions_in(db: Connection) -> Restrictions:
    back = select(signers.c.name).where(signers.c.account == events.c.subject, signers.c.name == events.c.detail)
    gone = select(events.c.subject, events.c.detail).where(events.c.action == SIGNER_ERASED, ~back.exists())
    tables = users, tokens, holds, groups, devices, device_groups
    return Restrictions(
        db.scalars(select(erasures.c.account)).all(),
        db.execute(gone).all(),
        db.scalars(select(accounts.c.id).where(accounts.c.suspended)).all(),
        db.execute(select(signers.c.account, signers.c.name).where(signers.c.suspended)).all(),
        {table: [dict(row) for row in db.execute(select(table)).mappings()] for table in tables},
        audiences_of(db, CLERK, db.scalars(select(users.c.name)).all()),
        db.scalar(select(state.c.risk)),
    )


def impose(change: Change, kept: Restrictions) -> None:
    db = change.db
    for writer, signer in kept.erased_signers:
        erase_signer(change, writer, signer)
    emptied = db.scalars(select(accounts.c.id).where(accounts.c.id.not_in(select(signers.c.account))))
    for writer in {*kept.erased, *emptied}.difference(db.scalars(select(erasures.c.account))):
        erase_account(change, writer)
    # Every box is about to sync afresh, so these need no revision of their own.
    for writer in kept.suspended:
        db.execute(accounts.update().where(accounts.c.id == writer).values(suspended=True))
    for writer, signer in kept.suspended_signers:
        db.execute(signers.update().where(signers.c.account == writer, signers.c.name == signer).values(suspended=True))
    _restore_access(change, kept)


def _restore_access(change: Change, kept: Restrictions) -> None:
    db = change.db
    names, older_groups = db.scalars(select(users.c.name)).all(), group_names(db)
    uploaded = {row.id: {name: row._mapping[name] for name in _UPLOADED} for row in db.execute(select(devices))}
    for device in kept.access[devices]:  # so that each box sends again the records that the backup lacks
        device.update(uploaded.get(device["id"], _UPLOADED))
    for table, rows in kept.access.items():
        db.execute(table.delete())
        if rows:
            db.execute(table.insert(), rows)
    for name in set(older_groups).difference(group_names(db)):
        db.execute(groups.insert(), {"name": name})
    for name in {*names, *kept.clerks}:
        change.share(CLERK, name, kept.clerks.get(name, ()))
    db.execute(state.update().values(risk=kept.risk))
