"""From a score to accept, review or reject."""

import math
from typing import NamedTuple

from paraph.choices import RISK_LEVELS, Decision
from paraph.errors import InvalidValueError
from paraph.methods import assets


class Bands(NamedTuple):
    reject_below: float
    accept_from: float

    def decision(self, score: float) -> Decision:
        return "accept" if score >= self.accept_from else "reject" if score < self.reject_below else "review"


def check_risk(risk: str) -> None:
    if risk not in RISK_LEVELS:
        raise InvalidValueError(f"There is no risk level {risk!r}: choose from {', '.join(RISK_LEVELS)}.")


def bands_for(table: str, references: int, risk: str, chances: int = 1) -> Bands:
    """A forger with several `chances` (signers, or styles) must do better in each, to gain nothing overall."""
    fitted = assets.for_count(assets.calibration()["bands"][table], references)
    reject_below, accept_from = fitted[risk]
    return Bands(reject_below, accept_from + fitted["halving"] * math.log2(chances))
