import cv2
import numpy as np
import pytest

from paraph.evaluation.disturbances import PAPERS_NOISE, with_margins
from paraph.evaluation.photographs import jpeg
from paraph.imaging.ink import resized
from paraph.imaging.reading import Search, signature_in
from paraph.imaging.signature import Signature
from paraph.reasons import Reason
from paraph.writers.copies import coincidence
from tests.imaging.formats import coloured
from tests.support import shared


@pytest.fixture
def page(specimens):
    return with_margins(specimens[0], 120)


def found_in(picture):
    return signature_in(picture, Search())


def likeness(picture, clean):
    return coincidence(found_in(picture).drawing, found_in(clean).drawing)


def overprinted(page, draw):
    printing = np.full_like(page, 255)
    draw(printing, *page.shape[1::-1])
    return cv2.multiply(page, printing, scale=1 / 255)


PRINTING = {
    "rule": lambda on, w, h: cv2.line(on, (40, h // 2 + 20), (w - 40, h // 2 + 20), 0, 2),
    "tilted rule": lambda on, w, h: cv2.line(on, (0, h // 2 + 50), (w, h // 2 - 10), 60, 2, cv2.LINE_AA),
    "dotted rule": lambda on, w, h: [cv2.line(on, (x, h // 2), (x + 5, h // 2), 0, 2) for x in range(30, w - 30, 12)],
    "lined paper": lambda on, w, h: [cv2.line(on, (0, y), (w, y), 150, 1) for y in range(20, h, 60)],
    "box": lambda on, w, h: cv2.rectangle(on, (60, 80), (w - 60, h - 165), 0, 2),
    "specks": lambda on, w, h: [cv2.circle(on, (x * 37 % w, x * 91 % h), 1, 0, -1) for x in range(60)],
}


@pytest.mark.parametrize("printing", PRINTING)
def test_printing_is_lifted_and_the_strokes_across_it_kept(page, printing):
    assert likeness(overprinted(page, PRINTING[printing]), page) > 0.92


def test_the_writers_own_underline_stays(page):
    x = np.arange(130, page.shape[1] - 130)
    underline = np.column_stack([x, page.shape[0] - 135 + 2 * np.sin(x / 90)]) * 16
    underlined = cv2.polylines(page.copy(), [underline.astype(np.int32)], False, 40, 2, cv2.LINE_AA, shift=4)
    assert coincidence(found_in(underlined).drawing, Signature(~underlined).drawing) > 0.98


@pytest.mark.parametrize(
    ("pen", "stamp"),
    [
        ((20, 20, 25), (215, 50, 60)),
        ((25, 45, 150), (215, 50, 60)),
        ((20, 20, 25), (70, 90, 215)),
        ((25, 45, 150), (40, 160, 80)),
    ],
)
def test_a_coloured_stamp_is_lifted(page, pen, stamp):
    def stamped(on, width, height):
        cv2.circle(on, (width // 2, height // 2), 130, stamp, 4, cv2.LINE_AA)
        cv2.putText(
            on, "RECEIVED", (width // 2 - 105, height // 2), cv2.FONT_HERSHEY_SIMPLEX, 1.4, stamp, 3, cv2.LINE_AA
        )

    assert likeness(jpeg(overprinted(coloured(page, pen, (250, 248, 240)), stamped), 90), page) > 0.88


@pytest.mark.parametrize("noise", ["salt-pepper-0.01", "salt-pepper-0.1", "gaussian-0-0.01"])
def test_grain_is_taken_off(page, noise):
    assert likeness(PAPERS_NOISE[noise](page, np.random.default_rng(0)), page) > 0.85


def blank():
    return np.full((400, 900), 235, np.uint8)


def with_glare(page):
    y, x = np.indices(page.shape)
    spot = np.exp(-((x - page.shape[1] / 2) ** 2 + (y - page.shape[0] / 2) ** 2) / (2 * 70**2))
    return np.clip(page * 0.8 + 400 * spot, 0, 255).astype(np.uint8)


UNFIT = [
    ("no_signature", lambda page: blank()),
    ("no_signature", lambda page: np.zeros((400, 900), np.uint8)),
    ("no_signature", lambda page: np.zeros((1, 1), np.uint8)),
    ("no_signature", lambda page: np.random.default_rng(0).normal(200, 6, (400, 900)).astype(np.uint8)),
    ("no_signature", lambda page: cv2.line(blank(), (50, 300), (850, 300), 0, 2)),
    ("empty_box", lambda page: cv2.rectangle(blank(), (50, 50), (850, 350), 0, 2)),
    ("smudge", lambda page: cv2.circle(blank(), (400, 200), 7, 0, -1)),
    (
        "smudge",
        lambda page: cv2.GaussianBlur(cv2.ellipse(blank(), (400, 200), (60, 18), 20, 0, 360, 60, -1), (0, 0), 2),
    ),
    ("smudge", lambda page: cv2.line(blank(), (300, 300), (500, 120), 0, 3)),
    ("blurred", lambda page: cv2.GaussianBlur(page, (0, 0), 5)),
    ("glare", with_glare),
    ("too_small", lambda page: resized(page, 0.085)),
    ("cut_off", lambda page: page[:, : page.shape[1] // 2]),
    ("cut_off", lambda page: page[page.shape[0] // 2 :]),
]


@pytest.mark.parametrize(("code", "spoil"), UNFIT)
def test_an_unfit_picture_is_sent_back_with_what_to_do(page, code, spoil):
    assert getattr(found_in(spoil(page)), "code", "a signature") == code


def test_a_tight_crop_is_not_cut_off(specimens):
    for specimen in specimens:
        rows, columns = np.nonzero(specimen < 128)
        assert isinstance(found_in(specimen[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]), Signature)


@pytest.mark.parametrize("shape", [(1, 500), (500, 1), (3, 3), (7, 4000), (64, 64), (600, 800)])
def test_noise_of_any_shape_is_never_a_crash_or_a_signature(shape):
    assert isinstance(found_in(np.random.default_rng(0).integers(0, 256, shape, np.uint8)), Reason)


def test_at_most_one_in_a_hundred_real_signatures_is_sent_back():
    paths = sorted(shared("signatures/train").glob("*/*/genuine/*"))[::8]
    assert np.mean([isinstance(found_in(path), Reason) for path in paths]) <= 0.01
