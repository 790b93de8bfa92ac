import pytest

from paraph.capture.faults import CaptureError
from paraph.imaging import loader
from tests.capture.support import fault_of, only

pytestmark = only("scanner")


@pytest.mark.parametrize(
    ("status", "fault"),
    [("jammed", "jammed"), ("nodocs", "no_paper"), ("coveropen", "cover_open"), ("ioerror", "capture_failed")],
)
def test_a_scanners_fault_is_named(rig, status, fault):
    options = f"{rig.settings['scanner_options']} --status-{status}=yes"
    assert fault_of(rig.another(scanner_options=options).capture) == fault


@pytest.mark.parametrize(
    ("status", "fault"), [("DEVICE_BUSY", "busy"), ("ACCESS_DENIED", "denied"), ("EOF", "capture_failed")]
)
def test_a_scan_that_breaks_off_gives_no_picture(rig, status, fault):
    source = rig.another(device="test:0", scanner_options=f"--read-return-value SANE_STATUS_{status}")
    assert fault_of(source.capture) in (fault, "stalled" if status == "EOF" else fault)


def test_the_default_options_suit_a_usual_scanner_named_by_its_backend(rig):
    source = rig.another(device="test", scanner_options="--mode Gray --resolution 300 -x 100 -y 50", timeout=20)
    assert source.capture().shape == (590, 1181)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"scanner_options": "--mode Gray"}, "--mode"),
        ({"scanner_options": "--source 'ADF"}, "No closing quotation"),
        ({"device": ""}, "must name the scanner"),
    ],
)
def test_a_wrong_setting_is_named(rig, settings, words):
    with pytest.raises(CaptureError, match=words):
        rig.another(**settings).capture()


def test_an_endless_scan_is_cut_short(rig, monkeypatch):
    monkeypatch.setattr(loader, "MOST_BYTES", 1000)
    with pytest.raises(CaptureError, match="the scan is over"):
        rig.capture()


def test_a_missing_scanimage_is_named(rig, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CaptureError, match="install sane-utils"):
        rig.capture()
