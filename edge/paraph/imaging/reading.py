"""From whatever a user hands over to clean signatures, or to the reason why there is none."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from paraph import reasons
from paraph.imaging.finding import found_on
from paraph.imaging.forms import Form
from paraph.imaging.loader import Source, load, load_pages
from paraph.imaging.picture import Picture, Zone
from paraph.imaging.signature import Signature
from paraph.reasons import Reason

Image: TypeAlias = Source | Picture | Signature
ZoneLike: TypeAlias = str | Sequence[float]


class Search(NamedTuple):
    """Where to look."""

    zone: Zone | None = None
    page: int | None = None
    forms: Sequence[Form] = ()

    @classmethod
    def of(cls, zone: ZoneLike | None, page: int | None, forms: Sequence[Form]) -> "Search":
        return cls(None if zone is None else Zone.of(zone), page, forms)


def _signed(picture: Picture, search: Search) -> list[tuple[int | None, Signature | Reason]]:
    """What each box holds, by its number. Boxes left empty count only where all are."""
    boxes = found_on(picture, search.zone, search.forms)
    if len(boxes) == 1:
        return [(None, boxes[0])]
    signed = [(number, box) for number, box in enumerate(boxes, 1) if box is not reasons.EMPTY_BOX]
    return [*signed] or [(None, reasons.EMPTY_BOX)]


def signature_in(image: Image, search: Search) -> Signature | Reason:
    """The one signature to be verified."""
    if isinstance(image, Signature):
        return image
    signed = _signed(image if isinstance(image, Picture) else load(image, search.page), search)
    return signed[0][1] if len(signed) == 1 else reasons.SEVERAL


def signatures_in(image: Image, search: Search, name: str) -> Iterator[tuple[str, Signature | Reason]]:
    """Every signature on every page, each with a name that says where it was."""
    if isinstance(image, Signature):
        yield image.name, image
        return
    for page, picture in [(name, image)] if isinstance(image, Picture) else load_pages(image, search.page, name):
        for number, found in _signed(picture, search):
            place = page if number is None else f"{page}, box {number}"
            if isinstance(found, Signature):
                found.name = place
            yield place, found
