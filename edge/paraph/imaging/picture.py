"""A decoded page, and the zones that people mark on it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from paraph.arrays import Floats, Pixels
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

    @classmethod
    def of(cls, mask: Pixels) -> "Bounds":
        x, y, width, height = cv2.boundingRect(mask)
        return cls(x, y, x + width, y + height)

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def within(self, outer: "Bounds") -> "Bounds":
        """The same place, counted from the other's corner."""
        return Bounds(self.left - outer.left, self.top - outer.top, self.right - outer.left, self.bottom - outer.top)

    def cut(self, pixels: Pixels) -> Pixels:
        return pixels[self.top : self.bottom, self.left : self.right]

    def grown(self, margin: int, shape: tuple[int, ...]) -> "Bounds":
        """With a margin all round, as far as a picture of this shape allows."""
        right, bottom = min(self.right + margin, shape[1]), min(self.bottom + margin, shape[0])
        return Bounds(max(self.left - margin, 0), max(self.top - margin, 0), right, bottom)

    def scaled(self, factor: float) -> "Bounds":
        return Bounds(*(round(side * factor) for side in self))


def projected(points: Floats, homography: Floats) -> Floats:
    return cv2.perspectiveTransform(points.astype(np.float64)[:, None], homography)[:, 0]


@dataclass(frozen=True)
class Picture:
    """An upright, opaque page. It stays in Pillow's memory, and only the parts asked for become arrays."""

    image: Image.Image  # mode L or RGB
    reduction: float = 1  # pixels of the file to one of `image`

    @property
    def shape(self) -> tuple[int, int]:
        return self.image.height, self.image.width

    @cached_property
    def grey(self) -> Pixels:
        return np.asarray(self.image if self.image.mode == "L" else self.image.convert("L"))

    def pixels(self) -> Pixels:
        return self.grey if self.image.mode == "L" else np.asarray(self.image)

    def cut(self, bounds: Bounds) -> "Picture":
        return Picture(self.image.crop(bounds), self.reduction)

    def reduced(self, most_pixels: int) -> tuple["Picture", int]:
        """The page, and the whole factor by which it was made smaller."""
        factor = math.ceil(math.sqrt(self.image.width * self.image.height / most_pixels))
        return (Picture(self.image.reduce(factor), self.reduction * factor) if factor > 1 else self), factor

    def straightened(self, onto_page: Floats, size: tuple[int, ...], *, whole: bool = True) -> "Picture | None":
        """The region that a homography maps a rectangle of this size to; None where it is not in the picture."""
        width, height = size
        corners = projected(np.array([[0, 0], [width, 0], [width, height], [0, height]]), onto_page)
        slack = 0.12 * math.dist(corners[0], corners[3])
        inside = np.all(corners > -slack) and np.all(corners < np.array(self.image.size) + slack)
        bounds = Bounds(*map(int, [*corners.min(axis=0), *corners.max(axis=0)])).grown(4, self.shape)
        if (whole and not inside) or min(bounds.width, bounds.height) < 8:
            return None
        factor = max(1, int(math.dist(corners[0], corners[1]) / width + 0.4))
        offset = (factor - 1) / 2
        into_part = np.array([[1, 0, -bounds.left - offset], [0, 1, -bounds.top - offset], [0, 0, factor]])
        part = np.asarray(self.image.reduce(factor, bounds))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        flat = cv2.warpPerspective(part, into_part @ onto_page, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return Picture(Image.fromarray(flat))

    def bounds_of(self, zone: Zone) -> Bounds:
        height, width = self.shape
        across, down = (width, height) if max(zone) <= 1 else (1 / self.reduction, 1 / self.reduction)
        sides = zone.x * across, zone.y * down, (zone.x + zone.width) * across, (zone.y + zone.height) * down
        bounds = Bounds(*map(round, sides)).grown(0, self.shape)
        if bounds.right <= bounds.left or bounds.bottom <= bounds.top:
            size = f"{round(width * self.reduction)} x {round(height * self.reduction)}"
            raise InvalidValueError(f"The zone lies outside the picture, which is {size} pixels.")
        return bounds


class Box(NamedTuple):
    """A place meant for one signature, with a margin round it for strokes that run over."""

    picture: Picture
    core: Bounds
