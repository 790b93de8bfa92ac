"""A centre line as the network sees it: levelled, fitted to one canvas, and sorted by direction."""

from typing import NamedTuple

import numpy as np

from paraph.arrays import Floats
from paraph.imaging.drawing import Drawing, around, extent_of, offsets_within

DIRECTIONS, ROWS, COLUMNS = 8, 48, 96

_AROUND = offsets_within(3)  # the pixels over which a stroke's direction is read
_NEARNESS = np.exp(-(_AROUND**2).sum(axis=1) / 8)
_X, _Y = _AROUND.T
_MOMENTS = (_NEARNESS * np.stack([_X**0, _X, _Y, _X * _X - _Y * _Y, 2 * _X * _Y])).astype(np.float32)


class Trace(NamedTuple):
    """Points of a centre line, and the short step along the stroke that each stands for. Rows are (x, y)."""

    places: Floats
    steps: Floats

    def mapped(self, matrix: Floats) -> "Trace":
        transposed = matrix.T.astype(np.float32)
        return Trace(self.places @ transposed, self.steps @ transposed)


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
    extent = extent_of(level.places)
    places = np.tanh(level.places / (3.2 * extent)) * np.float32(1.45)
    return Trace(places, level.steps * (5 / np.sqrt(extent.prod())))


def canvas_of(trace: Trace) -> Floats:
    """The length of stroke in each direction at each place, shared between the nearest of both."""
    x, y = np.clip((trace.places + 1) / 2, 0, 0.9999).T * np.array([[COLUMNS - 1], [ROWS - 1]], np.float32)
    along_x, along_y = trace.steps.T
    direction = (np.arctan2(along_y, along_x) / np.pi + 1) * DIRECTIONS
    exact = np.stack([direction, y, x])
    whole = exact.astype(np.int32)
    bins, shares = np.stack([whole, whole + 1], axis=1), np.stack([whole + 1 - exact, exact - whole], axis=1)
    index = (bins[0] % DIRECTIONS * ROWS * COLUMNS)[:, None, None] + (bins[1] * COLUMNS)[:, None] + bins[2]
    length = (shares[0] * np.hypot(along_x, along_y))[:, None, None] * shares[1][:, None] * shares[2]
    canvas = np.bincount(index.ravel(), length.ravel(), DIRECTIONS * ROWS * COLUMNS)
    return np.sqrt(canvas.astype(np.float32) * 4).reshape(DIRECTIONS, ROWS, COLUMNS)
