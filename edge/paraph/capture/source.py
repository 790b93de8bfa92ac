"""The one interface to anything that takes pictures of paper."""

import io
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeAlias

from paraph.capture import faults
from paraph.capture.faults import CaptureError
from paraph.capture.settings import CaptureSettings
from paraph.imaging.loader import NamedFile, load
from paraph.imaging.picture import Picture

Captured: TypeAlias = Picture | NamedFile
PREVIEW_WIDTH = 640


class Source(ABC):
    """Safe to share between threads. Every call ends within a time limit, and tries the device afresh."""

    name: str
    has_preview = False

    def __init__(self) -> None:
        self.fault: CaptureError | None = None  # of the latest call, for a status page
        self._capturing = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def capture(self) -> Captured:
        """A picture taken after this call began, and given to nobody else."""
        if not self._capturing.acquire(blocking=False):  # to queue would be to picture someone else's paper
            raise CaptureError(faults.BUSY)
        try:
            with self._noted():
                return self._capture()
        finally:
            self._capturing.release()

    def check(self) -> None:
        """Raises the fault, if the device has one, without feeding paper. It also warms a camera up."""
        if not self._capturing.locked():
            with self._noted():
                self._check()

    def preview(self) -> bytes:
        """A small JPEG of what a camera sees now."""
        with self._noted():
            image = self._view().image
        jpeg = io.BytesIO()
        image.reduce(-(-image.width // PREVIEW_WIDTH)).save(jpeg, "JPEG", quality=70)
        return jpeg.getvalue()

    def close(self) -> None:  # noqa: B027 (most sources hold nothing between calls)
        """Frees the device. A later call takes it again."""

    @abstractmethod
    def _capture(self) -> Captured: ...

    def _check(self) -> None:
        self._view()

    def _view(self) -> Picture:
        raise NotImplementedError(f"The {self.name} has no preview.")

    @contextmanager
    def _noted(self) -> Iterator[None]:
        try:
            yield
        except CaptureError as error:
            self.fault = CaptureError(error.reason, error.detail)  # without the traceback, which holds pictures
            raise
        self.fault = None


def picture_of(captured: Captured, page: int | None = None) -> Picture:
    return captured if isinstance(captured, Picture) else load(captured, page)


def open_source(settings: CaptureSettings, home: Path) -> Source | None:
    """The source that the settings choose, if any. No device is touched until it is used."""
    if settings.source == "none":
        return None
    if settings.source == "scanner":
        from paraph.capture.scanner import Scanner

        return Scanner(settings)
    if settings.source == "folder":
        from paraph.capture.folder import Folder

        return Folder(settings, home)
    from paraph.capture.camera import Camera

    return Camera(settings, home)


def required_source(settings: CaptureSettings, home: Path) -> Source:
    source = open_source(settings, home)
    if source is None:
        raise CaptureError(faults.NOT_SET_UP)
    return source
