"""The service as a whole: waitress, sync, housekeeping and the watchdog, started and stopped together."""

import http.client
import logging
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.server import BaseWSGIServer, create_server

from paraph.device.box import Box
from paraph.device.home import sole_use
from paraph.device.sync.loop import SyncLoop
from paraph.device.tokens import Tokens
from paraph.errors import SettingsError
from paraph.kiosk import systemd
from paraph.kiosk.app import create_app
from paraph.kiosk.guards import Outside
from paraph.kiosk.service import Service

_LOOPBACK = "127.0.0.1"
_THREADS = 8
_HOUSEKEEPING_SECONDS = 60

log = logging.getLogger(__name__)


@contextmanager
def running(service: Service, port: int, extend: Callable[[Flask], None] | None = None) -> Iterator[str]:
    """Gives the address of the counter page, which answers until the block ends. Port 0 is any that is free."""
    box = service.box
    with ExitStack() as stack:
        stack.enter_context(sole_use(box.home))
        stack.callback(service.close)
        sockets, outside = [stack.enter_context(_listening(_LOOPBACK, port))], None
        port = sockets[0].getsockname()[1]
        if box.settings.service.listen:
            sockets.append(stack.enter_context(_listening(_LOOPBACK, 0)))
            outside = stack.enter_context(_open_to_others(box, sockets[1].getsockname()[1]))
        app = create_app(service, outside)
        if extend:
            extend(app)
        sync = stack.enter_context(SyncLoop(box.database, box.settings.sync.interval_seconds, service.complaints))
        service.wake_sync = sync.wake
        stack.enter_context(_serving(app, sockets))
        systemd.notify("READY=1")
        threading.Thread(target=service.check_source, daemon=True).start()
        stack.enter_context(_repeated(service.keep_house, _HOUSEKEEPING_SECONDS))
        if patience := systemd.watchdog_seconds():
            stack.enter_context(_repeated(lambda: _ping_if_well(service, port, patience / 3), patience / 3))
        stack.callback(systemd.notify, "STOPPING=1")
        yield f"http://{_LOOPBACK}:{port}/"


@contextmanager
def until_stopped() -> Iterator[Callable[[], None]]:
    """Gives a function that waits. Ctrl-C or SIGTERM leaves the block, in good order."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    def wait() -> None:
        while True:
            signal.pause()

    with suppress(KeyboardInterrupt):
        yield wait


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SettingsError(f"The service cannot listen on port {port} of {host}: {error.strerror}.") from error


@contextmanager
def _open_to_others(box: Box, inner_port: int) -> Iterator[Outside]:
    from paraph.kiosk import tls

    settings = box.settings.service
    host, _, port = settings.listen.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise SettingsError(f'service.listen must be "HOST:PORT", not {settings.listen!r}.')
    if not (settings.certificate and settings.key):
        raise SettingsError("Answering other computers needs TLS: set certificate and key under [service].")
    if not (tokens := Tokens(box.database)).names():
        raise SettingsError("Answering other computers needs a credential: make one with paraph token add NAME.")
    certificate = box.home / settings.certificate
    context = tls.context_for(certificate, box.home / settings.key)
    outside = Outside(inner_port, tls.names_in(certificate))
    with _listening(host.strip("[]"), int(port)) as listener, tls.relaying(listener, context, inner_port, tokens):
        yield outside


@contextmanager
def _serving(app: Flask, sockets: list[socket.socket]) -> Iterator[None]:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a queue is how pictures take turns
    channels: dict[int, Any] = {}
    server = create_server(
        app,
        channels,
        sockets=sockets,
        threads=_THREADS,
        max_request_body_size=app.config["MAX_CONTENT_LENGTH"],
        max_request_header_size=32 * 1024,
        recv_bytes=2**18,
        channel_timeout=30,
        ident="Paraph",
    )
    trigger: Any = next(channel.trigger for channel in channels.values() if isinstance(channel, BaseWSGIServer))
    thread = threading.Thread(target=server.run, name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown()  # lets checks in hand finish
        trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        thread.join()


@contextmanager
def _repeated(task: Callable[[], None], seconds: float) -> Iterator[None]:
    ending = threading.Event()

    def repeat() -> None:
        while not ending.is_set():
            try:
                task()
            except Exception:
                log.exception("A background task failed, and will be tried again")
            ending.wait(seconds)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ending.set()
        thread.join(5)


def _ping_if_well(service: Service, port: int, timeout: float) -> None:
    """Any answer will do: a restart mends neither a full disk nor a camera."""
    with suppress(OSError), closing(http.client.HTTPConnection(_LOOPBACK, port, timeout=timeout)) as connection:
        connection.request("GET", "/healthz")
        connection.getresponse().read()
        if not service.stuck:
            systemd.notify("WATCHDOG=1")
