"""New customers and new specimens from a clerk. On a paired box, both wait for an officer."""

from collections.abc import Sequence

from paraph import reasons
from paraph.device.audit import ConflictError
from paraph.device.box import Box
from paraph.device.counter.rules import PRESENTED_AGAIN
from paraph.device.proposals import Proposal, Proposals
from paraph.device.sync.state import sync_state
from paraph.errors import EnrolmentError, InvalidValueError, WriterExistsError
from paraph.imaging.signature import Signature
from paraph.protocol.records import Record
from paraph.writers.identity import normalised_id


class Enrolling:
    def __init__(self, box: Box) -> None:
        self._box = box
        self._proposals = Proposals(box.database)

    def check_new(self, writer: str) -> None:
        """A clerk cannot replace a customer's specimens: that would be the easiest forgery of all."""
        if self._box.store.signers(normalised_id(writer)):
            raise WriterExistsError(f"Customer {writer!r} is already enrolled, and cannot be changed at the counter.")

    def enrol(self, writer: str, specimens: Sequence[Signature], clerk: str) -> Record:
        """Its decision is "enrolled", or on a paired box "proposed"."""
        writer = normalised_id(writer)
        if not specimens:
            raise EnrolmentError("There are no specimens yet.")
        with self._box.database.writing():
            self.check_new(writer)
            paired = sync_state(self._box.database) is not None
            version = "" if paired else self._box.enrol(writer, specimens).version
            decision = "proposed" if paired else "enrolled"
            draft = Record(
                kind="enrolment", writer=writer, decision=decision, model_version=version, clerk=clerk, via="page"
            )
            record = self._box.audit.append(draft)
            if paired:
                self._propose("enrolment", record, [specimen.to_png() for specimen in specimens])
        return record

    def obstacle_to_offering(self, record: Record) -> str | None:
        audit = self._box.audit
        resolution = audit.sequel("resolution", record)
        if record.decision != "accept" and not (resolution and resolution.decision == "approved"):
            return "Only a signature that was accepted or approved can be offered."
        if {reasons.COPY.code, PRESENTED_AGAIN.code} & set(record.reasons):
            return "A copy of an earlier signature cannot be a specimen."
        if audit.sequel("offer", record):
            return "That signature has already been offered."
        if audit.picture(record) is None:
            return "No picture is kept for that record."
        if sync_state(self._box.database) and self._box.signers(record.writer)[0].origin == "local":
            return "The server does not know this customer, who was enrolled on this box alone."
        return None

    def offer(self, record: Record, clerk: str) -> Record:
        with self._box.database.writing():
            if obstacle := self.obstacle_to_offering(record):
                raise ConflictError(obstacle)
            draft = Record(
                kind="offer",
                concerns=record.id,
                writer=record.writer,
                signer=record.signer,
                decision="proposed",
                clerk=clerk,
                via="page",
            )
            offer = self._box.audit.append(draft)
            self._propose("specimen", offer, [self._box.audit.picture(record) or b""])
        return offer

    def decide(self, offer_id: str, *, approve: bool) -> Proposal:
        """On a box with no server, the operator stands in for the officer."""
        if sync_state(self._box.database):
            raise ConflictError("This box is paired: an officer decides on the server.")
        offer = next((waiting for waiting in self._proposals.waiting() if waiting.id == offer_id), None)
        if offer is None:
            raise InvalidValueError(f"No offer {offer_id!r} is waiting.")
        version = ""
        if approve:
            specimens = [Signature.from_png(png, "The offered signature") for png in offer.pictures]
            version = self._box.enrol(offer.writer, specimens, add=offer.kind == "specimen").version
        with self._box.database.writing():
            self._proposals.settle([offer.id])
            draft = Record(
                kind="resolution",
                concerns=offer.id,
                writer=offer.writer,
                decision="approved" if approve else "declined",
                model_version=version,
                via="command",
            )
            self._box.audit.append(draft)
        return offer

    def _propose(self, kind: str, own: Record, pictures: list[bytes]) -> None:
        self._proposals.add(Proposal(own.id, kind, own.writer, own.signer, own.clerk, own.at, own.concerns, pictures))
