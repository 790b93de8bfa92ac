"""Lifting a stamp, or printing of another colour, off a signature."""

import cv2
import numpy as np

from paraph.arrays import Floats, Pixels
from paraph.imaging.ink import above, sparse, square
from paraph.imaging.picture import Bounds

_DENSITY = -np.log((np.arange(256, dtype=np.float32) + 12) / 267)
# From the densities of red, green and blue to how far an ink is toward red and toward blue.
_HUE_AXES = np.array([[-1, 1, 0], [0.5, 0.5, -1]], np.float32).T
_DISTINCT = 0.42
_LEAST_SHARE = 0.06


def _hues(colour: Pixels, paper: Floats) -> Floats:
    """Each pixel's hue, which does not depend on how heavily the ink lies or on the light."""
    density = cv2.LUT(colour, _DENSITY) - paper
    return np.asarray(density @ _HUE_AXES / np.maximum(density.mean(axis=-1, keepdims=True), 0.1))


def _two_inks(hues: Floats) -> Floats | None:
    """Two means, where there is a valley between them. One ink that fades toward grey has none."""
    centred = hues - hues.mean(axis=0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, 1]
    ends = np.quantile(along, [0.04, 0.96])
    if ends[1] - ends[0] < _DISTINCT:
        return None
    second = along > ends.mean()
    inks = np.array([np.median(hues[~second], axis=0), np.median(hues[second], axis=0)])
    gap = inks[1] - inks[0]
    counts = np.histogram((hues - inks[0]) @ gap / (gap @ gap), 7, (-1 / 12, 13 / 12))[0]
    valley = counts[2:5].min() < 0.45 * min(counts[:2].max(), counts[-2:].max())
    return inks if valley and np.hypot(*gap) > _DISTINCT and _LEAST_SHARE < second.mean() < 1 - _LEAST_SHARE else None


def _is_handwriting(layer: Pixels, floor: float) -> bool:
    """Most of a signature's ink is in long strokes, and most of print's is not."""
    ink = cv2.dilate(above(layer, floor), square(3))
    stats = cv2.connectedComponentsWithStats(ink)[2][1:]
    long = stats[:, 2:4].max(axis=1) > Bounds.of(ink).width / 9
    return bool(stats[long, 4].sum() > 0.5 * stats[:, 4].sum())


def without_stamp(colour: Pixels, darkness: Pixels, floor: float) -> Pixels:
    """Where there are two inks, keeps the pen: black before blue before any other, unless it is print."""
    coarse, samples = sparse(darkness, 2), sparse(colour, 2)
    cores = samples[coarse > np.maximum(2 * floor, 0.7 * cv2.dilate(coarse, square(3)))]
    blank = sparse(samples)[sparse(coarse) < floor / 2]
    if len(cores) < 100 or not len(blank):
        return darkness
    paper = _DENSITY[np.median(blank[:: len(blank) // 500 + 1], axis=0).astype(np.intp)]
    inks = _two_inks(_hues(cores[:: len(cores) // 1500 + 1, None], paper)[:, 0])
    if inks is None:
        return darkness
    redness, blueness = inks.T
    first, second = inks[np.argsort(2 * np.maximum(redness, -redness / 2) + np.maximum(blueness / 2, -2 * blueness))]
    # A JPEG smears colour more than brightness, so both are smeared alike before they are compared.
    toward_second = (_hues(cv2.GaussianBlur(colour, (3, 3), 0), paper) - first) @ (second - first)
    share = np.clip((toward_second / ((second - first) @ (second - first)) - 0.5) / 0.2, 0, 1)
    layers = [(darkness * kept).astype(np.uint8) for kept in (1 - share, share)]
    return np.asarray(layers[not _is_handwriting(layers[0], floor) and _is_handwriting(layers[1], floor)])
