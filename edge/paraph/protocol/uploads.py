"""What a box sends back. Sending any of it twice has the effect of sending it once."""

from collections.abc import Sequence
from typing import NamedTuple

MOST_BYTES = 64 * 2**20  # of any one message, either way


class Entry(NamedTuple):
    sequence: int
    record: bytes  # as the box stored it, so that its hash holds
    picture: bytes | None = None


class Trail(NamedTuple):
    entries: Sequence[Entry]


class Proposed(NamedTuple):
    id: str
    kind: str  # "enrolment" or "specimen"
    writer: str
    signer: str
    clerk: str
    at: str
    record: str
    pictures: Sequence[bytes]
