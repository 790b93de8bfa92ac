"""A SANE scanner, through scanimage: a process can be killed when its driver hangs."""

import io
import os
import re
import shlex
import tempfile
from typing import IO

from paraph.capture import faults
from paraph.capture.child import Child
from paraph.capture.faults import CaptureError
from paraph.capture.settings import CaptureSettings
from paraph.capture.source import Source
from paraph.errors import UnreadableImageError
from paraph.imaging import loader
from paraph.imaging.picture import Picture

_BY_STATUS = {3: faults.BUSY, 6: faults.JAMMED, 7: faults.NO_PAPER, 8: faults.COVER_OPEN, 11: faults.DENIED}
# A device that fails as it opens always gives status 1, and a driver that hangs after a fault gives none.
_BY_WORDS = {
    "Device busy": faults.BUSY,
    "jammed": faults.JAMMED,
    "out of documents": faults.NO_PAPER,
    "cover is open": faults.COVER_OPEN,
    "has been denied": faults.DENIED,
    "open of device": faults.UNPLUGGED,
}


class Scanner(Source):
    name = "scanner"

    def __init__(self, settings: CaptureSettings) -> None:
        super().__init__()
        self._settings = settings

    def _capture(self) -> Picture:
        try:
            with tempfile.TemporaryFile() as scan:  # a colour page is 26 MB, and as much again once decoded
                self._scanimage(scan)
                scan.seek(0)
                return loader.load(scan, name="The scan")
        except (UnreadableImageError, OSError) as error:  # scanimage exits 0 when the data ends early
            raise CaptureError(faults.FAILED, str(error)) from None

    def _check(self) -> None:
        self._scanimage(io.BytesIO(), "--dont-scan")

    def _scanimage(self, scan: IO[bytes], *more: str) -> None:
        if not self._settings.device:  # left to choose, SANE would search the network
            raise CaptureError(faults.NOT_SET_UP, "device must name the scanner")
        try:
            options = shlex.split(self._settings.scanner_options)
        except ValueError as error:
            raise CaptureError(faults.NOT_SET_UP, f"scanner_options: {error}") from None
        command = ["scanimage", f"--device-name={self._settings.device}", *options, "--format=pnm", *more]
        try:
            child = Child(command, os.environ | {"LC_ALL": "C"})
        except FileNotFoundError:
            raise CaptureError(faults.NOT_SET_UP, "scanimage is missing: install sane-utils") from None
        child.allow(self._settings.timeout or 60)
        try:
            child.read_into(scan, loader.MOST_BYTES + 1)
            if scan.tell() > loader.MOST_BYTES:
                raise CaptureError(faults.FAILED, f"the scan is over {loader.MOST_BYTES >> 20} MiB")
            status = child.status()
        except TimeoutError:
            status = None
        finally:
            child.kill()
        if status == 0:
            return
        named = next((fault for words, fault in _BY_WORDS.items() if words in child.errors), None)
        fault = named or (faults.STALLED if status is None else _BY_STATUS.get(status, faults.FAILED))
        raise CaptureError(fault, re.sub(r"^scanimage: ", "", child.last_words))
