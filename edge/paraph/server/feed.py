"""The next page for one box: what changed in its groups since its position, all read from one snapshot."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, Select, case, func, select

from paraph.choices import RISK_LEVELS
from paraph.protocol.errors import SyncError
from paraph.protocol.pages import (
    ACCOUNT,
    CLERK,
    FORM,
    OLDEST_PROTOCOL,
    PROTOCOL,
    Account,
    Clerk,
    Page,
    Poll,
    Position,
    Removal,
    SharedForm,
    Signer,
)
from paraph.protocol.wire import packed
from paraph.server.accounts import erased_among
from paraph.server.core import EVERY_BOX, Server
from paraph.server.tables import (
    Row,
    accounts,
    device_groups,
    forms,
    groups,
    revisions,
    shares,
    signers,
    state,
    users,
)

# A box holds its store's write lock for the length of a page, and a verdict may have to wait for that.
PAGE_BYTES = 2 * 2**20
_PAGE_ITEMS = 160
_SIZE = case(
    *(
        (
            shares.c.present & (shares.c.kind == kind),
            select(func.sum(func.length(data))).where(key == shares.c.key).scalar_subquery(),
        )
        for kind, key, data in ((ACCOUNT, signers.c.account, signers.c.model), (FORM, forms.c.name, forms.c.form))
    )
)
_SIGNERS = select(
    signers.c.account,
    *(
        signers.c.suspended | accounts.c.suspended if name == "suspended" else signers.c[name]
        for name in Signer._fields
    ),
).where(accounts.c.id == signers.c.account)


def page_for(server: Server, device: Row, poll: Poll, answers: bytes) -> Page:
    protocol = min(poll.protocol, PROTOCOL)
    if protocol < OLDEST_PROTOCOL:
        raise SyncError("version", "This box's release of Paraph is too old for the server.")
    with server.reading() as db:
        now = db.execute(select(state, revisions.c.stamp).where(revisions.c.number == state.c.revision)).one()
        own = select(groups).where(groups.c.name == device_groups.c.name, device_groups.c.device == device.id)
        risks = {name: risk or now.risk for name, risk in db.execute(own)}
        scope = hashlib.sha256(packed([protocol, *sorted(risks)])).digest()[:8]
        before = poll.position
        position = Position(now.epoch, 0, now.revision, now.stamp, scope, 0 if before else now.revision)
        risk = next((level for level in RISK_LEVELS if level in risks.values()), None)
        page = Page(protocol, device.id, answers, int(time.time()), position, device.last_sequence, risk)
        if before and before.epoch >= now.epoch and not _has_been_at(db, before, position):
            return page._replace(behind=True)
        if before and (before.epoch, before.scope) == (now.epoch, scope):
            page = page._replace(position=position._replace(cursor=before.cursor, since=before.since))
        else:
            page = page._replace(afresh=True)
        return _filled(db, page, [*risks, EVERY_BOX, f"@{device.id}"])


def _has_been_at(db: Connection, before: Position, now: Position) -> bool:
    if before.epoch != now.epoch:
        return False
    stamp = (
        now.stamp
        if before.head == now.head
        else db.scalar(select(revisions.c.stamp).where(revisions.c.number == before.head))
    )
    return bool(stamp == before.stamp)


def _filled(db: Connection, page: Page, audiences: Sequence[str]) -> Page:
    position = page.position
    if position.cursor == position.head:
        return page
    news = (shares.c.revision > position.cursor) & shares.c.audience.in_(audiences)
    wanted = news & (shares.c.present | (shares.c.revision > position.since))
    query = select(shares.c.revision, shares.c.kind, shares.c.key, shares.c.present, _SIZE).where(wanted)
    limit = _PAGE_ITEMS + len(audiences)
    rows = db.execute(query.order_by(shares.c.revision).limit(limit)).all()
    last = _last_that_fits(rows, cut_short=len(rows) == limit)
    more = last is not None
    position = position._replace(cursor=last or position.head, since=position.since if more else 0)

    def keys(kind: str) -> Select[str]:
        return select(shares.c.key).where(
            news, shares.c.revision <= position.cursor, shares.c.present, shares.c.kind == kind
        )

    taken = [(kind, key, present) for revision, kind, key, present, _ in rows if revision <= position.cursor]
    held = {(kind, key) for kind, key, present in taken if present}
    kinds = {kind for kind, _ in held}
    pins = (
        db.execute(select(users.c.name, users.c.pin_hash).where(users.c.name.in_(keys(CLERK)))).all()
        if CLERK in kinds
        else []
    )
    shared = db.execute(select(forms).where(forms.c.name.in_(keys(FORM)))).all() if FORM in kinds else []
    gone = sorted({(kind, key) for kind, key, _ in taken} - held | {(CLERK, name) for name, pin in pins if not pin})
    erased = erased_among(db, [key for _, key in gone]) if gone else set()
    return page._replace(
        position=position,
        more=more,
        accounts=_accounts(db, keys(ACCOUNT)) if ACCOUNT in kinds else [],
        clerks=[Clerk(name, pin) for name, pin in pins if pin],
        forms=[SharedForm(*row) for row in shared],
        removals=[Removal(kind, key, kind == ACCOUNT and key in erased) for kind, key in gone],
    )


def _last_that_fits(rows: Sequence[Row], *, cut_short: bool) -> int | None:
    """The revision at which the page ends, if not at the newest. An item has a row for each group, at one revision."""
    sizes = {revision: size or 0 for revision, *_, size in rows}
    in_order, total = list(sizes), 0
    for revision in in_order[:-1]:  # the limit may have cut the last item's rows short
        if (total := total + sizes[revision]) >= PAGE_BYTES:
            return int(revision)
    return in_order[-2] if cut_short else None


def _accounts(db: Connection, ids: Select[str]) -> list[Account]:
    found = defaultdict(list)
    for account, *signer in db.execute(_SIGNERS.where(signers.c.account.in_(ids))).all():
        found[account].append(Signer(*signer))
    return [Account(*item) for item in sorted(found.items())]
