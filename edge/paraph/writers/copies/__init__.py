"""Noticing that two pictures are of one and the same signing, though rescaled, turned, recompressed or incomplete."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from paraph.arrays import Floats
from paraph.imaging.drawing import Drawing
from paraph.memo import remembered
from paraph.writers.copies import outlines
from paraph.writers.copies.alignment import fine_coincidence, rough_coincidence
from paraph.writers.copies.landmarks import landmarks_of, overlays

_CLOSEST = 2  # originals tried, of those that each clue points to
_LEAST_AGREEMENT = 0.17
_PROMISING = 1.22  # rough coincidence and thrice the agreement; most fresh signings fall short, which saves time
_COINCIDING = (1000, 1300, 1800), (0.82, 0.75, 0.68)  # by points of line: a hand repeats a short one more exactly


@remembered
def clues_of(drawing: Drawing) -> Floats:
    """A vector, of one length for all drawings, by which their copies are picked out."""
    return np.concatenate([outlines.outline_of(drawing), landmarks_of(drawing).ravel()])


def _leads(
    drawing: Drawing, clues: Floats, original_at: Callable[[int], Drawing]
) -> Iterator[tuple[int, float, Floats]]:
    """An original's index, how well its clues agree, and the affine map that they suggest."""
    own = clues_of(drawing)
    of_outlines, of_landmarks = np.hsplit(clues.reshape(-1, len(own)), [outlines.SIZE])
    for index, agreement in outlines.suspects_among(of_outlines, drawing)[:_CLOSEST]:
        if agreement >= _LEAST_AGREEMENT:
            yield index, agreement, outlines.affine_between(original_at(index), drawing)
    for overlay in overlays(of_landmarks, own[outlines.SIZE :])[:_CLOSEST]:
        if overlay.agreement >= _LEAST_AGREEMENT:
            yield overlay


def copied_among(drawing: Drawing, clues: Floats, original_at: Callable[[int], Drawing]) -> int | None:
    """As `copied_from`, given the originals' clues. Only the likeliest originals are asked for."""
    coinciding = np.interp(len(drawing.points), *_COINCIDING)
    for index, agreement, affine in _leads(drawing, clues, original_at):
        pair = affine, original_at(index), drawing
        if rough_coincidence(*pair) + 3 * agreement >= _PROMISING and fine_coincidence(*pair) >= coinciding:
            return index
    return None


def copied_from(drawing: Drawing, originals: Sequence[Drawing]) -> int | None:
    """The index of the original of which this drawing is a copy."""
    return copied_among(drawing, np.array([clues_of(it) for it in originals]), originals.__getitem__)


def coincidence(one: Drawing, other: Drawing) -> float:
    """The share of the two lines that lie on each other, after the best smooth alignment."""
    leads = _leads(other, clues_of(one), lambda _: one)
    return max((fine_coincidence(affine, one, other) for _, _, affine in leads), default=0)
