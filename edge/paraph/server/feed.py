"""The next page for one box: what changed in its groups since its position, all read from one snapshot."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, func, select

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
    news = (
        select(shares.c.revision, shares.c.kind, shares.c.key, shares.c.present)
        .where(shares.c.revision > position.cursor, shares.c.audience.in_(audiences))
        .where(shares.c.present | (shares.c.revision > position.since))
        .order_by(shares.c.revision)
    )
    rows = db.execute(news.limit(_PAGE_ITEMS + len(audiences))).all()
    # An item has a row for each group, all at one revision. The limit may have cut the last item's rows short.
    cut = len(rows) == _PAGE_ITEMS + len(audiences)
    taken = _within_size(db, [row for row in rows if not cut or row.revision != rows[-1].revision])
    present = {(row.kind, row.key) for row in taken if row.present}
    keys = {kind: [key for of, key in present if of == kind] for kind in (ACCOUNT, CLERK, FORM)}
    pins = db.execute(select(users.c.name, users.c.pin_hash).where(users.c.name.in_(keys[CLERK]))).all()
    gone = sorted({(row.kind, row.key) for row in taken} - present | {(CLERK, name) for name, pin in pins if not pin})
    erased = erased_among(db, [key for _, key in gone])
    more = len(taken) < len(rows)
    return page._replace(
        position=position._replace(cursor=taken[-1].revision if more else position.head, since=position.since * more),
        more=more,
        accounts=_accounts(db, keys[ACCOUNT]),
        clerks=[Clerk(name, pin) for name, pin in pins if pin],
        forms=[SharedForm(*row) for row in db.execute(select(forms).where(forms.c.name.in_(keys[FORM])))],
        removals=[Removal(kind, key, kind == ACCOUNT and key in erased) for kind, key in gone],
    )


def _within_size(db: Connection, rows: Sequence[Row]) -> Sequence[Row]:
    """The first rows, up to and with the item that fills the page."""
    sizes: dict[tuple[str, str], int] = {}
    for kind, key, data in ((ACCOUNT, signers.c.account, signers.c.model), (FORM, forms.c.name, forms.c.form)):
        if wanted := [row.key for row in rows if row.kind == kind and row.present]:
            lengths = select(key, func.sum(func.length(data))).where(key.in_(wanted)).group_by(key)
            sizes |= {(kind, name): size for name, size in db.execute(lengths)}
    total = 0
    for row in rows:
        if (total := total + sizes.pop((row.kind, row.key), 0)) >= PAGE_BYTES:
            return [taken for taken in rows if taken.revision <= row.revision]
    return rows


def _accounts(db: Connection, ids: Sequence[str]) -> list[Account]:
    suspended = signers.c.suspended | accounts.c.suspended
    columns = (suspended if name == "suspended" else signers.c[name] for name in Signer._fields)
    query = select(accounts.c.id, *columns).where(accounts.c.id == signers.c.account, signers.c.account.in_(ids))
    found = defaultdict(list)
    for account, *signer in db.execute(query).all():
        found[account].append(Signer(*signer))
    return [Account(*item) for item in sorted(found.items())]
