"""The audit record and its hash chain, the same on a box and on the server. No I/O."""

import dataclasses
import hashlib
import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, get_args

from paraph.errors import ParaphError

FORMAT = 1
MOST_BYTES = 16 * 1024
NO_RECORD = "0" * 64  # what the very first record gives as the hash before it


class DamagedRecordError(ParaphError, ValueError):
    """Bytes that are not an audit record."""


def digest(data: bytes | bytearray | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True, kw_only=True)
class Record:
    """Stored and sent as `to_bytes`, which is what the hash covers: fields from a later release come through whole."""

    id: str = ""
    at: str = ""  # ISO 8601, in UTC, by the box's clock
    kind: str = "verification"  # or "resolution", "enrolment", "offer", "restore"
    writer: str = ""
    signer: str = ""
    decision: str = ""  # a verdict or "error"; for a resolution, "approved" or "declined"
    reasons: tuple[str, ...] = ()  # codes
    score: float | None = None
    reject_below: float | None = None
    accept_from: float | None = None
    risk: str = ""
    method: str = ""
    model_version: str = ""
    clerk: str = ""
    note: str = ""
    concerns: str = ""  # the ID of the verification that a resolution or an offer is about
    reference: str = ""  # the counter software's own name for the transaction
    via: str = ""  # "page", "api" or "command"
    picture_hash: str = ""  # of the file or frame as it was presented
    ink_hash: str = ""  # of the PNG of clean ink that is kept
    milliseconds: float | None = None
    clock_trusted: bool = False
    release: str = ""
    chain: str = ""  # changes when a box is restored, since sequence numbers are then used a second time
    sequence: int = 0
    previous: str = NO_RECORD

    @cached_property
    def hash(self) -> str:
        return digest(self.to_bytes())

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in COLUMNS}

    def to_row(self) -> list[object]:
        """For a table headed by COLUMNS."""
        return list((self.to_dict() | {"reasons": " ".join(self.reasons)}).values())

    def to_bytes(self) -> bytes:
        return self._packed

    @cached_property
    def _packed(self) -> bytes:
        fields = {"format": FORMAT} | {name: getattr(self, name) for name in _KINDS}
        return json.dumps(fields, separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Record":
        try:
            if len(data) > MOST_BYTES:
                raise ValueError(f"it is over {MOST_BYTES >> 10} kB")
            given = json.loads(data.decode())
            record = cls(**{name: _checked(name, given[name]) for name in _KINDS})
        except KeyError as error:
            raise DamagedRecordError(f"An audit record is damaged: it lacks {error}.") from error
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise DamagedRecordError(f"An audit record is damaged: {error}.") from error
        vars(record)["_packed"] = bytes(data)
        return record


_KINDS = {field.name: get_args(field.type) or (field.type,) for field in dataclasses.fields(Record)}
COLUMNS = (*_KINDS, "hash")


def _checked(name: str, value: Any) -> Any:
    if name == "reasons" and isinstance(value, list):
        return tuple(_checked("note", code) for code in value)
    if (
        name == "reasons"
        or type(value) not in _KINDS[name]
        or (isinstance(value, float) and not math.isfinite(value))
        or (type(value) is int and not 0 <= value < 2**62)
        or (isinstance(value, str) and b"\0" in value.encode())
    ):
        raise ValueError(f"its {name} makes no sense")
    return value


class Link(NamedTuple):
    """A place in a chain: the record there, by its number and hash."""

    sequence: int = 0
    hash: str = NO_RECORD


def breaks_in(records: Iterable[Record], after: Link | None = None, end: Link | None = None) -> Iterator[str]:
    """A sentence for each fault in records given in order. `after` and `end` are known links that they must meet."""
    for record in records:
        if after is not None and record.sequence != after.sequence + 1:
            yield f"Record {record.sequence} follows record {after.sequence}: some are missing or out of order."
        elif after is not None and record.previous != after.hash:
            yield f"Record {after.sequence} or {record.sequence} has been altered: their hashes do not join."
        after = Link(record.sequence, record.hash)
    if end is not None and after is not None and after != end:
        missing = f"The trail ends at record {after.sequence}, where it should end at {end.sequence}."
        yield f"Record {end.sequence} has been altered." if after.sequence == end.sequence else missing
