"""The outcome of one check."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from paraph.errors import ParaphError


class Finding(NamedTuple):
    state: Literal["ok", "warning", "failed"]
    message: str
    remedy: str = ""
    check: str = ""


def ok(message: str) -> Finding:
    return Finding("ok", message)


def warning(message: str, remedy: str) -> Finding:
    return Finding("warning", message, remedy)


def failed(message: str, remedy: str) -> Finding:
    return Finding("failed", message, remedy)


def examined(name: str, check: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    """A check that raises has failed, and the rest go on."""
    try:
        for finding in check():
            yield finding._replace(check=finding.check or name)
    except ParaphError as error:
        yield Finding("failed", str(error), check=name)
