import itertools
import logging
import ssl
import threading
from contextlib import ExitStack

import psycopg
import pytest
from werkzeug.serving import make_server

from paraph.device.box import Box
from paraph.server import keys, staff
from paraph.server.core import Server
from paraph.server.setup import initialise
from paraph.server.web.app import create_app
from tests.browser import browser, page  # noqa: F401
from tests.fleet import POSTGRESQL, free_port, paired, running_postgresql
from tests.support import require

_numbers = itertools.count()


def pytest_generate_tests(metafunc):
    """A test that takes `on_both` runs on SQLite and on PostgreSQL."""
    if "on_both" in metafunc.fixturenames:
        metafunc.parametrize("engine", ["sqlite", "postgresql"])


@pytest.fixture
def on_both(engine):
    return engine


@pytest.fixture
def engine():
    return "sqlite"


@pytest.fixture(scope="session")
def new_postgresql():
    """Makes an empty database, and gives its URL."""
    require(POSTGRESQL, "PostgreSQL")
    with running_postgresql("fsync=off") as url:

        def new():
            with psycopg.connect(url.format("postgres"), autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {(name := f'test{next(_numbers)}')}")
            return url.format(name)

        yield new


@pytest.fixture
def server(request, engine, tmp_path, monkeypatch):
    monkeypatch.delenv("PARAPH_DATABASE_URL", raising=False)
    database = request.getfixturevalue("new_postgresql")() if engine == "postgresql" else None
    initialise(tmp_path / "central", f"https://127.0.0.1:{free_port()}", database)
    with Server(tmp_path / "central") as server:
        yield server


@pytest.fixture
def app(server):
    return create_app(server)


@pytest.fixture
def serving(server, app):
    """Over real TLS, in this process, which is quicker to start than gunicorn and can be interfered with."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(server.folder / keys.FILE_NAME)
    listener = make_server("127.0.0.1", int(server.url.rpartition(":")[2]), app, threaded=True, ssl_context=context)
    thread = threading.Thread(target=listener.serve_forever, args=[0.01])
    thread.start()
    yield listener
    listener.shutdown()
    thread.join()


@pytest.fixture
def new_box(server, serving, tmp_path):
    with ExitStack() as stack:

        def new(name, groups=()):
            box = stack.enter_context(Box(tmp_path / name))
            paired(server, box.database, name, groups)
            return box

        yield new


@pytest.fixture
def counter(new_box):
    """A paired box."""
    return new_box("counter-1")


@pytest.fixture
def program(server, app):
    """A client of the HTTP interface, with a token of the role given."""

    def client_for(role="administrator"):
        client = app.test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {staff.add_token(server, f'{role}{next(_numbers)}', role)}"
        return client

    return client_for


@pytest.fixture
def command(run, server):
    return lambda *arguments, **options: run("server", *arguments, "--home", server.home, **options)
