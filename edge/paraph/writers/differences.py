"""What a clerk should look at in a signature that was not accepted."""

import numpy as np

from paraph import reasons
from paraph.imaging.signature import Signature
from paraph.methods.strokes import StrokesScorer
from paraph.methods.strokes.habit import build_of
from paraph.reasons import Reason
from paraph.writers.model import Style

_NOTICEABLE = 0.2  # as a logarithm: about a fifth


def differences(style: Style, signature: Signature) -> list[Reason]:
    builds = np.array([build_of(drawing) for drawing in style.drawings])
    build = build_of(signature.drawing)
    less, more = build < builds.min(axis=0) - _NOTICEABLE, build > builds.max(axis=0) + _NOTICEABLE
    noticed = {
        reasons.PROPORTIONS: less[0] or more[0],
        reasons.LESS_WRITING: less[1],
        reasons.MORE_WRITING: more[1],
    }
    found = [reason for reason, holds in noticed.items() if holds]
    if isinstance(style.scorer, StrokesScorer):
        thirds = [part.mean() for part in np.split(style.scorer.habit.departures(signature.drawing), 3, axis=1)]
        if max(thirds) > max(0.1, 1.3 * np.mean(thirds)):
            found.append(reasons.DEPARTURES[np.argmax(thirds)])
    return found
