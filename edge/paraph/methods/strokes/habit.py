"""How a writer habitually signs, and how far a signature lies from that."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from paraph.arrays import Floats
from paraph.imaging.drawing import Drawing
from paraph.memo import remembered
from paraph.methods import assets
from paraph.methods.interval import Interval
from paraph.methods.strokes.canvas import canvas_of, fitted, trace_of

CELL_ROWS, CELL_COLUMNS = 12, 24


@remembered
def cells_of(drawing: Drawing) -> Floats:
    """The network's description of each place: (1, cells, numbers)."""
    return assets.network(assets.CELLS).run(canvas_of(fitted(trace_of(drawing)))[None])[0]


def build_of(drawing: Drawing) -> Floats:
    """Logarithms of the width for the height, and of the length of line for the size."""
    along, across = drawing.extent
    return np.log([along / across, len(drawing.points) / (along**0.7 * across**0.3)])


def _matched(drawing: Drawing, references: Floats) -> Floats:
    """For each reference, each cell's distance from its best match there."""
    return np.asarray(assets.network(assets.MATCHER).run(cells_of(drawing)[None], references[None])[0][0, 0])


def pair_distances(drawings: Sequence[Drawing]) -> Floats:
    return np.asarray(np.log(Habit(drawings).own.mean(axis=2) + 1e-4))


class Habit:
    def __init__(self, drawings: Sequence[Drawing]) -> None:
        self._drawings = drawings
        self._cells = np.concatenate([cells_of(drawing) for drawing in drawings])

    @cached_property
    def own(self) -> Floats:
        return np.stack([_matched(drawing, self._cells) for drawing in self._drawings])

    @cached_property
    def spread(self) -> float:
        distances = self.own.mean(axis=2) + 9 * np.eye(len(self.own))
        return float(np.log(distances.min(axis=1)).mean()) if len(distances) > 1 else -2

    def nearest(self, drawing: Drawing) -> Drawing:
        return self._drawings[int(_matched(drawing, self._cells).mean(axis=1).argmin())]

    def departures(self, drawing: Drawing) -> Floats:
        own = (self.own + np.eye(len(self.own))[..., None]).min(axis=1)
        interval = Interval.of(own)
        distances = np.maximum(_matched(drawing, self._cells).min(axis=0), interval.centre)
        return 1 - interval.membership(distances).reshape(CELL_ROWS, CELL_COLUMNS)

    def measures(self, drawing: Drawing) -> Floats:
        return np.array([1, np.log(_matched(drawing, self._cells).mean(axis=1).min() + 1e-4), self.spread])
