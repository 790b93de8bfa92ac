"""What the stand-in cameras see, and what is wrong with them: files that the test changes."""

import os
import time
from pathlib import Path

import numpy as np

FOLDER = Path(os.environ["DESK"])


def scene():
    return np.load(FOLDER / "scene.npy")


def has(state):
    return (FOLDER / state).exists()


def wait_for_frame():
    time.sleep(0.002)
    while has("stalled") or not has("video0"):
        time.sleep(0.02)


def note(line):
    with (FOLDER / "log").open("a") as log:
        print(line, file=log)


def hold():
    """None while another process has the camera."""
    import fcntl

    holder = (FOLDER / "held").open("w")
    try:
        fcntl.flock(holder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return None
    return None if has("busy") else holder
