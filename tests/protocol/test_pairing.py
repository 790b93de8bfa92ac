import base64
import hashlib
import textwrap

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import InvalidValueError
from paraph.protocol.errors import SyncError
from paraph.protocol.pairing import Token, address_of, read_token, written
from paraph.protocol.trust import Trust
from paraph.protocol.wire import packed
from tests.fuzzing import seeded, spoiled_bytes, spoiled_fields

TOKEN = Token("https://paraph.example.org:8443", Trust(1, bytes(range(32)), bytes(range(32, 64))), b"sixteen of these")
TEXT = written(TOKEN)


def read_or_none(text):
    try:
        return read_token(text)
    except SyncError:
        return None


@pytest.mark.parametrize("pasted", [TEXT, f"\ufeff{TEXT}\r\n", f' "{TEXT}" ', textwrap.fill(TEXT, 60), f"“{TEXT}”"])
def test_a_token_survives_being_pasted(pasted):
    assert read_token(pasted) == TOKEN


def test_a_token_from_a_later_release_says_so():
    with pytest.raises(SyncError, match="another release"):
        read_token(TEXT.replace("paraph1.", "paraph2."))


@pytest.mark.parametrize(
    "url", ["http://a", "https://", "https://a/b", "https://u@a", "https://a:x", "https://a b", "a:1"]
)
def test_a_url_that_is_not_plain_https_is_refused(url):
    with pytest.raises(InvalidValueError):
        address_of(url)


@seeded
@given(st.text() | st.text().map("paraph1.".__add__))
def test_any_text_is_refused_cleanly(text):
    assert read_or_none(text) is None


@seeded
@given(spoiled_bytes(TEXT.encode()))
def test_a_mistyped_token_never_reads_as_another(data):
    assert read_or_none(data.decode("latin-1")) in (None, TOKEN)


@seeded
@given(spoiled_fields(msgpack.unpackb(packed(TOKEN))))
def test_a_token_with_a_good_checksum_is_still_checked(fields):
    body = msgpack.packb(fields)
    token = read_or_none("paraph1." + base64.urlsafe_b64encode(body + hashlib.sha256(body).digest()[:6]).decode())
    assert token is None or (address_of(token.url) and type(token.secret) is type(token.trust.key) is bytes)
