"""A real box against a real server, when all goes well."""

import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from paraph.device.box import Box
from paraph.device.clerks import Clerks, SignInError
from paraph.device.sync import client, link
from paraph.device.sync.client import sync
from paraph.device.sync.loop import SyncLoop, pause
from paraph.device.sync.state import sync_state
from paraph.errors import SuspendedWriterError, UnknownWriterError
from paraph.evaluation.photographs import blank_slip
from paraph.imaging.forms import Form
from paraph.protocol.pages import ACCOUNT
from paraph.server import accounts, enrolment, feed, fleet, sites, staff
from paraph.server.core import Server
from tests.fleet import add_copies, writers_on_box, writers_on_server
from tests.server.support import checked, lingers, signings


def ids(box):
    return sorted({writer.id for writer in box.store.writers()})


def test_a_writer_enrolled_centrally_is_checked_at_a_counter_with_no_network(on_both, server, serving, counter, files):
    enrolment.enrol(server, "00417", files.specimens)
    assert sync(counter.database).updated == 1
    serving.shutdown()
    assert [checked(counter, file).decision for file in (files.genuine, files.stranger)] == ["accept", "reject"]
    assert counter.signers("00417")[0].origin == "central"


def test_only_what_changed_is_sent(on_both, server, counter, model):
    add_copies(server, model, map(str, range(400)))
    assert sync(counter.database).updated == 400
    assert sync(counter.database).updated == 0
    accounts.suspend(server, "7")
    assert sync(counter.database).updated == 1
    assert writers_on_box(counter.database) == writers_on_server(server)


def test_nothing_to_sync_is_one_small_request(server, counter, model, monkeypatch):
    add_copies(server, model, ["1"])
    sync(counter.database)
    sizes, post = [], link.Link.post
    monkeypatch.setattr(
        link.Link, "post", lambda *given: sizes.append(len(given[2] + (answer := post(*given)))) or answer
    )
    sync(counter.database)
    assert len(sizes) == 1 and sizes[0] < 550  # the headers take another 350 bytes


def test_a_suspension_travels_and_so_does_its_end(on_both, server, counter, model, files, run):
    add_copies(server, model, ["00417"])
    accounts.suspend(server, "00417")
    sync(counter.database)
    with pytest.raises(SuspendedWriterError):
        checked(counter, files.genuine)
    refused = run("verify", "00417", files.genuine, "--home", counter.home)
    assert refused.exit_code == 1 and "suspended" in refused.output
    accounts.suspend(server, "00417", False)
    sync(counter.database)
    assert checked(counter, files.genuine).decision == "accept"


def test_erased_data_leaves_the_files_of_box_and_server(server, counter, files):
    packed = enrolment.enrol(server, "00417", files.specimens).to_bytes()
    sync(counter.database)
    picture = counter.audit.picture(checked(counter, files.genuine))
    sync(counter.database)
    secrets = [(packed, counter.home), (picture, counter.home), (packed, server.home), (picture, server.home)]
    secrets.append((signings(4, [1])[0].data, server.home))
    assert all(lingers(*secret) for secret in secrets)
    accounts.erase(server, "00417")
    assert sync(counter.database).dropped == 1
    assert not any(lingers(*secret) for secret in secrets)
    with pytest.raises(UnknownWriterError):
        counter.verify("00417", files.genuine)


def test_a_box_has_only_the_writers_of_its_groups(on_both, server, new_box, model):
    for name in ("north", "south"):
        sites.add_group(server, name)
        add_copies(server, model, [name], name)
    north, both = new_box("one", ["north"]), new_box("two", ["north", "south"])

    def held():
        return [sync(box.database) and ids(box) for box in (north, both)]

    assert held() == [["north"], ["north", "south"]]
    accounts.move(server, "north", ["south"])
    assert held() == [[], ["north", "south"]]
    fleet.move_device(server, "one", ["south"])
    fleet.move_device(server, "two", ["default"])
    assert held() == [["north", "south"], []]


