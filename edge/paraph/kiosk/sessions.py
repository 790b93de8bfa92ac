"""Who is signed in. Kept in memory, so that signing out, or a restart, really ends it."""

import secrets
import threading
import time
from dataclasses import dataclass, field

from paraph.device.box import Box
from paraph.device.clerks import Clerk, Clerks
from paraph.writers.enrolment import Finding

_MOST_SESSIONS = 20


@dataclass
class Session:
    clerk: Clerk
    seen: float = field(default_factory=time.monotonic)
    enrolling: str = ""  # the new customer, and what has been found on their sheets so far
    findings: list[Finding] = field(default_factory=list)


class Sessions:
    def __init__(self, box: Box) -> None:
        self.clerks = Clerks(box.database)
        self.idle_seconds = 60.0 * box.settings.counter.sign_out_minutes
        self._open: dict[str, Session] = {}
        self._lock = threading.Lock()

    def begin(self, name: str, pin: str) -> str:
        """The key for the cookie."""
        session, key = Session(self.clerks.sign_in(name, pin)), secrets.token_urlsafe(32)
        with self._lock:
            self._open = dict([*self._open.items(), (key, session)][-_MOST_SESSIONS:])
        return key

    def find(self, key: str | None) -> Session | None:
        """None too where the clerk has since been removed, or given a new PIN."""
        now = time.monotonic()
        with self._lock:
            self._open = {key: it for key, it in self._open.items() if now - it.seen < self.idle_seconds}
            session = self._open.get(key or "")
        return session if session and self.clerks.named(session.clerk.name) == session.clerk else None

    def end(self, key: str | None) -> None:
        with self._lock:
            self._open.pop(key or "", None)
