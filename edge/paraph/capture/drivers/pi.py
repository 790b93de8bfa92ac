"""A camera module on the Pi's own connector, through picamera2: grey, with focus and exposure fixed."""

import time
from typing import Any

import numpy as np

from paraph.arrays import Pixels
from paraph.capture import faults
from paraph.capture.drivers.base import SETTLING_SECONDS
from paraph.capture.faults import CaptureError
from paraph.capture.settings import CaptureSettings

_MANUAL_FOCUS = 0  # libcamera's AfModeEnum.Manual
_FRAME_MICROSECONDS = 33_333, 1_000_000  # any faster only heats the board
_LIGHT_CHANGED = 25  # grey levels


class PiCamera:
    def __init__(self, settings: CaptureSettings) -> None:
        try:
            from picamera2 import MappedArray, Picamera2
        except ImportError as error:
            raise CaptureError(faults.NOT_SET_UP, f"install python3-picamera2 with apt: {error}") from error
        self._camera, self._mapped = _opened(Picamera2, settings.device), MappedArray
        self._exposure = round(1000 * settings.exposure_ms)
        self._has_exposure = "ExposureTime" in self._camera.camera_controls
        main = {"format": "YUV420", "size": (settings.width // 2 * 2, settings.height // 2 * 2)}
        self._camera.configure(self._camera.create_still_configuration(main=main, buffer_count=2, queue=False))
        self._width, self._height = self._camera.camera_configuration()["main"]["size"]
        self._set(
            FrameDurationLimits=_FRAME_MICROSECONDS, AfMode=_MANUAL_FOCUS, LensPosition=100 / settings.distance_cm
        )
        self._camera.start()
        self._metered()

    def frame(self, *, to_judge: bool) -> Pixels:
        grey = self._fresh()
        # An exposure fixed at dawn, or on a bare dark table, would burn the paper out.
        if to_judge and np.abs(_levels(grey) - self._levels).max() > _LIGHT_CHANGED:
            return self._metered()
        return grey

    def close(self) -> None:
        self._camera.close()

    def _metered(self) -> Pixels:
        if self._has_exposure:
            self._set(ExposureTime=self._exposure, AnalogueGain=0)  # 0 is automatic
            time.sleep(SETTLING_SECONDS)
            found = self._camera.capture_metadata()
            self._set(ExposureTime=self._exposure or found["ExposureTime"], AnalogueGain=found["AnalogueGain"])
        grey = self._fresh()
        self._levels = _levels(grey)
        return grey

    def _fresh(self) -> Pixels:
        if not self._has_exposure:  # flushing needs one, so pass over the frame under way instead
            self._camera.capture_metadata()
        request = self._camera.capture_request(flush=self._has_exposure)
        try:
            with self._mapped(request, "main") as planes:
                return np.array(planes.array[: self._height, : self._width])  # without colour, or each row's padding
        finally:
            request.release()

    def _set(self, **controls: object) -> None:
        """Those that this module has: only some can focus."""
        self._camera.set_controls({name: to for name, to in controls.items() if name in self._camera.camera_controls})


def _levels(grey: Pixels) -> Pixels:
    """The median, and the brightness of the paper."""
    levels = np.sort(grey[::16, ::16], axis=None)
    return levels[[len(levels) // 2, len(levels) * 19 // 20]].astype(int)


def _opened(cameras: Any, device: str) -> Any:
    if device and not device.isdecimal():
        raise CaptureError(faults.NOT_SET_UP, f"device must be a Pi camera's number, not {device!r}")
    if (number := int(device or 0)) >= len(cameras.global_camera_info()):
        raise CaptureError(faults.UNPLUGGED, f"there is no Pi camera {number}")
    try:
        return cameras(number)
    except RuntimeError as error:
        if "busy" in str(error.__cause__):
            raise CaptureError(faults.BUSY, "another program has it") from error
        raise
