"""A site's own form or cheque: registered blank, then recognised in pictures and taken away."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import msgpack
import numpy as np
from PIL import Image

from paraph.arrays import Floats, Pixels
from paraph.errors import InvalidValueError, ModelError
from paraph.imaging.dropout import without_printing
from paraph.imaging.ink import darkness_of, resized
from paraph.imaging.loader import Source, load
from paraph.imaging.picture import Bounds, Box, Picture, Zone, projected

FORMAT = 1
_BLANK_PIXELS = 4_000_000
_LANDMARK_PIXELS = 700_000
_FEWEST_AGREEING = 22  # landmarks
_OVERRUN = 0.3  # of the zone's height, all round
_ZONE_PIXELS = 450_000


class Landmarks(NamedTuple):
    places: Floats
    descriptions: Pixels

    @classmethod
    def of(cls, grey: Pixels, most_pixels: int) -> "Landmarks":
        scale = min(math.sqrt(most_pixels / grey.size), 1.5)
        finder = cv2.ORB.create(2000, nlevels=8, edgeThreshold=16, fastThreshold=12)
        points, descriptions = (
            finder.detectAndCompute(resized(grey, scale), None) if min(grey.shape) * scale > 64 else ((), None)
        )
        if descriptions is None:
            return cls(np.empty((0, 2)), np.empty((0, 32), np.uint8))
        return cls((np.array([point.pt for point in points]) + 0.5) / scale - 0.5, descriptions)


@dataclass(frozen=True, eq=False)
class Form:
    name: str
    blank: Pixels  # grey
    zone: Bounds

    @classmethod
    def register(cls, name: str, blank: Source | Picture, zone: str | Sequence[float]) -> "Form":
        """`blank` is a scan of the form unsigned, and `zone` is where people sign it."""
        picture = blank if isinstance(blank, Picture) else load(blank)
        bounds = picture.bounds_of(Zone.of(zone))
        small, factor = picture.reduced(_BLANK_PIXELS)
        form = cls(name, small.grey, bounds.scaled(1 / factor).grown(0, small.shape))
        if min(form.zone.width, form.zone.height) < 32:
            raise InvalidValueError("The zone is too small to hold a signature: it must be 32 pixels each way.")
        if len(form.landmarks.places) < 6 * _FEWEST_AGREEING:
            raise InvalidValueError("The form has too little printing to be recognised by: use --zone instead.")
        return form

    @cached_property
    def landmarks(self) -> Landmarks:
        return Landmarks.of(self.blank, _LANDMARK_PIXELS // 3)  # a form seldom fills a picture

    def to_bytes(self) -> bytes:
        blank = cv2.imencode(".png", self.blank)[1].tobytes()
        return bytes(msgpack.packb({"format": FORMAT, "name": self.name, "zone": list(self.zone), "blank": blank}))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Form":
        try:
            fields = msgpack.unpackb(data)
            if fields["format"] > FORMAT:
                raise ValueError("it comes from a newer release of Paraph")
            return cls(str(fields["name"]), load(fields["blank"]).grey, Bounds(*map(int, fields["zone"])))
        except (ValueError, TypeError, KeyError, msgpack.UnpackException) as error:
            raise ModelError(f"A registered form cannot be used: {error}.") from error


def _alignment(form: Form, seen: Landmarks) -> tuple[int, Floats]:
    """How many landmarks agree, and on which homography from the blank to the picture."""
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(form.landmarks.descriptions, seen.descriptions, k=2)
    matches = {best.trainIdx: best.queryIdx for best, second in pairs if best.distance < 0.85 * second.distance}
    if len(matches) >= _FEWEST_AGREEING:
        printed, found = form.landmarks.places[list(matches.values())], seen.places[list(matches)]
        tolerance = 0.004 * np.ptp(seen.places, axis=0).max()
        homography, agree = cv2.findHomography(printed, found, cv2.USAC_MAGSAC, tolerance)
        # A logo in common is not the form: the landmarks must lie over much of it.
        if (
            homography is not None
            and np.ptp(printed[agree.ravel() > 0], axis=0).max() > 0.4 * np.ptp(form.landmarks.places, axis=0).max()
        ):
            return int(agree.sum()), homography
    return 0, np.eye(3)


def _refined(form: Form, picture: Picture, homography: Floats) -> Floats:
    """Landmarks leave a few pixels' error. Following corners of the printing takes that to a fraction of one."""
    scale = min(math.sqrt(_LANDMARK_PIXELS / form.blank.size), 1)
    blank = resized(form.blank, scale)
    onto_blank = _scaling(1 / scale)
    flat = picture.straightened(homography @ onto_blank, blank.shape[::-1], whole=False)
    printed = darkness_of(cv2.GaussianBlur(blank, (0, 0), 0.8))
    corners = cv2.goodFeaturesToTrack(printed, 300, 0.02, 12)
    if flat is None or corners is None:
        return homography
    followed, found, _ = cv2.calcOpticalFlowPyrLK(printed, darkness_of(flat.grey), corners, corners.copy(), maxLevel=2)
    if np.count_nonzero(found) < _FEWEST_AGREEING:
        return homography
    correction = cv2.findHomography(corners[found > 0], followed[found > 0], cv2.USAC_MAGSAC, 1.0)[0]
    return homography if correction is None else np.asarray(homography @ onto_blank @ correction @ _scaling(scale))


def _scaling(factor: float) -> Floats:
    """As a homography between pixel centres."""
    return np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2], [0, 0, 1]])


def form_boxes(picture: Picture, forms: Sequence[Form]) -> list[Box | None]:
    """The zone of the form that the picture shows, if any, with None where that runs out of the picture."""
    if not forms:
        return []
    overview, factor = picture.reduced(3 * _LANDMARK_PIXELS)
    seen = Landmarks.of(overview.grey, _LANDMARK_PIXELS)
    if len(seen.places) < _FEWEST_AGREEING:
        return []
    fits = sorted(((*_alignment(form, seen), form) for form in forms), key=lambda fit: -fit[0])
    grey = Picture(Image.fromarray(overview.grey))
    # Two editions of a form share their landmarks, and are told apart by which leaves less behind.
    zones = [
        _zone(form, picture, _scaling(factor) @ _refined(form, grey, homography))
        for agreeing, homography, form in fits[:3]
        if agreeing >= max(_FEWEST_AGREEING, 0.5 * fits[0][0])
    ]
    return [min(zones, key=lambda zone: zone[0])[1]] if zones else []


def _zone(form: Form, picture: Picture, homography: Floats) -> tuple[float, Box | None]:
    region = form.zone.grown(round(_OVERRUN * form.zone.height), form.blank.shape)
    ends = projected(np.array([region[:2], (region.right, region.top)]), homography)
    scale = min(math.dist(*ends) / region.width, math.sqrt(_ZONE_PIXELS / (region.width * region.height)))
    blank = resized(region.cut(form.blank), scale)
    onto_blank = np.array([[1, 0, region.left], [0, 1, region.top], [0, 0, 1]]) @ _scaling(1 / scale)
    flat = picture.straightened(homography @ onto_blank, blank.shape[::-1])
    if flat is None:
        return math.inf, None
    misfit, dropped = without_printing(flat.grey, blank)
    return misfit, Box(Picture(Image.fromarray(dropped)), form.zone.within(region).scaled(scale))
