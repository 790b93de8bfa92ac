"""How exactly one centre line can be laid over another."""

from functools import lru_cache

import cv2
import numpy as np

from paraph.arrays import Floats, Integers, Mask
from paraph.imaging.drawing import Drawing
from paraph.imaging.ink import square

_ON_THE_LINE, _MARGIN = 1.5, 16  # pixels
_EVERY = 3  # of the points, for finding the warp
_MOST_BEND = 2  # pixels, one deviation from the centre; more would lay one plain loop over another


def _surroundings(drawing: Drawing) -> tuple[Mask, Floats, Integers]:
    """The line with a margin, and for each pixel its distance from the line and the label of the nearest point."""
    line = np.pad(drawing.line, _MARGIN)
    distance, nearest = cv2.distanceTransformWithLabels(1 - line, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return line, distance, nearest


@lru_cache(1)  # one questioned drawing meets several suspects in a row
def _widened(drawing: Drawing) -> Mask:
    return cv2.dilate(drawing.line, square(5))


def rough_coincidence(affine: Floats, one: Drawing, other: Drawing) -> float:
    """The share of the one line that `affine` lays near the other."""
    x, y = cv2.transform(one.points[None, ::6].astype(np.float32), affine).transpose(2, 0, 1)
    near = cv2.remap(_widened(other), x, y, cv2.INTER_NEAREST)
    return cv2.countNonZero(near) / near.size


def fine_coincidence(affine: Floats, one: Drawing, other: Drawing) -> float:
    """The share of the two lines that lie on each other, after the best smooth alignment near to `affine`."""
    if len(one.points) ** 2 * abs(np.linalg.det(affine[:, :2])) > len(other.points) ** 2:
        # The shorter line is the one to move, since a stroke with no partner would be drawn to a wrong one.
        affine, one, other = cv2.invertAffineTransform(affine), other, one
    target, distance, nearest = _surroundings(other)
    aims = other.points.astype(np.float32) + _MARGIN  # labels count pixels row by row, as points do
    height, width = target.shape

    def pixels_at(places: Floats) -> Integers:
        x, y = np.rint(places).astype(np.intp).T
        return np.asarray(y.clip(0, height - 1) * width + x.clip(0, width - 1))

    across, down = one.level.T / one.extent[:, None]
    # Second-order terms take up a camera's perspective, and leave a hand's variation.
    terms = np.stack([np.ones_like(across), across, down, across * across, down * down, across * down])
    start = cv2.transform(one.points[None].astype(np.float32), affine)[0] + _MARGIN
    some_terms, some_start = terms[:, ::_EVERY].copy(), start[::_EVERY].copy()
    solver = np.linalg.solve(some_terms @ some_terms.T + np.eye(6, dtype=np.float32), some_terms)
    warp = np.zeros((6, 2), np.float32)
    for reach in (12, 9, 7, 5, 4, 3, 3, 2, 2, 2):  # it narrows, so that strays stop pulling
        placed = some_start + some_terms.T @ warp
        pixels = pixels_at(placed)
        pull = aims.take(nearest.take(pixels) - 1, axis=0) - placed
        warp += (solver * (2 / (1 + (distance.take(pixels) / reach) ** 2) ** 2)) @ pull
        warp[3:] = warp[3:].clip(-_MOST_BEND, _MOST_BEND)

    pixels = pixels_at(start + terms.T @ warp)
    moved = np.zeros_like(target)
    moved.put(pixels, 1)
    covered = cv2.countNonZero(cv2.dilate(moved, square(3)) & target) / len(aims)
    less, more = sorted([float(np.mean(distance.take(pixels) <= _ON_THE_LINE)), covered])
    # A copy that has lost a stroke still lies wholly on its original. So does a mere dash, which is no copy.
    return float(min((less + 3 * more) / 4, 2 * less))
