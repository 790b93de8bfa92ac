"""Local binary patterns (Ojala and others, 2002) of a picture that is mostly 0."""

from functools import cache

import numpy as np

from paraph.arrays import Floats, Integers, Pixels
from paraph.imaging.drawing import around, offsets_within, points_of

_TIE = 1e-4  # interpolating between equal pixels must give an equal pixel


@cache
def _circle(neighbours: int, radius: int) -> tuple[Integers, Floats]:
    """The pixels that matter, and the weights that give each neighbour less the centre."""
    angles = 2 * np.pi * np.arange(neighbours) / neighbours
    circle = np.round(radius * np.stack([np.cos(angles), -np.sin(angles)], axis=1), 5)
    offsets = offsets_within(radius)
    weights = np.maximum(1 - abs(circle[:, None] - offsets), 0).prod(axis=2)
    weights[:, len(offsets) // 2] -= 1
    return offsets, weights.astype(np.float32)


def codes_at(picture: Pixels, points: Integers, neighbours: int, radius: int) -> Integers:
    """Bit k says that the k-th neighbour, anticlockwise from the east, is no less than the centre."""
    offsets, weights = _circle(neighbours, radius)
    bits = weights @ around(picture, points, offsets).astype(np.float32) >= -_TIE
    return (2 ** np.arange(neighbours, dtype=np.float32) @ bits.astype(np.float32)).astype(np.intp)


@cache
def labels(neighbours: int, rotation_invariant: bool) -> Integers:
    """Each code's bin. Codes that change more than twice round the circle share the last."""
    everything = (1 << neighbours) - 1
    runs = [
        (0, 0),
        *((n, start) for n in range(1, neighbours) for start in range(neighbours)),
        (neighbours, 0),
    ]
    table = np.full(everything + 1, neighbours + 1 if rotation_invariant else len(runs), np.uint8)
    for index, (length, start) in enumerate(runs):
        run = (1 << length) - 1 << start
        table[(run | run >> neighbours) & everything] = length if rotation_invariant else index
    return table


def histogram(picture: Pixels, neighbours: int, radius: int, rotation_invariant: bool) -> Floats:
    points, table = points_of(picture), labels(neighbours, rotation_invariant)
    last_bin = int(table[0b101])
    counts = np.bincount(table[codes_at(picture, points, neighbours, radius)], minlength=last_bin + 1)
    counts[table[-1]] += picture.size - len(points)  # no neighbour is less than 0
    return counts / picture.size
