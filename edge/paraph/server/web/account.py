"""Signing in and out, and one's own password and PIN."""

import re

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from paraph.errors import InvalidValueError
from paraph.server import signin, staff
from paraph.server.errors import LockedError, SignInError
from paraph.server.web.access import ANYONE, SIGNED_IN, allow, may, server
from paraph.server.web.given import done

blueprint = Blueprint("account", __name__)


@blueprint.get("/healthz")
@allow(ANYONE)
def health() -> str:
    server().database.is_in_use()
    return "ok\n"


@blueprint.get("/")
@allow(SIGNED_IN)
def start() -> ResponseReturnValue:
    return redirect(url_for(next(page for page in ("writers.listing", "account.own") if may(page))))


@blueprint.get("/sign-in")
@allow(ANYONE)
def sign_in_form() -> str:
    return render_template("sign_in.html")


@blueprint.post("/sign-in")
@allow(ANYONE)
def sign_in() -> ResponseReturnValue:
    try:
        g.cookie = signin.sign_in(server(), request.form["name"], request.form["password"], request.remote_addr or "")
    except (SignInError, InvalidValueError) as error:
        return render_template("sign_in.html", problem=error), 429 if isinstance(error, LockedError) else 401
    to = request.args.get("to", "")
    return redirect(to if re.fullmatch(r"/\w[^\s\\]*", to) else url_for(".start"), 303)  # never to another site


@blueprint.post("/sign-out")
@allow(SIGNED_IN)
def sign_out() -> ResponseReturnValue:
    signin.sign_out(server(), g.cookie)
    return redirect(url_for(".sign_in_form"), 303)


@blueprint.get("/account")
@allow(SIGNED_IN)
def own() -> str:
    return render_template(
        "account.html", shortest=staff.SHORTEST_PASSWORD, has_pin=staff.has_pin(server(), g.caller.name)
    )


def _confirmed(name: str) -> str:
    """The new password or PIN, typed twice by one who knows the present password."""
    if request.form[name] != request.form["again"]:
        raise InvalidValueError("The two differ: type the same both times.")
    signin.check_password(server(), g.caller.name, request.form["present"], request.remote_addr or "")
    return request.form[name]


@blueprint.post("/account/password")
@allow(SIGNED_IN)
def change_password() -> ResponseReturnValue:
    if (password := _confirmed("password")) == request.form["present"]:
        raise InvalidValueError("The new password must differ from the present one.")
    staff.set_password(server(), g.caller.name, password)
    g.cookie = signin.sign_in(server(), g.caller.name, password, request.remote_addr or "")
    return done("Your password is changed.", ".start")


@blueprint.post("/account/pin")
@allow(SIGNED_IN)
def change_pin() -> ResponseReturnValue:
    if not staff.has_pin(server(), g.caller.name):  # a PIN settles reviews, so nobody gives themselves a first one
        abort(403, "You have no PIN to change. An administrator can give you one.")
    staff.change_user(server(), g.caller.name, pin=_confirmed("pin") or " ")
    return done("Your PIN is changed. The counters have it after their next sync.", ".own")
