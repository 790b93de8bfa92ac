"""Answers requests for frames until its input closes or the camera fails."""

import json
import os
import select
import sys
import threading
from pathlib import Path
from typing import BinaryIO

from paraph.capture import faults
from paraph.capture.drivers import CAPTURE, HEADER_BYTES
from paraph.capture.drivers.base import Driver
from paraph.capture.drivers.turns import Turns
from paraph.capture.faults import CaptureError
from paraph.capture.settings import CaptureSettings


def _opened(settings: CaptureSettings) -> Driver:
    if settings.source == "picamera":
        from paraph.capture.drivers.pi import PiCamera

        return PiCamera(settings)
    from paraph.capture.drivers.usb import UsbCamera

    return UsbCamera(settings)


def _say(replies: BinaryIO, **header: object) -> None:
    replies.write(json.dumps(header).encode().ljust(HEADER_BYTES))
    replies.flush()


def _send_frame(replies: BinaryIO, driver: Driver, request: bytes) -> None:
    frame = driver.frame(to_judge=request == CAPTURE)
    if request != CAPTURE:  # half as fine is enough to shrink a preview from, and a quarter of the memory
        step = max(1, frame.shape[1] // 1100)
        frame = frame[::step, ::step]
    mode, order = ("L", "L") if frame.ndim == 2 else ("RGB", "BGR")
    _say(replies, mode=mode, order=order, size=frame.shape[1::-1], length=frame.size)
    replies.write(frame.ravel().data)
    replies.flush()


def _serve(replies: BinaryIO, settings: CaptureSettings, turns: Turns) -> None:
    driver = None
    while True:
        if driver and turns.another_waits():
            driver.close()
            driver = None
            turns.give_up()
        if select.select([0], [], [], 0.25)[0] and (request := os.read(0, 1)):
            if not driver:
                turns.take()
                driver = _opened(settings)
            _say(replies, ready=True)
            _send_frame(replies, driver, request)


def _end_with_the_asker() -> None:
    """Even from inside a stuck driver: an orphan would keep the camera for ever."""
    hangup = select.poll()
    hangup.register(0, select.POLLHUP)
    hangup.poll()
    os._exit(0)


def main(settings: str, home: str) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not be taken for pixels
    threading.Thread(target=_end_with_the_asker, daemon=True).start()
    try:
        _serve(replies, CaptureSettings(**json.loads(settings)), Turns(Path(home)))
    except CaptureError as error:
        _say(replies, fault=vars(error.reason), detail=error.detail[:300])
    except Exception as error:
        fault = faults.DENIED if isinstance(error, PermissionError) else faults.FAILED
        _say(replies, fault=vars(fault), detail=str(error.__cause__ or error)[:300])


if __name__ == "__main__":
    main(*sys.argv[1:])
