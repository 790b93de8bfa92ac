"""A scratch Debian system in a folder, dressed as a Raspberry Pi."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from paraph.evaluation.photographs import on_a_slip

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
ROOT_SCRIPT = HERE / "root.sh"
_BASE = "python3-venv,python3-numpy,python3-pil,systemd,passwd"
PACKAGES = {
    "arm64": _BASE,
    "amd64": f"{_BASE},sudo,python3-libcamera,libcamera-ipa,python3-prctl,systemd-sysv,dbus,udev,kmod,"
    "linux-image-amd64,overlayroot,busybox,e2fsprogs,sane-utils,cage,chromium,fonts-dejavu-core,libpam-systemd,curl",
}
CONFIG_TXT = "dtparam=audio=on\ncamera_auto_detect=1\n\n[cm5]\ndtoverlay=dwc2,dr_mode=host\n"
INSTALL = "bash /srv/bundle/deploy/install.sh"
# A bundle whose check fails, after it has put the store into a format that the earlier release cannot read.
BREAK_A_BUNDLE = r"""
rm -rf /srv/broken; cp -r /srv/bundle /srv/broken; cd /srv/broken/wheels
python3 - paraph-*.whl <<'END'
import sys, zipfile
with zipfile.ZipFile(sys.argv[1]) as wheel:
    files = {name: wheel.read(name) for name in wheel.namelist()}
files["paraph/cli/commands/doctor.py"] = b'''import sqlite3
sqlite3.connect("/var/lib/paraph/store.sqlite3").execute("PRAGMA user_version = 99")
raise SystemExit("this release is broken")'''
with zipfile.ZipFile(sys.argv[1], "w") as wheel:
    for name, data in files.items():
        wheel.writestr(name, data)
END
"""
_VIRTUAL_CAMERA = """\
"Virtual0":
  supported_formats:
  - {width: 2304, height: 1296, frame_rates: [30]}
  frames:
    path: "/srv/desk.jpg"
  model: "desk"
"""


class System:
    def __init__(self, root):
        self.root = root
        self.write("/boot/firmware/config.txt", CONFIG_TXT)
        self.write("/boot/firmware/cmdline.txt", "console=ttyS0 root=/dev/vda rootwait\n")
        self.write("/etc/sane.d/dll.conf", "test\npnm\n")  # no backend that would search the network

    def __truediv__(self, path):
        return self.root / path.lstrip("/")

    def write(self, path, text):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_text(text)

    def run(self, script, status=0):
        """Gives all that it printed."""
        command = [ROOT_SCRIPT, "run", self.root, "bash", "-euc", script]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    def add_pictures(self, customer, specimens):
        """Specimens in root's private folder, and the slip that the virtual camera and scanner see."""
        for number, specimen in enumerate(specimens):
            Image.fromarray(specimen).save(self / f"/root/{number}.png")
        slip = Image.fromarray(on_a_slip(customer.sign(9), np.random.default_rng(2), (2304, 1296)))
        slip.convert("RGB").save(self / "/srv/desk.jpg", quality=95)
        slip.save(self / "/srv/desk.pgm")

    def add_picamera2(self):
        """Debian lacks the Pi's package, so one is made of the same release from PyPI, with a virtual camera."""
        package = self / "/srv/picamera2"
        modules = package / "usr/lib/python3/dist-packages"
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", modules]
        subprocess.run([*pip, "picamera2==0.3.38", "pidng"], check=True)
        binary = ["--python-version=3.13", "--only-binary=:all:"]
        subprocess.run([*pip, *binary, "simplejpeg", "piexif", "videodev2"], check=True)
        shutil.copy(HERE / "virtual_kms.py", modules / "kms.py")
        with (modules / "picamera2/__init__.py").open("a") as start:
            start.write((HERE / "virtual_patches.py").read_text())
        control = (
            "Package: python3-picamera2\nVersion: 0.3.38\nArchitecture: all\nMaintainer: none\nDescription: test\n"
        )
        self.write("/srv/picamera2/DEBIAN/control", control)
        self.write("/usr/share/libcamera/pipeline/virtual/virtual.yaml", _VIRTUAL_CAMERA)
        self.run("dpkg-deb -Znone --build /srv/picamera2 && dpkg --install /srv/picamera2.deb")
