"""Sorting specimens into the writer's styles, and seeing which do not belong."""

import numpy as np

from paraph.methods import assets
from paraph.methods.strokes.habit import Habit
from paraph.reasons import Reason

FEWEST_IN_A_STYLE = 3  # fewer that agree with each other could well be a stranger's, filed by mistake

SIMPLE = Reason("too_simple", "The signature is too simple to protect well, so more checks will go to review.")
UNSTEADY = Reason("unsteady", "The specimens vary too much to protect well, so more checks will go to review.")


def styles_among(habit: Habit) -> list[list[int]]:
    """The indices in each style, largest first. A specimen in none of them is unlike the rest."""
    linked = habit.between < assets.calibration()["enrolment"]["same_style"]
    linked |= linked.T | np.eye(len(linked), dtype=bool)
    for _ in range(len(linked).bit_length()):
        linked = linked @ linked
    groups = sorted({tuple(np.flatnonzero(row).tolist()) for row in linked}, key=lambda group: (-len(group), group))
    return [list(group) for group in groups if group is groups[0] or len(group) >= FEWEST_IN_A_STYLE]


def weaknesses_of(habit: Habit) -> list[Reason]:
    limits = assets.calibration()["enrolment"]
    simple = habit.distinctness < limits["plain"] or habit.writing < limits["slight"]
    return [SIMPLE] * simple + [UNSTEADY] * (habit.spread > limits["unsteady"])
