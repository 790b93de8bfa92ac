"""Thinning to a centre line one pixel wide (Guo and Hall, 1989), by table look-up."""

from itertools import cycle

import cv2
import numpy as np

from paraph.arrays import Mask, Pixels

# Bit k of a pixel's code is its k-th neighbour, anticlockwise from the east.
_NEIGHBOUR_BITS = np.array([[8, 4, 2], [16, 0, 1], [32, 64, 128]], np.float32)


def _survivors(first_neighbour: int) -> Pixels:
    """For each code, whether the pixel outlasts the pass that peels from this side."""
    x = np.roll((np.arange(256) >> np.arange(8)[:, None]) & 1, -first_neighbour, axis=0).astype(bool)
    sides, corners = x[0::2], x[1::2]
    next_sides = np.roll(sides, -1, axis=0)
    crossings = (~sides & (corners | next_sides)).sum(axis=0)
    arms = np.minimum((sides | corners).sum(axis=0), (corners | next_sides).sum(axis=0))
    exposed = ~((x[1] | x[2] | ~x[7]) & x[0])
    return np.where((crossings == 1) & (arms >= 2) & (arms <= 3) & exposed, 0, 1).astype(np.uint8)


_PASSES = (_survivors(0), _survivors(4))


def thin(ink: Mask) -> Mask:
    line = ink.copy()
    counts = [-1, -1, cv2.countNonZero(line)]
    for survivors in cycle(_PASSES):
        if counts[-1] == counts[-3]:
            break
        codes = cv2.filter2D(line, -1, _NEIGHBOUR_BITS, borderType=cv2.BORDER_CONSTANT)
        line &= cv2.LUT(codes, survivors)
        counts.append(cv2.countNonZero(line))
    return line
