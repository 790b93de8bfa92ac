"""A drawing's crossings, turns and ends, each with the ink around it. A stroke gained or lost changes few of them."""

from typing import NamedTuple

import cv2
import numpy as np

from paraph.arrays import Floats
from paraph.imaging.drawing import Drawing

_COARSE, _MARGIN = 3, 3  # landmarks are found in a picture this many times smaller, with this many pixels round it
_RADII, _SECTORS = np.array([8, 16, 26]), 20
_ANGLES = np.arange(_SECTORS) * 2 * np.pi / _SECTORS
_RINGS = np.kron(_RADII / _COARSE, [np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)  # rows of x and of y
_SAMPLES = np.arange(len(_RADII) * _SECTORS).reshape(-1, _SECTORS)
_TURNED = np.stack([np.roll(_SAMPLES, turn, axis=1).ravel() for turn in (-1, 0, 1)])

# A landmark's numbers: its (x, y), and a unit vector of the ink on rings about it.
_PLACE, _LOOK = slice(2), slice(2, None)
_MOST = 40
_EACH = np.arange(_MOST)
_SHAPE = _MOST, 2 + _SAMPLES.size

_FEWEST_TRIED, _SHARE_TRIED = 4, 0.25  # of the drawings, those whose landmarks look most alike
_IN_PLACE = 4  # pixels


class Overlay(NamedTuple):
    """A way to lay one of several drawings over the questioned one."""

    drawing: int
    agreement: float  # the share of landmarks that then fall on their like
    affine: Floats


def landmarks_of(drawing: Drawing) -> Floats:
    """Of one shape for all drawings: where a plain one has too few, the other rows are zeros."""
    margin = _MARGIN * _COARSE
    roomy = cv2.copyMakeBorder(drawing.line, margin, margin, margin, margin, cv2.BORDER_CONSTANT) * np.uint8(255)
    ink = cv2.resize(roomy, None, fx=1 / _COARSE, fy=1 / _COARSE, interpolation=cv2.INTER_AREA)
    ink = np.sqrt(cv2.GaussianBlur(ink.astype(np.float32), (5, 5), 1))
    landmarks = np.zeros(_SHAPE, np.float32)
    if (corners := cv2.goodFeaturesToTrack(ink, _MOST, 0.02, 3)) is not None:
        places = corners.reshape(-1, 2)
        x, y = places.T[:, :, None] + (drawing.turn.T @ _RINGS)[:, None]
        looks = cv2.remap(ink, x, y, cv2.INTER_LINEAR).astype(np.float32)
        looks -= looks.mean(axis=1, keepdims=True)
        looks /= np.linalg.norm(looks, axis=1, keepdims=True) + 1e-6
        landmarks[: len(places)] = np.hstack([(places - _MARGIN) * _COARSE + _COARSE // 2, looks])
    return landmarks


def overlays(others: Floats, questioned: Floats) -> list[Overlay]:
    """From the landmarks of any number of drawings, and of the questioned one. Best first."""
    others, questioned = others.reshape(-1, *_SHAPE), questioned.reshape(_SHAPE)
    likeness = questioned[:, _LOOK][:, _TURNED].reshape(-1, _SAMPLES.size) @ others.reshape(-1, _SHAPE[1])[:, _LOOK].T
    likeness = likeness.reshape(_MOST, len(_TURNED), -1, _MOST)  # own landmark, turn, drawing, its landmark
    strength = np.sort(likeness.max(axis=0))[..., -_MOST // 3 :].sum(axis=2)
    found = []
    for index in np.argsort(-strength.max(axis=0))[: max(_FEWEST_TRIED, int(_SHARE_TRIED * len(others)))].tolist():
        pairs = likeness[:, strength[:, index].argmax(), index]
        partners = pairs.argmax(axis=0)
        mutual = pairs.argmax(axis=1)[partners] == _EACH
        sources, targets = others[index, mutual, _PLACE], questioned[partners[mutual], _PLACE]
        if len(sources) >= 3:
            affine, agreeing = cv2.estimateAffine2D(
                sources, targets, ransacReprojThreshold=_IN_PLACE, maxIters=60, refineIters=1
            )
            if affine is not None and np.isfinite(affine).all():
                found.append(Overlay(index, np.count_nonzero(agreeing) / _MOST, affine))
    return sorted(found, key=lambda overlay: -overlay.agreement)
