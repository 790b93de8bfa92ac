import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

from paraph.capture.faults import CaptureError
from paraph.capture.settings import CaptureSettings
from paraph.capture.source import open_source
from tests.capture.support import fault_of, grey, only, page

cameras = only("picamera", "usb")


@cameras
def test_a_camera_that_another_program_holds_is_busy(rig):
    rig.put("busy")
    assert fault_of(rig.capture) == "busy"


@cameras
def test_a_command_can_borrow_the_camera_from_the_service(rig):
    command = rig.another()
    for seed, source in enumerate([rig.source, command, rig.source]):
        rig.lay(page(seed))
        assert np.array_equal(grey(source.capture()), page(seed))


@only("usb")
def test_a_camera_pulled_out_while_in_use_is_unplugged(rig):
    rig.capture()
    rig.unplug()
    assert fault_of(rig.capture) == "unplugged"


@only("usb")
def test_a_driver_that_crashed_while_idle_is_replaced(rig):
    rig.capture()
    process = rig.source._driver._process
    os.kill(process.pid, signal.SIGKILL)
    process.wait()
    rig.lay(page(1))
    assert np.array_equal(grey(rig.capture()), page(1))


@only("usb")
def test_a_stuck_driver_ends_when_the_service_dies(rig):
    rig.stall()
    driver = rig.source._driver
    driver.send(b"c")
    time.sleep(0.1)
    driver._process.stdin.close()
    assert driver._process.wait(20) == 0


@only("usb")
def test_previews_of_a_missing_camera_do_not_start_a_process_each(rig, monkeypatch):
    rig.unplug()
    assert fault_of(rig.source.preview) == "unplugged"
    monkeypatch.setattr(subprocess, "Popen", None)
    assert fault_of(rig.source.preview) == "unplugged"


@only("usb")
def test_a_usb_camera_keeps_colours_and_takes_an_exposure(rig):
    rig.lay(np.full((120, 160, 3), (200, 100, 0), np.uint8))
    assert rig.another(exposure_ms=20).capture().image.getpixel((0, 0)) == (200, 100, 0)
    assert rig.controls()[-2:] == ["CAP_PROP_AUTO_EXPOSURE=1", "CAP_PROP_EXPOSURE=200"]


@only("picamera")
def test_focus_and_exposure_are_fixed_once(rig):
    source = rig.another(distance_cm=20)
    source.capture()
    source.capture()
    focus, metering = rig.controls()[1:3], rig.controls()[3:]
    assert focus == ["AfMode=0", "LensPosition=5.0"]
    assert metering == ["ExposureTime=0", "AnalogueGain=0", "ExposureTime=8000", "AnalogueGain=1.0"]


@only("picamera")
def test_an_exposure_fixed_in_the_dark_does_not_burn_out_the_day(rig):
    rig.lay(page(1))
    rig.put("dim")
    rig.source.check()
    rig.clear("dim")
    assert np.array_equal(grey(rig.capture()), page(1))


@only("picamera")
def test_a_module_that_cannot_focus_still_works(rig):
    rig.put("fixed-lens")
    assert rig.capture().shape == (120, 160)


@only("picamera")
def test_a_path_is_no_pi_cameras_number(rig):
    with pytest.raises(CaptureError, match="must be a Pi camera's number"):
        rig.another(device="/dev/video0").capture()


def test_the_real_opencv_refuses_a_file_that_is_no_camera(tmp_path):
    (tmp_path / "video0").touch()
    with (
        open_source(CaptureSettings("usb", str(tmp_path / "video0")), tmp_path) as source,
        pytest.raises(CaptureError, match="is not a camera"),
    ):
        source.capture()


def test_a_drivers_process_imports_nothing_of_the_verifier():
    code = "import sys, paraph.capture.drivers.__main__, paraph.capture.drivers.pi; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"cv2", "PIL", "onnxruntime", "flask", "click", "sqlite3"} & set(modules)


@only("usb")
def test_the_command_saves_a_private_picture(rig, run, home, tmp_path):
    assert "No camera or scanner is set up" in run("capture", tmp_path / "view.png").output
    (home / "settings.toml").write_text(f'[capture]\nsource = "usb"\ndevice = "{rig.settings["device"]}"\n')
    rig.lay(page(1))
    assert run("capture", tmp_path / "view.png").exit_code == 0
    with Image.open(tmp_path / "view.png") as saved:
        assert np.array_equal(saved.convert("L"), page(1))
    assert (tmp_path / "view.png").stat().st_mode & 0o777 == 0o600
    assert run("capture", tmp_path / "view.doc").exit_code == 2
