"""The Flask application, and what each kind of error looks like on each of its faces."""

from datetime import UTC, datetime

from flask import Flask, Response, current_app, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from paraph import __version__
from paraph.errors import EnrolmentError, MissingExtraError, ModelError, ParaphError, WriterExistsError
from paraph.protocol.errors import SyncError
from paraph.protocol.wire import MEDIA_TYPE
from paraph.server.core import Server
from paraph.server.errors import ConflictError, DatabaseError, LockedError, SetupError, SignInError
from paraph.server.web import access, account, administration, api, boxes, enrolling, records, writers
from paraph.web.pages import HEADERS, dress

_STATUSES: dict[int, tuple[type[Exception], ...]] = {
    404: (LookupError,),
    409: (ConflictError, WriterExistsError),
    422: (EnrolmentError,),
    429: (LockedError,),
    401: (SignInError,),
    503: (DatabaseError, SetupError, ModelError, MissingExtraError),
}
_SYNC_STATUSES = {"revoked": 401, "bad_token": 403, "version": 426}
_PAGES = (account, writers, enrolling, records, administration)


def create_app(server: Server) -> Flask:
    app = Flask(__name__)
    app.extensions["paraph"] = server
    app.config.update(
        MAX_CONTENT_LENGTH=16 * 1024,  # raised once it is known who is asking
        SECRET_KEY=server.keys.secret + b"notices",
        SESSION_COOKIE_NAME="__Host-paraph-notices",
        SESSION_COOKIE_SECURE=True,
        SESSION_COOKIE_SAMESITE="Lax",
    )
    app.after_request(_undressed_for_boxes)  # registered first, and so run last
    dress(app)
    for module in (*_PAGES, api, boxes):
        app.register_blueprint(module.blueprint)
    for module in _PAGES:
        app.before_request_funcs[module.blueprint.name].append(access.guard_page)
    app.before_request_funcs[api.blueprint.name].append(access.guard_interface)
    app.after_request(access.keep_cookie)
    app.register_error_handler(ParaphError, _refusal)
    app.register_error_handler(HTTPException, _refusal)
    app.jinja_env.globals.update(
        may=access.may, csrf_token=access.csrf_token, version=__version__, waiting=enrolling.waiting
    )
    app.add_template_filter(lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M}", "moment")
    return app


def _undressed_for_boxes(response: Response) -> Response:
    """The headers that guard a browser would double the size of an idle poll."""
    if response.mimetype == MEDIA_TYPE:
        for name in (*HEADERS, "Cache-Control"):
            response.headers.remove(name)
    return response


def _status_of(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return error.code or 500
    if isinstance(error, SyncError):
        return _SYNC_STATUSES.get(error.code, 400)
    return next((status for status, kinds in _STATUSES.items() if isinstance(error, kinds)), 400)


def _refusal(error: Exception) -> ResponseReturnValue:
    status = _status_of(error)
    message = str(getattr(error, "description", None) or getattr(error, "message", error))
    if status == 413:
        message = f"That is too large: files sent together may have {access.MOST_UPLOAD_BYTES >> 20} MiB in all."
    if status == 503:  # the cause may name a host or a path, and is for the operator
        current_app.logger.error("%s", error)
        message = "The server cannot do that now. Its log says why."
    if request.path.startswith("/sync/"):
        return Response(message, status, mimetype="text/plain")
    if request.path.startswith("/api/"):
        return jsonify(error=message), status, {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return render_template("refusal.html", message=message, status=status), status
