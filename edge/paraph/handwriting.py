"""Generated handwriting, by the sigma-lognormal model (Plamondon and Djioua, 2006).

The pen aims at a row of targets. Each stroke is an arc run at a lognormal speed, and strokes overlap in time,
which is what rounds a fluent hand. A writer varies a little about their targets. An imitator misplaces them in
a way of their own, and writes slowly, so that strokes overlap less and the line trembles.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.arrays import Floats, Pixels

Points = NDArray[Any]  # complex, x + iy, with y upward and a small letter 1 high

# Each letter is its targets, and how far the arc to each one bends, in radians.
_SMALL_LETTERS = (
    ((0.8 + 1.1j, 1.0), (0.3 + 0.9j, 2.0), (0.8 - 0.1j, 1.6)),  # e
    ((0.9 + 2.8j, 0.9), (0.3 + 2.4j, 2.0), (0.7 - 0.2j, 0.6)),  # l
    ((0.5 + 1.1j, 0.6), (0.7 - 0.1j, 0.9)),  # i
    ((0.5 + 1.1j, -0.6), (0.5, -0.5), (1.1 + 1.1j, -0.7), (1.2 - 0.1j, -0.3)),  # n
    ((1.0 + 1.0j, -0.8), (0.3 - 0.1j, 2.2), (1.1 + 1.0j, 1.0), (1.3 - 0.1j, 0.8)),  # a
    (
        (0.9 + 1.0j, -0.6),
        (0.3, 2.0),
        (1.0 + 1.0j, 0.9),
        (0.7 - 2.0j, -0.3),
        (0.1 - 1.5j, -2.0),
        (1.3, -0.4),
    ),  # g
    ((0.6 + 1.3j, 0.5), (0.9 + 0.2j, -0.4), (0.3 + 0.1j, -2.0), (1.2, 0.6)),  # s
    ((0.7 + 2.6j, 0.4), (0.4, 0.1), (1.1 + 1.1j, -0.8), (1.3 - 0.1j, -0.2)),  # h
    ((0.4 + 1.1j, 0.4), (0.6 - 0.1j, 0.9), (1.1 + 1.1j, 0.8), (1.3 - 0.1j, 0.7)),  # u
    ((0.4 + 1.3j, 0.3), (1.0 + 1.0j, 0.9), (1.1 - 0.1j, 0.8)),  # r
)
_SAMPLES_PER_STROKE = 14
_MARGIN = 24


@dataclass(frozen=True)
class _Run:
    """One touch of the pen, from down to up."""

    targets: Points
    bends: Floats
    overlaps: Floats  # the lognormal's sigma

    def varied(self, amount: float, random: np.random.Generator) -> "_Run":
        count = len(self.targets)
        leaps = abs(np.diff(self.targets, prepend=self.targets[0]))
        drift = np.cumsum(random.normal(0, 0.5 * amount, count))
        targets = self.targets + _scatter(amount, count, random) * (0.6 + 0.4 * leaps) + drift
        bends = self.bends + random.normal(0, 2 * amount, count - 1)
        return _Run(targets, bends, self.overlaps * random.lognormal(0, amount, count - 1))

    def path(self) -> Points:
        strokes = len(self.bends)
        time = np.linspace(0, strokes + 4, _SAMPLES_PER_STROKE * (strokes + 4))
        elapsed = np.maximum(time[:, None] - np.arange(strokes) + 1, 1e-6)
        done = (1 + np.tanh(0.85 * np.log(elapsed / 2) / self.overlaps)) / 2  # close to the normal's integral
        arcs = np.expm1(1j * self.bends * done) / np.expm1(1j * self.bends)
        return np.asarray(self.targets[0] + arcs @ np.diff(self.targets))


def _scatter(amount: float, count: int, random: np.random.Generator) -> Points:
    return random.normal(0, amount, count) + 1j * random.normal(0, amount, count)


class Writer:
    """An imaginary signer. The same seeds always give the same pictures: dark ink on white."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        random = np.random.default_rng([seed, 0])
        self._slant, self._width = random.normal(0.25, 0.25), random.uniform(0.8, 1.4)
        self._unsteadiness = random.uniform(0.055, 0.08)
        words, start = [], 0.0
        for _ in range(random.choice([1, 2, 2])):
            words += self._word(start, random)
            start = words[-1][0][-1].real + random.uniform(0.6, 1.5)
        if random.random() < 0.6:  # the paraph
            ends = np.array([start - 1j, 0.1 * start - 1.2j, 0.7 * start - 1.8j]) + _scatter(0.5, 3, random)
            words.append((ends, random.normal(0, 0.4, 2)))
        fluency = random.uniform(0.1, 0.17)
        self._runs = [_Run(at, bends, np.full(len(bends), fluency)).varied(0.1, random) for at, bends in words]

    @staticmethod
    def _word(start: float, random: np.random.Generator) -> list[tuple[Points, Floats]]:
        count = random.integers(4, 7)
        heights = (np.arange(count) + random.integers(2)) % 2 * random.uniform(2, 4.2, count) - 0.3
        capital = start + random.uniform(0, 2.6, count) + 1j * heights
        targets, bends = [start + 2.4 + 0j], []
        for letter in random.integers(len(_SMALL_LETTERS), size=random.integers(4, 8)):
            origin = targets[-1].real
            targets += [origin + target for target, _ in _SMALL_LETTERS[letter]]
            bends += [bend for _, bend in _SMALL_LETTERS[letter]]
        return [(capital, random.normal(0, 1.6, count - 1)), (np.array(targets), np.array(bends))]

    def sign(self, occasion: int) -> Pixels:
        random = np.random.default_rng([self._seed, 1, occasion])
        return self._drawn([run.varied(self._unsteadiness, random).path() for run in self._runs], random)

    def forged(self, attempt: int) -> Pixels:
        random = np.random.default_rng([self._seed, 2, attempt])
        clumsiness, slowness, tremor = random.uniform([0.14, 0.6, 0], [0.24, 0.95, 0.03])
        slow = [replace(run, overlaps=run.overlaps * slowness) for run in self._runs]
        paths = [run.varied(clumsiness, random).path() for run in slow]
        shakes = [np.convolve(_scatter(tremor, len(path), random), [0.4, 0.6, 0.4], "same") for path in paths]
        return self._drawn([path + shake for path, shake in zip(paths, shakes, strict=True)], random)

    def _drawn(self, paths: list[Points], random: np.random.Generator) -> Pixels:
        points = np.concatenate(paths)
        points = self._width * points.real + random.normal(self._slant, 0.025) * points.imag - 1j * points.imag
        points = points * random.uniform(25, 30) * np.exp(1j * random.normal(0, 0.025))
        places = np.stack([points.real, points.imag], axis=1)
        places += _MARGIN - places.min(axis=0)
        width, height = (places.max(axis=0) + _MARGIN).astype(int)
        paper = np.full((height, width), 255, np.uint8)
        ends = np.cumsum([0, *map(len, paths)])
        lines = [(places[start:end] * 16).astype(np.int32) for start, end in pairwise(ends)]
        cv2.polylines(paper, lines, False, int(random.integers(20, 70)), 2, cv2.LINE_AA, shift=4)
        return cv2.GaussianBlur(paper, (3, 3), 0.6)
