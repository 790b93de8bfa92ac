"""Time on a board with no battery, whose clock may be years behind after a power cut."""

import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from paraph.device.database import Database

_SYNCHRONISED = Path("/run/systemd/timesync/synchronized")
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_AGREEING_SECONDS = 120


@cache
def _boot() -> str:
    try:
        return _BOOT_ID.read_text().strip()
    except OSError:
        return "unknown"


def timestamp() -> str:
    """The system's time, as records give it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Clock:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _read(self) -> tuple[float, bool]:
        with self._database.reading() as connection:
            known, boot, uptime, confirmed_boot, confirmed_start = connection.execute("SELECT * FROM clock").fetchone()
        wall, up = time.time(), time.monotonic()
        unmoved = confirmed_boot == _boot() and abs(wall - up - confirmed_start) < _AGREEING_SECONDS
        if unmoved or _SYNCHRONISED.exists():
            return wall, True
        return max(wall, known + (up - uptime if boot == _boot() and up >= uptime else 0)), False

    def trusted(self) -> bool:
        """Whether, since the last boot, the system's clock was set from the network or agreed with the server's."""
        return self._read()[1]

    def now(self) -> float:
        """Seconds since 1970, for measuring ages: it runs on from the latest time known if the clock is set back."""
        return self._read()[0]

    def age(self, then: float) -> float:
        """A time in the future was taken from a wrong clock, and counts as that old."""
        return abs(self.now() - then)

    def keep(self) -> float:
        """Stores the time, to run on from, and gives it."""
        with self._database.writing() as connection:
            now = self.now()
            connection.execute("UPDATE clock SET time = ?, boot = ?, uptime = ?", (now, _boot(), time.monotonic()))
        return now

    def compare(self, server_time: float) -> None:
        """Takes note of the server's time, freshly signed."""
        wall = time.time()
        boot = _boot() if abs(wall - server_time) < _AGREEING_SECONDS else ""
        with self._database.writing() as connection:
            connection.execute(
                "UPDATE clock SET confirmed_boot = ?, confirmed_start = ?", (boot, wall - time.monotonic())
            )
