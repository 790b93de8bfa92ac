import io
import re
import subprocess
from pathlib import Path

from paraph.device.counter.checks import Checks, Request
from paraph.handwriting import Writer
from paraph.imaging.loader import NamedFile
from tests.support import encoded

PASSWORD = "a long enough phrase"


def signings(seed, occasions=range(1, 7)):
    return [NamedFile(f"{seed}-{number}.png", encoded(Writer(seed).sign(number))) for number in occasions]


def uploads(paths):
    return [(io.BytesIO(Path(path).read_bytes()), Path(path).name) for path in paths]


def checked(box, image, writer="00417", **request):
    """The audit record of one check."""
    return Checks(box).check(Request(writer, "api", at_counter=False, **request), image).record


def lingers(secret, folder):
    """Whether any stretch of these bytes is in any file there, journals included. SQLite splits a blob over pages."""
    pieces = [secret[start : start + 48] for start in range(200, len(secret) - 200, 500)]
    assert pieces
    # In another process, since closing a file here would drop SQLite's locks on it.
    everything = subprocess.run(
        ["cat", *filter(Path.is_file, folder.rglob("*"))], capture_output=True, check=True
    ).stdout
    return any(piece in everything for piece in pieces)


class Visitor:
    """A browser, as far as cookies and the CSRF field go."""

    def __init__(self, app):
        self.client = app.test_client()

    def get(self, path):
        return self.client.get(path, base_url="https://localhost")

    def post(self, path, headers=None, **fields):
        token = re.search(r'name="csrf" value="(\w+)"', self.get("/sign-in").text)[1]
        return self.client.post(path, data={"csrf": token} | fields, base_url="https://localhost", headers=headers)

    def sign_in(self, name, password=PASSWORD):
        return self.post("/sign-in", name=name, password=password)
