"""A seeded simulator: a signature is written on a slip or a form, which is laid on a table and photographed."""

from functools import cache

import cv2
import numpy as np

from paraph.arrays import Pixels
from paraph.imaging.ink import above, darkness_of, ink_floor, resized
from paraph.imaging.picture import Bounds
from paraph.imaging.slips import SLIPS, slip_origin, slip_page

_DPI = 300


def jpeg(pixels: Pixels, quality: int) -> Pixels:
    return np.asarray(cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], -1))


def shadowed(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """Light that falls off across the picture, and the soft-edged shadow of a hand."""
    y, x = np.mgrid[-1:1:96j, -1:1:96j]
    fall, edge = (np.cos(angle) * x + np.sin(angle) * y for angle in random.uniform(0, 2 * np.pi, 2))
    shadow = random.uniform(0.2, 0.45) / (1 + np.exp((random.uniform(-0.3, 0.5) - edge) / random.uniform(0.02, 0.1)))
    light = cv2.resize((255 * (0.82 + 0.1 * fall) * (1 - shadow)).astype(np.uint8), pixels.shape[1::-1])
    return cv2.multiply(pixels, light if pixels.ndim == 2 else cv2.merge([light] * 3), scale=1 / 255)


def signed(blank: Pixels, zone: Bounds, signature: Pixels, random: np.random.Generator) -> Pixels:
    """The ink of a grey signature, written so as to fill most of the zone."""
    darkness = darkness_of(signature)
    ink = Bounds.of(cv2.medianBlur(above(darkness, ink_floor(darkness)), 3)).grown(6, darkness.shape).cut(darkness)
    ink = resized(ink, random.uniform(0.75, 0.95) * min(zone.width / ink.shape[1], zone.height / ink.shape[0]))
    top = zone.top + int(random.integers(zone.height - ink.shape[0] + 1))
    left = zone.left + int(random.integers(zone.width - ink.shape[1] + 1))
    page = blank.copy()
    paper = page[top : top + ink.shape[0], left : left + ink.shape[1]]
    paper[:] = paper * (1 - (ink if page.ndim == 2 else ink[..., None]) / 255)
    return page


def photographed(page: Pixels, random: np.random.Generator, size: tuple[int, int] = (2304, 1728)) -> Pixels:
    """At any turn, in perspective, shadowed, blurred, noisy and compressed."""
    height, width = page.shape[:2]
    corners = np.array([0, width, width + 1j * height, 1j * height])
    turned = (corners - corners.mean()) * np.exp(1j * random.uniform(0, 2 * np.pi))
    turned += 0.025 * width * (random.uniform(-1, 1, 4) + 1j * random.uniform(-1, 1, 4))
    turned *= random.uniform(0.42, 0.49) * min(size[0] / abs(turned.real).max(), size[1] / abs(turned.imag).max())
    placed = turned + complex(*size) / 2
    shrink = min(1.0, abs(placed[1] - placed[0]) / width)
    before, after = (np.column_stack([it.real, it.imag]).astype(np.float32) for it in (corners * shrink, placed))
    table = (float(random.integers(40, 170)),) * 3
    view = cv2.warpPerspective(
        resized(page, shrink), cv2.getPerspectiveTransform(before, after), size, borderValue=table
    )
    view = cv2.GaussianBlur(shadowed(view, random), (0, 0), random.uniform(0.5, 1.1))
    tile = random.normal(0, random.uniform(1.5, 4), (251, 257, *view.shape[2:])).round().astype(np.int8)
    noise = np.tile(tile, (size[1] // 251 + 1, size[0] // 257 + 1, 1)[: view.ndim])[: size[1], : size[0]]
    return jpeg(cv2.add(view, noise, dtype=cv2.CV_8U), int(random.integers(70, 93)))


@cache
def blank_slip() -> tuple[Pixels, Bounds]:
    """One slip, cut from its page, and its box."""
    x, y = slip_origin("a4", SLIPS[0])
    width, height = SLIPS[0].size
    cut = Bounds(round(x) - 7, round(y) - 7, round(x) + width + 7, round(y) + height + 7)
    inside = SLIPS[0].boxes[0].within(Bounds(-7, -7, 0, 0))
    return np.asarray(slip_page("slip", "a4", _DPI).crop(cut.scaled(_DPI / 25.4))), inside.scaled(_DPI / 25.4)


def on_a_slip(signature: Pixels, random: np.random.Generator, size: tuple[int, int] = (2304, 1728)) -> Pixels:
    return photographed(signed(*blank_slip(), signature, random), random, size)
