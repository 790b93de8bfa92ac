"""TLS for other computers. Waitress has none, so this stands in front and relays to a loopback port."""

import asyncio
import re
import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cryptography import x509

from paraph.device.tokens import Tokens
from paraph.errors import SettingsError

_MOST_CONNECTIONS = 32  # well under waitress's limit, so that the counter's own page always gets in
_PATIENCE = 10  # seconds
_REFUSAL = (  # Basic makes a browser ask, and the token is then the password
    b'HTTP/1.1 401 Unauthorized\r\nWWW-Authenticate: Basic realm="Paraph token"\r\n'
    b"Content-Length: 0\r\nConnection: close\r\n\r\n"
)


def context_for(certificate: Path, key: Path) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")  # never a prompt
    except OSError as error:
        raise SettingsError(f"The certificate {certificate} and key {key} cannot be used: {error}.") from error
    return context


def names_in(certificate: Path) -> Callable[[str], bool]:
    """Whether the certificate is for a host name or address."""
    try:
        extensions = x509.load_pem_x509_certificate(certificate.read_bytes()).extensions
        listed = extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (ValueError, x509.ExtensionNotFound) as error:
        raise SettingsError(f"The certificate {certificate} lists no host names (subjectAltName).") from error
    names = {str(name.value).lower() for name in listed}
    return lambda host: host in names or f"*.{host.partition('.')[2]}" in names


def _authorization(head: bytes) -> str:
    found = re.search(rb"(?im)^authorization:(.*)$", head)
    return found[1].decode("latin-1").strip() if found else ""


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        with suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)
                await writer.drain()
    finally:
        writer.close()


@contextmanager
def relaying(listener: socket.socket, context: ssl.SSLContext, inner_port: int, tokens: Tokens) -> Iterator[None]:
    clients: set[asyncio.StreamWriter] = set()
    loop, ending = asyncio.new_event_loop(), asyncio.Event()

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        clients.add(writer)
        try:
            with suppress(OSError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError):
                if len(clients) <= _MOST_CONNECTIONS:
                    await writer.start_tls(context, ssl_handshake_timeout=_PATIENCE)
                    head = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), _PATIENCE)
                    # Waitress would spool a stranger's whole upload before the app could refuse it.
                    if not tokens.shown_in(_authorization(head)):
                        writer.write(_REFUSAL)
                        return
                    inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", inner_port)
                    inner_writer.write(head)
                    await asyncio.gather(_pump(reader, inner_writer), _pump(inner_reader, writer))
        finally:
            clients.remove(writer)
            writer.close()

    async def serve() -> None:
        server = await asyncio.start_server(relay, sock=listener)
        await ending.wait()
        server.close()
        for client in clients:
            client.transport.abort()

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(serve())

    thread = threading.Thread(target=run, name="tls", daemon=True)
    thread.start()
    try:
        yield
    finally:
        loop.call_soon_threadsafe(ending.set)
        thread.join()
