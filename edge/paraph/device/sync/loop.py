"""Syncing in the background for as long as the service runs."""

import logging
import random
import threading
import time
from contextlib import suppress
from typing import Self

from paraph.device.database import Database
from paraph.device.sync.state import Faults, sync_state
from paraph.errors import ParaphError

_UNPAIRED_PAUSE = 2
_REST = 3  # times as long as it worked
_FIRST_RETRY, _LONGEST_RETRY = 5, 600

_log = logging.getLogger(__name__)


def pause(interval: float, failures: int) -> float:
    """Seconds until the next try. Jitter keeps boxes that all came back together from calling together."""
    if not failures:
        return interval * random.uniform(0.8, 1.2)
    longest = min(max(interval, _LONGEST_RETRY), 10 * interval)
    return min(_FIRST_RETRY * 2.0 ** min(failures - 1, 20), longest) * random.uniform(0.5, 1)


class SyncLoop:
    def __init__(self, database: Database, interval_seconds: float, health: Faults | None = None) -> None:
        self._database, self._interval, self._health = database, interval_seconds, health
        self._woken, self._stopped = threading.Event(), threading.Event()
        self._worked = 0.0
        self._thread = threading.Thread(target=self._run, name="sync", daemon=True)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """Waits for the page in hand, but not for a server that has gone quiet."""
        self._stopped.set()
        self.wake()
        if self._thread.is_alive():
            self._thread.join(5)

    def _run(self) -> None:
        failures = 0
        while not self._stopped.is_set():
            try:
                paired, failures = self._sync(), 0
            except Exception as error:  # whatever it was, a box that stopped trying would miss suspensions
                paired, failures = True, failures + 1
                _log.warning("Sync failed. %s", error, exc_info=not isinstance(error, ParaphError))
            if self._woken.wait(pause(self._interval, failures) if paired else _UNPAIRED_PAUSE):
                self._woken.clear()

    def _sync(self) -> bool:
        """False where the box is not paired, and so need not load the cryptography."""
        if sync_state(self._database) is None:
            return False
        from paraph.device.sync.client import StoppedError, sync

        self._worked = time.thread_time()
        with suppress(StoppedError):
            sync(self._database, self._health, self._rest)
        return True

    def _rest(self) -> bool:
        """After each page, so that a long sync leaves the processor to the counter. True once told to stop."""
        worked, self._worked = time.thread_time() - self._worked, time.thread_time()
        return self._stopped.wait(min(_REST * worked, 1))
