"""The one connection that a box makes: TLS to its server, known by its certificate's fingerprint and not by dates."""

import http.client
import ssl
from typing import Self

from paraph.protocol.errors import RefusedError, SyncError
from paraph.protocol.pairing import address_of
from paraph.protocol.trust import Succession, Trust, fingerprint, succeeded
from paraph.protocol.uploads import MOST_BYTES
from paraph.protocol.wire import MEDIA_TYPE, unpacked

_PATIENCE = 45  # seconds; longer than the server waits for its database
_MOST_UNTRUSTED_BYTES = 2**20
_CODES = {401: "revoked", 403: "bad_token", 426: "version"}


class Link:
    def __init__(self, url: str, trust: Trust, credential: str = "") -> None:
        self.url, self.trust = url, trust
        self._headers = {"Content-Type": MEDIA_TYPE, "Authorization": f"Bearer {credential}"}
        self._ahead: tuple[str, bytes] | None = None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.minimum_version = ssl.TLSVersion.TLSv1_3
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # `_connect` checks the fingerprint
        self._http = http.client.HTTPSConnection(*address_of(url), timeout=_PATIENCE, context=context)
        self._http.auto_open = 0  # a connection that it opened by itself would go unchecked

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def post(self, name: str, body: bytes) -> bytes:
        ahead, self._ahead = self._ahead, None
        if ahead not in (None, (name, body)):
            self._http.close()
        reused = self._http.sock is not None
        try:
            if not reused:
                self._connect()
            if not reused or not ahead:
                self._http.request("POST", f"/sync/{name}", body, self._headers)
            return self._answer(MOST_BYTES)
        except (OSError, http.client.HTTPException) as error:
            self._http.close()
            if reused and not isinstance(error, TimeoutError):  # the server drops connections that sit idle
                return self.post(name, body)
            cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise SyncError("unreachable", f"The server {self.url} cannot be reached: {cause.lower()}.") from error

    def post_ahead(self, name: str, body: bytes) -> None:
        """Sends now what `post` will be asked to, so that the server works while the box does."""
        try:
            self._http.request("POST", f"/sync/{name}", body, self._headers)
            self._ahead = name, body
        except (OSError, http.client.HTTPException):
            self._http.close()

    def learn_keys(self) -> None:
        self.trust = succeeded(self.trust, unpacked(Succession, self.post("trust", b"")))

    def _connect(self) -> None:
        self._http.connect()
        shown = fingerprint(self._http.sock.getpeercert(binary_form=True) or b"")
        if shown == self.trust.certificate:
            return
        # Until the trusted key vouches for this certificate, its holder is told nothing.
        try:
            self._http.request("POST", "/sync/trust")
            self.trust = succeeded(self.trust, unpacked(Succession, self._answer(_MOST_UNTRUSTED_BYTES)))
        except SyncError:
            pass
        if shown != self.trust.certificate:
            self._http.close()
            raise RefusedError("certificate", f"{self.url} was refused: its certificate is not that of the server.")
        if self._http.sock is None:
            self._connect()

    def _answer(self, most: int) -> bytes:
        with self._http.getresponse() as response:
            if response.length is None or response.length > most:
                self._http.close()
                raise RefusedError("malformed", f"An answer was refused: it is not within {most >> 20} MiB.")
            body = response.read()
        if response.status == 200:
            return body
        plain = response.headers.get_content_type() == "text/plain"
        said = body[:300].decode(errors="replace") if plain else f"The server answered with status {response.status}."
        raise SyncError(_CODES.get(response.status, "server_error"), said)
