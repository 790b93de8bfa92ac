"""Specimens that wait for an officer's word: an upload to be confirmed, or a proposal from a counter."""

import os
import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import func, select

from paraph.errors import EnrolmentError, ParaphError
from paraph.protocol.uploads import Proposed
from paraph.protocol.wire import packed, unpacked
from paraph.reasons import Reason
from paraph.server import enrolment
from paraph.server.accounts import close_drafts, erased_among
from paraph.server.batches import GENUINE, Batch, Found, Upload, rechecked
from paraph.server.core import Change, Server, plain, written_time
from paraph.server.enrolment import ADD, NEW, Request
from paraph.server.errors import ConflictError, NotFoundError
from paraph.server.fleet import groups_of
from paraph.server.tables import Row, accounts, devices, drafts, specimens
from paraph.writers.model import MOST_SPECIMENS, WriterModel

_DOUBTS = ("unlike_the_rest", "several_styles", "duplicate")
_GONE = "That is no longer waiting: it was approved, declined or left too long."


class Draft(NamedTuple):
    id: str
    request: Request
    batch: Batch
    author: str
    box: str | None  # None for an officer's own upload
    record: str
    at: float
    joins_account: bool  # it would give somebody new the right to sign for an account that exists

    def to_dict(self) -> dict[str, Any]:
        about = {name: getattr(self.request, name) for name in ("writer", "signer", "mode", "groups")}
        origin = {name: getattr(self, name) for name in ("id", "author", "box", "record", "joins_account")}
        return origin | about | {"at": written_time(self.at)}


class Preview(NamedTuple):
    draft: Draft
    enrolled: Sequence[Row]
    warnings: Sequence[Reason] = ()
    obstacle: str | None = None

    @property
    def sound(self) -> list[int]:
        return [index for index, found in enumerate(self.draft.batch.found) if not found.problem]


def _row(draft: str, request: Request, batch: Batch, author: str) -> dict[str, Any]:
    about = {"id": draft, "account": request.writer, "signer": request.signer, "author": author, "record": ""}
    return about | {"at": time.time(), "waiting": True, "request": packed(request), "batch": batch.to_bytes()}


def upload(server: Server, request: Request, uploads: Iterable[Upload]) -> str:
    """Gives the ID of the draft. Nothing is enrolled yet."""
    base, batch = enrolment.examined(server, request, uploads)
    if not batch.found and not (request.mode == ADD and request.method):
        raise EnrolmentError("Choose at least one file of specimens.")
    with server.database.writing() as db:
        db.execute(drafts.insert(), _row(draft := os.urandom(12).hex(), base.request, batch, server.actor))
    return draft


def receive(server: Server, device: Row, proposed: Proposed) -> None:
    """Never refuses, since the box would only send it again: the officer sees what is wrong with it."""
    draft, place = plain(proposed.id, 100), f"{device.name}, {plain(proposed.at, 10)}"
    found = [Found(f"Signature {n} from {place}", GENUINE, png) for n, png in enumerate(proposed.pictures, 1)]
    with server.changing() as change:
        if change.db.scalar(select(drafts.c.id).where(drafts.c.id == draft)):
            return
        request = Request(plain(proposed.writer, 128), plain(proposed.signer, 128), ADD)
        if proposed.kind == "enrolment":
            request = request._replace(mode=NEW, groups=groups_of(change.db, device.id))
        row = _row(draft, request, Batch(found[: MOST_SPECIMENS + 1]), plain(proposed.clerk, 128))
        change.db.execute(drafts.insert(), row | {"device": device.id, "record": plain(proposed.record, 100)})
        change.log(f"proposed {'an enrolment' if request.mode == NEW else 'a specimen'}", request.writer, row["author"])
        if request.mode == ADD and erased_among(change.db, [request.writer]):
            close_drafts(change, drafts.c.id == draft)


