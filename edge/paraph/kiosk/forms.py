"""Reading a request's fields."""

from collections.abc import Collection

from flask import request

from paraph.device.counter.checks import Upload
from paraph.errors import InvalidValueError
from paraph.writers.identity import normalised_id


def uploads() -> list[Upload]:
    """A browser sends a part with no name where no file was chosen."""
    return [
        Upload(file.filename[:80] if file.filename.isprintable() else "The file", file.stream)
        for file in request.files.getlist("image")
        if file.filename
    ]


def check_fields(known: Collection[str]) -> None:
    """A misspelt `risk` must not pass for none at all."""
    for name in (*request.values, *request.files):
        if name not in known:
            raise InvalidValueError(f"There is no field {name[:40]!r}: there are {', '.join(known)}.")
        if len(request.values.getlist(name)) + len(request.files.getlist(name)) > 1:
            raise InvalidValueError(f"The field {name} is given more than once.")
        if (name in request.files) != (name == "image"):
            raise InvalidValueError(f"Send {name} as {'a file' if name == 'image' else 'text'}, in a multipart form.")


def line(name: str) -> str:
    """An optional field that is one short line of text."""
    given = request.values.get(name, "")
    return normalised_id(given, f"The {name}") if given.strip() else ""
