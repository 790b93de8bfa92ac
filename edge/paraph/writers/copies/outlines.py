"""A drawing as a whole, in rings and sectors. It serves where strokes are too smooth to have landmarks."""

import cv2
import numpy as np

from paraph.arrays import Floats
from paraph.imaging.drawing import Drawing
from paraph.memo import remembered
from paraph.methods.strokes.canvas import trace_of

_RINGS, _SECTORS = 12, 64
SIZE = _RINGS * _SECTORS
_TURNED = np.stack([np.roll(np.arange(SIZE).reshape(_RINGS, -1), turn, axis=1).ravel() for turn in range(_SECTORS)])
_UNLIKE = 0.88


@remembered
def _frame_of(drawing: Drawing) -> Floats:
    """The affine map, 3x3, that takes a round cloud of points about the origin to the drawing's.

    Undo that, and only a turn is left of whatever scale, stretch or shear a copy has undergone.
    """
    shares = trace_of(drawing).lengths  # counting points instead would change as the paper turns
    shares /= shares.sum()
    level = np.ascontiguousarray(drawing.level.T)
    middle = level @ shares
    variances, axes = np.linalg.eigh(level * shares @ level.T - np.outer(middle, middle))
    frame = np.eye(3, dtype=np.float32)
    frame[:2, :2] = drawing.turn.T @ (axes * np.sqrt(abs(variances) + 1)) @ axes.T
    frame[:2, 2] = drawing.centre + middle @ drawing.turn
    return frame


@remembered
def outline_of(drawing: Drawing) -> Floats:
    """A unit vector; those of a signature and its copy point the same way."""
    x, y = cv2.transform(drawing.points[None].astype(np.float32), np.linalg.inv(_frame_of(drawing))[:2])[0].T
    rings = np.minimum(np.sqrt(x * x + y * y) * (_RINGS / 2.8), _RINGS - 1).astype(np.intp)
    sectors = ((np.arctan2(y, x) / (2 * np.pi) + 1) * _SECTORS).astype(np.intp) & (_SECTORS - 1)
    counts = np.bincount(rings * _SECTORS + sectors, trace_of(drawing).lengths, SIZE).reshape(_RINGS, _SECTORS)
    wrapped = cv2.copyMakeBorder(counts.astype(np.float32), 0, 0, 2, 2, cv2.BORDER_WRAP)
    blurred = cv2.GaussianBlur(wrapped, (5, 3), 0.9, sigmaY=0.6)[:, 2:-2]
    centred = (blurred - blurred.mean()).ravel()
    return np.asarray(centred / np.linalg.norm(centred))


def _likeness(outlines: Floats, other: Floats) -> Floats:
    """As (turns, outlines), for each turn of the other by a sector."""
    return np.asarray(other.take(_TURNED) @ outlines.T)


def suspects_among(outlines: Floats, questioned: Drawing) -> list[tuple[int, float]]:
    """Each outline's index, and its agreement with this drawing's, of at most 1. Best first."""
    agreement = (_likeness(outlines, outline_of(questioned)).max(axis=0) - _UNLIKE) / (1 - _UNLIKE)
    return [(index, agreement[index]) for index in np.argsort(-agreement).tolist()]


def affine_between(one: Drawing, other: Drawing) -> Floats:
    """What lays the outline of the one over that of the other."""
    likeness = _likeness(outline_of(other), outline_of(one))
    before, best, after = likeness.take(likeness.argmax() + np.arange(-1, 2), mode="wrap")
    sectors = likeness.argmax() + (after - before) / (2 * (2 * best - before - after) + 1e-6)  # a parabola's peak
    cosine, sine = np.cos(sectors * 2 * np.pi / _SECTORS), np.sin(sectors * 2 * np.pi / _SECTORS)
    turn = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
    return np.asarray(_frame_of(other) @ turn @ np.linalg.inv(_frame_of(one)))[:2]
