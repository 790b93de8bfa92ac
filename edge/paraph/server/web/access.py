"""Who may do what. Every route says so with `allow`, and one that does not is closed to all."""

import hmac
import secrets
from collections.abc import Callable
from typing import Any, TypeVar

from flask import Response, abort, current_app, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from paraph.protocol.records import digest
from paraph.server import signin
from paraph.server.core import Server
from paraph.server.staff import ROLES

COOKIE = "__Host-paraph-server"
MOST_UPLOAD_BYTES = 128 * 2**20

ANYONE: tuple[str, ...] = ("anyone",)
SIGNED_IN = ROLES
ADMINISTRATORS = ("administrator",)
OFFICERS = ("administrator", "officer")
AUDITORS = ("administrator", "auditor")
READERS = ("administrator", "officer", "auditor")

View = TypeVar("View", bound=Callable[..., Any])


def allow(roles: tuple[str, ...]) -> Callable[[View], View]:
    def marked(view: View) -> View:
        vars(view)["roles"] = roles
        return view

    return marked


def roles_for(endpoint: str | None) -> tuple[str, ...]:
    return getattr(current_app.view_functions[endpoint or ""], "roles", ())


def may(endpoint: str) -> bool:
    return g.get("caller") is not None and g.caller.role in roles_for(endpoint)


def server() -> Server:
    """Acting as whoever is asking."""
    opened: Server = current_app.extensions["paraph"]
    return opened.acting_as(g.caller.name) if g.get("caller") else opened


def bearer() -> str:
    return (request.authorization and request.authorization.type == "bearer" and request.authorization.token) or ""


def csrf_token() -> str:
    """Derived from the cookie, which another site can neither read nor set."""
    if not g.get("cookie"):
        g.cookie = secrets.token_urlsafe(32)
    return digest(f"csrf {g.cookie}".encode())


def _check_role() -> None:
    if not may(request.endpoint or ""):
        abort(403, f"The role {g.caller.role} may not do that.")
    if g.caller.role in OFFICERS:
        request.max_content_length = MOST_UPLOAD_BYTES


def guard_interface() -> None:
    """Only a token counts here, never a cookie, so no other site can make a browser call it."""
    if roles_for(request.endpoint) != ANYONE:
        g.caller = signin.by_token(server(), bearer())
        if g.caller is None:
            abort(401, "Send a token from `paraph server token add`, as Authorization: Bearer TOKEN.")
        _check_role()


def guard_page() -> ResponseReturnValue | None:
    g.cookie = request.cookies.get(COOKIE)
    g.caller = signin.by_session(server(), g.cookie) if g.cookie else None
    if roles_for(request.endpoint) != ANYONE:
        if g.caller is None:
            return redirect(
                url_for("account.sign_in_form", to=request.full_path if request.method == "GET" else None), 303
            )
        if g.caller.must_change and request.blueprint != "account":
            return redirect(url_for("account.own"), 303)
        _check_role()
    if request.method == "POST":
        foreign = request.origin not in (None, request.host_url.rstrip("/"))
        if foreign or not hmac.compare_digest(request.form.get("csrf", "").encode(), csrf_token().encode()):
            abort(403, "That form is out of date, or came from another site. Go back, reload it and try again.")
    return None


def keep_cookie(response: Response) -> Response:
    if g.get("cookie") and g.cookie != request.cookies.get(COOKIE):
        response.set_cookie(COOKIE, g.cookie, secure=True, httponly=True, samesite="Lax")
    return response
