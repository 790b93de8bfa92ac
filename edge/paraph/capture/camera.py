"""A Pi or USB camera. Its driver runs in a process of its own, since both can block for ever on a loose cable."""

import dataclasses
import json
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

from PIL import Image

from paraph.capture import faults
from paraph.capture.child import Child
from paraph.capture.drivers import CAPTURE, HEADER_BYTES, VIEW
from paraph.capture.faults import CaptureError
from paraph.capture.settings import CaptureSettings
from paraph.capture.source import Source
from paraph.imaging.picture import Picture
from paraph.reasons import Reason

STARTING_FACTOR = 4  # a first frame also waits for imports, for the sensor and for the exposure to settle
_REST_SECONDS = 3  # between a page's previews of a faulty camera, as each starts a process
# With a fixed threshold, malloc hands each frame's memory back to the system.
_THRIFT = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": "262144", "LIBCAMERA_LOG_LEVELS": "ERROR"}


class Camera(Source):
    has_preview = True

    def __init__(self, settings: CaptureSettings, home: Path) -> None:
        super().__init__()
        self.name = "Pi camera" if settings.source == "picamera" else "USB camera"
        self._arguments = [json.dumps(dataclasses.asdict(settings)), str(home)]
        self._timeout = settings.timeout or 5
        self._driver: Child | None = None
        self._talking = threading.Lock()
        self._rest_until = 0.0

    def preview(self) -> bytes:
        if (fault := self.fault) and time.monotonic() < self._rest_until:
            raise CaptureError(fault.reason, fault.detail)
        return super().preview()

    def close(self) -> None:
        with self._talking:
            self._stop()

    def _capture(self) -> Picture:
        return self._frame(CAPTURE, patience=STARTING_FACTOR * self._timeout)

    def _view(self) -> Picture:
        return self._frame(VIEW, patience=2)

    def _frame(self, request: bytes, patience: float) -> Picture:
        if not self._talking.acquire(timeout=patience):
            raise CaptureError(faults.BUSY)
        try:
            return self._asked(request)
        except BaseException:
            # A late reply must never answer the next request, and only a new process finds a camera that is back.
            self._stop()
            self._rest_until = time.monotonic() + _REST_SECONDS
            raise
        finally:
            self._talking.release()

    def _asked(self, request: bytes) -> Picture:
        if self._driver and self._driver.has_ended:
            self._stop()
        driver = self._driver = self._driver or self._start()
        driver.send(request)
        driver.allow(STARTING_FACTOR * self._timeout)
        try:
            if "ready" in (header := self._header(driver)):
                driver.allow(self._timeout)
                header = self._header(driver)
            if "fault" in header:
                raise CaptureError(Reason(**header["fault"]), header["detail"])
            pixels = self._whole(driver, header["length"])
        except TimeoutError:
            raise CaptureError(faults.STALLED) from None
        return Picture(Image.frombytes(header["mode"], header["size"], pixels, "raw", header["order"]))

    def _header(self, driver: Child) -> dict[str, Any]:
        header: dict[str, Any] = json.loads(self._whole(driver, HEADER_BYTES))
        return header

    @staticmethod
    def _whole(driver: Child, length: int) -> bytes:
        if len(data := driver.read(length)) < length:
            raise CaptureError(faults.FAILED, driver.last_words)
        return data

    def _start(self) -> Child:
        return Child([sys.executable, "-P", "-m", "paraph.capture.drivers", *self._arguments], _THRIFT | os.environ)

    def _stop(self) -> None:
        if self._driver:
            self._driver.kill()
            self._driver = None
