"""What boxes call, each with its own credential."""

from typing import TypeVar

from flask import Blueprint, Response, request

from paraph.protocol.pages import Health, Poll, answer_to
from paraph.protocol.pairing import Offer
from paraph.protocol.trust import Succession
from paraph.protocol.uploads import MOST_BYTES, Proposed, Trail
from paraph.protocol.wire import MEDIA_TYPE, packed, unpacked
from paraph.server import approvals, feed, fleet, intake
from paraph.server.core import Server
from paraph.server.tables import Row
from paraph.server.web.access import bearer, server

blueprint = Blueprint("boxes", __name__, url_prefix="/sync")

Message = TypeVar("Message")


def _answer(message: object = None) -> Response:
    return Response(packed(message), mimetype=MEDIA_TYPE)


def _from_box(kind: type[Message]) -> tuple[Server, Row, Message]:
    device = fleet.by_credential(server(), bearer())
    request.max_content_length = MOST_BYTES
    return server().acting_as(f"box:{device.name}"), device, unpacked(kind, request.get_data())


@blueprint.post("/trust")
def trust() -> Response:
    """Public keys and fingerprints only. A box asks before it will show its credential."""
    return _answer(Succession(server().keys.steps))


@blueprint.post("/pair")
def pair() -> Response:
    return _answer(fleet.welcome(server(), unpacked(Offer, request.get_data())))


@blueprint.post("/page")
def page() -> Response:
    acting, device, poll = _from_box(Poll)
    if poll.health:
        fleet.note_health(acting, device, poll.health)
    return _answer(acting.keys.sign(feed.page_for(acting, device, poll, answer_to(request.get_data()))))


@blueprint.post("/health")
def health() -> Response:
    fleet.note_health(*_from_box(Health))
    return _answer()


@blueprint.post("/records")
def records() -> Response:
    acting, device, trail = _from_box(Trail)
    intake.receive(acting, device, trail.entries)
    return _answer()


@blueprint.post("/proposal")
def proposal() -> Response:
    approvals.receive(*_from_box(Proposed))
    return _answer()
