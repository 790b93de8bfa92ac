"""Noticing that two pictures are of one and the same signing, though rescaled, turned, recompressed or incomplete."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import cv2
import numpy as np

from paraph.arrays import Floats, Integers, Mask
from paraph.imaging.drawing import Drawing
from paraph.imaging.ink import square
from paraph.writers.landmarks import Overlay, landmarks_of, overlays

_CLOSEST = 2
_LEAST_AGREEMENT = 0.12
_PROMISING = 0.85  # the shares of landmarks and of line that agree, added; nine in ten fresh signings fall short
_COINCIDING = 0.8  # the share of both lines that must lie on the other
_ON_THE_LINE, _MARGIN = 1.5, 16  # pixels


@lru_cache(1)  # one questioned drawing meets several suspects in a row
def _surroundings(drawing: Drawing) -> tuple[Mask, Floats, Integers]:
    """The line with a margin, and for each pixel its distance from the line and the label of the nearest point."""
    line = np.pad(drawing.line, _MARGIN)
    distance, nearest = cv2.distanceTransformWithLabels(1 - line, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return line, distance, nearest


def _is_promising(one: Drawing, other: Drawing, overlay: Overlay) -> bool:
    x, y = overlay.affine.astype(np.float32) @ np.insert(one.points[::4].T, 2, 1, axis=0).astype(np.float32)
    near = cv2.remap(cv2.dilate(other.line, square(5)), x[None], y[None], cv2.INTER_NEAREST)
    return bool(overlay.agreement + near.mean() >= _PROMISING)


def _coincidence_from(affine: Floats, one: Drawing, other: Drawing) -> float:
    target, distance, nearest = _surroundings(other)
    aims = other.points.astype(np.float32) + _MARGIN  # labels count pixels row by row, as points do
    last = np.array(target.shape[::-1]) - 1

    unit = one.level / one.extent
    # Second-order terms take up a camera's perspective, and leave a hand's variation.
    terms = np.column_stack([np.ones(len(unit)), unit, unit**2, unit.prod(axis=1)])
    solver = np.linalg.solve(terms.T @ terms + np.eye(6), terms.T)
    placed = one.points @ affine[:, :2].T + affine[:, 2] + _MARGIN
    for reach in (12, 10, 8, 6, 5, 4, 4, 3):  # it narrows, so that a stroke which only one has stops pulling
        x, y = np.clip(np.rint(placed).astype(np.intp), 0, last).T
        pull = aims[nearest[y, x] - 1] - placed
        placed = placed + terms @ (solver @ (2 * pull / (1 + (distance[y, x, None] / reach) ** 2) ** 2))

    x, y = np.clip(np.rint(placed).astype(np.intp), 0, last).T
    moved = np.zeros_like(target)
    moved[y, x] = 1
    covered = cv2.dilate(moved, square(3))[target > 0]
    return float(np.mean(distance[y, x] <= _ON_THE_LINE) + covered.mean()) / 2


def coincidence(one: Drawing, other: Drawing) -> float:
    """The share of the two lines that lie on each other, after the best smooth alignment."""
    found = overlays(landmarks_of(one), landmarks_of(other))
    return _coincidence_from(found[0].affine, one, other) if found else 0


def copied_among(drawing: Drawing, landmarks: Floats, original_at: Callable[[int], Drawing]) -> int | None:
    """As `copied_from`, given the originals' landmarks. Only the likeliest originals are asked for."""
    for overlay in overlays(landmarks, landmarks_of(drawing))[:_CLOSEST]:
        if overlay.agreement < _LEAST_AGREEMENT:
            break
        pair = original_at(overlay.drawing), drawing
        if _is_promising(*pair, overlay) and _coincidence_from(overlay.affine, *pair) >= _COINCIDING:
            return overlay.drawing
    return None


def copied_from(drawing: Drawing, originals: Sequence[Drawing]) -> int | None:
    """The index of the original of which this drawing is a copy."""
    return copied_among(drawing, np.array([landmarks_of(it) for it in originals]), originals.__getitem__)
