"""An error as a reply: JSON for programs, a page for people."""

import re

from flask import current_app, jsonify, make_response, render_template, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from paraph.capture.faults import CaptureError
from paraph.device.audit import ConflictError, UnknownRecordError
from paraph.device.clerks import SignInError
from paraph.device.counter.checks import KeyReusedError, code_of, record_of
from paraph.errors import ModelError, ParaphError, StoreError, SuspendedWriterError, UnknownWriterError

_STATUSES: dict[type[Exception], int] = {
    UnknownWriterError: 404,
    UnknownRecordError: 404,
    SuspendedWriterError: 403,
    SignInError: 403,
    KeyReusedError: 409,
    ConflictError: 409,
    CaptureError: 503,
    StoreError: 503,
    ModelError: 503,
    ParaphError: 400,
}


def status_of(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return error.code or 500
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def for_a_clerk(message: object) -> str:
    """Without the command line's options."""
    return re.sub(r" \(--\w+\)", "", str(message))


def reply(error: Exception) -> Response:
    code, message = code_of(error), str(error)
    if isinstance(error, HTTPException):
        code, message = error.name.lower().replace(" ", "_"), str(error.description)
        if isinstance(error, RequestEntityTooLarge):
            limit = current_app.config["MAX_CONTENT_LENGTH"] >> 20
            message = f"The request is too large: the limit is {limit} MB, in a few short fields and files."
    elif not isinstance(error, ParaphError):
        current_app.logger.error("%s failed", request.endpoint, exc_info=error)
        message = "Something went wrong in the service, and nothing was decided. Its log says more."
    if request.path.startswith("/api/"):
        reasons = [{"code": code, "message": message}]
        response = jsonify(decision=None, error=message, reasons=reasons, record=record_of(error))
    else:
        response = make_response(render_template("failure.html", message=for_a_clerk(message)))
    response.status_code = status_of(error)
    if isinstance(error, HTTPException):
        response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    return response
