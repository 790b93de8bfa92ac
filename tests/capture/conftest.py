"""Each rig is a source, with the means to lay paper in it, break it and mend it."""

import os
import shutil
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from paraph.capture import camera, folder
from paraph.capture.fake import FakeSource
from paraph.capture.settings import CaptureSettings
from paraph.capture.source import open_source
from tests.support import require

TIMEOUT = 0.6


class Rig:
    def __init__(self, place, monkeypatch):
        self.place, self.monkeypatch, self.sources = place, monkeypatch, []
        self.set_up()
        self.source = self.another()

    def another(self, **changes):
        self.sources.append(open_source(CaptureSettings(**{"timeout": TIMEOUT} | self.settings | changes), self.place))
        return self.sources[-1]

    def capture(self):
        return self.source.capture()


class CameraRig(Rig):
    def set_up(self):
        self.monkeypatch.setenv("DESK", str(self.place))
        self.monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("standins")))
        self.monkeypatch.setattr(camera, "STARTING_FACTOR", 40)  # a busy machine starts Python slowly
        self.lay(np.full((120, 160), 200, np.uint8))
        self.mend()

    def lay(self, picture):
        np.save(self.place / "next.npy", picture)
        (self.place / "next.npy").replace(self.place / "scene.npy")

    def put(self, state):
        (self.place / state).touch()

    def clear(self, state):
        (self.place / state).unlink(missing_ok=True)

    def controls(self):
        return (self.place / "log").read_text().splitlines()

    def unplug(self):
        self.clear("video0")

    def stall(self):
        self.source.check()
        self.put("stalled")

    def mend(self):
        self.put("video0")
        self.clear("stalled")
        self.clear("busy")


class PiRig(CameraRig):
    @property
    def settings(self):
        return {"source": "picamera"}


class UsbRig(CameraRig):
    @property
    def settings(self):
        return {"source": "usb", "device": str(self.place / "video0")}


class ScannerRig(Rig):
    """The real scanimage, on the two backends that need no hardware and search no network."""

    def set_up(self):
        require(shutil.which("scanimage"), "scanimage (sane-utils)")
        self.monkeypatch.setenv("SANE_CONFIG_DIR", str(self.place))
        (self.place / "dll.conf").write_text("test\npnm\n")
        self.page = self.place / "the page.pgm"
        self.settings = {"source": "scanner", "device": "desk", "scanner_options": f"--filename '{self.page}'"}
        self.settings["timeout"] = 2
        self.picture = np.full((120, 160), 200, np.uint8)
        self.mend()

    def lay(self, picture):
        self.picture = picture
        self.page.unlink(missing_ok=True)
        Image.fromarray(picture).save(self.page)

    def unplug(self):
        (self.place / "dll.aliases").write_text("alias desk pnm:7\n")

    def stall(self):
        self.page.unlink()
        os.mkfifo(self.page)

    def mend(self):
        (self.place / "dll.aliases").write_text("alias desk pnm:0\n")
        self.lay(self.picture)


class FolderRig(Rig):
    def set_up(self):
        self.monkeypatch.setattr(folder, "STILL_SECONDS", 0.05)
        self.monkeypatch.setattr(folder, "_POLL_SECONDS", 0.02)
        self.folder, self.listed, self.answering = self.place / "scans", threading.Event(), threading.Event()
        self.settings = {"source": "folder", "device": str(self.folder), "timeout": 1.5}
        self.picture, self.listings = np.full((120, 160), 200, np.uint8), 0
        listing = folder.Folder._listing

        def watched(source):
            self.answering.wait()
            self.listings += 1
            if self.listings > 1:
                self.listed.set()
            return listing(source)

        self.monkeypatch.setattr(folder.Folder, "_listing", watched)
        self.mend()

    def lay(self, picture):
        self.picture = picture

    def capture(self, machine=None):
        """`machine` is what the scanner does once the source is waiting."""
        self.listings = 0
        self.listed.clear()
        machine = machine or (lambda: Image.fromarray(self.picture).save(self.folder / f"{time.time_ns()}.png"))
        over = threading.Event()
        scanning = threading.Thread(target=lambda: self.listed.wait() and not over.is_set() and machine())
        scanning.start()
        try:
            return self.source.capture()
        finally:
            over.set()
            self.listed.set()
            scanning.join()

    def unplug(self):
        shutil.rmtree(self.folder)

    def stall(self):
        self.answering.clear()

    def mend(self):
        self.folder.mkdir(exist_ok=True)
        self.answering.set()
        if self.sources and self.source._stuck:
            self.source._stuck.join()


class FakeRig:
    def __init__(self, *_):
        self.source = source = FakeSource(timeout=TIMEOUT)
        self.sources = [source]
        self.lay, self.capture = source.show, source.capture
        self.unplug, self.stall, self.mend = source.unplug, source.stall, source.mend


RIGS = {"picamera": PiRig, "usb": UsbRig, "scanner": ScannerRig, "folder": FolderRig, "fake": FakeRig}


@pytest.fixture(params=RIGS)
def rig(request, tmp_path, monkeypatch):
    rig = RIGS[request.param](tmp_path, monkeypatch)
    yield rig
    for source in rig.sources:
        source.close()
