"""One test for each way in which pairing or sync is refused. Each time, the box keeps working on what it has."""

import datetime
import time
from collections import namedtuple
from types import SimpleNamespace

import msgpack
import pytest
from flask import Response, request

from paraph.device.box import Box
from paraph.device.sync import client, link
from paraph.device.sync.client import pair, sync
from paraph.device.sync.state import sync_state
from paraph.errors import NewerModelError
from paraph.protocol.errors import SyncError
from paraph.protocol.pages import Page
from paraph.protocol.pairing import read_token, written
from paraph.protocol.trust import Signed
from paraph.protocol.wire import packed, unpacked
from paraph.server import accounts, feed, fleet, history, keys, setup, sites, tables
from paraph.server.errors import ConflictError
from paraph.server.running import started
from tests.fleet import add_copies, paired, writers_on_box, writers_on_server
from tests.server.support import checked


@pytest.fixture
def synced(server, counter, model):
    """A box that has 00417, and has yet to hear that 00418 is enrolled."""
    add_copies(server, model, ["00417"])
    sync(counter.database)
    add_copies(server, model, ["00418"])
    return counter


@pytest.fixture
def meddle(monkeypatch):
    """Passes each page, as a Signed, through a function before the box sees it."""

    def meddle(change):
        post = link.Link.post

        def meddling(self, name, body):
            answer = post(self, name, body)
            return packed(change(unpacked(Signed, answer))) if name == "page" else answer

        monkeypatch.setattr(link.Link, "post", meddling)

    return meddle


@pytest.fixture
def refused(server, synced, files):
    def refused(code, *, reported=True):
        before = writers_on_box(synced.database)
        with pytest.raises(SyncError) as raised:
            sync(synced.database)
        fault = sync_state(synced.database).fault
        assert raised.value.code == fault.code == code and fault.remedy
        assert writers_on_box(synced.database) == before
        assert checked(synced, files.genuine).decision == "accept"
        if reported:
            assert fleet.list_devices(server)[0].faults == [fault.message]
            assert history.changes(server)[0].detail == fault.message

    return refused


def resigned(server, **changes):
    return lambda message: server.keys.sign(unpacked(Page, message.body)._replace(**changes))


def test_an_altered_page(meddle, refused):
    meddle(lambda message: message._replace(body=message.body.replace(b"00418", b"00419")))
    refused("altered")


def test_a_page_signed_by_another_key(server, meddle, refused):
    other = keys.new_keys(server.keys.tls)
    meddle(lambda message: other.sign(unpacked(Page, message.body)))
    refused("foreign_key")


def test_a_page_for_another_box(server, meddle, refused):
    meddle(resigned(server, device="another"))
    refused("misdirected")


def test_a_replayed_page(synced, meddle, refused):
    seen = []
    meddle(lambda message: seen.append(message) or seen[0])
    sync(synced.database)
    refused("replayed")


@pytest.mark.parametrize("field", ["epoch", "cursor", "head"])
def test_an_older_page(server, meddle, refused, field):
    meddle(lambda it: resigned(server, position=unpacked(Page, it.body).position._replace(**{field: 0}))(it))
    refused("older")


def test_a_fault_is_cleared_by_the_next_success(server, synced, meddle, refused, monkeypatch):
    meddle(resigned(server, device="another"))
    refused("misdirected")
    monkeypatch.undo()
    sync(synced.database)
    assert sync_state(synced.database).fault is None and fleet.list_devices(server)[0].faults == []


def test_a_server_that_is_down(serving, refused):
    serving.shutdown()
    serving.server_close()
    refused("unreachable", reported=False)


def test_a_revoked_box(server, refused):
    fleet.revoke_device(server, "counter-1")
    refused("revoked", reported=False)


def test_a_server_with_another_certificate_is_never_shown_the_credential(server, app, serving, refused, tmp_path):
    keys.save(keys.new_keys(keys.self_signed("127.0.0.1")), tmp_path)
    serving.ssl_context.load_cert_chain(tmp_path / keys.FILE_NAME)
    heard = []
    app.before_request_funcs[None] = [lambda: heard.append((request.path, request.authorization))]
    refused("certificate", reported=False)
    assert heard == [("/sync/trust", None)]


def test_an_answer_that_is_too_large(app, refused, monkeypatch):
    monkeypatch.setattr(link, "MOST_BYTES", 2**20)
    app.view_functions["boxes.page"] = lambda: Response(bytes(2**20 + 1))
    refused("malformed")


def test_a_page_that_does_not_fit_on_the_disk_leaves_no_trace(server, synced, model, files):
    add_copies(server, model, map(str, range(100)))
    with synced.database.reading() as connection:
        pages = connection.execute("PRAGMA page_count").fetchone()[0]
        connection.execute(f"PRAGMA max_page_count = {pages + 100}")
        with pytest.raises(SyncError, match="full"):
            sync(synced.database)
        assert len(writers_on_box(synced.database)) == 1
        assert checked(synced, files.genuine).decision == "accept"
        assert "full" in fleet.list_devices(server)[0].faults[0]
        connection.execute("PRAGMA max_page_count = 1000000")
    sync(synced.database)
    assert writers_on_box(synced.database) == writers_on_server(server)


def test_a_nearly_full_disk_takes_suspensions_but_no_new_writers(server, synced, model, monkeypatch):
    sync(synced.database)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(total=2**33, free=2**24))
    accounts.suspend(server, "00417")
    assert sync(synced.database).updated == 1
    add_copies(server, model, ["00419"])
    with pytest.raises(SyncError, match="kept for the audit trail"):
        sync(synced.database)


