"""A centre line as the network sees it: levelled, fitted to one canvas, and redrawn."""

from typing import NamedTuple

import cv2
import numpy as np

from paraph.arrays import Floats
from paraph.imaging.drawing import Drawing, around, extent_of, offsets_within
from paraph.memo import remembered

ROWS, COLUMNS = 96, 192

_AROUND = offsets_within(3)  # the pixels over which a stroke's direction is read
_NEARNESS = np.exp(-(_AROUND**2).sum(axis=1) / 8)
_X, _Y = _AROUND.T
_MOMENTS = (_NEARNESS * np.stack([_X**0, _X, _Y, _X * _X - _Y * _Y, 2 * _X * _Y])).astype(np.float32)


class Trace(NamedTuple):
    """Points of a centre line, and the short step along the stroke that each stands for. Rows are (x, y)."""

    places: Floats
    steps: Floats

    @property
    def lengths(self) -> Floats:
        x, y = self.steps.T
        return np.asarray(np.sqrt(x * x + y * y))

    def mapped(self, matrix: Floats) -> "Trace":
        """A stack of matrices gives a stack of traces."""
        transposed = matrix.swapaxes(-1, -2).astype(np.float32)
        return Trace(self.places @ transposed, self.steps @ transposed)


@remembered
def trace_of(drawing: Drawing) -> Trace:
    """Centred, with the line of writing turned level."""
    weight, x, y, cosine, sine = _MOMENTS @ around(drawing.line, drawing.points, _AROUND).astype(np.float32)
    angle = np.arctan2(sine - 2 * x * y / weight, cosine - (x * x - y * y) / weight) / 2
    along_x, along_y = np.cos(angle), np.sin(angle)
    # A pixel of a diagonal stands for more of the stroke than a pixel of an upright.
    steps = np.stack([along_x, along_y], axis=1) / np.maximum(abs(along_x), abs(along_y))[:, None]
    return Trace(drawing.level, steps @ drawing.turn.T)


def fitted(level: Trace) -> Trace:
    """Places from -1 to 1 on each axis; far flourishes are drawn in rather than cut off."""
    scale = np.eye(2, dtype=np.float32) / (3.2 * extent_of(level.places)[..., None])
    return Trace(np.tanh(level.places @ scale) * np.float32(1.45), level.steps)


def picture_of(trace: Trace) -> Floats:
    """The line redrawn with one pen, from 2 for paper to -2 for ink as in a normalised photograph."""
    exact = np.clip((trace.places + 1) / 2, 0, 0.9999).T * np.array([[COLUMNS - 1], [ROWS - 1]], np.float32)
    whole = exact.astype(np.int32)
    # Each point's length of stroke is shared among the four pixels about it.
    across, down = np.stack([whole + 1 - exact, exact - whole], axis=1)
    pixels = whole[1] * COLUMNS + whole[0] + np.array([[0], [1], [COLUMNS], [COLUMNS + 1]])
    lengths = trace.lengths
    shares = (lengths / lengths.mean() * down)[:, None] * across
    ink = np.bincount(pixels.ravel(), shares.ravel(), ROWS * COLUMNS).astype(np.float32).reshape(ROWS, COLUMNS)
    return np.asarray(2 - 4 * np.tanh(cv2.GaussianBlur(ink, (3, 3), 0.6)))[None]
