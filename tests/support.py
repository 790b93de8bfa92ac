"""What tests in several folders need."""

import io
import os
from pathlib import Path

import pytest
from PIL import Image

from paraph.handwriting import Writer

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


def generated_corpus(folder, writers, genuine, forged):
    for number in range(writers):
        writer = Writer(20 + number)
        for kind, draw, count in (("genuine", writer.sign, genuine), ("forged", writer.forged, forged)):
            (folder / str(number) / kind).mkdir(parents=True)
            for picture in range(count):
                Image.fromarray(draw(picture)).save(folder / str(number) / kind / f"{picture}.png")
    return folder
