"""Whom a box believes: one signing key and one TLS certificate, each replaced only on the word of the key before.

No rule here reads a clock, since a box's may be years wrong.
"""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from paraph.protocol.errors import RefusedError
from paraph.protocol.wire import packed, unpacked


class Trust(NamedTuple):
    serial: int  # raised by one at each replacement
    key: bytes
    certificate: bytes  # the SHA-256 of its DER form


class Signed(NamedTuple):
    serial: int  # of the trust whose key signed
    key: bytes  # the first bytes of that key, to tell another signer from damage
    signature: bytes
    body: bytes


class Succession(NamedTuple):
    """Every replacement so far, each signed by the key that it replaced."""

    steps: Sequence[Signed]


def fingerprint(certificate: bytes) -> bytes:
    return hashlib.sha256(certificate).digest()


def _statement(kind: type, body: bytes) -> bytes:
    """The kind keeps a page from passing for a key. Hashing first spares Ed25519 two slow passes over megabytes."""
    return f"paraph {kind.__name__}\0".encode() + hashlib.sha256(body).digest()


def signed(message: object, trust: Trust, key: Ed25519PrivateKey) -> Signed:
    body = packed(message)
    return Signed(trust.serial, trust.key[:4], key.sign(_statement(type(message), body)), body)


def verified(kind: type, message: Signed, trust: Trust) -> bytes:
    """The body, if the trusted key signed it as a message of this kind."""
    noun = kind.__name__.lower()
    if message.key != trust.key[:4]:
        raise RefusedError("foreign_key", f"A {noun} was refused: it is signed by another key than the server's.")
    try:
        Ed25519PublicKey.from_public_bytes(trust.key).verify(message.signature, _statement(kind, message.body))
    except (InvalidSignature, ValueError):
        raise RefusedError("altered", f"A {noun} was refused: it was altered after it was signed.") from None
    return message.body


def succeeded(trust: Trust, succession: Succession) -> Trust:
    """The newest trust that this one vouches for, however many replacements the box slept through."""
    for step in succession.steps:
        if step.serial == trust.serial:
            following = unpacked(Trust, verified(Trust, step, trust))
            if following.serial != trust.serial + 1:
                raise RefusedError("older", "A change of the server's keys was refused: it is out of order.")
            trust = following
    return trust
