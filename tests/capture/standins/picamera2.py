"""What libcamera's virtual pipeline lacks: focus, exposure, padded rows, and frames that stop on a loose cable."""

from contextlib import nullcontext
from types import SimpleNamespace

import desk
import numpy as np


def MappedArray(request, stream):
    return nullcontext(request)


class Picamera2:
    @staticmethod
    def global_camera_info():
        return [{"Num": 0}] * desk.has("video0")

    def __init__(self, number):
        self.holder = desk.hold()
        if not self.holder:
            raise RuntimeError("Camera __init__ sequence did not complete.") from OSError("Device or resource busy")
        lens = () if desk.has("fixed-lens") else ("AfMode", "LensPosition")
        self.camera_controls = dict.fromkeys(["ExposureTime", "AnalogueGain", "FrameDurationLimits", *lens])
        self.gain, self.under_way = 0, desk.scene()

    def create_still_configuration(self, main, **_):
        assert main["format"] == "YUV420"

    def configure(self, _):
        self.size = desk.scene().shape[::-1]

    def camera_configuration(self):
        return {"main": {"size": self.size}}

    def set_controls(self, controls):
        for name, value in controls.items():
            if name not in self.camera_controls:
                raise RuntimeError(f"Control {name} is not advertised by libcamera")
            desk.note(f"{name}={value}")
        self.gain = controls.get("AnalogueGain", self.gain)

    def start(self):
        pass

    def light(self):
        return 0.25 if desk.has("dim") else 1

    def capture_metadata(self):
        desk.wait_for_frame()
        return {"ExposureTime": 8000, "AnalogueGain": self.gain or 1 / self.light()}

    def capture_request(self, flush):
        gain = self.capture_metadata()["AnalogueGain"]
        scene, self.under_way = desk.scene() if flush else self.under_way, desk.scene()
        grey = np.clip(scene * float(gain * self.light()), 0, 255).astype(np.uint8)
        planes = np.pad(grey, ((0, len(grey) // 2), (0, 48)), constant_values=128)
        return SimpleNamespace(array=planes, release=lambda: None)

    def close(self):
        self.holder.close()