def test_a_new_box_is_not_told_who_was_erased(server, counter, model, monkeypatch):
    add_copies(server, model, ["kept", "erased"])
    accounts.erase(server, "erased")
    answers, post = [], link.Link.post
    monkeypatch.setattr(link.Link, "post", lambda *given: answers.append(post(*given)) or answers[-1])
    sync(counter.database)
    assert b"kept" in answers[0] and b"erased" not in b"".join(answers)


def test_pages_end_between_items_whatever_their_size(on_both, server, new_box, model, monkeypatch):
    groups = ["default", "north", "south"]
    for name in groups[1:]:
        sites.add_group(server, name)
    add_copies(server, model, map(str, range(7)))
    for number in range(7):
        accounts.move(server, str(number), groups)
        accounts.move(server, str(number), [groups[number % 3]])
    for number, (items, size) in enumerate([(1, 2**20), (2, 2**20), (100, 1)]):
        monkeypatch.setattr(feed, "_PAGE_ITEMS", items)
        monkeypatch.setattr(feed, "PAGE_BYTES", size)
        box = new_box(f"box-{number}", groups)
        assert sync(box.database)[:2] == (7, 0)


def test_clerks_forms_and_the_risk_policy_are_synced(on_both, server, new_box):
    sites.add_group(server, "north")
    box = new_box("one", ["default", "north"])
    staff.add_user(server, "clerk1", "clerk", pin="482915")
    blank, zone = blank_slip()
    sites.add_form(server, Form.register("slip", blank, (zone.left, zone.top, zone.width, zone.height)))
    sites.set_risk(server, "lenient")
    sync(box.database)
    assert Clerks(box.database).sign_in("clerk1", "482915").origin == "central"
    assert ([form.name for form in box.store.forms()], box.risk) == (["slip"], "lenient")

    staff.change_user(server, "clerk1", pin="")
    sites.remove_form(server, "slip")
    sites.set_risk(server, "strict", "north")
    sync(box.database)
    with pytest.raises(SignInError):
        Clerks(box.database).sign_in("clerk1", "482915")
    assert (box.store.forms(), box.risk) == ([], "strict")


def test_a_central_writer_wins_over_a_local_one_visibly(server, counter, model, files, run):
    counter.enrol("00417", signings(5))
    add_copies(server, model, ["00417"])
    assert "00417 is overridden" in run("sync", "--home", counter.home).stderr
    assert checked(counter, files.stranger).decision == "reject"
    assert "overridden" in run("writers", "--home", counter.home).stdout
    assert "overridden" in fleet.list_devices(server)[0].faults[0]

    sites.add_group(server, "north")
    accounts.move(server, "00417", ["north"])
    sync(counter.database)
    with pytest.raises(SuspendedWriterError):  # the local one does not come back to life
        counter.verify("00417", files.stranger)


def test_a_verification_says_which_signer_matched(server, counter, files):
    enrolment.enrol(server, "00417", files.specimens, signer="first")
    enrolment.enrol(server, "00417", signings(5, range(2, 10)), signer="second")
    sync(counter.database)
    assert [checked(counter, file).signer for file in (files.genuine, files.stranger)] == ["first", "second"]
    both = checked(counter, files.genuine).accept_from
    accounts.suspend(server, "00417", signer="second")
    sync(counter.database)
    assert checked(counter, files.stranger).decision == "reject"
    assert checked(counter, files.genuine).accept_from < both


def test_an_fcb2_model_is_trained_on_the_server_and_runs_on_the_box(server, counter, files):
    model = enrolment.enrol(server, "00417", files.specimens, method="fcb2")
    sync(counter.database)
    assert model.styles[0].parameters["onnx"] in counter.store.model(counter.signers("00417")[0])
    assert checked(counter, files.genuine).score > checked(counter, files.stranger).score


def test_a_sync_that_was_cut_short_goes_on_where_it_stopped(server, counter, model):
    add_copies(server, model, map(str, range(500)))
    with pytest.raises(client.StoppedError):
        sync(counter.database, stopping=lambda: True)
    held = len(ids(counter))
    assert 0 < held < 500 and sync_state(counter.database).synced_at is None
    assert sync(counter.database).updated == 500 - held


def test_a_box_keeps_its_writers_while_it_syncs_afresh(server, counter, model):
    add_copies(server, model, map(str, range(400)))
    sync(counter.database)
    fleet.resync(server)
    counts = []
    sync(counter.database, stopping=lambda: counts.append(len(ids(counter))))
    assert len(counts) > 1 and set(counts) == {400}


