"""Size, focus and light, measured on the printed outline of a slip's box."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from paraph.arrays import Floats, Pixels
from paraph.device.doctor.findings import Finding, failed, ok, warning
from paraph.imaging.ink import paper_of
from paraph.imaging.picture import Picture
from paraph.imaging.slips import SLIPS, slip_boxes

FEWEST_DPI = 100
WIDEST_LINE_MM = 0.8  # past this, the scores of genuine signatures begin to fall
DARKEST_PAPER, MOST_UNEVEN = 100, 0.45
_BURNT_OUT = 253
_PIECES = 12


class Optics(NamedTuple):
    dpi: float  # as the box is cut out, which is at 254 at most
    line_mm: float  # how wide a hairline looks
    paper: float  # its grey level
    unevenness: float  # the share of the light that the dimmest part lacks
    burnt: float  # the share of the paper that is pure white


def _line(grey: Pixels) -> tuple[float, float]:
    """Where the top of the outline lies, and its width, in pixels: the median of pieces, since strokes may cross it."""
    band = grey[: round(0.14 * min(grey.shape)), len(grey[0]) // 6 : -len(grey[0]) // 6]
    profiles: Floats = np.stack([piece.mean(axis=1) for piece in np.array_split(band, _PIECES, axis=1)])
    darkness = np.median(profiles, axis=1, keepdims=True) - profiles
    peaks = np.maximum(darkness.max(axis=1, keepdims=True), 1)
    widths = np.where(darkness > peaks / 10, darkness / peaks, 0).sum(axis=1)
    return float(np.median(darkness.argmax(axis=1))), float(np.median(widths))


def measured(box: Picture) -> Optics:
    places, widths = zip(*(_line(np.rot90(box.grey, turns)) for turns in range(4)), strict=True)
    pixels_per_mm = (box.shape[0] - 1 - places[0] - places[2]) / SLIPS[0].boxes[0].height
    paper = paper_of(box.grey)
    dim, usual, bright = np.percentile(paper, [2, 50, 98])
    line = max(widths[0] + widths[2], widths[1] + widths[3]) / 2 / pixels_per_mm
    burnt = float(np.mean(box.grey >= _BURNT_OUT))
    return Optics(25.4 * pixels_per_mm, line, float(usual), float(1 - dim / max(bright, 1)), burnt)


def slip_findings(picture: Picture, *, scanned: bool) -> Iterator[Finding]:
    if not (boxes := slip_boxes(picture)):
        remedy = (
            "Print one with paraph slip, lay it flat in view, and try again. paraph capture view.png shows the view."
        )
        yield warning("No slip is seen, so focus and light were not checked.", remedy)._replace(check="slip")
        return
    optics = measured(boxes[0])
    yield _size(optics)._replace(check="size")
    yield _focus(optics)._replace(check="focus")
    yield _light(optics, scanned)._replace(check="light")


def _size(optics: Optics) -> Finding:
    if optics.dpi < FEWEST_DPI:
        remedy = "Lower the camera, or raise its width and height, or the scanner's resolution, under [capture]."
        return failed(f"The slip shows at {optics.dpi:.0f} dpi, and needs {FEWEST_DPI}.", remedy)
    return ok(f"The slip shows at {optics.dpi:.0f} dpi{' or more' * (optics.dpi > 245)}.")


def _focus(optics: Optics) -> Finding:
    message = f"A hairline looks {optics.line_mm:.2f} mm wide; the limit is {WIDEST_LINE_MM}."
    if optics.line_mm > WIDEST_LINE_MM:
        return failed(
            message, "Clean the lens. Set distance_cm under [capture], or turn the lens, to lower this figure."
        )
    return ok(message)


def _light(optics: Optics, scanned: bool) -> Finding:
    if optics.paper < DARKEST_PAPER:
        message = f"The paper is dark: {optics.paper:.0f} of 255, and needs {DARKEST_PAPER}."
        return failed(message, "Add a lamp, or raise exposure_ms under [capture].")
    if optics.burnt > 0.02 and not scanned:  # a scanner makes paper pure white on purpose
        message = f"{optics.burnt:.0%} of the box is burnt out, which hides thin strokes."
        return failed(message, "Move the lamp to one side, use a lighter mat, or lower exposure_ms under [capture].")
    if optics.unevenness > MOST_UNEVEN:
        message = f"Part of the box gets {optics.unevenness:.0%} less light than the rest."
        return warning(message, "Light it from both sides, and keep shadows off it.")
    return ok(f"The paper is at {optics.paper:.0f} of 255, and even to {optics.unevenness:.0%}.")
