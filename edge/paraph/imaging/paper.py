"""What the writing lies on: dark paper, grainy paper, or a sheet on a table."""

import cv2
import numpy as np

from paraph.arrays import Mask, Pixels
from paraph.imaging.ink import FAINTEST_INK, above, histogram, quantile, sparse, square, widest_stroke

_CLEAR_CONTRAST = 40


def is_light_on_dark(grey: Pixels) -> bool:
    """Whether what stands out is lighter than the ground, and narrow, unlike a white slip on a dark table."""
    coarse = sparse(grey)
    counts = histogram(coarse)
    darkest, ground, lightest = (quantile(counts, share) for share in (0.0005, 0.5, 0.9995))
    if lightest - ground < max(_CLEAR_CONTRAST, ground - darkest):
        return False
    wide = cv2.erode(coarse, square(widest_stroke(grey.shape) // 4 | 1))
    return bool(wide.max() < (ground + lightest) / 2)


def without_grain(grey: Pixels) -> Pixels:
    """Takes off pepper and heavy noise, where neighbouring pixels disagree more than any writing explains."""
    rows = np.ascontiguousarray(grey[::8])
    if rows.shape[1] < 3:
        return grey
    jumps = cv2.countNonZero(above(cv2.absdiff(rows[:, 1:], rows[:, :-1]), 40)) / rows.size
    if jumps < 0.015:
        return grey
    # Writing leaves whole stretches of paper untouched, and grain leaves none.
    patches = cv2.resize(
        above(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, square(2)), 40) * 255, (16, 8), interpolation=cv2.INTER_AREA
    )
    if cv2.countNonZero(patches) < 0.97 * patches.size:
        return grey
    return cv2.medianBlur(grey, 3) if jumps < 0.25 else cv2.GaussianBlur(cv2.medianBlur(grey, 3), (0, 0), 1.2)


def _all_but_the_largest(regions: Mask) -> Mask:
    outlines = cv2.findContours(regions, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not outlines:
        return np.zeros_like(regions)
    return cv2.fillConvexPoly(np.ones_like(regions), cv2.convexHull(max(outlines, key=cv2.contourArea)), 0)


def table_in(paper: Pixels, darkness: Pixels) -> Mask | None:
    """Where a table shows round the sheet: rough, or else darker all round a sharp edge, as no shadow is."""
    dimmest, brightest, _, _ = cv2.minMaxLoc(paper)
    if brightest - dimmest < _CLEAR_CONTRAST:
        return None
    rough = cv2.dilate(above(cv2.blur(above(sparse(darkness), FAINTEST_INK) * 255, (11, 11)), 25), square(7))
    table = _all_but_the_largest(1 - rough)
    if _share_of_frame(table & rough) < 0.45 or min(paper.shape) < 120:  # a tight crop is rough with writing
        table = _all_but_the_largest(cv2.threshold(paper, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1])
        edge = cv2.morphologyEx(table, cv2.MORPH_GRADIENT, square(3))
        step = quantile(histogram(cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, square(3)), edge), 0.3)
        if step < _CLEAR_CONTRAST / 2 or _share_of_frame(table) < 0.7:
            return None
    # A white field on a tinted form is no sheet, and neither is a plain patch of a patterned one.
    if table.mean() > 0.95 or cv2.mean(paper, table)[0] > cv2.mean(paper, 1 - table)[0] - _CLEAR_CONTRAST / 2:
        return None
    return cv2.resize(cv2.dilate(table, square(5)), darkness.shape[::-1], interpolation=cv2.INTER_NEAREST)


def _share_of_frame(mask: Mask) -> float:
    return float(np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean())
