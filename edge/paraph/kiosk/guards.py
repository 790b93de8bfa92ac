"""What every request must get past: its host, its origin, its rate and, from another computer, a token."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from flask import g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Forbidden, TooManyRequests, Unauthorized

from paraph.device.tokens import Tokens
from paraph.kiosk.service import service

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_BURST_SECONDS = 10


class Outside(NamedTuple):
    """How to know requests from other computers: the TLS front hands them to a loopback port of their own."""

    port: int
    answers_to: Callable[[str], bool]


class Allowance:
    """A token bucket."""

    def __init__(self, per_second: float) -> None:
        self._rate = per_second
        self._left, self._when = per_second * _BURST_SECONDS, time.monotonic()
        self._lock = threading.Lock()

    def spend(self) -> None:
        with self._lock:
            now = time.monotonic()
            self._left, self._when = min(self._left + (now - self._when) * self._rate, self._rate * _BURST_SECONDS), now
            if self._left < 1:
                raise TooManyRequests(f"Too many requests: the limit is {self._rate:g} a second.", retry_after=1)
            self._left -= 1


def no_token() -> Unauthorized:
    challenge = WWWAuthenticate("bearer", {"realm": "Paraph token"})
    return Unauthorized("That needs a valid token: see paraph token add.", www_authenticate=challenge)


def guard(per_second: int, outside: Outside | None) -> Callable[[], None]:
    """For `before_request`. It sets `g.token`, the name of the token that was shown, if any."""
    allowances = {remote: Allowance(per_second) for remote in (False, True)}  # others cannot use up the counter's

    def checked() -> None:
        remote = outside is not None and request.environ["SERVER_PORT"] == str(outside.port)
        if remote:
            request.scheme = "https"
        host = request.headers.get("Host", "").lower()
        name, _, port = host.rpartition(":")
        name = name if name and port.isdigit() else host
        if not (outside.answers_to(name.strip("[]")) if outside and remote else name in _LOOPBACK_NAMES):
            raise BadRequest("This box does not answer to that host name.")
        own = f"{request.scheme}://{host}"
        site = request.headers.get("Sec-Fetch-Site", "none")
        followed_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
        if request.headers.get("Origin", own).lower() != own or not (site in ("none", "same-origin") or followed_link):
            raise Forbidden("Requests from other sites are refused.")
        if remote or request.path != "/healthz":  # the watchdog must not be turned away
            allowances[remote].spend()
        g.token = None
        if remote or "Authorization" in request.headers:
            g.token = Tokens(service().box.database).shown_in(request.headers.get("Authorization", ""))
            if not g.token:
                raise no_token()

    return checked
