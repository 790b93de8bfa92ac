"""The network's description of a signature, place by place, and the match between descriptions."""

import numpy as np

from paraph.arrays import Floats
from paraph.imaging.drawing import Drawing
from paraph.memo import remembered
from paraph.methods import assets
from paraph.methods.strokes.bearing import turned
from paraph.methods.strokes.canvas import fitted, picture_of, trace_of

CELL_ROWS, CELL_COLUMNS = 12, 24
# A cell's numbers: how much it counts, how much such writing tends to vary, and a unit vector for its shape.
WEIGHT, VARIATION, SHAPE = 0, 1, slice(2, None)


@remembered
def cells_of(drawing: Drawing, turn: int = 0) -> Floats:
    """(cells, numbers), after the turn that a `Bearing` gave."""
    trace = fitted(turned(trace_of(drawing), turn))
    return np.asarray(assets.network(assets.CELLS).run(picture_of(trace)[None])[0][0])


def matched(references: Floats, questioned: Floats) -> tuple[Floats, Floats]:
    """The distance of each cell from its best match in the other signature, as (references, cells) twice.

    First come the questioned signature's cells, in each reference; then each reference's cells, in it.
    """
    of_references, of_questioned = assets.network(assets.MATCHER).run(references[None], questioned[None, None])
    return of_questioned[0, :, 0], of_references[0, :, 0]
