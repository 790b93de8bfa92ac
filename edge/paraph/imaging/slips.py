"""Paraph's own slips and enrolment sheets: printing them, and finding their boxes in a picture."""

import io
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from paraph.arrays import Floats
from paraph.imaging.ink import above, histogram, quantile, sparse
from paraph.imaging.picture import Bounds, Box, Picture, projected

# All lengths are in millimetres. One printed area fits both papers, so a box reads either.
PAPERS = {"a4": (210, 297), "letter": (215.9, 279.4)}
_AREA = 186, 252
_MARKER, _OVERRUN = 11, 4
_FINEST = 10  # pixels to the millimetre at which a box is cut out, at most
_OVERVIEW_PIXELS = 1_000_000


class Layout(NamedTuple):
    """Printed slips stay in use for years: never change a layout, but add one with new markers."""

    first_marker: int
    size: tuple[int, int]
    boxes: tuple[Bounds, ...]
    caption: str

    def marker_corners(self) -> dict[int, Floats]:
        right, bottom = np.subtract(self.size, _MARKER)
        clockwise = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        return {self.first_marker + n: clockwise[n] * (right, bottom) + clockwise * _MARKER for n in range(4)}


SLIPS = tuple(Layout(4 * n, (146, 72), (Bounds(18, 14, 128, 62),), "Please sign inside the box") for n in range(3))
SHEET = Layout(
    12,
    _AREA,
    tuple(Bounds(96 * column, 34 + 52 * row, 96 * column + 90, 79 + 52 * row) for row in range(4) for column in (0, 1)),
    "Specimens: please sign once in each box, as you usually do",
)


@cache
def _detector() -> cv2.aruco.ArucoDetector:
    parameters = cv2.aruco.DetectorParameters()
    parameters.adaptiveThreshWinSizeMin = parameters.adaptiveThreshWinSizeMax = 17  # one pass, not three
    parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    return cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50), parameters)


def slip_origin(paper: str, layout: Layout) -> Floats:
    """Where on the page a layout's top left corner is printed."""
    row = SLIPS.index(layout) if layout in SLIPS else 0
    return np.asarray(np.subtract(PAPERS[paper], (layout.size[0], _AREA[1])) // 2 + (0, 90 * row))


def slip_page(kind: str = "slip", paper: str = "a4", dpi: int = 300) -> Image.Image:
    """A page of three slips, to be cut apart, or one enrolment "sheet"."""
    scale = dpi / 25.4
    page = Image.new("L", (round(PAPERS[paper][0] * scale), round(PAPERS[paper][1] * scale)), 255)
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(3.6 * scale)
    for number, layout in enumerate(SLIPS if kind == "slip" else [SHEET]):
        origin = slip_origin(paper, layout)

        def at(*places: float, origin: Floats = origin) -> list[int]:
            return list(np.rint((np.reshape(places, (-1, 2)) + origin) * scale).astype(int).ravel().tolist())

        for marker, corners in layout.marker_corners().items():
            left, top = at(*corners[0])
            pattern = cv2.aruco.generateImageMarker(_detector().getDictionary(), marker, round(_MARKER * scale))
            page.paste(Image.fromarray(pattern), (left, top))
        pen.text((at(18, 3)[0], at(18, 3)[1]), layout.caption, 0, font)
        for box in layout.boxes:
            pen.rectangle(at(*box), outline=0, width=max(1, round(0.17 * scale)))
        if layout is SHEET:
            pen.text((at(18, 19)[0], at(18, 19)[1]), f"Customer number {'_' * 28}     Date {'_' * 18}", 0, font)
        elif number:
            for dash in range(-20, 166, 6):
                pen.line(at(dash, -9, dash + 2, -9), 0, max(1, round(0.12 * scale)))
    return page


def slip_pdf(kind: str, paper: str) -> bytes:
    file = io.BytesIO()
    page = slip_page(kind, paper, 600).convert("1", dither=Image.Dither.NONE)
    page.save(file, "PDF", resolution=600, title=f"Paraph {kind}")
    return file.getvalue()


def _may_hold_markers(overview: Picture) -> bool:
    """A quick look for solid dark patches, which spares a plain crop the search."""
    if min(overview.shape) < 200:
        return False
    coarse = sparse(overview.grey)
    counts = histogram(coarse)
    dark = 1 - above(coarse, (quantile(counts, 0.001) + quantile(counts, 0.95)) / 2)
    solid = above(cv2.boxFilter(dark, -1, (5, 5), normalize=False), 19)
    return overview.grey.size > 450_000 or cv2.countNonZero(solid) > 2


def marked_boxes(picture: Picture) -> list[Box | None]:
    """The boxes of every slip or sheet seen, with None for one that runs out of the picture."""
    overview, factor = picture.reduced(_OVERVIEW_PIXELS)
    if not _may_hold_markers(overview):
        return []
    corners, names, _ = _detector().detectMarkers(overview.grey)
    if names is None:
        return []
    seen = {int(name): (found[0] + 0.5) * factor - 0.5 for name, found in zip(names.ravel(), corners, strict=True)}
    boxes: list[Box | None] = []
    for layout in (*SLIPS, SHEET):
        pairs = [(printed, seen[marker]) for marker, printed in layout.marker_corners().items() if marker in seen]
        if len(pairs) < 2:
            continue
        printed, found = np.concatenate(pairs, axis=1)
        homography = cv2.findHomography(printed, found)[0]
        pixels_per_mm = np.linalg.norm(found[0::4] - found[1::4], axis=1).mean() / _MARKER
        if homography is None or abs(projected(printed, homography) - found).max() > 2.5 * pixels_per_mm:
            continue
        boxes += [_cut(picture, homography, box, min(pixels_per_mm, _FINEST)) for box in layout.boxes]
    return boxes


def _cut(picture: Picture, homography: Floats, box: Bounds, scale: float) -> Box | None:
    onto_slip = np.array([[1 / scale, 0, box.left - _OVERRUN], [0, 1 / scale, box.top - _OVERRUN], [0, 0, 1]])
    size = round((box.width + 2 * _OVERRUN) * scale), round((box.height + 2 * _OVERRUN) * scale)
    flat = picture.straightened(homography @ onto_slip, size)
    # The core stops short of the printed outline, so that what is left of that is not taken for writing.
    core = Bounds(_OVERRUN + 2, _OVERRUN + 2, box.width + _OVERRUN - 2, box.height + _OVERRUN - 2).scaled(scale)
    return Box(flat, core) if flat else None


def slip_boxes(picture: Picture) -> list[Picture] | None:
    """The straightened boxes, outline and all; None where no slip shows whole."""
    return [box.picture for box in marked_boxes(picture) if box] or None
