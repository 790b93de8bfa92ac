"""The page on which a signed-in clerk enrols a new customer: gather specimens, look at them, confirm."""

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from paraph.choices import DEFAULT_METHOD
from paraph.device.counter.enrolling import Enrolling
from paraph.device.sync.state import sync_state
from paraph.errors import ParaphError
from paraph.imaging.signature import Signature
from paraph.kiosk import forms
from paraph.kiosk.failures import status_of
from paraph.kiosk.service import service
from paraph.kiosk.sessions import Session
from paraph.kiosk.signing_in import clerks_only
from paraph.methods import method_named
from paraph.methods.base import Negatives
from paraph.protocol.records import Record
from paraph.writers.enrolment import examine, model_of
from paraph.writers.identity import normalised_id

routes = Blueprint("enrol", __name__, url_prefix="/enrol")
routes.before_request(clerks_only)


def _specimens(session: Session) -> list[Signature]:
    return [found.signature for found in session.findings if found.signature and not found.problem]


def _page(problem: Exception | None = None, done: Record | None = None) -> ResponseReturnValue:
    specimens, method = _specimens(g.session), method_named(DEFAULT_METHOD)
    trial = service().in_turn(lambda: model_of(method, specimens, Negatives((), ()))) if specimens else None
    page = render_template(
        "enrol.html",
        usable=len(specimens),
        warnings=trial.warnings if trial else (),
        paired=sync_state(service().box.database),
        source=service().source,
        problem=problem,
        done=done,
    )
    return page, status_of(problem) if problem else 200


def _gather(session: Session) -> None:
    box = service().box
    writer = normalised_id(request.form.get("writer", ""), "The customer number")
    Enrolling(box).check_new(writer)
    if writer != session.enrolling:  # one customer's specimens must never join another's
        session.enrolling, session.findings = writer, []
    uploads = forms.uploads()
    images = (upload.read() for upload in uploads) if uploads else [service().capture()]
    found = service().in_turn(lambda: examine(images, box.search(), enrolled=_specimens(session)))
    session.findings = [earlier for earlier in session.findings if not earlier.problem] + found


@routes.get("")
def page() -> ResponseReturnValue:
    return _page()


@routes.post("")
def act() -> ResponseReturnValue:
    session: Session = g.session
    box, action, done = service().box, request.form.get("action", "add"), None
    try:
        if action == "add":
            _gather(session)
        elif request.form.get("writer") != session.enrolling:
            pass  # a page left open from an earlier customer
        elif action == "confirm":
            enrolling = Enrolling(box)
            done = service().in_turn(
                lambda: enrolling.enrol(session.enrolling, _specimens(session), session.clerk.name)
            )
            session.enrolling, session.findings = "", []
            service().wake_sync()
        elif action == "cancel":
            session.enrolling, session.findings = "", []
        else:
            session.findings = [found for at, found in enumerate(session.findings) if action != f"drop-{at}"]
    except ParaphError as error:
        return _page(error)
    return _page(done=done) if done else redirect(url_for(".page"), 303)
