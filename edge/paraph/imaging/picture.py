"""A decoded page, and the zones that people mark on it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from paraph.arrays import Pixels
from paraph.errors import InvalidValueError


class Zone(NamedTuple):
    """A rectangle from the top left: in pixels or, where no number is over 1, in shares of the page."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def of(cls, given: str | Sequence[float]) -> "Zone":
        parts = re.split(r"[,;\s]+", given.strip("()[] \t")) if isinstance(given, str) else given
        try:
            zone = cls(*map(float, parts))
        except (TypeError, ValueError):
            raise InvalidValueError(f"A zone is four numbers, X,Y,WIDTH,HEIGHT, not {given!r}.") from None
        if not all(0 <= number < 1e6 for number in zone) or not zone.width or not zone.height:
            raise InvalidValueError(f"A zone needs a place on the page, a width and a height, not {given!r}.")
        return zone


class Bounds(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def cut(self, pixels: Pixels) -> Pixels:
        return pixels[self.top : self.bottom, self.left : self.right]

    def grown(self, margin: int, shape: tuple[int, ...]) -> "Bounds":
        """With a margin all round, as far as a picture of this shape allows."""
        right, bottom = min(self.right + margin, shape[1]), min(self.bottom + margin, shape[0])
        return Bounds(max(self.left - margin, 0), max(self.top - margin, 0), right, bottom)

    def scaled(self, factor: float) -> "Bounds":
        return Bounds(*(round(side * factor) for side in self))


@dataclass(frozen=True)
class Picture:
    """An upright, opaque page. It stays in Pillow's memory, and only the parts asked for become arrays."""

    image: Image.Image  # mode L or RGB
    reduction: float = 1  # pixels of the file to one of `image`

    @property
    def shape(self) -> tuple[int, int]:
        return self.image.height, self.image.width

    def pixels(self, bounds: Bounds | None = None) -> Pixels:
        return np.asarray(self.image if bounds is None else self.image.crop(bounds))

    def overview(self, most_pixels: int) -> tuple[Pixels, int]:
        """The page in grey, and the whole factor by which it was made smaller."""
        factor = math.ceil(math.sqrt(self.image.width * self.image.height / most_pixels))
        small = self.image.reduce(factor) if factor > 1 else self.image
        return np.asarray(small if small.mode == "L" else small.convert("L")), factor

    def bounds_of(self, zone: Zone) -> Bounds:
        height, width = self.shape
        across, down = (width, height) if max(zone) <= 1 else (1 / self.reduction, 1 / self.reduction)
        sides = zone.x * across, zone.y * down, (zone.x + zone.width) * across, (zone.y + zone.height) * down
        bounds = Bounds(*map(round, sides)).grown(0, self.shape)
        if bounds.right <= bounds.left or bounds.bottom <= bounds.top:
            size = f"{round(width * self.reduction)} x {round(height * self.reduction)}"
            raise InvalidValueError(f"The zone lies outside the picture, which is {size} pixels.")
        return bounds
