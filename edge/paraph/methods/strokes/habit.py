"""How a writer habitually signs, and how far a signature lies from that."""

from collections.abc import Sequence

import numpy as np

from paraph.arrays import Floats
from paraph.imaging.drawing import Drawing
from paraph.methods.interval import Interval
from paraph.methods.strokes.bearing import Bearing, turned
from paraph.methods.strokes.canvas import fitted, trace_of
from paraph.methods.strokes.cells import CELL_COLUMNS, CELL_ROWS, VARIATION, cells_of, matched

_TINY = 1e-5  # keeps the logarithm of an exact copy's distance finite


def build_of(drawing: Drawing) -> Floats:
    """Logarithms of the width for the height, and of the length of line for the size."""
    along, across = drawing.extent
    return np.log([along / across, drawing.amount_of_writing])


def _distances(forward: Floats, backward: Floats, steadiness: Floats) -> Floats:
    """Logarithms of four distances from the references.

    To the nearest two; to all; to the best reference for each cell; to the nearest three where they are steady.
    """
    whole, steady = np.sort([(forward + backward).mean(axis=1), (backward * steadiness).mean(axis=1)])
    return np.asarray(
        np.log(np.array([whole[:2].mean(), whole.mean(), forward.min(axis=0).mean(), steady[:3].mean()]) + _TINY)
    )


class Habit:
    """Made once for a writer, in time that grows with the square of the references; each use is then linear."""

    def __init__(self, drawings: Sequence[Drawing]) -> None:
        self._drawings = drawings
        self._bearing = Bearing([trace_of(drawing) for drawing in drawings])
        self._cells = np.stack(list(map(cells_of, drawings, self._bearing.turns)))
        self._build = np.mean([build_of(drawing) for drawing in drawings], axis=0)
        self._foretold = float(self._cells[..., VARIATION].mean())
        # How unlike itself the signature is when read back to front: a plain loop or dash is much like anything.
        reversals = [np.add(*matched(cells[None], cells[::-1].copy())).mean() for cells in self._cells]
        self.distinctness = float(np.log(np.mean(reversals) + _TINY))
        count = len(drawings)
        forward, backward = np.stack([matched(self._cells, cells) for cells in self._cells], axis=1)
        self.between = np.log((forward + backward).mean(axis=2) + _TINY)  # each pair of references
        self._steadiness = np.ones(forward.shape[1:], np.float32)
        self._own, self._interval = 0.0, None
        self._last: tuple[Drawing, tuple[Floats, Floats]] | None = None
        if count > 1:
            others = ~np.eye(count, dtype=bool)
            usual = forward.sum(axis=1) / (count - 1)
            self._steadiness = 1 / (usual + usual.mean() + _TINY)
            self._steadiness /= self._steadiness.mean()
            rests = [(forward[n, rest], backward[n, rest], self._steadiness[rest]) for n, rest in enumerate(others)]
            self._own = float(np.mean([_distances(*rest) for rest in rests]))
            centre, deviation = Interval.of(np.stack([rest[0].min(axis=0) for rest in rests]))
            # A few references say little of one cell's deviation, so it is drawn toward that of all the cells.
            self._interval = Interval(centre, (deviation + max(deviation.mean(), centre.mean() / 4)) / 2)

    @property
    def spread(self) -> float:
        """The logarithm of the references' usual distance from each other; minus infinity for only one."""
        return self._own if self._interval else -np.inf

    @property
    def writing(self) -> float:
        """The logarithm of the references' usual length of line, for their size."""
        return float(self._build[1])

    def _matched(self, drawing: Drawing) -> tuple[Floats, Floats]:
        """A verdict's score, reasons and picture all need the same match."""
        last = self._last
        if last is None or last[0] is not drawing:
            cells = cells_of(drawing, self._bearing.turn_for(trace_of(drawing)))
            last = self._last = drawing, matched(self._cells, cells)
        return last[1]

    def _memberships(self, forward: Floats) -> Floats:
        nearest = forward.min(axis=0)
        # With one reference, a cell can only be held against the others of the same match.
        interval = self._interval or Interval.of(nearest)
        return interval.membership(np.maximum(nearest, interval.centre))

    def measures(self, drawing: Drawing, widest_spread: float) -> Floats:
        """What the fitted head combines. Unsteadiness past `widest_spread` earns the writer no more allowance."""
        forward, backward = self._matched(drawing)
        distances = _distances(forward, backward, self._steadiness)
        own = min(self._own, widest_spread) if self._interval else 0
        # One or two references show too little of how the writer varies, so the network's forecast counts too.
        foretold = self._foretold if len(self._drawings) < 3 else 0
        writer = [own, foretold, self.distinctness, (distances.mean() - own) * self.distinctness]
        unlike = build_of(drawing) - self._build
        membership = self._memberships(forward).mean()
        return np.concatenate([distances, writer, np.log(abs(unlike) + 0.1), [unlike[1], membership, 1]])

    def departures(self, drawing: Drawing) -> Floats:
        """For each place on the canvas, from 0 within the writer's habit to 1 wholly outside it."""
        forward, _ = self._matched(drawing)
        return 1 - self._memberships(forward).reshape(CELL_ROWS, CELL_COLUMNS)

    def places_of(self, drawing: Drawing) -> Floats:
        """Where each of its points lies on that canvas, from -1 to 1."""
        trace = trace_of(drawing)
        return fitted(turned(trace, self._bearing.turn_for(trace))).places

    def nearest(self, drawing: Drawing) -> Drawing:
        return self._drawings[int(np.add(*self._matched(drawing)).mean(axis=1).argmin())]