def test_a_newer_box_is_answered_in_the_servers_protocol(synced, monkeypatch):
    monkeypatch.setattr(client, "PROTOCOL", 7)
    monkeypatch.setattr(client, "packed", lambda it: msgpack.packb(msgpack.unpackb(packed(it)) | {"novelty": 1}))
    assert sync(synced.database).updated == 1


def test_an_older_box_ignores_fields_and_kinds_that_it_does_not_know(server, synced, meddle):
    def from_the_future(message):
        fields = msgpack.unpackb(message.body) | {"novelty": [1], "removals": [{"kind": "stamp", "key": "00417"}]}
        fields["accounts"][0]["signers"][0]["colour"] = "blue"
        return server.keys.sign(namedtuple("Page", fields)(**fields))

    meddle(from_the_future)
    assert sync(synced.database)[:2] == (1, 0)


def test_a_box_too_old_for_the_server(refused, monkeypatch):
    monkeypatch.setattr(feed, "OLDEST_PROTOCOL", 2)
    refused("version")


def test_a_server_too_new_for_the_box(server, meddle, refused):
    meddle(resigned(server, protocol=2))
    refused("version")


def test_a_model_from_a_later_release_fails_alone_and_is_never_an_accept(server, synced, model, files):
    later = msgpack.packb(msgpack.unpackb(model.to_bytes()) | {"format": 99})
    with server.changing() as change:
        change.db.execute(tables.signers.update().filter_by(account="00418").values(model=later))
    sync(synced.database)
    with pytest.raises(NewerModelError, match="upgrade"):
        checked(synced, files.genuine, "00418")
    assert checked(synced, files.genuine).decision == "accept"


def test_a_form_from_a_later_release_is_left_out(server, synced, files, caplog):
    sites.add_form(server, SimpleNamespace(name="cheque", to_bytes=lambda: msgpack.packb({"format": 99})))
    sync(synced.database)
    assert checked(synced, files.genuine).decision == "accept" and "'cheque' is left out" in caplog.text


def test_a_token_works_once(on_both, server, serving, box, tmp_path):
    token = fleet.add_device(server, "counter-1")
    assert pair(box.database, token).name == "counter-1"
    with Box(tmp_path / "thief") as other, pytest.raises(SyncError, match="has been used"):
        pair(other.database, token)
    with pytest.raises(SyncError, match="already paired"):
        pair(box.database, token)


def test_a_token_expires(server, serving, box):
    with pytest.raises(SyncError, match="expired"):
        pair(box.database, fleet.add_device(server, "counter-1", hours=1e-9))
    assert sync_state(box.database) is None and fleet.list_devices(server)[0].state == "expired"


def test_a_guessed_token(server, serving, box):
    token = read_token(fleet.add_device(server, "counter-1"))
    with pytest.raises(SyncError, match="token"):
        pair(box.database, written(token._replace(secret=bytes(16))))


def test_a_pairing_whose_answer_was_lost_can_be_tried_again(server, serving, box, monkeypatch):
    token, post = fleet.add_device(server, "counter-1"), link.Link.post
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(link.Link, "post", lambda *given: post(*given) and 1 / 0)
        pair(box.database, token)
    pair(box.database, token)
    assert sync(box.database).updated == 0


def test_a_replacement_box_takes_over_the_name_and_the_old_one_is_shut_out(server, counter, box):
    with pytest.raises(ConflictError, match="--again"):
        fleet.add_device(server, "counter-1")
    token = fleet.add_device(server, "counter-1", again=True)
    sync(counter.database)
    pair(box.database, token)
    with pytest.raises(SyncError, match="revoked"):
        sync(counter.database)


@pytest.mark.parametrize("years", [-8, 8])
def test_tls_works_on_a_box_whose_clock_is_years_wrong(server, serving, box, model, monkeypatch, years):
    """OpenSSL reads the real clock, so it is the server's dates that are moved."""

    class Elsewhen(datetime.datetime):
        now = classmethod(lambda _, zone: datetime.datetime.now(zone) + datetime.timedelta(365 * years))

    monkeypatch.setattr(keys, "datetime", Elsewhen)
    setup.rotate(server)
    serving.ssl_context.load_cert_chain(server.folder / keys.FILE_NAME)
    monkeypatch.setattr(feed, "time", SimpleNamespace(time=lambda: time.time() + years * 365 * 86400))
    add_copies(server, model, ["00417"])
    paired(server, box.database)
    assert sync(box.database).updated == 1
    state = sync_state(box.database)
    assert round((state.server_time - state.synced_at) / 365 / 86400) == years


def test_boxes_follow_new_keys_under_gunicorn_with_several_workers(on_both, server, box, model, run, tmp_path):
    with started(server.home, "--workers", "3"):
        early = fleet.add_device(server, "asleep")
        assert run("pair", "-", input=f"\ufeff{fleet.add_device(server, 'counter-1')}\r\n").exit_code == 0
        for number, keep in enumerate([False, True, False]):
            setup.rotate(server, keep_certificate=keep)
            add_copies(server, model, [str(number)])
            assert all(sync(box.database).updated == updated for updated in (1, 0, 0, 0))
        with Box(tmp_path / "asleep") as asleep:  # its token is three generations old
            pair(asleep.database, early)
            assert sync(asleep.database).updated == 3


def test_a_retired_key_is_no_longer_believed(server, synced, meddle, refused):
    old = server.keys
    setup.rotate(server, keep_certificate=True)
    sync(synced.database)
    meddle(lambda message: old.sign(unpacked(Page, message.body)))
    refused("foreign_key")


def test_commands_on_an_unpaired_box_say_what_to_do(run):
    assert "paraph server add-device" in run("sync").stderr
    assert "not a pairing token" in run("pair", "hello").stderr
