"""A signature's centre line: its shape without the pen, paper, margins or resolution."""

import io
from functools import cached_property

import cv2
import numpy as np
from PIL import Image

from paraph.arrays import Floats, Integers, Mask, Pixels

LONGEST_SIDE = 1200
FEWEST_POINTS, MOST_POINTS = 60, 20_000


def points_of(mask: Mask) -> Integers:
    """The (x, y) of each inked pixel, row by row."""
    found = cv2.findNonZero(mask)
    return np.empty((0, 2), np.int32) if found is None else found.reshape(-1, 2)


def offsets_within(reach: int) -> Integers:
    """The (x, y) of each pixel of a square from its centre, row by row."""
    return np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)[::-1].T


def around(picture: Pixels, points: Integers, offsets: Integers) -> Pixels:
    """For each offset, a row of the picture's values that far from each point; 0 past the edge."""
    reach = int(abs(offsets).max())
    padded = cv2.copyMakeBorder(picture, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    stride = padded.shape[1]
    places = (points[:, 1] + reach) * np.intp(stride) + points[:, 0] + reach
    return np.asarray(padded.ravel().take((offsets[:, 1] * stride + offsets[:, 0])[:, None] + places))


def levelling(centred: Floats) -> Floats:
    """The rotation that turns the line of writing level."""
    x, y = centred.T
    tilt = np.arctan2(x @ y, max(x @ x, 4 * (y @ y) - 3 * (x @ x)) + 1)  # a tall signature has no such line
    return np.array([[np.cos(tilt), np.sin(tilt)], [-np.sin(tilt), np.cos(tilt)]], np.float32)


def extent_of(level: Floats) -> Floats:
    """The standard deviation of centred, level points along and across the line of writing."""
    squares = np.ones(level.shape[-2], np.float32) @ (level * level)  # many times faster than a sum down the rows
    return np.asarray(np.sqrt(squares / level.shape[-2] + 1))


class Drawing:
    def __init__(self, line: Mask) -> None:
        self.line = line

    @cached_property
    def points(self) -> Integers:
        return points_of(self.line)

    @cached_property
    def centre(self) -> Floats:
        return np.array(cv2.mean(self.points[:, None])[:2], np.float32)

    @cached_property
    def turn(self) -> Floats:
        return levelling(self.points.astype(np.float32) - self.centre)

    @cached_property
    def level(self) -> Floats:
        """The points, centred and turned level."""
        return (self.points.astype(np.float32) - self.centre) @ self.turn.T

    @cached_property
    def extent(self) -> Floats:
        return extent_of(self.level)

    @property
    def amount_of_writing(self) -> float:
        """The length of the line for the signature's size: about 17, and seldom under 10 or over 32."""
        along, across = self.extent
        return float(len(self.points) / (along**0.7 * across**0.3))

    def to_bytes(self) -> bytes:
        """A two-level PNG."""
        file = io.BytesIO()
        Image.fromarray(self.line == 0).save(file, "PNG", compress_level=9)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Drawing":
        """Raises ValueError for anything that `to_bytes` could not have made of a signature."""
        try:
            image = Image.open(io.BytesIO(data), formats=["PNG"])
            if image.mode != "1" or max(image.size) > LONGEST_SIDE:
                raise ValueError("it is of the wrong kind or size")
            line = (~np.asarray(image)).astype(np.uint8)
        except Exception as error:  # decoders report damage with errors of every kind
            raise ValueError(f"a drawing cannot be read: {error}") from error
        if not FEWEST_POINTS <= cv2.countNonZero(line) <= MOST_POINTS:
            raise ValueError("a drawing is empty or overfull")
        return cls(line)
