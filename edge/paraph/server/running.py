"""Serving under gunicorn, always over TLS."""

import ipaddress
import logging
import random
import signal
import socket
import ssl
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from paraph.errors import InvalidValueError, ParaphError
from paraph.protocol.pairing import address_of
from paraph.server import keys
from paraph.server.core import FOLDER_NAME, Server, place_of
from paraph.server.errors import SetupError

_THREADS = 8
_SILENCE = 30  # seconds

_log = logging.getLogger(__name__)


class _ImpatientSocket(ssl.SSLSocket):
    """Gunicorn's threads wait for ever, so each box that lost power in mid-request would keep one for good."""

    def setblocking(self, flag: bool) -> None:
        self.settimeout(_SILENCE if flag else 0)

    def do_handshake(self, block: bool = False) -> None:
        self.settimeout(_SILENCE)
        super().do_handshake()


@lru_cache(1)
def _context(path: Path, serial: int) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(path)
    context.sslsocket_class = _ImpatientSocket
    return context


def _listening_address(url: str, given: str) -> tuple[str, int]:
    """Unless told: only loopback for a loopback URL, and otherwise every interface."""
    if given:
        try:
            return address_of(f"https://{given}")
        except InvalidValueError:
            raise InvalidValueError(f"Where to listen is HOST:PORT, not {given!r}.") from None
    host, port = address_of(url)
    with suppress(ValueError):
        if ipaddress.ip_address(host).is_loopback:
            return host, port
    return "127.0.0.1" if host == "localhost" else "::" if ":" in host else "0.0.0.0", port


def _prune_hourly(server: Server) -> None:
    from paraph.server.retention import prune

    while True:
        time.sleep(random.uniform(1800, 5400))
        try:
            prune(server)
        except ParaphError as error:
            _log.warning("Pruning failed. %s", error)


def serve(home: str | None, listen: str | None = None, workers: int | None = None) -> None:
    """Until it is told to stop."""
    from gunicorn.app.base import BaseApplication

    from paraph.server.web.app import create_app

    with Server(home) as checked:  # a fault shows now, and a migration runs once, before any worker starts
        folder, settings, _ = checked.folder, checked.settings.server, checked.keys
    host, port = _listening_address(checked.url, listen or settings.listen)
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise SetupError(f"The server cannot listen on {host}:{port}: {str(error.strerror).split(' (')[0]}.") from error
    options = {
        "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
        "workers": workers or settings.workers,
        "worker_class": "gthread",
        "threads": _THREADS,
        "keepalive": 15,
        "graceful_timeout": 10,
        "certfile": str(folder / keys.FILE_NAME),
        "ssl_context": lambda _, __: _context(folder / keys.FILE_NAME, keys.load(folder).trust.serial),
        "control_socket_disable": True,
        "loglevel": "warning",
        "when_ready": lambda _: print(f"Paraph is serving {checked.url}", file=sys.stderr, flush=True),
    }

    class Application(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            server = Server(home, actor="server")
            threading.Thread(target=_prune_hourly, args=[server], daemon=True).start()
            return create_app(server)

    Application().run()


@contextmanager
def started(home: str | Path, *options: str) -> Iterator[subprocess.Popen[str]]:
    """`paraph server run` in a process group of its own, from when it listens until the block ends."""
    place_of(Path(home) / FOLDER_NAME)
    command = [sys.executable, "-c", "from paraph.cli import main; main()", "server", "run", "--home", str(home)]
    with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True, process_group=0) as process:
        assert process.stderr is not None
        relay = threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True)
        try:
            said = []
            for line in process.stderr:
                if line.startswith("Paraph is serving"):
                    break
                said.append(line)
            else:
                raise SetupError(f"The server did not start. {''.join(said).strip()}")
            relay.start()
            yield process
        finally:
            process.send_signal(signal.SIGQUIT)
            process.wait()
            if relay.is_alive():
                relay.join(5)
