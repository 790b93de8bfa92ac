"""A check that this machine computes the network as the one that calibrated it did."""

import numpy as np

from paraph.imaging.drawing import Drawing
from paraph.methods import assets
from paraph.methods.strokes.cells import cells_of, matched

TOLERANCE = 0.01


def _loops(count: int) -> Drawing:
    along = np.linspace(0, 1, 4000)
    turn = 2 * np.pi * count * along
    x, y = 40 + 320 * along + 30 * np.sin(turn), 70 + (30 + 30 * along) * np.cos(turn)
    line = np.zeros((140, 400), np.uint8)
    line[y.astype(int), x.astype(int)] = 1
    return Drawing(line)


def answer() -> list[float]:
    """Logarithms of the distances between fixed rows of loops."""
    distances = np.add(*matched(np.stack([cells_of(_loops(count)) for count in (6, 8, 11)]), cells_of(_loops(7))))
    return list(np.log(distances.mean(axis=1)).tolist())


def check() -> float:
    """How far this machine's answer lies from the one stored with the calibration."""
    return float(abs(np.subtract(answer(), assets.calibration()["known_answer"])).max())
