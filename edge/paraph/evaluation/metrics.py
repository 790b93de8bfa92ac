"""Error rates, as shares from 0 to 1. A higher score is more like the writer."""

import math

import numpy as np

from paraph.arrays import Floats


def error_curve(genuine: Floats, impostors: Floats) -> tuple[Floats, Floats]:
    """False rejects and false accepts at each threshold, from accepting all to accepting none."""
    thresholds = np.append(np.unique(np.concatenate([genuine, impostors])), np.inf)
    rejects = np.searchsorted(np.sort(genuine), thresholds) / len(genuine)
    return rejects, 1 - np.searchsorted(np.sort(impostors), thresholds) / len(impostors)


def equal_error_rate(genuine: Floats, impostors: Floats) -> float:
    """Where the two rates cross, between the thresholds on either side."""
    if not len(genuine) or not len(impostors):
        return math.nan
    rejects, accepts = error_curve(genuine, impostors)
    return float(np.interp(0, rejects - accepts, rejects))


def mean_of(values: Floats | list[float]) -> float:
    """Leaving out what could not be measured."""
    known = np.asarray(values, float)[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan
