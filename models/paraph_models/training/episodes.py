"""Batches of a few writers. Mirroring, shearing and bending all of a writer's signatures alike makes a new writer."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paraph.arrays import Floats
from paraph.methods.strokes.canvas import Trace, fitted
from paraph_models.training.samples import RENDERINGS, TrainingWriter, unpacked

WRITERS, GENUINE, FORGED = 6, 4, 3
_RENDERED_ANEW = 0.5  # the share of signatures shown with another pen or camera


class _Bend(NamedTuple):
    """A smooth displacement of the canvas: a sum of four waves."""

    frequencies: Floats
    phases: Floats
    amplitudes: Floats

    @classmethod
    def drawn(cls, size: float, random: np.random.Generator) -> "_Bend":
        waves = random.normal(0, 2, (2, 4)), random.uniform(0, 2 * np.pi, 4), random.normal(0, size, (4, 2))
        return cls(*(part.astype(np.float32) for part in waves))

    def of(self, trace: Trace) -> Trace:
        angles = trace.places @ self.frequencies + self.phases
        turned = (np.cos(angles) * (trace.steps @ self.frequencies)) @ self.amplitudes
        return Trace(trace.places + np.sin(angles) @ self.amplitudes, trace.steps + turned)


def _with_a_gap(trace: Trace, random: np.random.Generator) -> Trace:
    kept = abs(trace.places - trace.places[random.integers(len(trace.places))]).max(axis=1) > random.uniform(0.02, 0.08)
    return Trace(trace.places[kept], trace.steps[kept]) if kept.any() else trace


def _episode(writer: TrainingWriter, random: np.random.Generator) -> list[Trace]:
    hand = np.array([[1, random.normal(0, 0.2)], [0, random.lognormal(0, 0.2)]]) * random.choice([-1, 1], (2, 1))
    bend, traces = _Bend.drawn(0.05, random), []
    for signatures, count in ((writer.genuine, GENUINE), (writer.forged, FORGED)):
        for index in np.resize(random.permutation(len(signatures)), count):
            rendering = random.integers(1, RENDERINGS) if random.random() < _RENDERED_ANEW else 0
            tilt = random.normal(0, 0.012)
            trace = unpacked(signatures[index][rendering])
            trace = bend.of(fitted(trace.mapped(np.array([[1, -tilt], [tilt, 1]]) @ hand)))
            traces.append(_with_a_gap(trace, random) if random.random() < 0.3 else trace)
    return traces


class Episodes:
    def __init__(self, writers: Sequence[TrainingWriter]) -> None:
        self.writers = [writer for writer in writers if len(writer.genuine) >= GENUINE and writer.forged]
        sizes = Counter(writer.corpus for writer in self.writers)
        self._odds = np.array([sizes[writer.corpus] ** -0.5 for writer in self.writers])  # small corpora are heard

    def batch(self, random: np.random.Generator) -> list[Trace]:
        """By writer: first the genuine, then the forged."""
        chosen = random.choice(len(self.writers), WRITERS, replace=False, p=self._odds / self._odds.sum())
        return [trace for index in chosen for trace in _episode(self.writers[index], random)]
