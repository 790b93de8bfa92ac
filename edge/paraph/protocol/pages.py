"""A box's poll, the page that answers it, and the rules by which a box believes a page.

1. It is signed by the key that the box trusts.
2. It names this box.
3. It answers this very poll, which holds a fresh nonce.
4. It is in a version of the protocol that the box speaks.
5. It does not go back, unless an administrator has begun a new epoch.
"""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from paraph.choices import RISK_LEVELS
from paraph.protocol.errors import RefusedError
from paraph.protocol.trust import Signed, Trust, verified
from paraph.protocol.wire import unpacked

# Raised only for a change that an older box could not safely ignore.
OLDEST_PROTOCOL = PROTOCOL = 1
ACCOUNT, CLERK, FORM, PROPOSAL = "account", "clerk", "form", "proposal"


class Position(NamedTuple):
    """How far a box has got. The server keeps nothing that the box's progress depends on."""

    epoch: int
    cursor: int  # every change up to this revision has been applied
    head: int  # the server's newest revision at the time
    stamp: bytes  # drawn at random for that revision: a server that went back and on again has another
    scope: bytes  # a digest of the box's groups and protocol
    since: int = 0  # a box that began empty needs no news of removals up to this revision


class Health(NamedTuple):
    version: str
    writers: int
    backlog: int = 0
    overridden: int = 0
    faults: Sequence[str] = ()


class Poll(NamedTuple):
    protocol: int  # the newest that the box speaks
    nonce: bytes
    position: Position | None = None
    health: Health | None = None


class Signer(NamedTuple):
    name: str
    method: str
    specimens: int
    suspended: bool
    enrolled_at: str
    version: str
    model: bytes


class Account(NamedTuple):
    id: str
    signers: Sequence[Signer]


class Clerk(NamedTuple):
    name: str
    pin_hash: str


class SharedForm(NamedTuple):
    name: str
    form: bytes


class Removal(NamedTuple):
    kind: str
    key: str
    erased: bool = False  # as against moved to another group


class Page(NamedTuple):
    protocol: int
    device: str
    answers: bytes
    time: int
    position: Position
    records: int = 0  # the last of the box's audit records that the server holds
    risk: str | None = None
    afresh: bool = False  # from here everything is sent, and what is not is to be dropped at the end
    more: bool = False
    behind: bool = False  # the server does not know the box's position, so it has lost changes
    accounts: Sequence[Account] = ()
    clerks: Sequence[Clerk] = ()
    forms: Sequence[SharedForm] = ()
    removals: Sequence[Removal] = ()


def answer_to(poll: bytes) -> bytes:
    return hashlib.sha256(poll).digest()[:16]


def believed(message: Signed, trust: Trust, device: str, poll: bytes) -> Page:
    """The page, if it keeps every rule."""
    page, before = unpacked(Page, verified(Page, message, trust)), unpacked(Poll, poll).position
    if page.device != device:
        raise RefusedError("misdirected", "A page was refused: it is meant for another box.")
    if page.answers != answer_to(poll):
        raise RefusedError("replayed", "A page was refused: it is a replay of the answer to another request.")
    if not OLDEST_PROTOCOL <= page.protocol <= PROTOCOL or page.risk not in (None, *RISK_LEVELS):
        raise RefusedError("version", "A page was refused: it comes from a release that this box cannot follow.")
    if page.behind or (before and _goes_back(before, page)):
        raise RefusedError("older", "A page was refused: the server's data is older than what this box holds.")
    return page


def _goes_back(before: Position, page: Page) -> bool:
    after = page.position
    if after.epoch != before.epoch:
        return after.epoch < before.epoch or not page.afresh
    stuck = after.cursor < before.cursor or (page.more and after.cursor == before.cursor)
    return after.head < before.head or (stuck and not page.afresh)
