"""A centre line as the network sees it: levelled, fitted to one canvas, and shown in two views."""

from typing import NamedTuple

import cv2
import numpy as np

from paraph.arrays import Floats, Integers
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


def _pixels_of(trace: Trace, rows: int, columns: int) -> tuple[Integers, Floats]:
    """The four pixels about each point, and each one's share of its length of stroke."""
    exact = np.clip((trace.places + 1) / 2, 0, 0.9999).T * np.array([[columns - 1], [rows - 1]], np.float32)
    whole = exact.astype(np.int32)
    across, down = np.stack([whole + 1 - exact, exact - whole], axis=1)
    pixels = whole[1] * columns + whole[0] + np.array([[0], [1], [columns], [columns + 1]])
    return pixels, ((np.hypot(*trace.steps.T) * down)[:, None] * across).reshape(4, -1)


def directions_of(trace: Trace) -> Floats:
    """The length of stroke in each direction at each place, shared between the nearest of both."""
    pixels, lengths = _pixels_of(trace, ROWS, COLUMNS)
    exact = (np.arctan2(trace.steps[:, 1], trace.steps[:, 0]) / np.pi + 1) * DIRECTIONS
    whole = exact.astype(np.int32)
    index = (np.stack([whole, whole + 1]) % DIRECTIONS * ROWS * COLUMNS)[:, None] + pixels
    shares = np.stack([whole + 1 - exact, exact - whole])[:, None] * lengths
    canvas = np.bincount(index.ravel(), shares.ravel(), DIRECTIONS * ROWS * COLUMNS)
    return np.sqrt(canvas.astype(np.float32) * 4).reshape(DIRECTIONS, ROWS, COLUMNS)


def picture_of(trace: Trace) -> Floats:
    """The line redrawn with one pen, twice as finely, from 2 for paper to -2 for ink as in a normalised photograph."""
    pixels, lengths = _pixels_of(trace, 2 * ROWS, 2 * COLUMNS)
    ink = np.bincount(pixels.ravel(), lengths.ravel() * (len(trace.steps) / lengths.sum()), 4 * ROWS * COLUMNS)
    drawn = cv2.GaussianBlur(ink.astype(np.float32).reshape(2 * ROWS, -1), (3, 3), 0.6)
    return np.asarray(2 - 4 * np.tanh(drawn))[None]


VIEWS = {"directions": directions_of, "picture": picture_of}  # the network's inputs, one for each of its towers