def test_no_change_is_skipped_when_a_slow_commit_is_overtaken(on_both, server, counter, model):
    """The second writer is another process, as far as the database can tell."""
    add_copies(server, model, ["slow", "quick"])
    sync(counter.database)
    with Server(server.home) as other, ThreadPoolExecutor(1) as pool:
        with server.changing() as slow:
            slow.db.exec_driver_sql("UPDATE accounts SET suspended = true WHERE id = 'slow'")
            slow.share(ACCOUNT, "slow")
            quick = pool.submit(accounts.suspend, other, "quick")
            time.sleep(0.3)
            assert not quick.done()
        quick.result()
    sync(counter.database)
    assert [writer.suspended for writer in counter.store.writers()] == [True, True]


def test_no_change_is_skipped_when_many_commit_during_syncs(on_both, server, counter, model):
    add_copies(server, model, map(str, range(60)))

    def suspend(first):
        with Server(server.home) as own:
            for number in range(first, 60, 4):
                accounts.suspend(own, str(number))

    with ThreadPoolExecutor(4) as pool:
        officers = [pool.submit(suspend, first) for first in range(4)]
        while not all(officer.done() for officer in officers):
            sync(counter.database)
    sync(counter.database)
    assert [writer.suspended for writer in counter.store.writers()] == [True] * 60


def test_two_processes_may_sync_one_box_at_once(server, counter, model):
    add_copies(server, model, map(str, range(600)))
    with Box(counter.home) as other, ThreadPoolExecutor(2) as pool:
        assert sum(outcome.updated for outcome in pool.map(sync, [counter.database, other.database])) == 600
    assert writers_on_box(counter.database) == writers_on_server(server)


def test_a_box_put_back_from_a_copy_catches_up(server, counter, model, tmp_path):
    add_copies(server, model, ["1", "2"])
    sync(counter.database)
    counter.database.close()
    shutil.copytree(counter.home, tmp_path / "copy")
    accounts.erase(server, "1")
    sync(counter.database)
    with Box(tmp_path / "copy") as older:
        sync(older.database)
        assert ids(older) == ["2"]


def test_the_loop_syncs_when_woken_and_reports_the_boxs_faults(server, counter, model):
    asked = threading.Semaphore(0)

    def health():
        asked.release()
        return ["The camera is unplugged."]

    with SyncLoop(counter.database, 3600, health) as loop:
        while not sync_state(counter.database).synced_at:
            time.sleep(0.01)
        add_copies(server, model, ["1"])
        loop.wake()
        assert all(asked.acquire(timeout=20) for _ in range(3))  # two polls, and the news after the change
    assert ids(counter) == ["1"]
    assert fleet.list_devices(server)[0].faults == ["The camera is unplugged."]


def test_pauses_grow_after_failures_and_differ_between_boxes():
    assert all(48 <= pause(60, 0) <= 72 for _ in range(50))
    for failures, longest in ((1, 5), (2, 10), (5, 80), (10**6, 600)):
        pauses = {pause(60, failures) for _ in range(50)}
        assert len(pauses) == 50 and all(longest / 2 <= seconds <= longest for seconds in pauses)


def test_a_box_that_leaves_a_large_group_drops_it_a_little_at_a_time(server, counter, model):
    add_copies(server, model, map(str, range(400)))
    sync(counter.database)
    sites.add_group(server, "north")
    fleet.move_device(server, "counter-1", ["north"])
    counts = []
    assert sync(counter.database, stopping=lambda: counts.append(len(ids(counter)))).dropped == 400
    assert counts == [240, 80, 0]


def test_an_erasure_that_a_reader_held_up_is_finished_by_the_next_sync(server, counter, model):
    add_copies(server, model, ["00417"])
    sync(counter.database)
    accounts.erase(server, "00417")
    with Box(counter.home) as other, other.database.reading() as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM writers").fetchone()
        sync(counter.database)
        assert lingers(model.to_bytes(), counter.home)
    sync(counter.database)
    assert not lingers(model.to_bytes(), counter.home)
