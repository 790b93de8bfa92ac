"""The units under a real systemd, in an emulated PC. The tests follow one box through its life, in order."""

import json
import time

import numpy as np
import pytest
from PIL import Image

from tests.machines.booted import Booted
from tests.machines.systems import BREAK_A_BUNDLE, INSTALL

CAPTURE = "curl -sS -F writer=00417 -F capture=true http://127.0.0.1:8417/api/v1/verify"
ANSWERS = "curl -sf -o /dev/null http://127.0.0.1:8417/healthz"


@pytest.fixture(scope="module")
def box(new_system, customer, specimens):
    system = new_system("trixie", "amd64", "--server")
    system.add_picamera2()
    system.add_pictures(customer, specimens)
    system.run(f"{INSTALL}; {INSTALL} --server; paraph enrol 00417 /root/?.png")
    system.run("systemctl disable paraph-kiosk")  # an emulated browser would starve the other tests
    booted = Booted(system)
    booted.power_on()
    yield booted
    booted.pull_the_plug()
    for image in booted.folder.glob("*.img"):
        image.unlink()


def use(box, *lines):
    text = "\n".join(["[capture]", "timeout = 40", *lines])  # an emulator is slow
    box.run(f"cat > /var/lib/paraph/settings.toml <<'END'\n{text}\nEND\nsystemctl restart paraph")


def test_it_starts_with_no_network_as_its_own_user(box):
    box.wait_until("systemctl -q is-active paraph")
    assert box.run(f"{ANSWERS}; stat -c %U /proc/$(systemctl show paraph -P MainPID)") == "paraph\n"
    assert box.run("systemctl show -P RuntimeWatchdogUSec") == "1min\n"


def test_the_hardened_service_reaches_a_scanner(box):
    use(box, 'source = "scanner"', 'device = "pnm:0"', 'scanner_options = "--filename /srv/desk.pgm"')
    assert json.loads(box.run(CAPTURE))["decision"] == "accept"


def test_the_hardened_service_reaches_a_pi_camera_and_lends_it(box):
    use(box, 'source = "picamera"')
    assert "picamera" not in box.run(f"{CAPTURE} --fail-with-body")
    assert "The Pi camera gave 2304 x 1296" in box.run("paraph doctor || true")
    box.run("curl -sSf -o /dev/null http://127.0.0.1:8417/preview.jpg")


def test_the_hardened_service_reaches_a_video_device_that_comes_late(box):
    """The kernel's vivid driver is a real Video4Linux webcam that shows colour bars."""
    use(box, 'source = "usb"', "width = 640", "height = 480")
    assert "cannot be found" in box.run(CAPTURE)
    box.run("modprobe vivid node_types=1; udevadm settle")
    assert json.loads(box.run(CAPTURE))["decision"] in ("recapture", "reject", "review")
    assert "640 x 480" in box.run("paraph capture /tmp/bars.png")
    use(box)


def test_the_watchdog_restarts_a_frozen_service(box):
    frozen = box.run("systemctl show paraph -P MainPID").strip()
    box.run(f"kill -STOP {frozen}")
    box.wait_until(f"[ ! -e /proc/{frozen} ] && {ANSWERS}", 400)
    assert "Watchdog timeout" in box.run("journalctl -u paraph")


def test_a_token_on_the_card_pairs_it_once_the_server_is_up(box):
    box.run("paraph server init --url https://127.0.0.1:443")
    box.run("paraph server add-device counter-1 | sed 's/$/\\r/' >> /boot/firmware/paraph-pair.txt")
    box.run("systemctl start paraph-pair")
    box.wait_until("grep -qs 'keeps trying' /boot/firmware/paraph-pair.log")
    box.run("systemctl start paraph-server")
    box.wait_until(
        "grep -q '^Paired' /boot/firmware/paraph-pair.log && ! grep -q paraph1 /boot/firmware/paraph-pair.txt"
    )
    assert "Synced" in box.run("paraph sync")
    box.run("systemctl disable --now paraph-server")


def test_the_earlier_release_serves_again_after_a_failed_upgrade(box):
    box.run(BREAK_A_BUNDLE)
    assert "still in use" in box.run("bash /srv/broken/deploy/install.sh", status=1)
    box.run(ANSWERS)


def test_the_kiosk_shows_the_counter_page(box):
    box.run("systemctl start paraph-kiosk")
    try:
        for _ in range(60):
            with Image.open(box.screenshot()) as screen:
                grey = np.asarray(screen.convert("L"))
            header, margin = grey[5], grey[-5]
            if 20 < header.min() <= header.max() < 60 and margin.min() > 200:
                break
            time.sleep(5)
        else:
            pytest.fail(box.run("journalctl --no-pager -n 60"))
    finally:
        box.run("systemctl stop paraph-kiosk")


def test_on_a_read_only_root_only_paraphs_state_outlives_a_power_cut(box):
    assert "every record would vanish" in box.run("/opt/paraph/current/deploy/read-only.sh on", status=1)
    box.run("/opt/paraph/current/deploy/read-only.sh on /dev/vdc; sync")
    box.pull_the_plug()
    box.power_on()
    assert box.run("findmnt -no FSTYPE /; findmnt -no FSTYPE /var/lib/paraph").split() == ["overlay", "ext4"]
    box.wait_until(f"findmnt /boot/firmware -O ro && {ANSWERS}")
    assert "read-only" in box.run(INSTALL, status=1)
    box.run("touch /srv/fleeting; sync")
    record = json.loads(box.run(CAPTURE.replace("capture=true", "image=@/root/0.png")))["record"]
    box.pull_the_plug()
    box.power_on()
    assert record in box.run("test ! -e /srv/fleeting; paraph audit check; paraph audit export")
    box.run("/opt/paraph/current/deploy/read-only.sh off; ! grep overlayroot /boot/firmware/cmdline.txt")
