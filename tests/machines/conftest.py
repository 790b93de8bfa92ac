"""Checks on scratch Debian systems. They take minutes and need root, so they are named check_*.py and run by hand."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.machines.systems import CHECKOUT, PACKAGES, ROOT_SCRIPT, System


@pytest.fixture(scope="module")
def new_system(tmp_path_factory):
    """A copy of a bare system, which is made once and kept, with a bundle of this checkout in /srv/bundle."""
    made = []

    def make(suite, architecture, *bundle_options):
        bare = Path(os.environ["PARAPH_MACHINES"]) / f"{suite}-{architecture}"
        if not bare.exists():
            bare.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run(
                [ROOT_SCRIPT, "make", f"{bare}.new", suite, architecture, PACKAGES[architecture]], check=True
            )
            Path(f"{bare}.new").rename(bare)
        made.append(tmp_path_factory.mktemp(bare.name) / "root")
        subprocess.run(["cp", "-a", bare, made[-1]], check=True)
        machine = {"arm64": "aarch64", "amd64": "x86_64"}[architecture]
        bundling = [CHECKOUT / "deploy/bundle.sh", *bundle_options, made[-1] / "srv/bundle", suite, machine]
        subprocess.run(bundling, check=True, env=os.environ | {"PYTHON": sys.executable})
        return System(made[-1])

    yield make
    subprocess.run(["rm", "-rf", "--one-file-system", *made], check=True)
