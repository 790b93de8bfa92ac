"""Which of the marks on a page are the signature."""

from typing import NamedTuple

import cv2
import numpy as np

from paraph import reasons
from paraph.arrays import Integers, Mask, Pixels
from paraph.imaging.ink import above, square
from paraph.imaging.picture import Bounds
from paraph.reasons import Reason

_COARSE = 2  # marks are sorted at half the size, which also joins the pieces of a dry pen's stroke
_SPECK = 0.002  # of all the ink
_MOST_MARKS = 70
_MOST_STRAY_INK = 0.2  # of the signature's


class Writing(NamedTuple):
    bounds: Bounds
    mask: Mask  # of what lies within the bounds, where the signature is


def _gathered(boxes: Integers, inks: Integers) -> Integers:
    """Which marks belong with the heaviest: those on its line, and those close above or below."""
    chosen = np.arange(len(boxes)) == inks.argmax()
    while True:
        left, top = boxes[chosen, :2].min(axis=0)
        right, bottom = boxes[chosen, 2:].max(axis=0)
        size = max(bottom - top, (right - left) / 5)
        across = np.maximum(boxes[:, 0] - right, left - boxes[:, 2])
        down = np.maximum(boxes[:, 1] - bottom, top - boxes[:, 3])
        # The slighter a mark, the closer it must be: an initial may stand apart, and a speck of dirt may not.
        reach = size * np.interp(inks / inks.sum(), [_SPECK, 0.01, 0.03], [0.06, 0.3, 0.6])
        reach = np.minimum(reach, 4 * (boxes[:, 2:] - boxes[:, :2]).max(axis=1))
        near = (across < reach * np.where(inks > 0.03 * inks.sum(), 5, 1.5)) & (down < reach)
        if not np.any(near & ~chosen):
            return np.asarray(chosen)
        chosen |= near


def writing_in(darkness: Pixels, floor: float, core: Bounds | None = None) -> Writing | Reason:
    """With a `core`, only marks that lie mostly within it count."""
    ink = above(darkness, floor)
    extent = Bounds.of(ink).grown(6, ink.shape)
    pooled = cv2.dilate(extent.cut(ink), square(_COARSE), anchor=(0, 0))
    coarse = np.ascontiguousarray(pooled[::_COARSE, ::_COARSE])
    if not coarse.any():
        return reasons.NO_SIGNATURE
    _, labels, stats, centres = cv2.connectedComponentsWithStats(coarse)
    inks, sizes = stats[1:, 4], stats[1:, 2:4].max(axis=1)
    boxes = np.column_stack([stats[1:, :2], stats[1:, :2] + stats[1:, 2:4]])
    # A scanner leaves a sliver of shadow or of a box along the edge of the picture.
    frame = np.array([-extent.left, -extent.top, ink.shape[1] - extent.left, ink.shape[0] - extent.top]) / _COARSE
    slivers = (abs(boxes[:, 2:] - frame[:2]) < 4).any(axis=1) | (abs(boxes[:, :2] - frame[2:]) < 4).any(axis=1)
    slivers |= (stats[1:, 3] > 0.85 * ink.shape[0] / _COARSE) & (stats[1:, 2] < stats[1:, 3] / 25)
    marks = (sizes > 2) & ~slivers
    if core:
        left, top, right, bottom = core.within(extent).scaled(1 / _COARSE)
        x, y = centres[1:].T
        marks &= (left < x) & (x < right) & (top < y) & (y < bottom)
    if not marks.any() or sizes[marks].max() < 5:
        return reasons.NO_SIGNATURE

    total = inks[marks].sum()
    solid = np.flatnonzero(marks & (inks >= _SPECK * total))
    letters = np.count_nonzero(marks & (sizes > 3))
    if letters > 2 * _MOST_MARKS:
        return reasons.ZONE_NEEDED
    if inks[solid].sum() < 0.7 * total:  # many marks, each as slight as a speck
        return reasons.ZONE_NEEDED if letters > _MOST_MARKS else reasons.NO_SIGNATURE
    chosen = solid[_gathered(boxes[solid], inks[solid])]
    own = inks[chosen].sum()
    if not core and inks[solid].sum() - own > _MOST_STRAY_INK * own:
        return reasons.ZONE_NEEDED
    corners = Bounds(*boxes[chosen, :2].min(axis=0).tolist(), *boxes[chosen, 2:].max(axis=0).tolist())
    slight = inks[chosen][sizes[chosen] < max(corners.width, corners.height) / 14]
    if len(slight) > _MOST_MARKS / 2 and slight.sum() > 0.35 * own:
        return reasons.ZONE_NEEDED

    corners = corners.grown(2, coarse.shape)
    keep = np.zeros(len(stats), np.uint8)
    keep[chosen + 1] = 1
    kept = cv2.dilate(keep.take(corners.cut(labels)), square(3))
    left, top, right, bottom = corners.scaled(_COARSE)
    bounds = Bounds(left + extent.left, top + extent.top, right + extent.left, bottom + extent.top).grown(0, ink.shape)
    mask = cv2.resize(kept, None, fx=_COARSE, fy=_COARSE, interpolation=cv2.INTER_NEAREST)
    return Writing(bounds, mask[: bounds.height, : bounds.width])