def _drafts(server: Server, *conditions: Any, most: int = 1) -> list[Draft]:
    query = (
        select(drafts, devices.c.name, accounts.c.id.label("existing"))
        .outerjoin(devices, devices.c.id == drafts.c.device)
        .outerjoin(accounts, accounts.c.id == drafts.c.account)
        .where(drafts.c.waiting, *conditions)
    )
    with server.reading() as db:
        rows = db.execute(query.order_by(drafts.c.at).limit(most)).all()
    requests = [unpacked(Request, row.request) for row in rows]
    return [
        Draft(
            *(row.id, request, Batch.from_bytes(row.batch), row.author, row.name, row.record, row.at),
            joins_account=request.mode == NEW and row.existing is not None,
        )
        for row, request in zip(rows, requests, strict=True)
    ]


def proposals(server: Server, most: int = 50) -> list[Draft]:
    """The oldest first."""
    return _drafts(server, drafts.c.device.is_not(None), most=most)


def samples(server: Server, waiting: Iterable[Draft], most: int = 3) -> dict[str, list[bytes]]:
    """For each draft, a few of the specimens on file, to compare it with."""
    query = select(specimens.c.png).where(specimens.c.kind == GENUINE).order_by(specimens.c.position).limit(most)
    with server.reading() as db:
        return {
            draft.id: list(db.scalars(query.filter_by(account=draft.request.writer, signer=draft.request.signer)))
            for draft in waiting
        }


def count_proposals(server: Server) -> int:
    with server.reading() as db:
        return db.execute(select(func.count()).where(drafts.c.waiting, drafts.c.device.is_not(None))).scalar_one()


def _draft(server: Server, draft: str) -> Draft:
    found = _drafts(server, drafts.c.id == plain(draft))
    if not found:
        raise NotFoundError(_GONE)
    return found[0]


def preview(server: Server, draft_id: str) -> Preview:
    """What would come of approving every specimen that has no problem."""
    seen = Preview(draft := _draft(server, draft_id), ())
    try:
        base = enrolment.standing(server, draft.request)
        seen = Preview(draft._replace(batch=rechecked(draft.batch, base.signatures(GENUINE))), base.kept)
        return seen._replace(warnings=enrolment.fitted(server, base, seen.draft.batch.only(seen.sound)).warnings)
    except ParaphError as error:
        return seen._replace(obstacle=str(error))


def _settle(change: Change, draft: Draft, action: str, note: str = "") -> None:
    if not close_drafts(change, drafts.c.id == draft.id):
        raise NotFoundError(_GONE)
    if draft.box:
        change.log(action, draft.request.writer, f"from {draft.author} at {draft.box}. {note}")


def _doubt(server: Server, draft: Draft, base: enrolment.Standing, batch: Batch) -> str | None:
    """A few strangers' signatures, approved unseen, would become one of the writer's styles."""
    if draft.joins_account:
        return "It adds a signer to an account that exists."
    before = enrolment.fitted(server, base, Batch([])).warnings if base.kept else ()
    after = enrolment.fitted(server, base, batch).warnings
    return next((warning.message for warning in after if warning.code in _DOUBTS and warning not in before), None)


def approve(server: Server, draft_id: str, chosen: Collection[int] | None = None) -> tuple[Request, WriterModel]:
    """With nothing `chosen` it is approved whole, as in a batch, and must then need no closer look."""
    draft = _draft(server, draft_id)
    base = enrolment.standing(server, draft.request)
    batch = rechecked(draft.batch if chosen is None else draft.batch.only(chosen), base.signatures(GENUINE))
    if draft.batch.found and not batch.found:
        raise EnrolmentError("Choose at least one specimen.")
    if chosen is None and draft.box and (doubt := _doubt(server, draft, base, batch)):
        raise ConflictError(f"The proposal for {draft.request.writer!r} needs a closer look. {doubt}")
    model = enrolment.commit(server, base, batch, first=lambda change: _settle(change, draft, "approved proposal"))
    return base.request, model


def decline(server: Server, draft_id: str, note: str = "") -> None:
    draft = _draft(server, draft_id)
    with server.changing() as change:
        _settle(change, draft, "declined proposal", note)


def decide_all(server: Server, draft_ids: Iterable[str], *, approved: bool) -> dict[str, str | None]:
    """For each, None, or why it is still waiting. One that fails does not hold up the rest."""
    outcomes: dict[str, str | None] = {}
    for draft in draft_ids:
        try:
            (approve if approved else decline)(server, draft)
            outcomes[draft] = None
        except ParaphError as error:
            outcomes[draft] = str(error)
    return outcomes
