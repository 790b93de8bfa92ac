"""A camera with no hardware, for demonstrations and for testing counter software."""

import threading

from PIL import Image

from paraph.capture import faults
from paraph.capture.faults import CaptureError
from paraph.capture.source import Source
from paraph.imaging import loader
from paraph.imaging.picture import Picture
from paraph.reasons import Reason


class FakeSource(Source):
    """Sees an empty table until it is shown a picture, and keeps a fault until it is mended."""

    name = "fake camera"

    def __init__(self, picture: loader.Source | None = None, *, has_preview: bool = True, timeout: float = 1) -> None:
        super().__init__()
        self.has_preview = has_preview
        self.captures = 0
        self._timeout = timeout
        self._broken: Reason | None = None
        self._answering = threading.Event()
        self._answering.set()
        self.show(picture)

    def show(self, picture: loader.Source | None) -> None:
        """Lays a path, a file's bytes or an array under the camera; None clears the table."""
        self._picture = Picture(Image.new("L", (1280, 720), 235)) if picture is None else loader.load(picture)

    def fail(self, reason: Reason) -> None:
        self._broken = reason

    def jam(self) -> None:
        self.fail(faults.JAMMED)

    def unplug(self) -> None:
        self.fail(faults.UNPLUGGED)

    def stall(self) -> None:
        """Calls block until the time limit, or until `mend`."""
        self._answering.clear()

    def mend(self) -> None:
        self._broken = None
        self._answering.set()

    def _capture(self) -> Picture:
        picture = self._view()
        self.captures += 1
        return picture

    def _view(self) -> Picture:
        if not self._answering.wait(self._timeout):
            raise CaptureError(faults.STALLED)
        if self._broken:
            raise CaptureError(self._broken)
        return self._picture
