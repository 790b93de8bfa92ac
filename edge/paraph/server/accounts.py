"""Accounts as they stand: listing, suspending, moving between groups, holding and erasing them."""

import time
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, select

from paraph.errors import InvalidValueError, UnknownWriterError
from paraph.protocol.pages import ACCOUNT, PROPOSAL
from paraph.server.core import Change, Server, audiences_of, plain
from paraph.server.errors import ConflictError, NotFoundError
from paraph.server.sites import known_groups
from paraph.server.tables import (
    Row,
    accounts,
    drafts,
    erasures,
    holds,
    pictures,
    retired_models,
    scans,
    signers,
    specimens,
)
from paraph.writers.identity import normalised_id

SIGNER_ERASED = "erased signer"


class Signer(NamedTuple):
    """As shown to people, without the model."""

    name: str
    method: str
    specimens: int
    suspended: bool
    enrolled_at: str
    version: str


class Account(NamedTuple):
    writer: str
    suspended: bool
    groups: list[str]
    hold: str | None
    signers: list[Signer]

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"signers": [signer._asdict() for signer in self.signers]}


def signer_name(given: str) -> str:
    """Most accounts have one signer, who needs no name."""
    return normalised_id(given, "A signer's name") if given.strip() else ""


def titled(writer: str, signer: str) -> str:
    return f"{writer!r} ({signer})" if signer else repr(writer)


def list_accounts(server: Server, containing: str = "", after: str = "", most: int = 100) -> list[Account]:
    query = select(accounts).where(accounts.c.id > plain(after)).order_by(accounts.c.id).limit(most)
    if text := plain(containing):
        named = select(signers.c.account).where(signers.c.name.icontains(text, autoescape=True))
        query = query.where(accounts.c.id.icontains(text, autoescape=True) | accounts.c.id.in_(named))
    with server.reading() as db:
        return _described(db, db.execute(query).all())


def account(server: Server, writer: str) -> Account:
    with server.reading() as db:
        return _described(db, [_row(db, writer)])[0]


def _row(db: Connection, writer: str) -> Row:
    row = db.execute(select(accounts).where(accounts.c.id == normalised_id(writer))).first()
    if row is None:
        raise UnknownWriterError(writer)
    return row


def _described(db: Connection, rows: Sequence[Row]) -> list[Account]:
    ids = [row.id for row in rows]
    groups = audiences_of(db, ACCOUNT, ids)
    held = dict(db.execute(select(holds.c.account, holds.c.reason).where(holds.c.account.in_(ids))).all())
    found = {row.id: Account(row.id, row.suspended, groups[row.id], held.get(row.id), []) for row in rows}
    query = select(signers.c.account, *(signers.c[name] for name in Signer._fields)).where(signers.c.account.in_(ids))
    for writer, *signer in db.execute(query.order_by(signers.c.name)):
        found[writer].signers.append(Signer(*signer))
    return list(found.values())


def scan(server: Server, scan_id: str) -> Row:
    with server.reading() as db:
        row = db.execute(select(scans).where(scans.c.id == plain(scan_id))).first()
    if row is None:
        raise NotFoundError("There is no such scan.")
    return row


def _no_signer(writer: str, signer: str) -> NotFoundError:
    return NotFoundError(f"Writer {writer!r} has no signer {signer!r}.")


def suspend(server: Server, writer: str, suspended: bool = True, signer: str | None = None, reason: str = "") -> None:
    """The whole account, or one of its signers."""
    with server.changing() as change:
        writer = _row(change.db, writer).id
        if signer is None:
            change.db.execute(accounts.update().where(accounts.c.id == writer).values(suspended=suspended))
        else:
            one = signers.update().where(signers.c.account == writer, signers.c.name == signer_name(signer))
            if not change.db.execute(one.values(suspended=suspended)).rowcount:
                raise _no_signer(writer, signer)
        change.share(ACCOUNT, writer)
        change.log("suspended" if suspended else "reinstated", writer, ": ".join(filter(None, [signer, reason])))


