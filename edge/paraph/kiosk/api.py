"""The HTTP interface for counter software, which docs/http.md describes."""

from typing import Any

from flask import Blueprint, Response, g, request

from paraph.device.counter.checks import Request
from paraph.device.counter.reviews import Reviews
from paraph.device.counter.rules import check_not_laxer, for_anyone, reasons_of
from paraph.errors import InvalidValueError
from paraph.kiosk import forms
from paraph.kiosk.guards import no_token
from paraph.kiosk.service import service
from paraph.protocol.records import Record
from paraph.writers.bands import check_risk
from paraph.writers.identity import normalised_id

routes = Blueprint("api", __name__, url_prefix="/api/v1")


@routes.before_request
def _needs_token() -> None:
    if request.endpoint != "api.verify" and not g.token:
        raise no_token()


def _caller() -> str:
    """A token's holder is trusted to say which clerk is at work, and the record shows that it said so."""
    if not g.token:
        return ""
    return f"{clerk} (token {g.token})" if (clerk := forms.line("clerk")) else f"token {g.token}"


def _asked() -> Request:
    known = ["writer", "image", "capture", "risk", "reference", "key", "zone", "page"]
    forms.check_fields([*known, "clerk"] if g.token else known)
    capture = forms.line("capture").lower()
    if capture not in ("", "true", "false") or bool(forms.uploads()) == (capture == "true"):
        raise InvalidValueError("Send either a file as image, in a multipart form, or capture=true.")
    if risk := forms.line("risk").lower():
        check_risk(risk) if g.token else check_not_laxer(risk, service().box.risk)
    page = forms.line("page")
    if page and not page.isdecimal():
        raise InvalidValueError(f"The page is a whole number, not {page!r}.")
    header = request.headers.get("Idempotency-Key", "")
    return Request(
        normalised_id(request.values.get("writer", ""), "The field writer"),
        "api",
        risk=risk or None,
        zone=forms.line("zone") or None,
        page=int(page) if page else None,
        clerk=_caller(),
        reference=forms.line("reference"),
        key=normalised_id(header, "The Idempotency-Key") if header else forms.line("key"),
    )


def _in_full(record: Record) -> dict[str, Any]:
    return record.to_dict() | {"record": record.id, "reasons": list(map(vars, reasons_of(record.reasons)))}


@routes.post("/verify")
def verify() -> dict[str, Any]:
    unread = Request(request.values.get("writer", ""), "api", reference=request.values.get("reference", ""))
    with service().counting_errors(), service().checks.recording_errors(unread):
        asked = _asked()
    record, reasons, _ = service().check(asked, next(iter(forms.uploads()), None))
    if g.token:
        return _in_full(record) | {"reasons": list(map(vars, reasons))}
    return {
        "decision": record.decision,
        "reasons": list(map(vars, for_anyone(reasons))),
        "record": record.id,
        "writer": record.writer,
        "signer": record.signer if record.decision == "accept" else "",
    }


@routes.get("/reviews")
def reviews() -> dict[str, Any]:
    return {"reviews": list(map(_in_full, Reviews(service().box).open()))}


@routes.get("/reviews/<record_id>")
def review(record_id: str) -> dict[str, Any]:
    audit = service().box.audit
    record = audit.record(record_id)
    resolution = audit.sequel("resolution", record)
    return _in_full(record) | {"resolution": resolution and _in_full(resolution)}


@routes.get("/reviews/<record_id>/comparison.png")
def comparison(record_id: str) -> Response:
    box = service().box
    record = box.audit.record(record_id)
    return Response(service().in_turn(lambda: Reviews(box).comparison(record)), mimetype="image/png")


@routes.post("/reviews/<record_id>")
def resolve(record_id: str) -> dict[str, Any]:
    box = service().box
    forms.check_fields(["decision", "note", "clerk"])
    decision = forms.line("decision").lower()
    if decision not in ("approve", "decline"):
        raise InvalidValueError("Send the form field decision, as approve or decline.")
    note = request.values.get("note", "")
    Reviews(box).resolve(
        box.audit.record(record_id), approve=decision == "approve", clerk=_caller(), note=note, via="api"
    )
    service().wake_sync()
    return review(record_id)
