"""One signature as clean ink, and the views of it that the methods read."""

from functools import cached_property

import cv2
import numpy as np

from paraph.arrays import Mask, Pixels
from paraph.errors import UnreadableImageError
from paraph.imaging.drawing import LONGEST_SIDE, Drawing
from paraph.imaging.ink import FAINTEST_INK, above, pen_darkness, resized, sparse, strokes_of, trimmed
from paraph.imaging.thinning import thin

_STANDARD_SPREAD = 85  # pixels; at this size a fine pen is still two or three pixels wide


def spread_of(ink: Pixels) -> float:
    """One measure of size, in pixels, that a turn of the paper or a change of pen leaves alone."""
    coarse = sparse(ink, 2)
    moments = cv2.moments(above(coarse, max(FAINTEST_INK, 0.2 * pen_darkness(coarse))))
    scatter = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
    minor, major = np.sqrt(4 * np.linalg.eigvalsh(scatter) / max(moments["m00"], 1) + 1)
    return float(major**0.7 * max(minor, major / 10) ** 0.3)


class Signature:
    """`ink` is darkness, cropped, at the resolution of the picture that it came from."""

    def __init__(self, ink: Pixels, name: str = "The signature") -> None:
        self.ink = ink
        self.name = name

    @cached_property
    def spread(self) -> float:
        return spread_of(self.ink)

    @cached_property
    def sized(self) -> Pixels:
        """The ink at one standard size, so that no method sees the resolution."""
        return resized(self.ink, min(_STANDARD_SPREAD / self.spread, LONGEST_SIDE / max(self.ink.shape)))

    @cached_property
    def strokes(self) -> Mask:
        return strokes_of(self.sized)

    @cached_property
    def drawing(self) -> Drawing:
        return Drawing(trimmed(thin(self.strokes)))

    def to_png(self) -> bytes:
        """Dark ink on white, without loss: what a store keeps so that a model can be made again."""
        return cv2.imencode(".png", ~self.ink)[1].tobytes()

    @classmethod
    def from_png(cls, data: bytes, name: str = "The signature") -> "Signature":
        """The inverse of `to_png`, for what Paraph stored itself; users' files go through the loader."""
        paper = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE) if data else None
        if paper is None:
            raise UnreadableImageError(f"{name} is damaged where it is stored.")
        return cls(cv2.bitwise_not(paper), name)
