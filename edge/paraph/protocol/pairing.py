"""The one-time token that introduces a box to its server."""

import base64
import hashlib
from typing import NamedTuple
from urllib.parse import urlsplit

from paraph.errors import InvalidValueError
from paraph.protocol.errors import RefusedError, SyncError
from paraph.protocol.trust import Trust
from paraph.protocol.wire import packed, unpacked

_PREFIX = "paraph1."
_CHECK_BYTES = 6
_LONGEST = 2000


class Token(NamedTuple):
    url: str
    trust: Trust
    secret: bytes

    def __repr__(self) -> str:
        return f"<Token for {self.url}>"


class Offer(NamedTuple):
    """The box chooses its own credential, so that it can ask again if the answer is lost."""

    secret: bytes
    credential: str


class Welcome(NamedTuple):
    device: str
    name: str


def address_of(url: str) -> tuple[str, int]:
    """The host and port of a server's URL."""
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        host = ""
    plain = host and all(character.isalnum() or character in "-._:" for character in host)
    if not plain or parts.scheme != "https" or parts.path.strip("/") or parts.query or parts.username or port == 0:
        raise InvalidValueError(f"A server's URL is https://HOST:PORT, not {url!r}.")
    return host, port or 443


def _check(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()[:_CHECK_BYTES]


def written(token: Token) -> str:
    body = packed(token)
    return _PREFIX + base64.urlsafe_b64encode(body + _check(body)).decode().rstrip("=")


def read_token(text: str) -> Token:
    """Line breaks, quotes and a byte-order mark come along when a token is pasted or saved, and are ignored."""
    bare = "".join(text[:_LONGEST].split()).strip("\"'`<>\ufeff\u2018\u2019\u201c\u201d")
    if len(text) > _LONGEST or not bare.startswith(_PREFIX[:-2]) or "." not in bare:
        raise SyncError("bad_token", f"That is not a pairing token, which starts with {_PREFIX!r}.")
    if not bare.startswith(_PREFIX):
        raise SyncError("version", "The pairing token comes from another release of Paraph.")
    try:
        data = base64.urlsafe_b64decode(bare.removeprefix(_PREFIX) + "==")
        if _check(data[:-_CHECK_BYTES]) != data[-_CHECK_BYTES:]:
            raise ValueError
        token = unpacked(Token, data[:-_CHECK_BYTES])
        address_of(token.url)
    except (ValueError, RefusedError):
        raise SyncError("bad_token", "The pairing token is cut short or mistyped.") from None
    return token
