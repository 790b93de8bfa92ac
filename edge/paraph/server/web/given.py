"""What a request says, read the same way for a page's form and for a program's call, and two common answers."""

from collections.abc import Iterator
from typing import Any

from flask import Response, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from paraph.errors import InvalidValueError
from paraph.imaging.loader import NamedFile
from paraph.imaging.picture import Zone
from paraph.server import history
from paraph.server.batches import FORGED, GENUINE, Upload
from paraph.server.enrolment import NEW, Request

PAGE_LENGTH = 50


def text(name: str) -> str:
    return request.values.get(name, "")


def texts(name: str) -> list[str]:
    return [value for value in request.values.getlist(name) if value.strip()]


def _whole(name: str, value: str, least: int) -> int:
    if not (value.strip().isdecimal() and len(value) < 18 and int(value) >= least):
        raise InvalidValueError(f"The {name} must be a whole number from {least}, not {value[:40]!r}.")
    return int(value)


def number(name: str) -> int | None:
    return _whole(name, text(name), 1) if text(name).strip() else None


def indices(name: str) -> list[int]:
    return [_whole(name, value, 0) for value in texts(name)]


def enrolment() -> tuple[Request, list[Upload]]:
    wanted = Request(
        text("writer"),
        text("signer"),
        text("mode") or NEW,
        text("method") or None,
        number("collection"),
        texts("group"),
    )
    page, zone = number("page"), Zone.of(text("zone")) if text("zone").strip() else None
    files = [
        (kind, file.filename, file.read())
        for kind, field in ((GENUINE, "specimen"), (FORGED, "forgery"))
        for file in request.files.getlist(field)
    ]
    # A file field that was left alone arrives as an empty file with no name.
    return wanted, [Upload(NamedFile(name or "", data), kind, page, zone) for kind, name, data in files if name or data]


def query() -> history.Query:
    return history.Query(*map(text, history.Query._fields))


def done(message: str, endpoint: str, **values: Any) -> ResponseReturnValue:
    flash(message, "ok")
    return redirect(url_for(endpoint, **values), 303)


def download(content: bytes | Iterator[str], name: str, kind: str) -> Response:
    return Response(
        content, mimetype=kind, headers={"Content-Disposition": f'attachment; filename="{secure_filename(name)}"'}
    )
