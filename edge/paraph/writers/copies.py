"""Noticing that two pictures are of one and the same signing, though rescaled, turned or recompressed."""

from collections.abc import Sequence

import cv2
import numpy as np

from paraph.arrays import Floats
from paraph.imaging.drawing import Drawing
from paraph.memo import remembered

_ROWS, _COLUMNS = 20, 40
_ALIKE = 0.92  # outlines that agree less than this are not worth a closer look
_CLOSEST = 2
_COINCIDING = 0.8  # the share of both lines that must lie on the other
_ON_THE_LINE = 1.5  # pixels


@remembered
def outline_of(drawing: Drawing) -> Floats:
    """A coarse unit vector; the outlines of a signature and its copy point the same way."""
    x, y = np.clip(drawing.level / (4.6 * drawing.extent) + 0.5, 0, 0.999).T
    cells = (y * _ROWS).astype(np.intp) * _COLUMNS + (x * _COLUMNS).astype(np.intp)
    counts = np.bincount(cells, minlength=_ROWS * _COLUMNS).astype(np.float32).reshape(_ROWS, _COLUMNS)
    blurred = cv2.GaussianBlur(counts, (5, 5), 0.9).ravel()
    blurred -= blurred.mean()
    return blurred / np.linalg.norm(blurred)


def coincidence(one: Drawing, other: Drawing) -> float:
    """The share of the two lines that lie on each other, after the best smooth alignment."""
    margin = 16
    target = np.pad(other.line, margin)
    distance, nearest = cv2.distanceTransformWithLabels(1 - target, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    aims = other.points.astype(np.float32) + margin  # labels count pixels row by row, as points do
    last = np.array(target.shape[::-1]) - 1

    unit = one.level / one.extent
    # Second-order terms take up a camera's perspective, and leave a hand's variation.
    terms = np.column_stack([np.ones(len(unit)), unit, unit**2, unit.prod(axis=1)])
    solver = np.linalg.pinv(terms)
    placed = unit * other.extent @ other.turn + other.centre + margin
    for _ in range(8):
        x, y = np.clip(np.rint(placed).astype(np.intp), 0, last).T
        pull = aims[nearest[y, x] - 1] - placed
        placed = placed + terms @ (solver @ (2 * pull / (1 + (distance[y, x, None] / 6) ** 2)))

    x, y = np.clip(np.rint(placed).astype(np.intp), 0, last).T
    moved = np.zeros_like(target)
    moved[y, x] = 1
    covered = cv2.dilate(moved, np.ones((3, 3), np.uint8))[target > 0]
    return float(np.mean(distance[y, x] <= _ON_THE_LINE) + covered.mean()) / 2


def copied_from(drawing: Drawing, originals: Sequence[Drawing]) -> int | None:
    """The index of the original of which this drawing is a copy."""
    outline = outline_of(drawing)
    likeness = [float(outline @ outline_of(original)) for original in originals]
    for index in sorted(range(len(originals)), key=likeness.__getitem__, reverse=True)[:_CLOSEST]:
        if likeness[index] >= _ALIKE and coincidence(drawing, originals[index]) >= _COINCIDING:
            return index
    return None
