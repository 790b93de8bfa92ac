"""Enrolling old signature cards in bulk. Each signer is a transaction, so a second run goes on where one stopped."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from paraph.errors import InvalidValueError, MissingExtraError, ParaphError
from paraph.imaging.loader import NamedFile, read_file
from paraph.reasons import Reason
from paraph.server import enrolment
from paraph.server.accounts import erased_among, signer_name
from paraph.server.batches import Upload
from paraph.server.core import Server
from paraph.server.errors import ConflictError, DatabaseError
from paraph.server.manifests import Entry
from paraph.server.tables import signers
from paraph.writers.identity import normalised_id


class Imported(NamedTuple):
    writer: str
    signer: str
    outcome: str  # "enrolled", "done before" or "refused"; in a dry run, "would enrol"
    problem: str | None = None
    warnings: Sequence[Reason] = ()


def _read(path: Path) -> tuple[NamedFile, str]:
    file = read_file(path)
    return file, hashlib.sha256(file.data).hexdigest()


def import_cards(
    server: Server, entries: Iterable[Entry], template: enrolment.Request, *, dry_run: bool = False
) -> Iterator[Imported]:
    """`template` gives the method, the mode, and the groups of those that name none."""
    read = lru_cache(2)(_read)  # one PDF may hold hundreds of cards
    for entry in entries:
        try:
            yield _imported(server, entry, template, read, dry_run)
        except (DatabaseError, MissingExtraError):
            raise
        except ParaphError as error:
            yield Imported(entry.writer, entry.signer, "refused", str(error))


def _imported(
    server: Server,
    entry: Entry,
    template: enrolment.Request,
    read: Callable[[Path], tuple[NamedFile, str]],
    dry_run: bool,
) -> Imported:
    if entry.problem:
        raise InvalidValueError(entry.problem)
    writer, signer = normalised_id(entry.writer), signer_name(entry.signer)
    cards = dict.fromkeys(entry.cards)  # a row may be repeated to name a second group
    contents = sorted(f"{read(path)[1]} {kind} {page} {zone}" for path, kind, page, zone in cards)
    source = hashlib.sha256("\n".join(contents).encode()).hexdigest()
    with server.reading() as db:
        if source == db.scalar(select(signers.c.source).where(signers.c.account == writer, signers.c.name == signer)):
            return Imported(writer, signer, "done before")
        if template.mode == enrolment.NEW and erased_among(db, [writer]):
            raise ConflictError(f"Writer {writer!r} was erased: enrol them singly, or say --replace.")
    request = template._replace(writer=writer, signer=signer, groups=sorted(entry.groups) or template.groups)
    uploads = [Upload(read(path)[0], kind, page, zone) for path, kind, page, zone in cards]
    base, batch = enrolment.examined(server, request, uploads)
    model = enrolment.fitted(server, base, batch) if dry_run else enrolment.commit(server, base, batch, source=source)
    return Imported(writer, signer, "would enrol" if dry_run else "enrolled", None, model.warnings)
