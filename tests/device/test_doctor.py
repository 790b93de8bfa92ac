import json
import sqlite3
from contextlib import closing

import cv2
import numpy as np
import pytest
from PIL import Image

from paraph.capture.fake import FakeSource
from paraph.device.doctor import running
from paraph.device.doctor.optics import measured, slip_findings
from paraph.device.home import sole_use
from paraph.evaluation.photographs import blank_slip, signed
from paraph.imaging.picture import Picture
from paraph.imaging.slips import slip_boxes
from paraph.methods.strokes import known_answer


def view(dpi=180, blur_mm=0.08, light=0.8, signature=None):
    slip, box = blank_slip()
    slip = slip if signature is None else signed(slip, box, signature, np.random.default_rng(0))
    page = cv2.GaussianBlur(np.pad(slip, 100, constant_values=255), (0, 0), blur_mm * 300 / 25.4)
    page = cv2.warpAffine(page, cv2.getRotationMatrix2D((900, 600), 4, 1), page.shape[::-1], borderValue=255)
    page = cv2.resize(page, None, fx=dpi / 300, fy=dpi / 300, interpolation=cv2.INTER_AREA)
    lit = page * (light(np.linspace(0, 1, page.shape[1])) if callable(light) else light)
    noisy = lit + np.random.default_rng(0).normal(0, 2, page.shape)
    return Picture(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)))


@pytest.fixture
def doctor(run):
    def doctor(*options):
        result = run("doctor", "--json", *options)
        findings = {found["check"]: found for found in map(json.loads, result.stdout.splitlines())}
        failures = {check for check, found in findings.items() if found["state"] == "failed"}
        assert result.exit_code == bool(failures)
        return findings, failures

    return doctor


@pytest.fixture
def camera(monkeypatch):
    camera = FakeSource(view().grey)
    monkeypatch.setattr(running, "open_source", lambda *_: camera)
    return camera


def test_a_new_box_passes_and_is_told_that_it_has_no_camera(run):
    result = run("doctor")
    assert result.exit_code == 0
    assert "warning capture   No camera or scanner is set up." in result.output


def test_a_good_camera_passes_and_leaves_no_record(doctor, camera, box):
    findings, failures = doctor()
    assert not failures
    assert [findings[check]["state"] for check in ("capture", "size", "focus", "light")] == ["ok"] * 4
    assert not list(box.audit.records()) and not list(box.store.writers())


def test_an_unplugged_camera_fails_with_a_remedy_but_does_not_hold_up_an_upgrade(doctor, camera):
    camera.unplug()
    findings, failures = doctor()
    assert failures == {"capture"}
    assert "ribbon" in findings["capture"]["remedy"]
    assert not doctor("--software")[1]


def test_a_running_service_is_seen(doctor, box):
    assert doctor()[0]["service"]["state"] == "warning"
    with sole_use(box.home):
        assert doctor()[0]["service"]["state"] == "ok"


def test_a_misspelt_setting_is_named(doctor, home):
    home.mkdir()
    (home / "settings.toml").write_text('[capture]\nsorce = "usb"\n')
    findings, failures = doctor()
    assert failures == {"settings"}
    assert "sorce" in findings["settings"]["message"]


def test_a_damaged_store_fails(doctor, home):
    doctor("--software")
    with closing(sqlite3.connect(home / "store.sqlite3")) as store:
        (page,) = store.execute("SELECT rootpage FROM sqlite_master WHERE name = 'specimens'").fetchone()
    with (home / "store.sqlite3").open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xff" * 64)
    assert doctor("--software")[1] == {"store"}


@pytest.mark.parametrize("gap", [1.0, float("nan")])
def test_a_network_that_computes_wrongly_fails(doctor, monkeypatch, gap):
    monkeypatch.setattr(known_answer, "check", lambda: gap)
    assert doctor("--software")[1] == {"network"}


def test_a_missing_picamera2_fails_the_release(doctor, home, tmp_path, monkeypatch):
    home.mkdir()
    (home / "settings.toml").write_text('[capture]\nsource = "picamera"\n')
    (tmp_path / "picamera2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "numpy.dtype size changed" in doctor("--software")[0]["picamera2"]["message"]


@pytest.mark.parametrize(
    ("root", "own_partition", "state"),
    [("overlay", False, "failed"), ("overlay", True, "ok"), ("ext4", True, "warning")],
)
def test_a_read_only_root_must_be_one_and_spare_the_state(
    doctor, home, tmp_path, monkeypatch, root, own_partition, state
):
    (tmp_path / "cmdline").write_text("rootwait overlayroot=tmpfs:recurse=0")
    (tmp_path / "mounts").write_text(f"root / {root} rw 0 0\n" + f"/dev/sda1 {home} ext4 rw 0 0\n" * own_partition)
    monkeypatch.setattr(running, "_KERNEL_LINE", tmp_path / "cmdline")
    monkeypatch.setattr(running, "_MOUNTS", tmp_path / "mounts")
    assert doctor()[0]["board"]["state"] == state


@pytest.mark.parametrize(
    ("conditions", "faults"),
    [
        ({}, set()),
        ({"dpi": 80}, {"size"}),
        ({"blur_mm": 0.4}, {"focus"}),
        ({"light": 0.3}, {"light"}),
        ({"light": 1.2}, {"light"}),
        ({"light": lambda across: np.interp(across, [0.2, 0.8], [0.4, 0.9])}, {"light"}),
    ],
)
def test_each_fault_of_a_picture_is_told_from_the_others(conditions, faults, customer):
    findings = list(slip_findings(view(signature=customer.sign(1), **conditions), scanned=False))
    assert len(findings) == 3
    assert {finding.check for finding in findings if finding.state != "ok" and finding.remedy} == faults


def test_the_figures_are_those_of_the_picture():
    optics = measured(slip_boxes(view(dpi=150, blur_mm=0.3, light=0.6))[0])
    assert (optics.dpi, optics.paper) == pytest.approx((150, 153), rel=0.04)
    assert optics.line_mm == pytest.approx(0.3 * (2 * np.pi) ** 0.5, rel=0.15)


def test_a_scanners_white_paper_is_no_fault():
    assert {finding.state for finding in slip_findings(view(light=1.2), scanned=True)} == {"ok"}


def test_a_bare_table_is_not_passed_as_in_focus():
    (finding,) = slip_findings(Picture(Image.new("L", (1280, 720), 200)), scanned=False)
    assert (finding.check, finding.state) == ("slip", "warning")
