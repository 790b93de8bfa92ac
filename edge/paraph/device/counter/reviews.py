"""A clerk's decision on a check that the box would not make alone."""

from paraph.device.audit import ConflictError
from paraph.device.box import Box
from paraph.device.counter.memory import Memory
from paraph.errors import InvalidValueError
from paraph.imaging.signature import Signature
from paraph.protocol.records import Record
from paraph.writers.explanation import explain

LONGEST_NOTE = 500
_LISTED_DAYS, _MOST_LISTED = 7, 100


class Reviews:
    def __init__(self, box: Box) -> None:
        self._box = box

    def open(self) -> list[Record]:
        return self._box.audit.open_reviews(_LISTED_DAYS, _MOST_LISTED)

    def signature(self, record: Record) -> Signature | None:
        ink = self._box.audit.picture(record)
        return Signature.from_png(ink) if ink else None

    def comparison(self, record: Record) -> bytes:
        """A PNG of the signature beside the nearest of today's specimens, with the departures marked."""
        signature = self.signature(record)
        if signature is None:
            raise ConflictError("No picture is kept for that record.")
        return explain(self._box.verify(record.writer, signature, risk=record.risk).verdict)

    def resolve(self, record: Record, *, approve: bool, clerk: str, note: str, via: str) -> Record:
        """Adds a record. The machine's own stays as it was."""
        note = " ".join(note.split())
        if not note or len(note) > LONGEST_NOTE or "\0" in note:
            raise InvalidValueError(f"Say why in a note, of at most {LONGEST_NOTE} characters.")
        if record.decision != "review":
            raise ConflictError("Only a check that went to review can be approved or declined.")
        draft = Record(
            kind="resolution",
            concerns=record.id,
            writer=record.writer,
            signer=record.signer,
            reference=record.reference,
            decision="approved" if approve else "declined",
            clerk=clerk,
            note=note,
            via=via,
        )
        with self._box.database.writing():
            if earlier := self._box.audit.sequel("resolution", record):
                if (earlier.decision, earlier.clerk, earlier.note) == (draft.decision, clerk, note):
                    return earlier  # a retry
                raise ConflictError(f"That review has already been {earlier.decision}, by {earlier.clerk}.")
            if approve:
                if record.signer not in [signer.signer for signer in self._box.signers(record.writer)]:
                    raise ConflictError(f"{record.signer or 'That signer'} may no longer sign for this customer.")
                signature = self.signature(record)
                Memory(self._box).accept(record, signature.drawing if signature else None)
            return self._box.audit.append(draft)
