"""The signing key and the TLS certificate. They share one PEM file, so that a replacement is all or nothing."""

import base64
import ipaddress
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import Encoding

from paraph.protocol.errors import RefusedError
from paraph.protocol.trust import Signed, Succession, Trust, signed, succeeded
from paraph.protocol.wire import packed, unpacked
from paraph.server import files
from paraph.server.errors import SetupError

FILE_NAME, CERTIFICATE_NAME = "keys.pem", "certificate.pem"
_LIFE = timedelta(days=825)  # the most that Apple's systems allow; boxes ignore it
_OWN_BLOCK = b"-----BEGIN PARAPH KEYS-----\n%s-----END PARAPH KEYS-----\n"  # which OpenSSL skips


class Keys(NamedTuple):
    format: int
    secret: bytes
    trust: Trust
    steps: Sequence[Signed]
    tls: bytes  # the private key and the certificates, as PEM

    @property
    def certificate(self) -> x509.Certificate:
        return x509.load_pem_x509_certificates(self.tls)[0]

    def sign(self, message: object) -> Signed:
        return signed(message, self.trust, Ed25519PrivateKey.from_private_bytes(self.secret))

    def follow(self, earlier: "Keys") -> bool:
        """Whether these are the earlier ones, or came from them by replacement."""
        try:
            return succeeded(earlier.trust, Succession(self.steps)) == self.trust
        except RefusedError:
            return False

    def __repr__(self) -> str:
        return f"<Keys {self.trust.serial}>"


def new_keys(tls: bytes, before: Keys | None = None) -> Keys:
    key = Ed25519PrivateKey.generate()
    fingerprint = x509.load_pem_x509_certificates(tls)[0].fingerprint(hashes.SHA256())
    trust = Trust(before.trust.serial + 1 if before else 1, key.public_key().public_bytes_raw(), fingerprint)
    return Keys(1, key.private_bytes_raw(), trust, [*before.steps, before.sign(trust)] if before else [], tls)


def self_signed(host: str) -> bytes:
    """With a P-256 key, since browsers do not take Ed25519 certificates."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"Paraph server {host}"[:64])])
    try:
        address: x509.GeneralName = x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        address = x509.DNSName(host)
    start = datetime.now(UTC) - timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), start, start + _LIFE)
        .add_extension(x509.SubjectAlternativeName([address]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    return _pem(key, [certificate])


def issued(certificate_file: Path, key_file: Path) -> bytes:
    """A certificate from the owner's own authority, with its chain."""
    try:
        chain = x509.load_pem_x509_certificates(certificate_file.read_bytes())
        key = serialization.load_pem_private_key(key_file.read_bytes(), None)
    except OSError as error:
        raise SetupError(f"{error.filename} cannot be read: {error.strerror}.") from error
    except (ValueError, TypeError, UnsupportedAlgorithm) as error:
        raise SetupError("The certificate and its key must be PEM files, with no password on the key.") from error
    own = [certificate for certificate in chain if certificate.public_key() == key.public_key()]
    if not own:
        raise SetupError(f"{key_file} is not the key of {certificate_file}.")
    return _pem(key, [own[0], *(certificate for certificate in chain if certificate != own[0])])


def _pem(key: PrivateKeyTypes, chain: Sequence[x509.Certificate]) -> bytes:
    private = key.private_bytes(Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + b"".join(certificate.public_bytes(Encoding.PEM) for certificate in chain)


def save(keys: Keys, folder: Path) -> None:
    files.write(folder / FILE_NAME, keys.tls + _OWN_BLOCK % base64.encodebytes(packed(keys)))
    files.write(folder / CERTIFICATE_NAME, keys.certificate.public_bytes(Encoding.PEM))


def load(folder: Path) -> Keys:
    """Read at every use, so that running processes take up a replacement at once."""
    try:
        return _parsed((folder / FILE_NAME).read_bytes())
    except OSError as error:
        raise SetupError(f"{folder / FILE_NAME} cannot be read: {error.strerror}.") from error
    except (ValueError, RefusedError) as error:
        raise SetupError(f"{folder / FILE_NAME} is damaged: restore it from a backup.") from error


@lru_cache(4)
def _parsed(pem: bytes) -> Keys:
    (block,) = re.findall(_OWN_BLOCK % b"([^-]*)", pem)
    return unpacked(Keys, base64.decodebytes(block))
