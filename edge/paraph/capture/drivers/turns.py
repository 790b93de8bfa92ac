"""A camera has one owner. The service, and commands run beside it, take turns through two lock files."""

import fcntl
import os
from pathlib import Path


class Turns:
    def __init__(self, home: Path) -> None:
        self._queue, self._camera = (
            os.open(home / f"camera-{name}.lock", os.O_CREAT | os.O_RDONLY, 0o600) for name in ("queue", "owner")
        )

    def take(self) -> None:
        fcntl.flock(self._queue, fcntl.LOCK_EX)
        fcntl.flock(self._camera, fcntl.LOCK_EX)
        fcntl.flock(self._queue, fcntl.LOCK_UN)

    def another_waits(self) -> bool:
        try:
            fcntl.flock(self._queue, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        fcntl.flock(self._queue, fcntl.LOCK_UN)
        return False

    def give_up(self) -> None:
        fcntl.flock(self._camera, fcntl.LOCK_UN)
