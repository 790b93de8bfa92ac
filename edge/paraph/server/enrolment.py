"""Making and keeping a signer's model. The page, the HTTP interface, the command and the import all end here."""

import json
import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, select

from paraph.errors import InvalidValueError, UnknownWriterError, WriterExistsError
from paraph.imaging.loader import NamedFile, read_file
from paraph.imaging.picture import Zone
from paraph.imaging.signature import Signature
from paraph.methods import method_named
from paraph.methods.base import Method, Negatives
from paraph.protocol.pages import ACCOUNT
from paraph.server.accounts import check_not_held, drop_unused_scans, signer_name, titled
from paraph.server.batches import FORGED, GENUINE, Batch, Upload, gathered, registered_forms
from paraph.server.core import DEFAULT_GROUP, Change, Server, audiences_of, plain, written_time
from paraph.server.errors import ConflictError, NotFoundError
from paraph.server.sites import known_groups
from paraph.server.tables import Row, accounts, erasures, retired_models, scans, signers, specimens
from paraph.writers.enrolment import model_of
from paraph.writers.identity import normalised_id
from paraph.writers.model import WriterModel

NEW, ADD, REPLACE = MODES = "new", "add", "replace"
MOST_SIGNERS = 10
_FEWEST_OTHERS, _MOST_OTHERS = 24, 48

File = str | os.PathLike[str] | NamedFile


class Request(NamedTuple):
    writer: str
    signer: str = ""
    mode: str = NEW
    method: str | None = None
    collection: int | None = None
    groups: Sequence[str] = ()  # joined, besides any that the account is in


class Standing(NamedTuple):
    """A request made exact, and what it builds on."""

    request: Request
    method: Method
    version: str | None
    kept: Sequence[Row]  # the specimens that stay

    def signatures(self, kind: str) -> list[Signature]:
        return [Signature.from_png(row.png, row.name) for row in self.kept if row.kind == kind]


def specimens_of(db: Connection, writer: str, signer: str | None = None) -> Sequence[Row]:
    query = select(specimens).where(specimens.c.account == writer).order_by(specimens.c.position)
    return db.execute(query if signer is None else query.where(specimens.c.signer == signer)).all()


def standing_of(server: Server, db: Connection, request: Request) -> Standing:
    """Raises whatever speaks against the request before any picture is looked at."""
    writer, signer = normalised_id(request.writer), signer_name(request.signer)
    if request.mode not in MODES:
        raise InvalidValueError(f"There is no mode {request.mode!r}: choose from {', '.join(MODES)}.")
    columns = signers.c.name, signers.c.method, signers.c.options, signers.c.version
    known = {row.name: row for row in db.execute(select(*columns).where(signers.c.account == writer))}
    if not signer and known and "" not in known:
        if len(known) > 1 or request.mode != ADD:
            raise WriterExistsError(f"Writer {writer!r} has named signers ({', '.join(sorted(known))}): give a name.")
        (signer,) = known
    before = known.get(signer)
    if before and request.mode == NEW:
        raise WriterExistsError(f"Writer {titled(writer, signer)} is already enrolled: add to them, or replace them.")
    if not before and request.mode == ADD:
        raise NotFoundError(f"Writer {writer!r} has no signer {signer!r}.") if known else UnknownWriterError(writer)
    if not before and (alike := [name for name in known if name.casefold() == signer.casefold()]):
        raise WriterExistsError(f"Writer {writer!r} has a signer {alike[0]!r}: spell it so, or choose another name.")
    if not before and len(known) >= MOST_SIGNERS:
        raise ConflictError(f"Writer {writer!r} has {MOST_SIGNERS} signers, which is the most that an account may.")
    name = request.method or (before.method if before else server.settings.method)
    options: Mapping[str, Any] = json.loads(before.options) if before and before.method == name else {}
    method = method_named(name, {"collection": request.collection} if request.collection else options)
    exact = request._replace(writer=writer, signer=signer, groups=known_groups(db, request.groups))
    kept = specimens_of(db, writer, signer) if request.mode == ADD else []
    return Standing(exact, method, before.version if before else None, kept)


def standing(server: Server, request: Request) -> Standing:
    with server.reading() as db:
        return standing_of(server, db, request)


def fitted(server: Server, base: Standing, batch: Batch) -> WriterModel:
    genuine, forged = (base.signatures(kind) + batch.usable(kind) for kind in (GENUINE, FORGED))
    others = []
    if base.method.learns_from_negatives and not forged:
        query = select(specimens.c.png).where(specimens.c.account != base.request.writer, specimens.c.kind == GENUINE)
        with server.reading() as db:  # first positions first, to spread them over as many writers as there are
            others = [
                Signature.from_png(png) for png in db.scalars(query.order_by(specimens.c.position).limit(_MOST_OTHERS))
            ]
    return model_of(base.method, genuine, Negatives(forged, others if len(others) >= _FEWEST_OTHERS else ()))


