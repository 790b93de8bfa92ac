"""Where on a page the signatures are: in a slip's boxes, a form's zone or a grid's cells, or alone."""

from collections.abc import Sequence

from paraph import reasons
from paraph.imaging.cleaning import Page
from paraph.imaging.forms import Form, form_boxes
from paraph.imaging.grid import cells_between
from paraph.imaging.picture import Bounds, Box, Picture, Zone
from paraph.imaging.signature import Signature
from paraph.imaging.slips import marked_boxes
from paraph.reasons import Reason

_PAGE_PIXELS = 1_300_000  # a larger picture is searched at a reduced size, and then cut at its own


def found_on(picture: Picture, zone: Zone | None, forms: Sequence[Form]) -> list[Signature | Reason]:
    """For each place where a signature could be, that signature or why it is of no use."""
    if zone:
        picture = picture.cut(picture.bounds_of(zone))
    elif boxes := marked_boxes(picture) or form_boxes(picture, forms):
        return [_in_box(box) if box else reasons.CUT_OFF for box in boxes]
    overview, factor = picture.reduced(_PAGE_PIXELS)
    page = Page(overview)
    if cells := cells_between(page.across, page.down):
        return [_in_box(_around(picture, cell.scaled(factor), inset=0.04)) for cell in cells]
    if factor == 1 or isinstance(page.writing, Reason):
        return [page.signature()]
    return [_in_box(_around(picture, page.writing.bounds.scaled(factor), inset=0))]


def _around(picture: Picture, place: Bounds, inset: float) -> Box:
    shorter = min(place.width, place.height)
    region = place.grown(shorter // 5 + 8, picture.shape)
    return Box(picture.cut(region), place.grown(-round(inset * shorter), picture.shape).within(region))


def _in_box(box: Box) -> Signature | Reason:
    picture, factor = box.picture.reduced(_PAGE_PIXELS)
    return Page(picture, box.core.scaled(1 / factor)).signature()
