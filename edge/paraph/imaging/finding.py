"""Where on a page the signatures are."""

from collections.abc import Sequence

import cv2
import numpy as np

from paraph import reasons
from paraph.imaging.forms import Form
from paraph.imaging.ink import above, darkness_of, ink_floor, square
from paraph.imaging.picture import Picture, Zone
from paraph.imaging.signature import Signature
from paraph.reasons import Reason


def found_on(picture: Picture, zone: Zone | None, forms: Sequence[Form]) -> list[Signature | Reason]:
    if zone:
        picture = Picture(picture.image.crop(picture.bounds_of(zone)))
    darkness = darkness_of(picture.overview(2_000_000)[0])
    _, labels, stats, _ = cv2.connectedComponentsWithStats(above(darkness, ink_floor(darkness)))
    areas = stats[1:, 4]
    kept = np.r_[False, areas >= 0.002 * areas.sum()][labels].astype(np.uint8)
    x, y, width, height = cv2.boundingRect(kept)
    if width < 30:
        return [reasons.NO_SIGNATURE]
    return [Signature(np.pad(darkness * cv2.dilate(kept, square(5)), 3)[y : y + height + 6, x : x + width + 6])]
