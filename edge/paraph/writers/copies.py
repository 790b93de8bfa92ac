"""Noticing that two pictures are of one and the same signing, though rescaled, turned or recompressed."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from paraph.arrays import Floats, Integers, Mask
from paraph.imaging.drawing import Drawing
from paraph.memo import remembered

_RINGS, _SECTORS = 12, 64
_TURNS = np.arange(-6, 7)  # in sectors
_TURNED = np.stack([np.roll(np.arange(_RINGS * _SECTORS).reshape(_RINGS, -1), turn, axis=1).ravel() for turn in _TURNS])
_ALIKE = 0.88  # outlines that agree less than this are not worth a closer look
_CLOSEST = 2
_COINCIDING = 0.8  # the share of both lines that must lie on the other
_ON_THE_LINE, _MARGIN = 1.5, 16  # pixels


@remembered
def _rounded(drawing: Drawing) -> tuple[Floats, Floats]:
    """The points, stretched to an equal spread in every direction, and the matrix that takes them back.

    Whatever scale, stretch or shear a copy has undergone, only a turn is then left of it.
    """
    variances, axes = np.linalg.eigh(drawing.level.T @ drawing.level / len(drawing.level))
    spreads = np.sqrt(abs(variances) + 1)
    return drawing.level @ (axes / spreads) @ axes.T, (axes * spreads) @ axes.T @ drawing.turn


@remembered
def outline_of(drawing: Drawing) -> Floats:
    """A unit vector of the ink in rings and sectors; those of a signature and its copy point the same way."""
    x, y = _rounded(drawing)[0].T
    rings = np.minimum(np.sqrt(x * x + y * y) * (_RINGS / 2.8), _RINGS - 1).astype(np.intp)
    sectors = ((np.arctan2(y, x) / (2 * np.pi) + 1) * _SECTORS).astype(np.intp) & (_SECTORS - 1)
    counts = np.bincount(rings * _SECTORS + sectors, minlength=_RINGS * _SECTORS).reshape(_RINGS, _SECTORS)
    wrapped = cv2.copyMakeBorder(counts.astype(np.float32), 0, 0, 2, 2, cv2.BORDER_WRAP)
    blurred = cv2.GaussianBlur(wrapped, (5, 3), 0.9, sigmaY=0.6)[:, 2:-2]
    centred = (blurred - blurred.mean()).ravel()
    return np.asarray(centred / np.linalg.norm(centred))


def _likeness(drawing: Drawing, outlines: Floats) -> Floats:
    """As (turns, outlines)."""
    return np.asarray(outline_of(drawing).take(_TURNED) @ outlines.reshape(-1, _RINGS * _SECTORS).T)


def suspects_among(outlines: Floats, drawing: Drawing) -> list[int]:
    """The indices of the few outlines, if any, that could be of this drawing's original."""
    likeness = _likeness(drawing, outlines).max(axis=0)
    return [index for index in np.argsort(-likeness)[:_CLOSEST].tolist() if likeness[index] >= _ALIKE]


@lru_cache(1)  # one questioned drawing meets several suspects in a row
def _surroundings(drawing: Drawing) -> tuple[Mask, Floats, Integers]:
    """The line with a margin, and for each pixel its distance from the line and the label of the nearest point."""
    line = np.pad(drawing.line, _MARGIN)
    distance, nearest = cv2.distanceTransformWithLabels(1 - line, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return line, distance, nearest


def coincidence(one: Drawing, other: Drawing) -> float:
    """The share of the two lines that lie on each other, after the best smooth alignment."""
    target, distance, nearest = _surroundings(other)
    aims = other.points.astype(np.float32) + _MARGIN  # labels count pixels row by row, as points do
    last = np.array(target.shape[::-1]) - 1

    unit, angle = _rounded(one)[0], _TURNS[_likeness(one, outline_of(other)).argmax()] * 2 * np.pi / _SECTORS
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    # Second-order terms take up a camera's perspective, and leave a hand's variation.
    terms = np.column_stack([np.ones(len(unit)), unit, unit**2, unit.prod(axis=1)])
    solver = np.linalg.solve(terms.T @ terms + np.eye(6), terms.T)
    placed = unit @ turn @ _rounded(other)[1] + other.centre + _MARGIN
    for _ in range(8):
        x, y = np.clip(np.rint(placed).astype(np.intp), 0, last).T
        pull = aims[nearest[y, x] - 1] - placed
        placed = placed + terms @ (solver @ (2 * pull / (1 + (distance[y, x, None] / 6) ** 2)))

    x, y = np.clip(np.rint(placed).astype(np.intp), 0, last).T
    moved = np.zeros_like(target)
    moved[y, x] = 1
    covered = cv2.dilate(moved, np.ones((3, 3), np.uint8))[target > 0]
    return float(np.mean(distance[y, x] <= _ON_THE_LINE) + covered.mean()) / 2


def copied_from(drawing: Drawing, originals: Sequence[Drawing]) -> int | None:
    """The index of the original of which this drawing is a copy."""
    suspects = suspects_among(np.array([outline_of(it) for it in originals]), drawing)
    return next((index for index in suspects if coincidence(originals[index], drawing) >= _COINCIDING), None)
