"""`strokes`: learned cells of a signature's shape, matched elastically to the writer's specimens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paraph.imaging.drawing import Drawing
from paraph.imaging.signature import Signature
from paraph.methods import assets
from paraph.methods.base import Method, Negatives, Parameters
from paraph.methods.strokes.habit import Habit


@dataclass(frozen=True)
class Strokes(Method):
    name = "strokes"
    fewest_specimens = 1

    def fit(self, specimens: Sequence[Signature], negatives: Negatives) -> Parameters:
        """Nothing: all is derived from the drawings, so a model outlives a change of network."""
        return {}

    def scorer(self, parameters: Parameters, drawings: Sequence[Drawing]) -> "StrokesScorer":
        return StrokesScorer(drawings)


class StrokesScorer:
    calibration = "strokes"

    def __init__(self, drawings: Sequence[Drawing]) -> None:
        self.habit = Habit(drawings)
        self._weights = np.array(assets.for_count(assets.calibration()["head"], len(drawings)))
        self._widest_spread = assets.calibration()["enrolment"]["unsteady"]

    def score(self, signature: Signature) -> float:
        """The log of the odds of the writer against a skilled forger."""
        return float(self._weights @ self.habit.measures(signature.drawing, self._widest_spread))
