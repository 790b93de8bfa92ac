"""What tests in several folders need."""

import io
import os
from pathlib import Path

import pytest
from PIL import Image

SHARED = Path(__file__).resolve().parents[2] / "shared"


def require(present, what):
    """Skips, saying why, where something is not installed; in CI, fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def shared(relative):
    """A path in the research data, which cannot be distributed with the project."""
    if not (SHARED / relative).exists():
        pytest.skip(f"../shared/{relative} is absent")
    return SHARED / relative


def encoded(picture, kind="PNG", **options):
    file = io.BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(file, kind, **options)
    return file.getvalue()


def codes(reasons):
    return [reason.code for reason in reasons]
