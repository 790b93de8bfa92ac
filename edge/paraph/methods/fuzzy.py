"""`fuzzy`: texture features in a fuzzy symbolic interval (Alaei, Pal, Pal and Blumenstein, 2017)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from paraph.arrays import Floats, Mask, Pixels
from paraph.errors import InvalidValueError
from paraph.imaging.drawing import Drawing
from paraph.imaging.ink import above, trimmed
from paraph.imaging.signature import Signature
from paraph.memo import remembered
from paraph.methods import assets, lbp
from paraph.methods.base import Method, Negatives, Parameters
from paraph.methods.interval import Interval

FEATURES = 59 + 10 + 18


def preprocessed(strokes: Mask) -> Mask:
    """The paper's mean filter, kept two-level, and its crop."""
    return trimmed(above(cv2.boxFilter(strokes, -1, (3, 3), normalize=False), 3))


def undersampled(ink: Mask, block: int) -> Pixels:
    """The count of inked pixels in each block."""
    sums = cv2.boxFilter(ink, -1, (block, block), anchor=(0, 0), normalize=False, borderType=cv2.BORDER_CONSTANT)
    return np.ascontiguousarray(sums[::block, ::block])


@remembered
def texture_of(signature: Signature, block: int) -> Floats:
    ink = preprocessed(signature.strokes)
    coarse = lbp.histogram(undersampled(ink, int(block)), 8, 1, rotation_invariant=False)
    fine = [lbp.histogram(ink, 8 * radius, radius, rotation_invariant=True) for radius in (1, 2)]
    return np.concatenate([coarse, *fine], dtype=np.float32)


@dataclass(frozen=True)
class Fuzzy(Method):
    name = "fuzzy"
    fewest_specimens = 3

    block: int = 2
    reach: int = 4  # the paper's lambda

    def __post_init__(self) -> None:
        if self.block not in range(2, 9) or self.reach not in range(2, 13):
            raise InvalidValueError("For fuzzy, the block is from 2 to 8 and the reach from 2 to 12.")

    def fit(self, specimens: Sequence[Signature], negatives: Negatives) -> Parameters:
        samples = np.stack([texture_of(specimen, self.block) for specimen in specimens])
        interval = Interval.of(samples)
        own = interval.membership(samples, self.reach).mean(axis=1)
        packed = np.stack(interval).astype("<f4").tobytes()
        return {"interval": packed, "mean": float(own.mean()), "deviation": float(own.std())}

    def scorer(self, parameters: Parameters, drawings: Sequence[Drawing]) -> "FuzzyScorer":
        interval = np.frombuffer(parameters["interval"], "<f4").reshape(2, FEATURES)
        mean, deviation = parameters["mean"], parameters["deviation"]
        if not (np.all((interval >= 0) & (interval <= 1)) and 0 < mean <= 1 and math.isfinite(deviation)):
            raise ValueError("the interval is out of range")
        alpha = assets.for_count(assets.calibration()["alpha"], len(drawings))
        return FuzzyScorer(self, Interval(*interval), mean - alpha * deviation)


@dataclass(frozen=True)
class FuzzyScorer:
    method: Fuzzy
    interval: Interval
    threshold: float
    calibration = "fuzzy"

    def score(self, signature: Signature) -> float:
        """The similarity less the writer's threshold: the paper accepts from 0 up."""
        membership = self.interval.membership(texture_of(signature, self.method.block), self.method.reach)
        return float(membership.mean()) - self.threshold
