import base64
import datetime
import http.client
import json
import os
import resource
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from paraph.errors import SettingsError
from paraph.kiosk.running import running
from tests.capture.conftest import PiRig
from tests.counter import change_settings

PARAPH = Path(sys.executable).with_name("paraph")


def ask(connection, path, headers=None, image=None):
    body = None
    if image:
        with Path(image).open("rb") as file:
            boundary, body = encode_multipart({"writer": "00417", "image": FileStorage(file, "slip.png")})
        headers = {"Content-Type": f"multipart/form-data; boundary={boundary}", **(headers or {})}
    connection.request("POST" if image else "GET", path, body, headers or {})
    reply = connection.getresponse()
    return reply.status, reply.read()


def local(address):
    return closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=20))


@contextmanager
def serving():
    """The command itself, and a connection to it."""
    with subprocess.Popen([PARAPH, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            with local(process.stdout.readline().split()[-1]) as connection:
                yield process, connection
        finally:
            process.terminate()


@pytest.fixture
def systemd(monkeypatch):
    """A socket of the test's own, which stands in for systemd's."""
    name = f"paraph-test-{os.urandom(6).hex()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(f"\0{name}")
        listener.settimeout(30)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
        monkeypatch.setenv("WATCHDOG_USEC", "600000")
        monkeypatch.delenv("WATCHDOG_PID", raising=False)
        yield listener


def test_the_command_serves_alone_and_stops_in_good_order(enrolled, files, systemd, run):
    with serving() as (process, connection):
        assert (systemd.recv(99), connection.host) == (b"READY=1", "127.0.0.1")
        assert json.loads(ask(connection, "/api/v1/verify", image=files.genuine)[1])["decision"] == "accept"
        assert run("verify", "00417", files.genuine).exit_code == 0
        connection.request("POST", "/api/v1/verify", headers={"Content-Length": str(2**30)})
        assert connection.getresponse().status == 413
        assert systemd.recv(99) == b"WATCHDOG=1"
        assert "stop it first" in run("serve", "--port", 0).stderr
    assert process.returncode == 0
    assert "ends at record 2" in run("audit", "check").stdout


def test_a_verdict_that_was_given_survives_a_kill(enrolled, files):
    with serving() as (process, connection):
        reply = json.loads(ask(connection, "/api/v1/verify", image=files.genuine)[1])
        process.kill()
    assert enrolled.audit.record(reply["record"]).decision == "accept"


def test_the_command_captures_while_the_service_owns_the_camera(enrolled, customer, run, home, tmp_path, monkeypatch):
    (home / "settings.toml").write_text('[capture]\nsource = "picamera"\ntimeout = 20\n')
    camera = PiRig(tmp_path, monkeypatch)
    # The service needs the real OpenCV, which has a stand-in too.
    shutil.copytree(os.environ["PYTHONPATH"], tmp_path / "standins", ignore=shutil.ignore_patterns("cv2*"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "standins"))
    signature = customer.sign(9)
    camera.lay(np.pad(signature, [(40, 40 + side % 2) for side in signature.shape], constant_values=255) // 6 * 5)
    with serving() as (_, connection):
        assert ask(connection, "/preview.jpg")[0] == 200
        assert "ACCEPT" in run("verify", "00417").output
        assert ask(connection, "/preview.jpg")[0] == 200


def test_a_disk_that_fills_gives_no_accept_and_the_service_recovers(enrolled, files):
    with serving() as (process, connection):
        usual = resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        status, reply = ask(connection, "/api/v1/verify", image=files.genuine)
        assert (status, json.loads(reply)["decision"], ask(connection, "/healthz")[0]) == (503, None, 503)
        assert b"Free some disk space" in ask(connection, "/status")[1]
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, usual)
        assert json.loads(ask(connection, "/api/v1/verify", image=files.genuine)[1])["decision"] == "accept"


def falls_silent(systemd):
    deadline = time.monotonic() + 20
    systemd.settimeout(1)
    with suppress(TimeoutError):
        while time.monotonic() < deadline:
            systemd.recv(99)
    systemd.settimeout(30)
    return time.monotonic() < deadline


@pytest.mark.parametrize("where", ["in a check", "in answering"])
def test_pings_stop_while_the_service_is_stuck(service, camera, systemd, monkeypatch, where):
    monkeypatch.setattr("paraph.kiosk.service.STUCK_SECONDS", 0.1)
    freed, health = threading.Event(), service.health
    camera.unplug()  # which a restart would not mend
    with running(service, 0):
        assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        if where == "in a check":
            threading.Thread(target=service.in_turn, args=[freed.wait]).start()
        else:
            monkeypatch.setattr(service, "health", lambda: freed.wait() and health())
        try:
            assert falls_silent(systemd)
        finally:
            freed.set()
        assert systemd.recv(99) == b"WATCHDOG=1"


@pytest.fixture
def certificate(home, box):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=counter")
    validity = datetime.datetime(2020, 1, 1), datetime.datetime(2099, 1, 1)
    made = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, *validity)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("counter.example")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (home / "tls.pem").write_bytes(made.public_bytes(pem) + secret)
    return home / "tls.pem"


@pytest.mark.parametrize(("files_set", "said"), [("", "needs TLS"), ("tls.pem", "needs a credential")])
def test_listening_wider_needs_tls_and_a_credential(service, certificate, files_set, said):
    change_settings(service.box, "service", listen="127.0.0.1:0", certificate=files_set, key=files_set)
    with pytest.raises(SettingsError, match=said), running(service, 0):
        pass


def test_other_computers_get_nothing_without_tls_and_a_token(service, certificate, token, files):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    change_settings(service.box, "service", listen=f"127.0.0.1:{port}", certificate="tls.pem", key="tls.pem")
    context = ssl.create_default_context(cafile=certificate)
    context.check_hostname = False
    named = {"Host": f"counter.example:{port}"}
    basic = "Basic " + base64.b64encode(token["Authorization"].replace("Bearer ", "any:").encode()).decode()
    outside = http.client.HTTPSConnection("127.0.0.1", port, context=context, timeout=20)
    with closing(outside), running(service, 0) as address:
        for path in ("/", "/status", "/healthz", "/metrics", "/preview.jpg"):
            assert ask(outside, path, named)[0] == 401
        assert ask(outside, "/api/v1/verify", named | {"Content-Length": "9999999"})[0] == 401  # before any body
        assert ask(outside, "/", token | {"Host": "localhost"})[0] == 400
        assert json.loads(ask(outside, "/api/v1/verify", named | token, files.genuine)[1])["decision"] == "accept"
        browsing = named | {"Authorization": basic, "Origin": f"https://counter.example:{port}"}
        assert ask(outside, "/", browsing, files.stranger)[0] == 200
        assert ask(outside, "/", named)[0] == 401  # on a connection that had shown a token
        with local(f"http://127.0.0.1:{port}") as plain, pytest.raises(OSError):
            ask(plain, "/", named | token)
        with local(address) as own:
            assert ask(own, "/")[0] == 200
