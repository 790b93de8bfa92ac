"""One check of one signature, from any interface. No verdict leaves here before its record is on disk."""

import hashlib
import json
import operator
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BufferedIOBase
from typing import IO, NamedTuple, TypeAlias, cast

from paraph import errors
from paraph.capture.faults import CaptureError
from paraph.device.audit import ConflictError, UnknownRecordError
from paraph.device.box import Box
from paraph.device.counter.memory import Memory
from paraph.device.counter.rules import reasons_of, ruled
from paraph.device.health import hours_unsynced
from paraph.device.proposals import Proposals
from paraph.errors import ParaphError, StoreError, UnknownWriterError
from paraph.imaging.loader import NamedFile, load, memory_of, read_file
from paraph.imaging.picture import Picture
from paraph.imaging.reading import ZoneLike
from paraph.protocol.records import Record, digest
from paraph.reasons import Reason
from paraph.writers.identity import normalised_id
from paraph.writers.verification import Verdict

_HASHED_ROWS = 128


class Upload(NamedTuple):
    """Decoded from its stream when its turn comes, so that a queue of large scans takes no memory."""

    name: str
    stream: IO[bytes]

    def read(self) -> NamedFile:
        return NamedFile(self.name, self.stream.read())


Presented: TypeAlias = str | os.PathLike[str] | NamedFile | Picture | Upload


class AwaitingApprovalError(UnknownWriterError):
    def __init__(self, writer: str) -> None:
        ParaphError.__init__(self, f"Writer {writer!r} was enrolled at this counter, but no officer has approved it.")


class KeyReusedError(ParaphError):
    def __init__(self) -> None:
        super().__init__("That retry key was used for a different request.")


_CODES: dict[type[Exception], str] = {
    AwaitingApprovalError: "awaiting_approval",
    UnknownWriterError: "unknown_writer",
    errors.SuspendedWriterError: "suspended",
    errors.UnreadableImageError: "unreadable",
    errors.InvalidValueError: "invalid",
    errors.ModelError: "model_unusable",
    StoreError: "store_failed",
    KeyReusedError: "key_reused",
    UnknownRecordError: "unknown_record",
    ConflictError: "conflict",
}


def code_of(error: Exception) -> str:
    if isinstance(error, CaptureError):
        return error.reason.code
    return next((code for kind, code in _CODES.items() if isinstance(error, kind)), "failed")


def record_of(error: Exception) -> str | None:
    """The ID of the record of the check that ended in this error."""
    return getattr(error, "record", None)


@dataclass(frozen=True)
class Request:
    writer: str
    via: str  # "page", "api" or "command"
    at_counter: bool = True  # False for files checked in a batch, which the counter neither holds back nor remembers
    risk: str | None = None
    zone: ZoneLike | None = None
    page: int | None = None
    clerk: str = ""
    reference: str = ""
    key: str = ""  # the same key gets the same answer


class Outcome(NamedTuple):
    record: Record
    reasons: list[Reason]
    verdict: Verdict | None = None  # before the counter's rules; None in the answer to a retry


