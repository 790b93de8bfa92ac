"""The gate: whether what was found is fit to be judged."""

import cv2
import numpy as np

from paraph import reasons
from paraph.arrays import Pixels
from paraph.imaging.drawing import FEWEST_POINTS, MOST_POINTS
from paraph.imaging.ink import above, histogram, pen_darkness, quantile, sparse, square
from paraph.imaging.picture import Bounds
from paraph.imaging.signature import Signature
from paraph.reasons import Reason

_DOT, _SMALLEST = 28, 64  # pixels along the longer side
_WIDEST_PEN = 22  # pixels at the standard size
_LEAST_SHARPNESS = 0.43
_MOST_WRITING, _MOST_LETTERS = 48, 20
_BURNT_OUT = 251


def sharpness_of(signature: Signature) -> float:
    """How much of the pen's darkness the edge of a stroke climbs in two pixels, at the standard size."""
    steps = cv2.morphologyEx(signature.sized, cv2.MORPH_GRADIENT, square(3))
    return pen_darkness(sparse(steps, 2)) / max(pen_darkness(sparse(signature.sized, 2)), 1)


def _is_smudge(signature: Signature) -> bool:
    inked = cv2.countNonZero(signature.strokes)
    if inked > 0.45 * signature.strokes.size:
        return True
    length = len(signature.drawing.points)
    if not FEWEST_POINTS <= length <= MOST_POINTS or inked > _WIDEST_PEN * length:
        return True
    along, across = signature.drawing.extent
    return bool(min(along, across) < max(along, across) / 14 and length < 4.2 * max(along, across))


def _letters_in(ink: Pixels) -> int:
    """Small, plump marks. A dry pen leaves small pieces too, but slender ones."""
    outlines = cv2.findContours(above(ink, pen_darkness(sparse(ink, 2)) / 2.5), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    sides = (sorted(cv2.minAreaRect(it)[1]) for it in outlines[0] if cv2.contourArea(it, oriented=True) <= 0)  # no hole
    size = max(ink.shape)
    return sum(size / 150 < long < size / 16 and short > max(3, long / 2.5) for short, long in sides)


def _is_a_whole_page(signature: Signature) -> bool:
    """A border or a pattern can join a page's print into one mark."""
    if signature.drawing.amount_of_writing > _MOST_WRITING:
        return True
    in_pieces = cv2.connectedComponents(signature.drawing.line)[0] > _MOST_LETTERS / 2
    return in_pieces and _letters_in(signature.ink) > _MOST_LETTERS


def _is_cut_off(darkness: Pixels, floor: float, bounds: Bounds) -> bool:
    """A tight crop touches its frame too, but at a point or two, and on every side alike."""
    height, width = darkness.shape
    margins = bounds.left, width - bounds.right, bounds.top, height - bounds.bottom
    part = bounds.cut(darkness)
    for side in range(4):
        if margins[side]:
            continue
        lines = np.rot90(part, (3, 1, 0, 2)[side])  # so that the first row lies on the frame
        inked = lines[:: len(lines) // 16 + 1] > max(floor, part.max() / 3)
        at_frame, *inside = (np.count_nonzero(np.diff(inked, prepend=False), axis=1) + 1) // 2
        room = margins[side ^ 1] / len(lines) if np.count_nonzero(margins) == 3 else 0
        fewest, share = (1, 0.2) if room > 0.5 else (2, 0.5) if room > 0.15 else (6, 0.5)
        if at_frame >= max(fewest, share * np.median(inside or [0])):
            return True
    return False


def has_glare(paper: Pixels, darkness: Pixels, floor: float, bounds: Bounds) -> bool:
    """Whether a burnt-out patch, on paper that is otherwise dimmer, lies where the signature would run."""
    if paper.max() < _BURNT_OUT or quantile(histogram(paper), 0.25) > _BURNT_OUT - 12:
        return False
    burnt = cv2.morphologyEx(above(paper, _BURNT_OUT), cv2.MORPH_OPEN, square(5))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(burnt)
    corners = labels[[0, 0, -1, -1], [0, -1, 0, -1]]  # a white margin or mount reaches a corner
    near = bounds.scaled(1 / 4).grown(2, burnt.shape)
    hidden = np.isin(near.cut(labels), np.setdiff1d(np.arange(1, len(stats)), corners))
    ink = cv2.dilate(above(near.cut(sparse(darkness)), floor), square(9))
    return bool(hidden.mean() > 0.03 and ink[hidden].any())


def fault_of(signature: Signature, paper: Pixels, darkness: Pixels, floor: float, bounds: Bounds) -> Reason | None:
    """`bounds` is where the signature lay in the picture that the other arguments describe."""
    if has_glare(paper, darkness, floor, bounds):
        return reasons.GLARE
    if _is_cut_off(darkness, floor, bounds):
        return reasons.CUT_OFF
    size = max(signature.ink.shape)
    if size < _SMALLEST:
        return reasons.SMUDGE if size < _DOT else reasons.TOO_SMALL
    blurred, smudge = sharpness_of(signature) < _LEAST_SHARPNESS, _is_smudge(signature)
    if blurred and not (smudge and size < 2 * _SMALLEST):
        return reasons.BLURRED
    if smudge:
        return reasons.SMUDGE
    return reasons.ZONE_NEEDED if _is_a_whole_page(signature) else None
