"""The commands that an operator sets the server up with, and the server as a process."""

import json
import socket
import ssl
import subprocess
import sys
import urllib.request

import pytest
from PIL import Image

from paraph.device.sync.client import sync
from paraph.evaluation.photographs import blank_slip
from paraph.protocol.pairing import address_of
from paraph.server import keys, running
from paraph.server.errors import SetupError
from tests.fleet import add_copies


def test_each_list_shows_what_the_commands_made(on_both, server, command, model, tmp_path):
    Image.fromarray(blank_slip()[0]).save(tmp_path / "blank.png")
    add_copies(server, model, ["00417"])
    for line in (
        *("group add north", "group add spare", "group remove spare", "policy strict --group north"),
        *("add-device c1", "move-device c1 north", "revoke-device c1", "move 00417 north"),
        *("suspend 00417", "reinstate 00417", "hold add 00417 case-12", "hold add 1 case-13", "hold release 1"),
        *("user add u1 --role clerk", "user change u1 --role officer --group north --pin", "user reset u1"),
        *("user remove admin", "token add till --role auditor", "rotate", "prune"),
        f"form add slip {tmp_path}/blank.png --zone 0.1,0.2,0.8,0.6",
    ):
        assert command(*line.split(), input="482915\n").exit_code == (line == "user remove admin"), line
    for listing, expected in {
        "group list": {"name": "north", "risk": "strict", "writers": 1, "boxes": 1},
        "devices": {"state": "revoked", "groups": ["north"]},
        "writers": {"suspended": False, "hold": "case-12", "groups": ["north"]},
        "user list": {"role": "officer", "has_pin": True, "groups": ["north"]},
        "token list": {"name": "till"},
        "form list": {"form": "slip"},
        "hold list": {"writer": "00417"},
        "changes": {"action": "set up the server"},
    }.items():
        assert json.loads(command(*listing.split(), "--json").stdout.splitlines()[-1]).items() >= expected.items()
        assert command(*listing.split()).stdout.strip()
    assert "still has" in command("group", "remove", "north").stderr
    assert "PIN is from" in command("user", "change", "u1", "--pin", input="").stderr


def test_without_a_server_the_commands_say_to_make_one(run):
    assert "paraph server init" in run("server", "writers").stderr


def test_a_certificate_of_ones_own_is_served_and_boxes_follow(server, box, command, run, tmp_path):
    for name in ("own", "other"):
        (tmp_path / name).write_bytes(keys.self_signed("127.0.0.1"))
    assert "is not the key" in command("rotate", "--certificate", tmp_path / "own", "--key", tmp_path / "other").stderr
    with running.started(server.home):
        token = command("add-device", "counter-1").stdout
        assert len(token.split()) == 1 and run("pair", token).exit_code == 0
        command("rotate", "--certificate", tmp_path / "own", "--key", tmp_path / "own")
        direct = urllib.request.ProxyHandler({})
        strict = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=tmp_path / "own"))
        with urllib.request.build_opener(direct, strict).open(f"{server.url}/healthz") as answer:
            assert answer.read() == b"ok\n"
        assert sync(box.database).updated == 0


def test_a_port_in_use_is_named(server):
    with socket.create_server(address_of(server.url)), pytest.raises(SetupError, match=r"cannot listen on .* in use"):
        running.serve(str(server.home))


def test_a_loopback_url_is_served_on_loopback_only():
    urls = "https://127.0.0.1:1", "https://localhost:1", "https://[::1]:1", "https://paraph.example.org"
    assert [running._listening_address(url, "") for url in urls] == [
        ("127.0.0.1", 1),
        ("127.0.0.1", 1),
        ("::1", 1),
        ("0.0.0.0", 443),
    ]


def test_a_peer_that_falls_silent_is_given_up(server, monkeypatch):
    monkeypatch.setattr(running, "_SILENCE", 0.05)
    ours, theirs = socket.socketpair()
    context = running._context(server.folder / keys.FILE_NAME, 1)
    with theirs, context.wrap_socket(ours, server_side=True, do_handshake_on_connect=False) as link:
        with pytest.raises(TimeoutError):
            link.do_handshake()
        link.setblocking(True)
        assert link.gettimeout() == 0.05


def test_a_box_syncs_without_the_servers_libraries_or_the_imaging_ones():
    check = "import sys, paraph.device.sync.client; assert not {'sqlalchemy', 'sklearn', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
