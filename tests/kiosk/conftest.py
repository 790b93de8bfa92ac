import io
from pathlib import Path

import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from paraph.capture.fake import FakeSource
from paraph.device.clerks import Clerks, hash_pin
from paraph.device.tokens import Tokens
from paraph.kiosk.app import create_app
from paraph.kiosk.service import Service
from tests.browser import browser, page  # noqa: F401
from tests.counter import PIN, enrolled, signatures  # noqa: F401


@pytest.fixture
def camera():
    return FakeSource(timeout=0.2)


@pytest.fixture(scope="session")
def pin_hash():
    return hash_pin(PIN)


@pytest.fixture
def service(enrolled, camera, pin_hash):  # noqa: F811
    Clerks(enrolled.database).put("clerk1", pin_hash, "local")
    service = Service(enrolled, camera)
    yield service
    service.close()


@pytest.fixture
def client(service):
    return create_app(service).test_client()


@pytest.fixture
def clerk(service):
    """A client that is signed in."""
    client = create_app(service).test_client()
    assert client.post("/sign-in", data={"name": "clerk1", "pin": PIN}).status_code == 303
    return client


@pytest.fixture
def token(service):
    return {"Authorization": f"Bearer {Tokens(service.box.database).add('till')}"}


@pytest.fixture
def post(client):
    """Sends a file, by its path or its bytes, to be verified."""

    def post(image, *, writer="00417", headers=None, **fields):
        if image is not None:
            data = image if isinstance(image, bytes) else Path(image).read_bytes()
            fields["image"] = FileStorage(io.BytesIO(data), "slip.png")
        boundary, body = encode_multipart({"writer": writer, **fields})
        kind = f"multipart/form-data; boundary={boundary}"
        return client.post("/api/v1/verify", data=body, content_type=kind, headers=headers)

    return post
