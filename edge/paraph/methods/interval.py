"""The fuzzy symbolic interval of Alaei and others (2017), which `fuzzy` and `strokes` share."""

from typing import NamedTuple

import numpy as np

from paraph.arrays import Floats

_LEAST_DEVIATION = 1e-9  # a feature that never varied admits its own value and no other


class Interval(NamedTuple):
    centre: Floats
    deviation: Floats

    @classmethod
    def of(cls, samples: Floats) -> "Interval":
        """Per feature, the median of the rows and their root mean square distance from it."""
        centre = np.median(samples, axis=0)
        return cls(centre, np.sqrt(np.mean((samples - centre) ** 2, axis=0)))

    def membership(self, features: Floats, reach: float = 4) -> Floats:
        """A trapezium: 1 within one deviation of the centre, falling to 0 at `reach` of them."""
        deviations = abs(features - self.centre) / np.maximum(self.deviation, _LEAST_DEVIATION)
        return np.asarray(np.clip((reach - deviations) / (reach - 1), 0, 1))
