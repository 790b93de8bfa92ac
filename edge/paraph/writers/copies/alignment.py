"""How exactly one centre line can be laid over another."""

from functools import lru_cache

import cv2
import numpy as np

from paraph.arrays import Floats, Integers, Mask
from paraph.imaging.drawing import Drawing
from paraph.imaging.ink import square

_ON_THE_LINE, _MARGIN = 1.5, 16  # pixels
_MOST_BEND = 2  # pixels, one deviation from the centre; more would lay one plain loop over another


@lru_cache(1)  # one questioned drawing meets several suspects in a row
def _surroundings(drawing: Drawing) -> tuple[Mask, Floats, Integers]:
    """The line with a margin, and for each pixel its distance from the line and the label of the nearest point."""
    line = np.pad(drawing.line, _MARGIN)
    distance, nearest = cv2.distanceTransformWithLabels(1 - line, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return line, distance, nearest


@lru_cache(1)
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
    last = np.array(target.shape[::-1]) - 1

    unit = one.level / one.extent
    # Second-order terms take up a camera's perspective, and leave a hand's variation.
    terms = np.column_stack([np.ones(len(unit)), unit, unit**2, unit.prod(axis=1)])
    solver = np.linalg.solve(terms.T @ terms + np.eye(6), terms.T)
    start = placed = one.points @ affine[:, :2].T + affine[:, 2] + _MARGIN
    warp = np.zeros((6, 2))
    for reach in (12, 9, 7, 5, 4, 3, 3, 2, 2, 2):  # it narrows, so that strays stop pulling
        x, y = np.clip(np.rint(placed).astype(np.intp), 0, last).T
        pull = aims[nearest[y, x] - 1] - placed
        warp += solver @ (2 * pull / (1 + (distance[y, x, None] / reach) ** 2) ** 2)
        warp[3:] = warp[3:].clip(-_MOST_BEND, _MOST_BEND)
        placed = start + terms @ warp

    x, y = np.clip(np.rint(placed).astype(np.intp), 0, last).T
    moved = np.zeros_like(target)
    moved[y, x] = 1
    covered = cv2.dilate(moved, square(3))[target > 0]
    less, more = sorted([np.mean(distance[y, x] <= _ON_THE_LINE), covered.mean()])
    # A copy that has lost a stroke still lies wholly on its original. So does a mere dash, which is no copy.
    return float(min((less + 3 * more) / 4, 2 * less))