class Checks:
    def __init__(self, box: Box, in_turn: Callable[[Callable[[], Outcome]], Outcome] = operator.call) -> None:
        """`in_turn` runs the work on the picture, which leaves out the wait for a scanner."""
        self._box = box
        self._in_turn = in_turn
        self._memory = Memory(box)

    def check(self, request: Request, image: Presented | Callable[[], Presented]) -> Outcome:
        """`image` may be a source's `capture`, which is called only if there is someone to check against."""
        with self.recording_errors(request):
            if callable(image) and (earlier := self._answered(request)):
                return earlier
            presented = image() if callable(image) else image
            return self._in_turn(lambda: self._judged(request, presented, captured=callable(image)))

    @contextmanager
    def recording_errors(self, request: Request) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            draft = Record(
                writer=_plain(request.writer),
                decision="error",
                reasons=(code_of(error),),
                clerk=request.clerk,
                reference=_plain(request.reference),
                via=request.via,
            )
            with suppress(StoreError):  # the first error is the one to report
                vars(error)["record"] = self._box.audit.append(draft).id
            raise

    def _answered(self, request: Request, picture_hash: str = "") -> Outcome | None:
        """The earlier answer, if this is a retry. Raises if the writer cannot be checked."""
        try:
            self._box.signers(request.writer)
        except UnknownWriterError:
            if Proposals(self._box.database).is_enrolling(writer := normalised_id(request.writer)):
                raise AwaitingApprovalError(writer) from None
            raise
        if not request.key:
            return None
        with self._box.database.reading() as connection:
            row = connection.execute("SELECT request, record FROM retries WHERE key = ?", (request.key,)).fetchone()
        if row is None:
            return None
        if row["request"] != _fingerprint(request, picture_hash):
            raise KeyReusedError
        record = self._box.audit.record(row["record"])
        return Outcome(record, reasons_of(record.reasons))

    def _judged(self, request: Request, image: Presented, *, captured: bool) -> Outcome:
        box, started = self._box, time.perf_counter()
        if not isinstance(image, NamedFile | Picture | Upload):
            image = read_file(image)  # once, so that the hash is of what was judged
        picture_hash = _hash_of(image)
        retried_hash = "" if captured else picture_hash  # a retry would capture another frame
        if earlier := self._answered(request, retried_hash):
            return earlier
        search = box.search(request.zone, request.page)
        if isinstance(image, Picture):
            box.make_room_for(memory_of(image.image))
        else:
            image = load(
                image.stream if isinstance(image, Upload) else image, request.page, image.name, box.make_room_for
            )
        verdict, signer = box.verify(request.writer, image, risk=request.risk, search=search)
        signature, bands = verdict.signature, verdict.bands
        ink = signature.to_png() if signature else None
        drawing = signature.drawing if signature and request.at_counter and verdict.decision != "reject" else None

        with box.database.writing() as connection:
            # Asked again, since sync or another process may have written meanwhile.
            if earlier := self._answered(request, retried_hash):
                return earlier
            decision, holds = ruled(
                verdict.decision,
                again=drawing is not None and self._memory.was_accepted(signer.id, drawing),
                failing=request.at_counter and self._memory.is_failing(signer.id),
                stale=hours_unsynced(box) > box.settings.sync.review_hours,
            )
            why = [*holds, *verdict.reasons]
            draft = Record(
                writer=signer.id,
                signer=signer.signer if signature else "",
                decision=decision,
                reasons=tuple(reason.code for reason in why),
                score=None if verdict.score is None else float(verdict.score),
                reject_below=bands and float(bands.reject_below),
                accept_from=bands and float(bands.accept_from),
                risk=verdict.risk,
                method=signer.method,
                model_version=box.model(signer).version,
                clerk=request.clerk,
                reference=request.reference,
                via=request.via,
                picture_hash=picture_hash,
                milliseconds=round(1000 * (time.perf_counter() - started), 1),
            )
            record = box.audit.append(draft, ink)
            if request.at_counter and decision == "accept":
                self._memory.accept(record, drawing)
            elif request.at_counter and verdict.decision in ("review", "reject"):
                self._memory.fail(signer.id)
            if request.key:
                row = (request.key, _fingerprint(request, retried_hash), record.id, box.clock.now())
                connection.execute("INSERT INTO retries VALUES (?, ?, ?, ?)", row)
        return Outcome(record, why, verdict)


def _hash_of(image: NamedFile | Picture | Upload) -> str:
    if isinstance(image, Upload):
        return hashlib.file_digest(cast(BufferedIOBase, image.stream), "sha256").hexdigest()
    if isinstance(image, NamedFile):
        return digest(image.data)
    hashed, (height, width) = hashlib.sha256(), image.shape
    for top in range(0, height, _HASHED_ROWS):  # in bands, to spare a copy of the whole scan
        hashed.update(image.image.crop((0, top, width, min(top + _HASHED_ROWS, height))).tobytes())
    return hashed.hexdigest()


def _fingerprint(request: Request, picture_hash: str) -> str:
    asked = [normalised_id(request.writer), request.risk, request.zone, request.page, request.reference, picture_hash]
    return digest(json.dumps(asked).encode())


def _plain(text: str) -> str:
    """What is not one short line of text stays out of the record."""
    try:
        return normalised_id(text)
    except errors.InvalidValueError:
        return ""
