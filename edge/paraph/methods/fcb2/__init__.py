"""`fcb2`: ordered grid features and an SVM, reconstructed from Barkoula, Economou, Zois and Zervas (2013)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from paraph.arrays import Floats
from paraph.errors import InvalidValueError
from paraph.handwriting import Writer
from paraph.imaging.drawing import Drawing
from paraph.imaging.signature import Signature
from paraph.methods.base import Method, Negatives, Parameters
from paraph.methods.fcb2.features import FEATURES, features_of
from paraph.methods.fcb2.paths import collections
from paraph.methods.fcb2.svm import trained_svm
from paraph.methods.runtime import Network

NEGATIVES = ("forgeries", "few-forgeries", "others", "generated")
_ENOUGH_OTHERS = 12
_STRANGERS_SEED = 7_000_000


@cache
def _generated_strangers() -> list[Signature]:
    return [Signature(~Writer(_STRANGERS_SEED + number).sign(0)) for number in range(32)]


@dataclass(frozen=True)
class Fcb2(Method):
    name = "fcb2"
    fewest_specimens = 3
    learns_from_negatives = True

    collection: int = 44

    def __post_init__(self) -> None:
        if not isinstance(self.collection, int) or not 1 <= self.collection <= len(collections()):
            raise InvalidValueError(f"For fcb2, the collection is from 1 to {len(collections())}.")

    def features(self, signature: Signature) -> Floats:
        return features_of(signature.drawing, self.collection)

    def fit(self, specimens: Sequence[Signature], negatives: Negatives) -> Parameters:
        # Forgeries alone leave the boundary open on every other side, and a stranger's signature would pass.
        forgeries, others = list(negatives.forgeries), list(negatives.others)
        enough_others = len(others) >= _ENOUGH_OTHERS
        against = forgeries + others + ([] if enough_others else _generated_strangers())
        if forgeries:
            kind = "forgeries" if len(forgeries) >= len(specimens) else "few-forgeries"
        else:
            kind = "others" if enough_others else "generated"
        samples = [np.stack([self.features(signature) for signature in group]) for group in (specimens, against)]
        graph, column = trained_svm(*samples)
        return {"onnx": graph, "column": column, "negatives": kind}

    def scorer(self, parameters: Parameters, drawings: Sequence[Drawing]) -> "Fcb2Scorer":
        column, kind = parameters["column"], parameters["negatives"]
        if not isinstance(parameters["onnx"], bytes) or column not in (0, 1) or kind not in NEGATIVES:
            raise ValueError("the SVM is misdescribed")
        scorer = Fcb2Scorer(self, Network(parameters["onnx"]), int(column), f"fcb2-{kind}")
        scorer.decision_value(np.zeros(FEATURES, np.float32))
        return scorer


@dataclass(frozen=True)
class Fcb2Scorer:
    method: Fcb2
    svm: Network
    column: int
    calibration: str

    def decision_value(self, features: Floats) -> float:
        return float(self.svm.run(features[None])[1][0, self.column])

    def score(self, signature: Signature) -> float:
        return self.decision_value(self.method.features(signature))
