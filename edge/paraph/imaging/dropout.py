"""Taking a form's printing out of a picture of it, given the same region of the blank."""

from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from paraph.arrays import Floats, Pixels
from paraph.imaging.ink import darkness_of, square


class Printing(NamedTuple):
    misfit: float  # how much of the picture it leaves unexplained
    darkness: Floats  # from 0 to 1


def _shade(grey: Pixels) -> Floats:
    return darkness_of(grey).astype(np.float32) / 255


def _fitted(printed: Floats, seen: Floats) -> Printing:
    some_seen, some_printed = seen[::3, ::3].ravel(), printed[::3, ::3].ravel()
    marked = some_printed > max(0.04, some_printed.max() / 3)
    strength = float(np.clip(np.median(some_seen[marked] / some_printed[marked]), 0.4, 2)) if marked.any() else 1
    return Printing(float(np.minimum(abs(some_seen - strength * some_printed), 0.15).mean()), strength * printed)


def _printing_as_seen(blank: Pixels, seen: Floats) -> Printing:
    """The blank, made as soft and as strong as the picture shows it, and moved to where curled paper put it."""
    placings = [blank]
    with suppress(cv2.error):  # raised where there is too little printing to align by
        smooth = [cv2.GaussianBlur(shade, (0, 0), 2) for shade in (seen, _shade(blank))]
        until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-3
        _, warp = cv2.findTransformECC(smooth[0], smooth[1], np.eye(2, 3, dtype=np.float32), cv2.MOTION_AFFINE, until)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        placings.append(cv2.warpAffine(blank, warp, blank.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE))
    softened = (
        cv2.GaussianBlur(placed, (0, 0), softness) for placed in placings for softness in (0.3, 0.7, 1.1, 1.6, 2.3)
    )
    return min((_fitted(_shade(it), seen) for it in softened), key=lambda printing: printing.misfit)


def without_printing(signed: Pixels, blank: Pixels) -> tuple[float, Pixels]:
    """How badly the blank fits, and the picture divided by it."""
    seen = _shade(signed)
    misfit, printed = _printing_as_seen(blank, seen)
    printed = np.minimum(printed, 0.95)
    # At the edges of the printing, the least misalignment leaves a trace.
    doubt = 0.3 * cv2.morphologyEx(printed, cv2.MORPH_GRADIENT, square(3)) + 0.08 * printed
    ink = np.clip((seen - printed - doubt) / np.maximum(1 - printed - doubt, 0.25), 0, 1)
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))
    ink = np.where(doubt > 0.05, np.minimum(joined, seen), ink)
    return misfit, np.asarray(255 - 255 * ink, np.uint8)
