"""Made-up pages to put signatures on."""

import json

import cv2
import numpy as np

from paraph.imaging.forms import Form
from paraph.imaging.loader import load
from paraph.imaging.picture import Bounds, Zone
from tests.support import shared

FORM_ZONE = Bounds(900, 430, 1520, 660)


def with_text(page, lines, seed=0, left=60, top=80, words=9):
    random = np.random.default_rng(seed)
    for line in range(lines):
        text = " ".join(
            "".join(random.choice(list("abcdefghiklmnoprstuvwy"), random.integers(2, 9))) for _ in range(words)
        )
        cv2.putText(page, text, (left, top + 48 * line), cv2.FONT_HERSHEY_SIMPLEX, 1, (20, 20, 20), 2, cv2.LINE_AA)
    return page


def cheque(seed=0):
    """A tinted form with a wavy security pattern, and print that runs through the place for signing."""
    page = np.full((720, 1600, 3), (225, 238, 228), np.uint8)
    x = np.arange(0, 1600, 4)
    for row in range(0, 720, 14):
        wave = np.column_stack([x, row + 12 * np.sin(x / 37 + row / 50 + seed)]).astype(np.int32)
        cv2.polylines(page, [wave], False, (190, 215, 200), 1, cv2.LINE_AA)
    with_text(page, 7, seed, words=12)
    with_text(page, 3, seed + 1, top=540, words=5)
    cv2.line(page, (920, 600), (1500, 600), (30, 30, 30), 2)
    cv2.putText(page, "Authorised signatory", (1080, 632), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (60, 60, 60), 1, cv2.LINE_AA)
    return page


def real_cheques():
    """Each design as a registered form, with its blank in colour and its zone."""
    folder = shared("documents/blank-cheques")
    labels = json.loads((folder / "labels.json").read_text())
    zones = {it["image_id"]: Zone(*it["bbox"]) for it in labels["annotations"] if it["category_id"] == 1}
    blanks = [(it["file_name"], load(folder / it["file_name"]), zones[it["id"]]) for it in labels["images"]]
    return [(Form.register(name, blank, zone), blank.pixels(), blank.bounds_of(zone)) for name, blank, zone in blanks]
