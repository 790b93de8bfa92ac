"""Making models again from what the server kept, after a new network, method or way of reading scans."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import select

from paraph.errors import ParaphError
from paraph.imaging.loader import NamedFile
from paraph.imaging.picture import Zone
from paraph.imaging.reading import Search, signatures_in
from paraph.imaging.signature import Signature
from paraph.server.accounts import account
from paraph.server.batches import Batch, Found, registered_forms
from paraph.server.core import Server
from paraph.server.enrolment import ADD, Request, Standing, fitted, keep_model, standing
from paraph.server.errors import DatabaseError
from paraph.server.tables import scans, signers, specimens
from paraph.writers.copies import copied_from


class Rebuilt(NamedTuple):
    writer: str
    signer: str
    changed: bool
    problem: str | None = None


def signers_to_rebuild(server: Server, writers: Sequence[str] = (), start: str = "") -> list[tuple[str, str]]:
    if writers:
        return [(it.writer, signer.name) for it in (account(server, one) for one in writers) for signer in it.signers]
    with server.reading() as db:
        query = select(signers.c.account, signers.c.name).where(signers.c.account >= start)
        return list(db.execute(query.order_by(signers.c.account, signers.c.name)))


def rebuild(
    server: Server, which: Sequence[tuple[str, str]], method: str | None = None, *, reread: bool = False
) -> Iterator[Rebuilt]:
    """One that cannot be remade keeps its model. One that comes out the same is not sent to the boxes again."""
    for writer, signer in which:
        try:
            base = standing(server, Request(writer, signer, ADD, method))
            inks = _reread(server, base) if reread else {}
            batch = Batch([Found(row.name, row.kind, inks.get(row.id, row.png)) for row in base.kept])
            model = fitted(server, base._replace(kept=()), batch)
            if model.version != base.version:
                with server.changing() as change:
                    keep_model(server, change, base, model)
                    for specimen, png in inks.items():
                        change.db.execute(specimens.update().where(specimens.c.id == specimen).values(png=png))
                    change.log("rebuilt model", writer, ", ".join(filter(None, [signer, model.method])))
        except DatabaseError:
            raise
        except ParaphError as error:
            yield Rebuilt(writer, signer, False, str(error))
        else:
            yield Rebuilt(writer, signer, model.version != base.version)


def _reread(server: Server, base: Standing) -> dict[str, bytes]:
    """Fresh ink for each specimen that is found again on its scan, and is the very signing that an officer saw."""
    with server.reading() as db:
        kept = db.execute(select(scans).where(scans.c.id.in_({row.scan for row in base.kept if row.scan}))).all()
    inks, forms = {}, registered_forms(server)
    for scan in kept:
        rows = [row for row in base.kept if row.scan == scan.id]
        drawings = [Signature.from_png(row.png).drawing for row in rows]
        search = Search(Zone(0, 0, 1, 1) if scan.zoned else None, None, forms)
        for _, found in signatures_in(NamedFile(scan.name, scan.data), search, scan.name):
            if isinstance(found, Signature) and (index := copied_from(found.drawing, drawings)) is not None:
                inks[rows[index].id] = found.to_png()
    return inks
