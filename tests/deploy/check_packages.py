"""A wheel, and an install from git, each work outside the checkout with only the box's libraries."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]
# Notes every attempt to import a heavy library or to reach an address, and then runs the command.
WATCHED = """
import atexit, json, sys
seen = []
def watch(event, arguments):
    if event == "import" and arguments[0] in ("sklearn", "torch", "sqlalchemy", "scipy"):
        seen.append(arguments[0])
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        seen.append(repr(arguments))
sys.addaudithook(watch)
atexit.register(lambda: print(json.dumps(seen)))
from paraph.cli import main
main()
"""


@pytest.fixture(scope="module", params=["wheel", "git", "bookworm"])
def installed(request, tmp_path_factory):
    """The folder of programs. "bookworm" is the wheel again, with that system's older numpy and OpenCV."""
    folder = tmp_path_factory.mktemp(request.param)
    pins = TOP / "constraints.txt"
    if request.param == "bookworm":
        if sys.version_info[:2] != (3, 11):
            pytest.skip("Bookworm's numpy is for Python 3.11")
        pins = folder / "constraints.txt"
        pins.write_bytes(
            subprocess.check_output(["bash", "-c", ". deploy/lib/common.sh; constraints_for bookworm"], cwd=TOP)
        )
    pip = [sys.executable, "-m", "pip", "--quiet"]
    wanted = f"git+{TOP.as_uri()}"
    if request.param != "git":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, TOP], check=True)
        (wanted,) = folder.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    into = ["--python", folder / "venv/bin/python", "install", "--no-compile", "--constraint", pins]
    subprocess.run([*pip, *into, wanted], check=True)
    return folder / "venv/bin"


@pytest.fixture
def outside(installed, tmp_path):
    def call(program, *arguments):
        environment = {"HOME": str(tmp_path), "PATH": os.defpath}
        done = subprocess.run(
            [installed / program, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return call


def test_the_demo_runs_and_leaves_nothing_behind(outside, tmp_path):
    story = outside("paraph", "demo")
    assert all(decision in story for decision in ("ACCEPT", "REVIEW", "REJECT", "RECAPTURE"))
    assert not list(tmp_path.iterdir())  # onnxruntime's telemetry would leave a device ID here


def test_a_box_imports_nothing_heavy_and_opens_no_connection(outside, files):
    for command in (["enrol", "00417", *files.specimens], ["verify", "00417", files.genuine], ["doctor"]):
        assert json.loads(outside("python", "-c", WATCHED, *command).splitlines()[-1]) == []


def test_a_photographed_slip_is_judged(outside):
    rows = map(json.loads, outside("paraph", "bench", "--runs", "1", "--json").splitlines())
    assert [row.get("judged") for row in rows] == [1, 1, 1, 1, None]


def test_the_pages_and_schemas_are_in_the_package(installed):
    (packages,) = installed.parent.glob("lib/*/site-packages")
    tracked = subprocess.check_output(
        ["git", "ls-files", "edge", "models/paraph_models"], cwd=TOP, text=True
    ).splitlines()
    assert not [file for file in tracked if not (packages / file.partition("/")[2]).exists()]
