from collections import namedtuple
from contextlib import suppress

import msgpack
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st

from paraph.device.sync.applying import apply
from paraph.errors import ParaphError
from paraph.protocol.errors import RefusedError
from paraph.protocol.pages import Account, Clerk, Page, Poll, Position, Removal, Signer, answer_to, believed
from paraph.protocol.trust import Signed, Succession, Trust, signed, succeeded
from paraph.protocol.wire import packed, unpacked
from tests.fuzzing import seeded, spoiled_bytes, spoiled_fields

KEY, NEXT_KEY = (Ed25519PrivateKey.from_private_bytes(bytes([number]) * 32) for number in (1, 2))
TRUST = Trust(1, KEY.public_key().public_bytes_raw(), bytes(32))
NEXT = Trust(2, NEXT_KEY.public_key().public_bytes_raw(), b"another certificate")
POLL = packed(Poll(1, b"nonce", Position(5, 10, 10, b"stamp", b"scope")))
PAGE = Page(
    *(1, "box", answer_to(POLL), 1_800_000_000, Position(5, 12, 12, b"later", b"scope"), 3, "strict"),
    accounts=[Account("00417", [Signer("", "strokes", 6, False, "2026-01-01", "0123", b"not a model")])],
    clerks=[Clerk("clerk1", "hash")],
    removals=[Removal("account", "00418", True)],
)
GOOD = packed(signed(PAGE, TRUST, KEY))


def believed_or_none(data):
    try:
        return believed(unpacked(Signed, data), TRUST, "box", POLL)
    except RefusedError:
        return None


def test_a_good_page_is_believed():
    assert believed_or_none(GOOD) == PAGE


def test_a_new_epoch_may_go_back_but_only_afresh():
    restored = PAGE._replace(position=Position(6, 2, 2, b"", b""))
    assert believed_or_none(packed(signed(restored, TRUST, KEY))) is None
    assert believed_or_none(packed(signed(restored._replace(afresh=True), TRUST, KEY)))


def test_a_page_that_promises_more_must_advance():
    assert (
        believed_or_none(packed(signed(PAGE._replace(more=True, position=unpacked(Poll, POLL).position), TRUST, KEY)))
        is None
    )


def test_keys_are_replaced_only_on_the_word_of_the_key_before():
    assert succeeded(TRUST, Succession([signed(NEXT, TRUST, KEY)])) == NEXT
    assert succeeded(NEXT, Succession([signed(NEXT, TRUST, KEY)])) == NEXT
    posing = namedtuple("Page", Trust._fields)(*NEXT)
    for step in (
        signed(NEXT, TRUST, NEXT_KEY),
        signed(NEXT._replace(serial=1), TRUST, KEY),
        signed(posing, TRUST, KEY),
    ):
        with pytest.raises(RefusedError):
            succeeded(TRUST, Succession([step]))


@pytest.mark.parametrize("data", [b"\x91" * 100_000, b"\xdd\xff\xff\xff\xff", b"\xc6\xff\xff\xff\xff"], ids=len)
def test_deep_nesting_and_huge_lengths_are_refused(data):
    assert believed_or_none(data) is None


@seeded
@given(st.binary() | spoiled_bytes(GOOD) | spoiled_fields(msgpack.unpackb(GOOD)).map(msgpack.packb))
def test_without_the_key_no_other_page_is_ever_believed(data):
    assert believed_or_none(data) in (None, PAGE)


@seeded
@given(spoiled_bytes(packed(Succession([signed(NEXT, TRUST, KEY)]))))
def test_without_the_key_no_other_key_is_ever_trusted(data):
    with suppress(RefusedError):
        assert succeeded(TRUST, unpacked(Succession, data)) in (TRUST, NEXT)


@seeded
@given(spoiled_fields(msgpack.unpackb(packed(PAGE))))
def test_nonsense_that_the_server_signed_neither_crashes_the_box_nor_accepts(box, specimens, fields):
    page = believed_or_none(packed(signed(namedtuple("Page", fields)(**fields), TRUST, KEY)))
    if page:
        apply(box.database, page)
        for account in page.accounts:
            with pytest.raises(ParaphError):
                box.verify(account.id, specimens[0])
