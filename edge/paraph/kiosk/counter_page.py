"""The page at which signatures are checked."""

from typing import NamedTuple

from flask import Blueprint, Response, abort, g, render_template, request
from flask.typing import ResponseReturnValue

from paraph.capture.faults import CaptureError
from paraph.device.counter.checks import Outcome, Request, code_of, record_of
from paraph.device.counter.rules import for_anyone
from paraph.device.health import staleness
from paraph.errors import ParaphError
from paraph.kiosk import forms
from paraph.kiosk.failures import status_of
from paraph.kiosk.service import service

routes = Blueprint("counter", __name__)

_NEXT_STEPS = {
    "accept": "Go ahead with the transaction.",
    "review": "A clerk must compare it with the specimens.",
    "reject": "Do not go ahead. Ask for other proof of identity.",
    "recapture": "Nothing is decided yet. Check again.",
}
_OTHER_WRITING = "Cover all but the signature, or use a signature slip."
_NEXT_STEPS_BY_REASON = {"zone_needed": _OTHER_WRITING, "several_signatures": _OTHER_WRITING}
_REFUSALS = {  # the word, the reason and the next step
    "unknown_writer": ("Unknown customer", "Nobody is enrolled under this number.", "Check the number and try again."),
    "suspended": ("Suspended", "No signature can be checked for this customer.", "Do not go ahead. Call an officer."),
    "awaiting_approval": (
        "Not yet approved",
        "An officer has yet to approve this enrolment.",
        "Ask for other proof of identity.",
    ),
}


class Shown(NamedTuple):
    tone: str
    word: str
    reasons: list[str]
    next_step: str
    writer: str
    signer: str = ""
    record: str = ""


def _verdict(outcome: Outcome) -> Shown:
    record, reasons = outcome.record, for_anyone(outcome.reasons)
    step = _NEXT_STEPS_BY_REASON.get(reasons[0].code, _NEXT_STEPS[record.decision])
    signer = record.signer if record.decision == "accept" else ""
    word = record.decision.capitalize()
    return Shown(record.decision, word, [reason.message for reason in reasons], step, record.writer, signer, record.id)


def _refusal(error: ParaphError, writer: str) -> Shown:
    otherwise = "Not checked", str(error), "Do not go ahead without a check."
    word, reason, step = _REFUSALS.get(code_of(error), otherwise)
    return Shown("error", word, [reason], step, writer[:40], record=record_of(error) or "")


def _page(shown: Shown | None) -> str:
    box = service().box
    clear_seconds = box.settings.counter.clear_seconds
    return render_template(
        "counter.html", shown=shown, source=service().source, late=staleness(box), clear_seconds=clear_seconds
    )


@routes.get("/")
def page() -> str:
    return _page(None)


@routes.post("/")
def check() -> ResponseReturnValue:
    writer = request.form.get("writer", "")
    asked = Request(writer, "page", clerk=g.session.clerk.name if g.session else "")
    try:
        return _page(_verdict(service().check(asked, next(iter(forms.uploads()), None))))
    except ParaphError as error:
        return _page(_refusal(error, writer)), status_of(error)


@routes.get("/notices")
def notices() -> str:
    """The page stays open all day, and asks for these from time to time."""
    return render_template("notices.html", late=staleness(service().box))


@routes.get("/preview.jpg")
def preview() -> Response:
    source = service().source
    if source is None or not source.has_preview:
        abort(404, "This box has no camera.")
    try:
        return Response(source.preview(), mimetype="image/jpeg")
    except CaptureError as error:
        return Response(error.reason.message, 503, mimetype="text/plain")
