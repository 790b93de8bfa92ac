"""What the pages and the HTTP interface work on: the box, its camera, and the one thread that handles pictures."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from flask import current_app

from paraph.capture.faults import NOT_SET_UP, CaptureError
from paraph.capture.source import Captured, Source
from paraph.device.box import Box
from paraph.device.counter.checks import Checks, Outcome, Request, Upload
from paraph.device.health import Health, health_of
from paraph.device.sync.state import Fault
from paraph.errors import StoreError
from paraph.kiosk.metrics import Metrics
from paraph.kiosk.sessions import Sessions

STUCK_SECONDS = 30
STUCK = Fault("stuck", "A check has not ended, and holds up the rest.", "Restart the service.")

Result = TypeVar("Result")


class Service:
    def __init__(self, box: Box, source: Source | None) -> None:
        self.box, self.source = box, source
        self.checks = Checks(box, self.in_turn)
        self.sessions = Sessions(box)
        self.metrics = Metrics()
        self.wake_sync: Callable[[], None] = lambda: None
        self._store_fault: Fault | None = None
        # One picture at a time bounds memory, and the queue serves callers in the order they came.
        self._worker = ThreadPoolExecutor(1, "pictures")
        self._busy_since: float | None = None

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def in_turn(self, work: Callable[[], Result]) -> Result:
        def timed() -> Result:
            self._busy_since = time.monotonic()
            try:
                return work()
            finally:
                self._busy_since = None

        return self._worker.submit(timed).result()

    @property
    def stuck(self) -> bool:
        since = self._busy_since
        return since is not None and time.monotonic() - since > STUCK_SECONDS

    def capture(self) -> Captured:
        if self.source is None:
            raise CaptureError(NOT_SET_UP)
        return self.source.capture()

    @contextmanager
    def counting_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.metrics.count("error")
            if isinstance(error, StoreError):
                self._note(error)
            raise

    def check(self, request: Request, upload: Upload | None) -> Outcome:
        """With no upload, captures."""
        with self.counting_errors():
            outcome = self.checks.check(request, upload or self.capture)
        if outcome.verdict:
            self._store_fault = None
            self.metrics.count(outcome.record.decision, outcome.record.milliseconds)
        return outcome

    def keep_house(self) -> None:
        """Prunes, which shows whether the store can be written, and looks for a camera that had gone."""
        try:
            self.box.prune()
            self._store_fault = None
        except StoreError as error:
            self._note(error)
        if self.source and self.source.fault:
            self.check_source()

    def check_source(self) -> None:
        with suppress(CaptureError):  # the source keeps its fault for the status page
            if self.source:
                self.source.check()

    def _note(self, error: StoreError) -> None:
        remedy = "Free some disk space. If the card has failed, restore a backup on a new one."
        self._store_fault = Fault("store_failed", f"Nothing can be checked. {error}", remedy)

    def health(self) -> Health:
        health = health_of(self.box)
        own = [self._store_fault, STUCK if self.stuck else None]
        if failure := self.source and self.source.fault:
            message, _, remedy = failure.reason.message.partition(". ")
            own.append(Fault(failure.reason.code, f"{message}.", remedy))
        return health._replace(faults=[*filter(None, own), *health.faults])

    def complaints(self) -> list[str]:
        """For the server's page of boxes."""
        return [fault.message for fault in self.health().faults]


def service() -> Service:
    """That of the request in hand."""
    current: Service = current_app.extensions["paraph"]
    return current
