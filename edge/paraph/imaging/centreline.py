"""The shape of a signature without its pen, paper, margins or resolution."""

import cv2
import numpy as np

from paraph.arrays import Integers, Mask, Pixels
from paraph.imaging.ink import above, ink_floor, resized, strokes_of
from paraph.imaging.thinning import thin

_SPREAD = 85  # pixels; at this size a fine pen is still two or three pixels wide
LONGEST_SIDE = 1200


def points_of(mask: Mask) -> Integers:
    """The (x, y) of each inked pixel."""
    found = cv2.findNonZero(mask)
    return np.empty((0, 2), np.int32) if found is None else found.reshape(-1, 2)


def spread_of(darkness: Pixels) -> float:
    """One measure of size, in pixels, that a turn of the paper or a change of pen leaves alone."""
    moments = cv2.moments(above(darkness, ink_floor(darkness)))
    scatter = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
    minor, major = np.sqrt(np.maximum(np.linalg.eigvalsh(scatter) / max(moments["m00"], 1), 1))
    return float(major**0.7 * max(minor, major / 10) ** 0.3)


def centre_line(darkness: Pixels) -> Mask:
    scale = min(_SPREAD / spread_of(darkness), LONGEST_SIDE / max(darkness.shape))
    line = thin(strokes_of(resized(darkness, scale)))
    x, y, width, height = cv2.boundingRect(line)
    return line[y : y + max(height, 1), x : x + max(width, 1)]
