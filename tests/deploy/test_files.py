"""What can be checked of the installer without a system to install on. tests/machines has the rest."""

import json
import os
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from paraph.device.settings import Settings, load_settings
from tests.support import require

TOP = Path(__file__).resolve().parents[2]
UNITS = [*TOP.glob("deploy/systemd/*.service"), *TOP.glob("firmware_config/**/*.service")]


def called(*command, **options):
    require(shutil.which(command[0]), command[0])
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def test_the_scripts_pass_shellcheck():
    scripts = [*TOP.glob("deploy/**/*.sh"), *TOP.glob("tests/machines/*.sh"), TOP / ".ci/run"]
    assert called("shellcheck", "--external-sources", "--source-path=SCRIPTDIR", *scripts).stdout == ""


@pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.stem)
def test_systemd_understands_every_line(unit, tmp_path):
    (tmp_path / unit.name).write_text(re.sub(r"ExecStart=\S+", "ExecStart=/bin/true", unit.read_text()))
    verified = called("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", tmp_path / unit.name)
    assert (verified.returncode, verified.stdout) == (0, "")


@pytest.mark.parametrize("name", ["paraph", "paraph-server"])
def test_a_service_is_hardened(name):
    rated = called(
        "systemd-analyze", "security", "--offline=true", "--threshold=30", TOP / f"deploy/systemd/{name}.service"
    )
    assert rated.returncode == 0, rated.stdout


@pytest.mark.parametrize("name", ["paraph", "paraph-kiosk"])
def test_the_counter_waits_for_neither_network_nor_clock(name):
    assert not re.search(
        r"^\w+=.*(network\S*|time-s\w+)\.target", (TOP / f"deploy/systemd/{name}.service").read_text(), re.M
    )


def test_the_kiosk_shows_the_services_own_page():
    assert (
        f"=http://127.0.0.1:{Settings().service.port}/\n" in (TOP / "deploy/systemd/paraph-kiosk.service").read_text()
    )
    assert "http://127.0.0.1" in json.loads((TOP / "deploy/kiosk/paraph.json").read_text())["URLAllowlist"]


def test_bookworms_versions_take_the_place_of_the_projects():
    pins = called("bash", "-c", ". deploy/lib/common.sh; constraints_for bookworm", cwd=TOP).stdout.split()
    assert [pin for pin in pins if pin.startswith(("numpy", "opencv"))] == [
        "numpy==1.24.2",
        "opencv-python-headless==4.11.0.86",
    ]
    assert any(pin.startswith("onnxruntime==") for pin in pins)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--sorce usb", "there is no option --sorce"),
        ("--source=webcam", "there is no source webcam"),
        ("--source scanner", "needs --device"),
        ("--module imx999", "there is no module"),
        ("--cam0", "needs --module"),
        ("--token", "needs a value"),
        ("--server --kiosk", "a server has no camera"),
    ],
)
def test_wrong_options_stop_the_installer_before_it_changes_anything(options, words, tmp_path):
    # A copy with no constraints cannot get past its own checks, whatever the options.
    shutil.copytree(TOP / "deploy", tmp_path / "deploy", ignore=shutil.ignore_patterns("constraints"))
    refused = called("bash", tmp_path / "deploy/install.sh", *options.split())
    assert (refused.returncode, words in refused.stdout) == (2, True)


@pytest.mark.parametrize(
    "before",
    [
        None,
        'risk = "strict"',
        "\ufeff[capture]  # ours\r\n  source='folder'\r\ndevice = 'scans'\r\n[service]\r\nport = 9000\r\n",
        '[capture]\n# source = "none"\nsource = "scanner"\nwidth = 1920',
    ],
)
def test_choosing_a_source_leaves_the_other_settings(before, home):
    home.mkdir()
    if before:
        (home / "settings.toml").write_bytes(before.encode())
    old = load_settings(home)
    choose = runpy.run_path(str(TOP / "deploy/lib/choose_source.py"))["main"]
    choose("folder", 'C:\\new "scans" é')
    choose("folder", "")
    assert load_settings(home).capture.device == 'C:\\new "scans" é'
    choose("usb", "")
    new = load_settings(home)
    assert (new.capture.source, new.capture.device) == ("usb", "/dev/paraph-camera")
    assert (new.risk, new.service, new.capture.width) == (old.risk, old.service, old.capture.width)


class TestPairingFromTheCard:
    BLANK = (TOP / "firmware_config/boot/paraph-pair.txt").read_text()

    @pytest.fixture
    def boot(self, tmp_path):
        """Runs the script on a card that holds these bytes, with a `paraph` that says what it is told to."""

        def boot(card, says="Paired.", status=0):
            (tmp_path / "paraph").write_text(
                f'#!/bin/sh\ntr -d "\\n" > {tmp_path}/token\necho "$SAYS"\nexit {status}\n'
            )
            (tmp_path / "paraph").chmod(0o755)
            (tmp_path / "paraph-pair.txt").write_bytes(card)
            own = {"PARAPH_BOOT": str(tmp_path), "PATH": f"{tmp_path}:{os.environ['PATH']}", "SAYS": says}
            return called("bash", TOP / "deploy/pair-from-card.sh", env=os.environ | own).returncode

        return boot

    @pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
    @pytest.mark.parametrize("newline", ["\n", "\r\n"])
    def test_a_token_is_used_and_wiped_however_it_was_saved(self, boot, tmp_path, encoding, newline):
        assert boot(f"{self.BLANK}  paraph1.ab-c\nd_ef".replace("\n", newline).encode(encoding)) == 0
        assert (tmp_path / "token").read_text() == "paraph1.ab-cd_ef"
        assert "paraph1." not in (tmp_path / "paraph-pair.txt").read_text()
        assert (tmp_path / "paraph-pair.log").read_text() == "Paired.\n"

    def test_a_card_with_no_token_is_left_alone(self, boot, tmp_path):
        assert boot(self.BLANK.encode()) == 0
        assert not (tmp_path / "token").exists()

    @pytest.mark.parametrize(("fault", "status"), [("unreachable", 75), ("bad_token", 1)])
    def test_only_an_absent_server_is_tried_again(self, boot, tmp_path, fault, status):
        from paraph.protocol.errors import REMEDIES

        assert boot(b"paraph1.abc", REMEDIES[fault], 1) == status
        assert (tmp_path / "paraph-pair.txt").read_bytes() == b"paraph1.abc"
