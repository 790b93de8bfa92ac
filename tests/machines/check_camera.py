"""The real picamera2, on libcamera's virtual pipeline, from an installed release."""

import json
import shutil

import pytest

from tests.machines.systems import HERE, INSTALL

SOURCE = """
import os, signal, time, pathlib, tempfile
from paraph.capture.faults import CaptureError
from paraph.capture.settings import CaptureSettings
from paraph.capture.source import open_source

def camera(home=tempfile.mkdtemp(), **more):
    return open_source(CaptureSettings("picamera", timeout=3, **more), pathlib.Path(home))

def outcome(call):
    try:
        print(call().shape)
    except CaptureError as error:
        print(error.reason.code)
"""


@pytest.fixture(scope="module")
def box(new_system, customer, specimens):
    system = new_system("trixie", "amd64")
    system.add_picamera2()
    system.add_pictures(customer, specimens)
    system.run(f"{INSTALL} --no-kiosk && paraph enrol 00417 /root/?.png")
    return system


def outcomes(box, code):
    box.write("/srv/trial.py", SOURCE + code)
    return box.run("/opt/paraph/current/bin/python /srv/trial.py").splitlines()


def test_a_slip_under_the_camera_is_accepted(box):
    assert "ACCEPT" in box.run("paraph verify 00417")


def test_the_doctor_sees_the_slip(box):
    states = {found["check"]: found["state"] for found in map(json.loads, box.run("paraph doctor --json").splitlines())}
    assert [states[check] for check in ("picamera2", "capture", "size", "focus")] == ["ok"] * 4


def test_a_camera_that_is_not_there_is_unplugged(box):
    assert outcomes(box, "outcome(camera(device='1').capture)") == ["unplugged"]


def test_two_processes_take_turns(box):
    code = "one, other = camera(), camera()\nfor source in one, other, one: outcome(source.capture)"
    assert outcomes(box, code) == ["(1296, 2304)"] * 3


def test_a_frozen_driver_is_replaced(box):
    code = (
        "one = camera(); one.check(); os.kill(one._driver._process.pid, signal.SIGSTOP)\n"
        + "outcome(one.capture)\n" * 2
    )
    assert outcomes(box, code) == ["stalled", "(1296, 2304)"]


def test_the_service_and_its_camera_fit_in_200_mb(box):
    shutil.copy(HERE / "camera_memory.py", box / "/srv")
    as_service = "setpriv --reuid paraph --regid paraph --init-groups env PARAPH_HOME=/var/lib/paraph"
    measured = json.loads(box.run(f"{as_service} python3 /srv/camera_memory.py").splitlines()[-1])
    print(measured)
    assert "recapture" not in measured["decisions"]
    assert measured["peak_pss"] < 200
