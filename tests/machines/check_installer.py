"""The installer, run as when an image is prepared: in a chroot, with no systemd and no network."""

import pytest

from tests.machines.systems import BREAK_A_BUNDLE, CONFIG_TXT, INSTALL


@pytest.fixture(scope="module")
def box(new_system, customer, specimens):
    """The tests follow one box through its life, in order."""
    system = new_system("trixie", "amd64")
    system.add_picamera2()
    system.add_pictures(customer, specimens)
    system.run(f"{INSTALL} --module imx708 --cam0")
    return system


def everything(box):
    """Each file that the installer may touch, with its owner, mode and content."""
    places = "/etc /boot/firmware /usr/local/bin /var/lib/paraph/settings.toml"
    names = box.run(f"find {places} /opt/paraph/* -maxdepth 4 -printf '%p %u %m %l\\n' | sort")
    return names + box.run(f"find {places} -type f | sort | xargs md5sum")


def test_a_pi_gets_its_camera_screen_and_boot_settings(box):
    assert (box / "/boot/firmware/config.txt").read_text().startswith(f"{CONFIG_TXT}# Paraph begins\n[all]\ninclude ")
    assert "\ndtoverlay=imx708,cam0\n" in (box / "/boot/firmware/paraph-camera.txt").read_text()
    assert '\nsource = "picamera"\n' in (box / "/var/lib/paraph/settings.toml").read_text()
    assert box.run("systemctl is-enabled paraph paraph-kiosk paraph-pair").split() == ["enabled"] * 3
    box.run("cd /srv/bundle/firmware_config; find etc -type f | xargs -I@ cmp @ /@")
    assert box.run("systemd-analyze verify --man=no paraph{,-kiosk,-pair}.service; udevadm verify --no-summary") == ""


def test_a_second_run_changes_nothing(box):
    before = everything(box)
    assert "in place already" in box.run(INSTALL)
    assert everything(box) == before


def test_an_operator_works_on_the_services_state_with_their_own_files(box):
    box.run("useradd -m operator1; chmod 700 /home/operator1; cp /root/?.png /home/operator1")
    box.write("/etc/sudoers.d/operator1", "operator1 ALL=(ALL) NOPASSWD: ALL\nDefaults !fqdn\n")
    typed = "paraph enrol 00417 ?.png && paraph verify 00417 /srv/desk.jpg --explain=why.png"
    assert "ACCEPT" in box.run(f"su - operator1 -c '{typed} && paraph backup b && paraph slip'")
    assert box.run("cd /home/operator1; stat -c %U why.png b slip.pdf").split() == ["operator1"] * 3
    assert box.run("find /var/lib/paraph ! -user paraph") == ""
    assert "00417" in box.run("paraph writers")


def test_a_release_that_fails_its_check_is_taken_back_with_its_changes_to_the_store(box):
    before = everything(box)
    box.run(BREAK_A_BUNDLE)
    said = box.run("bash /srv/broken/deploy/install.sh", status=1)
    assert "this release is broken" in said and "The earlier one is still in use" in said
    assert everything(box) == before
    assert "00417" in box.run("paraph writers; test ! -e /var/lib/paraph/before-upgrade")


def test_a_release_that_cannot_be_built_changes_nothing(box):
    before = everything(box)
    assert "still in use" in box.run("rm /srv/broken/wheels/flask*; bash /srv/broken/deploy/install.sh", status=1)
    assert everything(box) == before


def test_an_upgrade_keeps_the_choices_and_the_writers(box):
    box.run(f"{INSTALL} --no-kiosk --source usb")
    old = box.run("readlink /opt/paraph/current")
    box.run(f"echo '# a later release' >> /srv/bundle/constraints.txt; {INSTALL}")
    assert box.run("readlink /opt/paraph/previous") == old != box.run("readlink /opt/paraph/current")
    assert box.run("systemctl is-enabled paraph-kiosk", status=1) == "disabled\n"
    assert '\nsource = "usb"\n' in (box / "/var/lib/paraph/settings.toml").read_text()
    assert "imx708,cam0" in (box / "/boot/firmware/paraph-camera.txt").read_text()
    assert "00417" in box.run("paraph writers")


def test_uninstalling_keeps_the_state_unless_told(box):
    box.run("/opt/paraph/current/deploy/uninstall.sh")
    assert (box / "/boot/firmware/config.txt").read_text() == CONFIG_TXT
    assert box.run("find /etc /opt /boot /usr/local -name '*paraph*'") == ""
    assert (box / "/var/lib/paraph/store.sqlite3").exists()
    box.run("bash /srv/bundle/deploy/uninstall.sh --erase; test ! -e /var/lib/paraph; ! id paraph")
