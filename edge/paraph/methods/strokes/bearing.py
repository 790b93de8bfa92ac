"""Turning a signature to lie as the writer's specimens do.

Levelling needs a line of writing. A compact signature has none, and lies however the paper or the wrist did.
"""

from collections.abc import Sequence

import numpy as np

from paraph.arrays import Floats, Integers
from paraph.methods.strokes.canvas import Trace, fitted

_STEP, _MOST_STEPS = np.radians(4), 8
_TURNS = np.arange(-_MOST_STEPS, _MOST_STEPS + 1)
_RELUCTANCE = 1.6e-4 * _TURNS**2  # where no turn fits better, none is made
_PLACES, _DIRECTIONS, _POINTS = 12, 8, 500
_NEARNESS = np.exp(-(np.subtract.outer(np.arange(_PLACES), np.arange(_PLACES)) ** 2) / 1.2)
_BLUR = np.kron(_NEARNESS, _NEARNESS).astype(np.float32)
_BLUR[_BLUR < 1e-6] = 0  # numbers too small for a float's usual form are slow to multiply


def turned(trace: Trace, turn: int | Integers) -> Trace:
    cosine, sine = np.cos(turn * _STEP), np.sin(turn * _STEP)
    return trace.mapped(np.array([[cosine, sine], [-sine, cosine]]).T)


def _sketches(trace: Trace, turns: Integers) -> Floats:
    """For each turn, a unit vector of how much stroke runs each way in each part of the canvas."""
    every = slice(None, None, len(trace.places) // _POINTS + 1)
    places, steps = fitted(turned(Trace(trace.places[every], trace.steps[every]), turns))
    parts = np.clip((places + 1) * (_PLACES / 2), 0, _PLACES - 1).astype(np.int32)
    exact = (np.arctan2(steps[..., 1], steps[..., 0]) / np.pi + 1) * _DIRECTIONS
    whole = exact.astype(np.int32)
    planes = (np.stack([whole, whole + 1]) & (_DIRECTIONS - 1)) + _DIRECTIONS * np.arange(len(turns))[:, None]
    index = planes * _PLACES**2 + (parts[..., 1] * _PLACES + parts[..., 0])
    shares = np.stack([whole + 1 - exact, exact - whole])
    counts = np.bincount(index.ravel(), shares.ravel(), len(turns) * _DIRECTIONS * _PLACES**2)
    sketches = np.sqrt(counts.astype(np.float32).reshape(-1, _PLACES**2) @ _BLUR).reshape(len(turns), -1)
    sketches -= sketches.mean(axis=1, keepdims=True)
    return np.asarray(sketches / np.linalg.norm(sketches, axis=1, keepdims=True))


def _best(likeness: Floats) -> int:
    return int(_TURNS[(likeness - _RELUCTANCE).argmax()])


class Bearing:
    """`turns` brings the specimens into line with each other."""

    def __init__(self, specimens: Sequence[Trace]) -> None:
        sketches = np.stack([_sketches(trace, _TURNS) for trace in specimens])
        each, turns = np.arange(len(specimens)), np.zeros(len(specimens), np.intp)
        for index in (*each, *each) if len(each) > 1 else ():
            others = np.delete(sketches[each, turns + _MOST_STEPS], index, axis=0)
            turns[index] = _best(sketches[index] @ others.mean(axis=0))
        turns -= int(np.median(turns))
        self.turns: list[int] = turns.tolist()
        # For each turn, how the writer's signature looks when it needs that turn.
        needing = np.clip(turns - _TURNS[:, None], -_MOST_STEPS, _MOST_STEPS) + _MOST_STEPS
        self._looks = sketches[each, needing].mean(axis=1)

    def turn_for(self, trace: Trace) -> int:
        return _best(self._looks @ _sketches(trace, np.array([0]))[0])