def move(server: Server, writer: str, groups: Sequence[str]) -> None:
    if not groups:
        raise InvalidValueError("A writer must be in at least one group.")
    with server.changing() as change:
        writer, names = _row(change.db, writer).id, known_groups(change.db, groups)
        change.share(ACCOUNT, writer, names)
        change.log("moved writer", writer, ", ".join(names))


def erased_among(db: Connection, writers: Collection[str]) -> set[str]:
    return set(db.scalars(select(erasures.c.account).where(erasures.c.account.in_(writers))))


def check_not_held(db: Connection, writer: str) -> None:
    if (reason := db.scalar(select(holds.c.reason).where(holds.c.account == writer))) is not None:
        raise ConflictError(f"Writer {writer!r} is under a legal hold ({reason}), so nothing of theirs can be erased.")


def drop_unused_scans(db: Connection, writer: str) -> None:
    used = select(specimens.c.scan).where(specimens.c.account == writer, specimens.c.scan.is_not(None))
    db.execute(scans.delete().where(scans.c.account == writer, scans.c.id.not_in(used)))


def erase(server: Server, writer: str, signer: str | None = None) -> None:
    """Everything that shows the handwriting of the account, or of one of its signers, here and on the boxes."""
    with server.changing() as change:
        writer = _row(change.db, writer).id
        check_not_held(change.db, writer)
        names = set(change.db.scalars(select(signers.c.name).where(signers.c.account == writer)))
        if signer is not None and signer_name(signer) not in names:
            raise _no_signer(writer, signer)
        if signer is None or len(names) == 1:
            erase_account(change, writer)
        else:
            erase_signer(change, writer, signer_name(signer))
    server.database.scrub()


def erase_account(change: Change, writer: str) -> None:
    for column in (
        accounts.c.id,
        pictures.c.writer,
        *(it.c.account for it in (signers, specimens, scans, retired_models, erasures)),
    ):
        change.db.execute(column.table.delete().where(column == writer))
    close_drafts(change, drafts.c.account == writer)
    change.db.execute(erasures.insert(), {"account": writer, "at": time.time()})
    change.share(ACCOUNT, writer, ())
    change.log("erased", writer)


def erase_signer(change: Change, writer: str, signer: str) -> None:
    change.db.execute(signers.delete().where(signers.c.account == writer, signers.c.name == signer))
    for table in (specimens, retired_models):
        change.db.execute(table.delete().where(table.c.account == writer, table.c.signer == signer))
    change.db.execute(pictures.delete().where(pictures.c.writer == writer, pictures.c.signer == signer))
    close_drafts(change, (drafts.c.account == writer) & (drafts.c.signer == signer))
    drop_unused_scans(change.db, writer)
    change.share(ACCOUNT, writer)
    change.log(SIGNER_ERASED, writer, signer)


def close_drafts(change: Change, which: ColumnElement[bool]) -> int:
    """Their pictures go, and a box that proposed one hears that it is settled."""
    closing = drafts.update().where(which, drafts.c.waiting).values(waiting=False, batch=None)
    closed = change.db.execute(closing.returning(drafts.c.id, drafts.c.device)).all()
    for draft, device in closed:
        if device:
            change.share(PROPOSAL, draft, [f"@{device}"], present=False)
    return len(closed)


def hold(server: Server, writer: str, reason: str) -> None:
    """Any ID can be held, since the history also has writers that were erased or never enrolled centrally."""
    writer = normalised_id(writer)
    if not plain(reason):
        raise InvalidValueError("A legal hold needs a reason.")
    with server.changing() as change:
        change.db.execute(holds.delete().where(holds.c.account == writer))
        row = {"account": writer, "reason": plain(reason), "actor": change.actor, "at": time.time()}
        change.db.execute(holds.insert(), row)
        change.log("placed legal hold", writer, reason)


def release(server: Server, writer: str) -> None:
    writer = normalised_id(writer)
    with server.changing() as change:
        if not change.db.execute(holds.delete().where(holds.c.account == writer)).rowcount:
            raise NotFoundError(f"Writer {writer!r} is under no legal hold.")
        change.log("released legal hold", writer)


def list_holds(server: Server) -> Sequence[Row]:
    with server.reading() as db:
        return db.execute(select(holds).order_by(holds.c.account)).all()
