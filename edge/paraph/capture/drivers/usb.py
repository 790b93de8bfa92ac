"""A USB camera or document camera, through OpenCV's Video4Linux."""

import os
import time
from pathlib import Path

import cv2

from paraph.arrays import Pixels
from paraph.capture import faults
from paraph.capture.drivers.base import SETTLING_SECONDS
from paraph.capture.faults import CaptureError
from paraph.capture.settings import CaptureSettings

_BUFFERS = 4  # what OpenCV asks the kernel for; each may hold a frame from long ago
_MANUAL_EXPOSURE, _AUTOMATIC_EXPOSURE = 1, 3  # Video4Linux's menu; the camera remembers it


class UsbCamera:
    def __init__(self, settings: CaptureSettings) -> None:
        device = settings.device or "0"
        self._path = Path(f"/dev/video{device}" if device.isdecimal() else device)
        self._check_present()
        if not os.access(self._path, os.R_OK | os.W_OK):
            raise CaptureError(faults.DENIED, f"{self._path} needs the group video")
        cv2.setNumThreads(1)
        self._video = cv2.VideoCapture(str(self._path), cv2.CAP_V4L2)
        if not self._video.isOpened():
            raise CaptureError(faults.BUSY, f"another program has {self._path}, or it is not a camera")
        self._video.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # USB 2 is too slow for raw frames
        self._video.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        self._video.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
        self._video.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL_EXPOSURE if settings.exposure_ms else _AUTOMATIC_EXPOSURE)
        if settings.exposure_ms:
            self._video.set(cv2.CAP_PROP_EXPOSURE, 10 * settings.exposure_ms)
        settled = time.monotonic() + SETTLING_SECONDS
        while time.monotonic() < settled:
            self._grab()

    def frame(self, *, to_judge: bool) -> Pixels:
        for _ in range(_BUFFERS + 2):  # past the old ones, and one that may have been under way
            self._grab()
        decoded, colour = self._video.retrieve()
        if not decoded:
            raise CaptureError(faults.FAILED, "its frame could not be decoded")
        return colour

    def close(self) -> None:
        self._video.release()

    def _grab(self) -> None:
        if not self._video.grab():
            self._check_present()
            raise CaptureError(faults.STALLED)

    def _check_present(self) -> None:
        if not self._path.exists():
            raise CaptureError(faults.UNPLUGGED, f"there is no {self._path}")