def keep_model(server: Server, change: Change, base: Standing, model: WriterModel, source: str | None = None) -> None:
    """The model was fitted outside the transaction, so what it was built on must still stand."""
    db, (writer, signer, *_) = change.db, base.request
    if (now := standing_of(server, db, base.request)).version != base.version or now.request != base.request:
        raise WriterExistsError(f"Writer {writer!r} was changed meanwhile by someone else: try again.")
    groups = audiences_of(db, ACCOUNT, [writer])[writer]
    if not groups:
        db.execute(accounts.insert(), {"id": writer, "suspended": False})
        db.execute(erasures.delete().where(erasures.c.account == writer))
    joined = sorted({*groups, *base.request.groups}) or [DEFAULT_GROUP]
    if model.version == base.version and joined == groups:
        return
    this = (signers.c.account == writer) & (signers.c.name == signer)
    columns = {
        "method": model.method,
        "options": json.dumps(model.options),
        "specimens": len(model.drawings),
        "enrolled_at": written_time(time.time()),
        "version": model.version,
        "model": model.to_bytes(),
    } | ({"source": source} if source else {})
    if base.version:
        _retire(db, this, writer, base.version)
        db.execute(signers.update().where(this).values(columns))
    else:
        db.execute(signers.insert(), {"account": writer, "name": signer, "suspended": False, "source": ""} | columns)
    change.share(ACCOUNT, writer, joined)


def _retire(db: Connection, signer: ColumnElement[bool], writer: str, version: str) -> None:
    """Kept as evidence of what judged earlier signatures."""
    old = db.execute(select(signers.c.name, signers.c.model).where(signer)).one()
    db.execute(retired_models.delete().where(retired_models.c.account == writer, retired_models.c.version == version))
    row = {"account": writer, "version": version, "signer": old.name, "retired_at": time.time(), "model": old.model}
    db.execute(retired_models.insert(), row)


def _keep_specimens(db: Connection, base: Standing, batch: Batch) -> None:
    writer, signer, mode, *_ = base.request
    if mode == REPLACE and base.version:
        check_not_held(db, writer)
        db.execute(specimens.delete().where(specimens.c.account == writer, specimens.c.signer == signer))
        drop_unused_scans(db, writer)
    scan_ids = {found.scan: os.urandom(12).hex() for found in batch.found if found.scan is not None}
    if scan_ids:
        db.execute(
            scans.insert(), [{"id": id, "account": writer} | batch.scans[n]._asdict() for n, id in scan_ids.items()]
        )
    first = max((row.position for row in base.kept), default=0) + 1
    rows = [
        {"id": os.urandom(12).hex(), "account": writer, "signer": signer, "position": position}
        | {"kind": kind, "name": name, "scan": None if scan is None else scan_ids[scan], "png": png}
        for position, (name, kind, png, _, scan) in enumerate(batch.found, first)
    ]
    if rows:
        db.execute(specimens.insert(), rows)


def commit(
    server: Server,
    base: Standing,
    batch: Batch,
    *,
    source: str | None = None,
    first: Callable[[Change], None] | None = None,
) -> WriterModel:
    """`first` runs in the same transaction, and may stop it."""
    model, request = fitted(server, base, batch), base.request
    forged = sum(found.kind == FORGED for found in batch.found)
    with server.changing() as change:
        if first:
            first(change)
        keep_model(server, change, base, model, source)
        _keep_specimens(change.db, base, batch)
        action = "enrolled" if not base.version else "added specimens" if request.mode == ADD else "replaced specimens"
        details = [request.signer, f"{len(batch.found) - forged} genuine", forged and f"{forged} forged", model.method]
        change.log(action, request.writer, ", ".join(str(detail) for detail in details if detail))
    return model


def examined(server: Server, request: Request, uploads: Iterable[Upload]) -> tuple[Standing, Batch]:
    base = standing(server, request)
    return base, gathered(uploads, base.signatures(GENUINE), registered_forms(server))


def enrol(
    server: Server,
    writer: str,
    files: Iterable[File],
    *,
    forgeries: Iterable[File] = (),
    page: int | None = None,
    zone: Zone | None = None,
    **request: Any,
) -> WriterModel:
    """Other keywords are the fields of a `Request`."""
    uploads = (
        Upload(file if isinstance(file, NamedFile) else read_file(file), kind, page, zone)
        for kind, given in ((GENUINE, files), (FORGED, forgeries))
        for file in given
    )
    return commit(server, *examined(server, Request(writer, **request), uploads))


def remove_specimen(server: Server, specimen: str) -> str:
    """Gives the writer, whose model is made again without it."""
    with server.reading() as db:
        row = db.execute(select(specimens).where(specimens.c.id == plain(specimen))).first()
        if row is None:
            raise NotFoundError("There is no such specimen.")
        base = standing_of(server, db, Request(row.account, row.signer, ADD))
    model = fitted(server, base._replace(kept=[kept for kept in base.kept if kept.id != row.id]), Batch([]))
    with server.changing() as change:
        check_not_held(change.db, row.account)
        keep_model(server, change, base, model)
        change.db.execute(specimens.delete().where(specimens.c.id == row.id))
        drop_unused_scans(change.db, row.account)
        change.log("removed specimen", row.account, row.name)
    return str(row.account)
