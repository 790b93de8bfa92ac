"""Signing in and out with a PIN."""

import re
import time

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from paraph.device.clerks import SignInError
from paraph.errors import InvalidValueError
from paraph.kiosk.failures import status_of
from paraph.kiosk.service import service

_COOKIE = "paraph_clerk"
_OWN_PATH = re.compile(r"/(\w[\w/-]*)?", re.ASCII)

routes = Blueprint("signing_in", __name__)


@routes.before_app_request
def _find_clerk() -> None:
    g.session = session = service().sessions.find(request.cookies.get(_COOKIE))
    g.idle_seconds = service().sessions.idle_seconds
    if session and request.endpoint not in ("counter.preview", "counter.notices"):  # those go on with nobody there
        session.seen = time.monotonic()


def clerks_only() -> Response | None:
    """For the `before_request` of pages that show specimens or scores."""
    if g.session:
        return None
    return redirect(url_for("signing_in.sign_in", then=request.path if request.method == "GET" else None), 303)


@routes.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    sessions, problem = service().sessions, None
    then = request.args.get("then", "/")
    if request.method == "POST":
        name, pin = request.form.get("name", ""), request.form.get("pin", "")
        try:
            key = service().in_turn(lambda: sessions.begin(name, pin))
        except (SignInError, InvalidValueError) as error:
            problem = error
        else:
            sessions.end(request.cookies.get(_COOKIE))
            response = redirect(then if _OWN_PATH.fullmatch(then) else "/", 303)
            response.set_cookie(_COOKIE, key, httponly=True, samesite="Strict", secure=request.is_secure)
            return response
    names = [clerk.name for clerk in sessions.clerks.all()]
    return render_template("sign_in.html", names=names, problem=problem), status_of(problem) if problem else 200


@routes.post("/stay")
def stay() -> ResponseReturnValue:
    """A page reports that someone is working on it."""
    return "", 204


@routes.post("/sign-out")
def sign_out() -> Response:
    service().sessions.end(request.cookies.get(_COOKIE))
    response = redirect("/", 303)
    response.delete_cookie(_COOKIE)
    return response
