"""Changes to a questioned picture that should not change its verdict. Each takes grey pixels and a generator."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import cv2
import numpy as np

from paraph.arrays import Pixels
from paraph.evaluation.photographs import jpeg, on_a_slip, shadowed
from paraph.imaging.ink import resized

Random: TypeAlias = np.random.Generator


def with_margins(grey: Pixels, margin: int) -> Pixels:
    return np.pad(grey, margin, constant_values=int(np.median(grey)))


def with_pen(grey: Pixels, change: float) -> Pixels:
    """Strokes wider by `change` pixels, or narrower, by halves."""
    fine = resized(with_margins(grey, 4), 2)
    nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(2 * abs(change)) + 1,) * 2)
    return resized(cv2.erode(fine, nib) if change > 0 else cv2.dilate(fine, nib), 0.5)


def tilted(grey: Pixels, degrees: float) -> Pixels:
    roomy = with_margins(grey, round(max(grey.shape) * abs(np.sin(np.radians(degrees))) / 2) + 4)
    height, width = roomy.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(roomy, turn, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _ruled(grey: Pixels, random: Random) -> Pixels:
    roomy = with_margins(grey, 40)
    rows = np.flatnonzero((roomy < np.median(roomy) - 40).any(axis=1))
    row = int(np.quantile(rows, random.uniform(0.55, 0.9))) if len(rows) else len(roomy) // 2
    rule = np.full_like(roomy, 255)
    ends = (10, row), (roomy.shape[1] - 10, row + int(random.integers(-6, 7)))
    cv2.line(rule, *ends, int(random.integers(20, 120)), int(random.integers(1, 3)), cv2.LINE_AA)
    return cv2.multiply(roomy, rule, scale=1 / 255)


def _peppered(grey: Pixels, random: Random, density: float) -> Pixels:
    luck = random.random(grey.shape)
    return np.where(luck < density, np.where(luck < density / 2, 0, 255), grey).astype(np.uint8)


def noisy(grey: Pixels, random: Random, mean: float, variance: float) -> Pixels:
    """Gaussian noise, on the scale where white is 1."""
    noise = 255 * (mean + np.sqrt(variance) * random.standard_normal(grey.shape, np.float32))
    return np.asarray(np.clip(grey + noise, 0, 255), np.uint8)


PEN_AND_PAPER: dict[str, Callable[[Pixels, Random], Pixels]] = {
    "thicker-pen": lambda grey, _: with_pen(grey, 2),
    "thinner-pen": lambda grey, _: with_pen(grey, -1),
    "grey-paper": lambda grey, _: cv2.convertScaleAbs(grey, alpha=0.7, beta=15),
    "wide-margins": lambda grey, _: with_margins(grey, 300),
    "half-size": lambda grey, _: resized(grey, 0.5),
    "double-size": lambda grey, _: resized(grey, 2),
    "tilt-5": lambda grey, random: tilted(grey, random.choice([-5, 5])),
    "ruled-line": _ruled,
    "shadow": shadowed,
    "half-size-jpeg-50": lambda grey, _: jpeg(resized(grey, 0.5), 50),
}
PAPERS_NOISE: dict[str, Callable[[Pixels, Random], Pixels]] = {
    **{f"salt-pepper-{density}": partial(_peppered, density=density) for density in (0.001, 0.01, 0.1, 0.2)},
    **{f"gaussian-{m}-{v}": partial(noisy, mean=m, variance=v) for m in (0, 0.3) for v in (0.01, 0.1)},
}
MIXED_PENS = "mixed-pens"  # alone of these, it changes the references too
DISTURBANCES: dict[str, Callable[[Pixels, Random], Pixels]] = {
    **PEN_AND_PAPER,
    **PAPERS_NOISE,
    "slip-photograph": on_a_slip,
    MIXED_PENS: lambda grey, random: with_pen(grey, random.choice([-1, 0, 1, 2, 3])),
}
