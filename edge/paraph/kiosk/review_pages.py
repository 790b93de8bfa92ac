"""The pages on which a signed-in clerk compares a signature with the specimens, and decides."""

import io

from flask import Blueprint, Response, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from PIL import Image

from paraph.device.audit import ConflictError
from paraph.device.counter.enrolling import Enrolling
from paraph.device.counter.reviews import LONGEST_NOTE, Reviews
from paraph.device.counter.rules import reasons_of
from paraph.errors import InvalidValueError, SuspendedWriterError, UnknownWriterError
from paraph.imaging.drawing import Drawing
from paraph.kiosk import api
from paraph.kiosk.failures import status_of
from paraph.kiosk.service import service
from paraph.kiosk.signing_in import clerks_only
from paraph.protocol.records import Record
from paraph.writers.explanation import drawn

routes = Blueprint("reviews", __name__, url_prefix="/reviews")
routes.before_request(clerks_only)
routes.add_url_rule("/<record_id>/comparison.png", view_func=api.comparison)

_BARRED = (SuspendedWriterError, UnknownWriterError)


def _verification(record_id: str) -> Record:
    record = service().box.audit.record(record_id)
    if record.score is None:
        abort(404, "That record is not of a signature.")
    return record


def _specimens(record: Record) -> tuple[Drawing, ...]:
    box = service().box
    own = (signer for signer in box.signers(record.writer) if signer.signer == record.signer)
    return tuple(drawing for signer in own for style in box.model(signer).styles for drawing in style.drawings)


def _page(record: Record, problem: Exception | None = None) -> ResponseReturnValue:
    box, status = service().box, status_of(problem) if problem else 200
    try:
        specimens, offerable = len(_specimens(record)), not Enrolling(box).obstacle_to_offering(record)
    except _BARRED as error:
        specimens, offerable, problem = 0, False, error
    page = render_template(
        "review.html",
        record=record,
        reasons=reasons_of(record.reasons),
        resolution=box.audit.sequel("resolution", record),
        offered=box.audit.sequel("offer", record),
        pictured=box.audit.picture(record) is not None,
        specimens=specimens,
        offerable=offerable,
        problem=problem,
        longest_note=LONGEST_NOTE,
    )
    return page, status


@routes.get("")
def waiting() -> str:
    records = Reviews(service().box).open()
    return render_template("reviews.html", reviews=[(record, reasons_of(record.reasons)[0]) for record in records])


@routes.get("/<record_id>")
def review(record_id: str) -> ResponseReturnValue:
    return _page(_verification(record_id))


@routes.get("/<record_id>/specimen-<int:index>.png")
def specimen(record_id: str, index: int) -> Response:
    drawings, png = _specimens(_verification(record_id)), io.BytesIO()
    if index >= len(drawings):
        abort(404)
    service().in_turn(lambda: Image.fromarray(drawn(drawings[index])).save(png, "PNG", compress_level=1))
    return Response(png.getvalue(), mimetype="image/png")


@routes.post("/<record_id>")
def act(record_id: str) -> ResponseReturnValue:
    box, record, clerk = service().box, _verification(record_id), g.session.clerk.name
    action = request.form.get("action")
    try:
        if action == "offer":
            Enrolling(box).offer(record, clerk)
        elif action in ("approve", "decline"):
            note = request.form.get("note", "")
            Reviews(box).resolve(record, approve=action == "approve", clerk=clerk, note=note, via="page")
        else:
            raise InvalidValueError("Choose Approve or Decline.")
    except (InvalidValueError, ConflictError, *_BARRED) as error:
        return _page(record, error)
    service().wake_sync()
    return redirect(url_for(".review", record_id=record.id), 303)
