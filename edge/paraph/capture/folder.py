"""A folder that a scan-to-folder machine writes into. Its files are read, and never changed or removed."""

import os
import threading
import time
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from paraph.capture import faults
from paraph.capture.faults import CaptureError
from paraph.capture.settings import CaptureSettings
from paraph.capture.source import Source
from paraph.errors import ParaphError
from paraph.imaging import loader

STILL_SECONDS = 0.6  # a file unchanged for this long is tried
_POLL_SECONDS = 0.15

Result = TypeVar("Result")


class _File(NamedTuple):
    size: int
    modified: int
    name: str


class _Before:
    """The folder when a scan was asked for. A machine may write each scan over the last, so names say little."""

    def __init__(self, folder: Path, files: dict[int, _File]) -> None:
        self._folder, self._files, self._known = folder, files, set(files.values())
        newest = sorted(files, key=lambda inode: files[inode].modified)[-3:]
        self._begun = {inode: self._beginning(files[inode]) for inode in newest}

    def lacks(self, inode: int, file: _File) -> bool:
        if file in self._known:  # some shares do not keep their inodes
            return False
        if (old := self._files.get(inode)) is None:
            return True
        if (file.size, file.modified) == (old.size, old.modified):
            return False
        begun = self._begun.get(inode)
        return not begun or self._beginning(file, begun[0]) != begun

    def _beginning(self, file: _File, length: int | None = None) -> tuple[int, int] | None:
        """The length and checksum of what is written so far. A share may set a file's size first, with zeros."""
        with suppress(OSError), (self._folder / file.name).open("rb") as opened:
            data = (
                opened.read(min(file.size, loader.MOST_BYTES)).rstrip(b"\0") if length is None else opened.read(length)
            )
            return len(data), zlib.crc32(data)
        return None


class Folder(Source):
    """Takes only a scan begun after it was asked for: whatever lay there before is an earlier customer's."""

    name = "scan folder"

    def __init__(self, settings: CaptureSettings, home: Path) -> None:
        super().__init__()
        self._named = bool(settings.device)
        self._path = home / os.path.expanduser(settings.device)  # noqa: PTH111 (pathlib's raises for no such user)
        self._timeout = settings.timeout or 60
        self._stuck: threading.Thread | None = None

    def _capture(self) -> loader.NamedFile:
        return self._limited(self._next_scan, self._timeout + 2)

    def _check(self) -> None:
        self._limited(self._listing, min(self._timeout, 5))

    def _limited(self, work: Callable[[], Result], seconds: float) -> Result:
        """A call on a share whose server has gone can block for ever, so it is made by a thread that can be left."""
        if not self._named:
            raise CaptureError(faults.NOT_SET_UP, "device must name the folder")
        if self._stuck and self._stuck.is_alive():
            raise CaptureError(faults.STALLED, f"{self._path} does not answer")
        outcome: Future[Result] = Future()

        def run() -> None:
            try:
                outcome.set_result(work())
            except OSError as error:
                fault = faults.DENIED if isinstance(error, PermissionError) else faults.UNPLUGGED
                outcome.set_exception(CaptureError(fault, f"{self._path}: {error.strerror}"))
            except Exception as error:
                outcome.set_exception(error)

        worker = threading.Thread(target=run, daemon=True)
        worker.start()
        try:
            return outcome.result(seconds)
        except TimeoutError:
            self._stuck = worker
            raise CaptureError(faults.STALLED, f"{self._path} does not answer") from None

    def _listing(self) -> dict[int, _File]:
        """By inode, which a file keeps when it is renamed."""
        files = {}
        with os.scandir(self._path) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    if entry.is_file(follow_symlinks=False):
                        status = entry.stat()
                        files[status.st_ino] = _File(status.st_size, status.st_mtime_ns, entry.name)
        return files

    def _next_scan(self) -> loader.NamedFile:
        deadline = time.monotonic() + self._timeout
        is_new = cache(_Before(self._path, self._listing()).lacks)
        arrived: list[_File] = []
        fault, try_at = CaptureError(faults.NO_SCAN), None
        while time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            files = self._listing().items()
            now = sorted(f for inode, f in files if is_new(inode, f) and loader.is_picture(self._path / f.name))
            if now != arrived:
                arrived, try_at = now, time.monotonic() + STILL_SECONDS
            elif len(arrived) > 1:
                raise CaptureError(faults.SEVERAL_SCANS)
            elif arrived and try_at and time.monotonic() >= try_at:
                try:
                    scan = loader.read_file(self._path / arrived[0].name)
                    loader.load(scan, page=1)
                except ParaphError as error:  # perhaps only a pause in the writing
                    fault, try_at = CaptureError(faults.FAILED, str(error)), None
                else:
                    return scan
        raise fault
