"""What every source promises."""

import io
import threading
import time

import numpy as np
from PIL import Image

import paraph
from tests.capture.support import fault_of, grey, only, page


def test_each_capture_shows_the_paper_that_is_there_now(rig):
    for seed in range(3):
        rig.lay(page(seed))
        assert np.array_equal(grey(rig.capture()), page(seed))


def test_a_capture_can_be_verified(rig, model, customer):
    rig.lay(customer.sign(9))
    assert paraph.verify(model, rig.capture()).decision == "accept"


def test_an_unplugged_device_is_named_and_found_again(rig):
    rig.unplug()
    assert fault_of(rig.source.check) == fault_of(rig.capture) == rig.source.fault.reason.code == "unplugged"
    rig.mend()
    rig.source.check()
    assert rig.source.fault is None
    rig.lay(page(1))
    assert np.array_equal(grey(rig.capture()), page(1))


def test_a_stuck_driver_is_left_and_its_late_picture_is_never_used(rig):
    rig.lay(page(1))
    rig.stall()
    assert fault_of(rig.capture) == "stalled"
    rig.mend()
    rig.lay(page(2))
    assert np.array_equal(grey(rig.capture()), page(2))


def test_a_second_capture_does_not_queue_behind_the_first(rig):
    rig.stall()
    first = threading.Thread(target=fault_of, args=[rig.capture])
    first.start()
    while not rig.source._capturing.locked():
        time.sleep(0.01)
    assert fault_of(rig.source.capture) == "busy"
    first.join()
    rig.mend()


def test_a_closed_source_can_be_used_again(rig):
    rig.lay(page(1))
    rig.capture()
    rig.source.close()
    assert np.array_equal(grey(rig.capture()), page(1))


@only("picamera", "usb", "fake")
def test_a_camera_has_a_small_preview(rig):
    rig.lay(np.full((1296, 2304), 200, np.uint8))
    preview = Image.open(io.BytesIO(rig.source.preview()))
    assert rig.source.has_preview
    assert (preview.format, preview.size) == ("JPEG", (576, 324))
    assert abs(preview.convert("L").getpixel((9, 9)) - 200) < 3
