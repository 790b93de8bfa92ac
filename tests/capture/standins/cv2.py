"""OpenCV's Video4Linux capture, with its queue of old frames."""

from collections import deque
from types import SimpleNamespace

import desk
import numpy as np

VideoWriter = SimpleNamespace(fourcc=lambda *letters: "".join(letters))


def __getattr__(name):
    if not name.startswith("CAP_"):
        raise AttributeError(name)
    return name


def setNumThreads(_):
    print("a library that talks on standard output", flush=True)


class VideoCapture:
    def __init__(self, path, backend):
        self.holder = desk.hold()
        self.queue = deque([desk.scene()] * 5)  # four buffers, and the frame under way

    def isOpened(self):
        return bool(self.holder)

    def set(self, name, value):
        desk.note(f"{name}={value}")

    def grab(self):
        if not desk.has("video0"):
            return False
        desk.wait_for_frame()
        self.grabbed = self.queue.popleft()
        self.queue.append(desk.scene())
        return True

    def retrieve(self):
        colour = self.grabbed if self.grabbed.ndim == 3 else np.dstack([self.grabbed] * 3)
        return True, colour[..., ::-1].copy()

    def release(self):
        self.holder.close()
