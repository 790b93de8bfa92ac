"""Ordered-powerset features: how the paths present change from one pixel of a stroke to the next."""

from functools import cache

import numpy as np

from paraph.arrays import Floats, Integers
from paraph.imaging.drawing import Drawing, around
from paraph.memo import remembered
from paraph.methods.fcb2.paths import PATHS, collections

ARROWS = 32  # the edges of the lattice of subsets of four paths
FEATURES = 5 * 4 * ARROWS

_PATH_PIXELS = np.array(PATHS).reshape(-1, 2)[:, ::-1]
_ONWARD = np.array([(1, 0), (-1, 1), (0, 1), (1, 1)])  # so that each pair of neighbours counts once


@cache
def _arrow_between() -> Integers:
    """For two events, the arrow that joins them, or ARROWS where they do not differ by one path."""
    table = np.full((16, 16), ARROWS)
    steps = [(event, event | 1 << path) for event in range(16) for path in range(4) if not event >> path & 1]
    for arrow, (smaller, larger) in enumerate(steps):
        table[smaller, larger] = table[larger, smaller] = arrow
    return table


def equal_ink_regions(points: Integers) -> Integers:
    """Each point's place, 0 to 3, in a 2x2 grid whose cells hold equal ink."""
    x, y = points.T
    right = x > np.median(x)
    middles = [np.median(y[side]) if side.any() else 0 for side in (~right, right)]
    return np.asarray(2 * right + (y > np.where(right, middles[1], middles[0])))


def arrow_counts(drawing: Drawing, collection: int) -> Integers:
    """Counts by region (the whole, then the four of the grid), tetrad and arrow."""
    points = drawing.points
    present = around(drawing.line, points, _PATH_PIXELS).reshape(len(PATHS), 2, -1).min(axis=1)
    events = (present[np.array(collections()[collection - 1])] << np.arange(4)[:, None]).sum(axis=1)

    numbered = np.zeros(drawing.line.shape, np.uint16)
    numbered[points[:, 1], points[:, 0]] = np.arange(1, len(points) + 1)
    neighbours = around(numbered, points, _ONWARD)
    here, there = np.nonzero(neighbours)[1], neighbours[neighbours > 0] - 1

    arrows = _arrow_between()[events[:, here], events[:, there]]
    bins = (equal_ink_regions(points)[here] * 4 + np.arange(4)[:, None]) * (ARROWS + 1) + arrows
    counts = np.bincount(bins.ravel(), minlength=16 * (ARROWS + 1)).reshape(4, 4, -1)[..., :ARROWS]
    return np.concatenate([counts.sum(axis=0, keepdims=True), counts])


@remembered
def features_of(drawing: Drawing, collection: int) -> Floats:
    """Square roots of each region's shares, so that rare arrows are not drowned by common ones."""
    counts = arrow_counts(drawing, collection)
    shares = counts / np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)
    return np.asarray(np.sqrt(shares, dtype=np.float32).ravel())
