"""Sorting specimens into the writer's styles, and seeing which do not belong."""

from collections.abc import Sequence

import numpy as np

from paraph.imaging.drawing import Drawing
from paraph.methods import assets
from paraph.methods.strokes.habit import Habit, build_of, pair_distances

FEWEST_IN_A_STYLE = 3  # fewer that agree with each other could well be a stranger's, filed by mistake


def styles_among(drawings: Sequence[Drawing]) -> list[list[int]]:
    """The indices in each style, largest first. A specimen in none of them is unlike the rest."""
    distances = pair_distances(drawings)
    limits = assets.calibration()["enrolment"]
    linked = distances + distances.T < 2 * limits["same_style"]
    np.fill_diagonal(linked, True)
    for _ in range(len(drawings).bit_length()):
        linked = linked @ linked
    groups = sorted({tuple(np.flatnonzero(row).tolist()) for row in linked}, key=lambda group: (-len(group), group))
    return [list(group) for group in groups if group is groups[0] or len(group) >= FEWEST_IN_A_STYLE]


def is_simple(drawings: Sequence[Drawing]) -> bool:
    writing = np.median([build_of(drawing)[1] for drawing in drawings])
    return bool(writing < assets.calibration()["enrolment"]["simple"])


def is_unsteady(drawings: Sequence[Drawing]) -> bool:
    return len(drawings) > 1 and bool(Habit(drawings).spread > assets.calibration()["enrolment"]["unsteady"])
