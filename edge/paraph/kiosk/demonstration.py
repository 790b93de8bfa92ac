"""`paraph demo --serve`: a server, a paired box and a simulated camera, which last only as long as the run."""

import dataclasses
import importlib.util
import itertools
import secrets
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from flask import Flask, abort, request
from flask.typing import ResponseReturnValue

from paraph.arrays import Pixels
from paraph.capture.fake import FakeSource
from paraph.device.box import Box
from paraph.device.clerks import Clerks, hash_pin
from paraph.device.settings import SyncSettings
from paraph.device.sync.client import pair, sync
from paraph.handwriting import Writer
from paraph.imaging.ink import resized
from paraph.imaging.loader import NamedFile
from paraph.imaging.picture import Bounds
from paraph.imaging.slips import SHEET, SLIPS, slip_origin, slip_page
from paraph.kiosk.running import running
from paraph.kiosk.service import Service

_CLERK, _OFFICER = "clerk1", "officer1"
_CUSTOMERS, _NEWCOMER = ("00417", "00982", "01536"), "02750"
_SPECIMENS = 8
_DPI = 200
_PER_MM = _DPI / 25.4


def _signed(kind: str, signatures: list[Pixels]) -> Pixels:
    """A slip or a sheet with these in its boxes, as a camera sees it on a table."""
    layout = SHEET if kind == "sheet" else SLIPS[0]
    page, (x, y) = np.array(slip_page(kind, "a4", _DPI)), slip_origin("a4", layout)

    def part(box: Bounds) -> Pixels:
        return Bounds(box.left + x, box.top + y, box.right + x, box.bottom + y).scaled(_PER_MM).cut(page)

    for box, signature in zip(layout.boxes, signatures, strict=False):
        room = part(box)
        ink = resized(signature, 0.92 * min(np.divide(room.shape, signature.shape)))
        top, left = np.subtract(room.shape, ink.shape) // 2
        under = room[top : top + ink.shape[0], left : left + ink.shape[1]]
        np.minimum(under, ink, out=under)
    paper = part(Bounds(-5, -5, layout.size[0] + 5, layout.size[1] + 5))
    height = round(1.3 * paper.shape[0]) if kind == "slip" else paper.shape[0] + 80
    margins = (
        (height - paper.shape[0]) // 2,
        max((height * 16 // 9 - paper.shape[1]) // 2, 80) if kind == "slip" else 80,
    )
    return np.pad((paper * 0.96).astype(np.uint8), [(margin, margin) for margin in margins], constant_values=150)


class Scene(NamedTuple):
    writer: str
    picture: Callable[[int], Pixels] | None  # of this occasion; None is a camera unplugged


def _hands(seed: int) -> dict[str, Writer]:
    return {number: Writer(seed + 3 * index) for index, number in enumerate((*_CUSTOMERS, _NEWCOMER))}


def _scenes(seed: int) -> dict[str, Scene]:
    hands, first = _hands(seed), _CUSTOMERS[0]
    hand, newcomer = hands[first], hands[_NEWCOMER]

    def signing(number: str) -> Scene:
        return Scene(number, lambda n: _signed("slip", [hands[number].sign(n)]))

    return {f"Customer {number} signs": signing(number) for number in _CUSTOMERS} | {
        f"Someone imitates {first}": Scene(first, lambda n: _signed("slip", [hand.forged(n)])),
        f"A stranger signs as {first}": Scene(first, lambda n: _signed("slip", [Writer(seed + 100 + n).sign(1)])),
        f"A photocopy of a specimen of {first}": Scene(first, lambda _: _signed("slip", [hand.sign(1)])),
        "A blank slip": Scene(first, lambda _: _signed("slip", [])),
        f"The specimen sheet of {_NEWCOMER}, to enrol": Scene(_NEWCOMER, lambda _: sheet_of(newcomer)),
        f"New customer {_NEWCOMER} signs": signing(_NEWCOMER),
        "The camera is unplugged": Scene(first, None),
    }


def sheet_of(hand: Writer) -> Pixels:
    return _signed("sheet", [hand.sign(n) for n in range(1, _SPECIMENS + 1)])


class Stagehand:
    """Lays the chosen paper under the simulated camera. Each choice is a fresh signing."""

    def __init__(self, seed: int) -> None:
        self.camera = FakeSource()
        self.camera.name = "simulated camera"
        self.scenes = _scenes(seed)
        self._occasions = itertools.count(_SPECIMENS + 1)
        self.lay(next(iter(self.scenes)))

    def lay(self, name: str) -> None:
        self.current, picture = name, self.scenes[name].picture
        if picture is None:
            self.camera.unplug()
        else:
            self.camera.show(picture(next(self._occasions)))
            self.camera.mend()

    def join(self, app: Flask) -> None:
        app.config["DEMO"] = self

        @app.post("/demo")
        def lay() -> ResponseReturnValue:
            self.lay(request.form["scene"] if request.form["scene"] in self.scenes else abort(404))
            return "", 204


@contextmanager
def server_for(box: Box, home: Path, sheets: dict[str, Pixels], pin: str) -> Iterator[str]:
    """Runs a server with these customers, which the box is paired with. Gives its address and passwords."""
    from paraph.server import enrolment, fleet, staff
    from paraph.server.core import Server
    from paraph.server.running import started
    from paraph.server.setup import initialise

    with socket.create_server(("127.0.0.1", 0)) as free:
        url = f"https://127.0.0.1:{free.getsockname()[1]}"
    first_password, password = initialise(home, url), secrets.token_urlsafe(12)
    with Server(home) as server:
        for number, sheet in sheets.items():
            enrolment.enrol(server, number, [NamedFile("sheet.png", cv2.imencode(".png", sheet)[1].tobytes())])
        staff.add_user(server, _CLERK, "clerk", pin=pin)
        staff.add_user(server, _OFFICER, "officer", password=password)
        token = fleet.add_device(server, "counter-1")
    with started(home):
        pair(box.database, token)
        sync(box.database)
        yield (
            f"Server   {url}/  (the browser will ask about its self-signed certificate)\n"
            f"         {_OFFICER}, password {password}\n"
            f"         admin, one-time password {first_password}"
        )


@contextmanager
def demonstration(seed: int, port: int) -> Iterator[str]:
    """Gives the directions for whoever is to click through it."""
    sheets = {number: sheet_of(hand) for number, hand in _hands(seed).items() if number != _NEWCOMER}
    pin, stagehand = f"{secrets.randbelow(10**6):06}", Stagehand(seed)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        box = stack.enter_context(Box(scratch / "box"))
        box.settings = dataclasses.replace(box.settings, sync=SyncSettings(interval_seconds=5))
        if importlib.util.find_spec("gunicorn"):
            about_server = stack.enter_context(server_for(box, scratch / "server", sheets, pin))
        else:
            about_server = "The box works alone: a server needs the server extra, pip install '.[server]'."
            Clerks(box.database).put(_CLERK, hash_pin(pin), "local")
            for number, sheet in sheets.items():
                box.enrol(number, [sheet])
        address = stack.enter_context(running(Service(box, stagehand.camera), port, stagehand.join))
        yield (
            "Every signature here is generated. The demo shows how Paraph works, not how accurate it is.\n\n"
            f"Counter  {address}\n         {_CLERK}, PIN {pin}\n{about_server}\n\n"
            "At the foot of the counter page, choose what lies under the camera. Ctrl-C ends the demo and erases it."
        )
