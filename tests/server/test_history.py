import csv
import io
import json
import time
import zipfile

import pytest
from sqlalchemy import func, select

import paraph
from paraph.device import backup
from paraph.device.box import Box
from paraph.device.counter.reviews import Reviews
from paraph.device.sync import link
from paraph.device.sync.client import sync
from paraph.errors import InvalidValueError
from paraph.protocol.records import Record, digest
from paraph.server import accounts, enrolment, fleet, history, intake, retention, tables
from paraph.server.history import DAY, Query
from tests.counter import execute
from tests.server.support import checked


def record(box, count=1, picture=None, **fields):
    with box.database.writing():
        return [
            box.audit.append(Record(**{"writer": "00417", "decision": "reject"} | fields), picture)
            for _ in range(count)
        ]


def held(server, table=tables.records):
    with server.reading() as db:
        return db.scalar(select(func.count()).select_from(table))


def test_records_arrive_once_though_an_answer_is_lost(on_both, server, counter, monkeypatch):
    made, post = record(counter, 450, b"ink"), link.Link.post
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            link.Link, "post", lambda *given: post(*given) and 1 / 0 if given[1] == "records" else post(*given)
        )
        sync(counter.database)
    assert (held(server), counter.audit.backlog()) == (200, 450)
    assert sync(counter.database).uploaded == 450
    assert [entry.record for entry in history.everything(server, Query())] == made[::-1]
    assert held(server, tables.pictures) == 450 and not list(intake.check(server))
    box = fleet.list_devices(server)[0]
    assert (box.state, box.version, box.backlog, box.faults) == ("online", paraph.__version__, 0, [])


@pytest.mark.parametrize(
    ("statement", "flaw"),
    [
        ("DELETE FROM records WHERE sequence = 2", "record 3: The record before it is missing"),
        (
            "UPDATE records SET body = replace(body, '00417', '00418') WHERE sequence = 2",
            "record 3: The record before",
        ),
        ("UPDATE records SET body = x'00ff' WHERE sequence = 3", "record 3: It cannot be read"),
        ("UPDATE pictures SET png = x'00' WHERE sequence = 2", "record 2: Its picture was altered"),
    ],
)
def test_a_trail_altered_on_the_box_is_kept_and_flagged(server, counter, statement, flaw):
    record(counter, 3, b"ink")
    execute(counter, statement)
    sync(counter.database)
    (found,) = intake.check(server)
    assert flaw in found and counter.audit.backlog() == 0
    assert len(history.search(server, Query(flawed="true"))) == 1 and "flaws" in fleet.list_devices(server)[0].faults[0]


def test_a_trail_rewritten_after_it_was_uploaded_is_flagged(server, counter):
    first, _ = record(counter, 2)
    sync(counter.database)
    execute(counter, "DELETE FROM records WHERE sequence = 2")
    execute(counter, "UPDATE chain SET last_sequence = 1, uploaded = 1, last_hash = ?", first.hash)
    record(counter, decision="accept")
    sync(counter.database)
    fleet.acknowledge_flaws(server, "counter-1")
    assert held(server) == 3 and "rewritten" in next(intake.check(server))
    assert fleet.list_devices(server)[0].faults == []


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM records WHERE sequence = 1",
        "DELETE FROM records WHERE sequence = 3",
        "UPDATE records SET decision = 'accept' WHERE sequence = 2",
        "UPDATE records SET body = CAST(replace(body, 'reject', 'accept') AS BLOB) WHERE sequence = 3",
        "UPDATE pictures SET png = x'00'",
    ],
)
def test_a_trail_altered_on_the_server_fails_its_check(server, counter, command, statement):
    record(counter, 3, b"ink")
    sync(counter.database)
    assert command("check").exit_code == 0
    with server.changing() as change:
        change.db.exec_driver_sql(statement)
    result = command("check")
    assert result.exit_code == 1 and "the server" in result.stdout


def test_a_box_restored_from_its_backup_loses_and_doubles_nothing(server, counter, tmp_path):
    record(counter, 2)
    backup.back_up(counter.home, tmp_path / "box.zip")
    record(counter, 3)
    sync(counter.database)
    (tmp_path / "spare").mkdir()
    backup.restore(tmp_path / "spare", tmp_path / "box.zip")
    with Box(tmp_path / "spare") as spare:
        record(spare)
        sync(spare.database)
    assert held(server) == 2 + 3 + 2 and not list(intake.check(server))


def test_the_history_is_searched_and_exported(on_both, server, counter, command, monkeypatch):
    record(counter, writer="=1+1", clerk="clerk1", reference="T-9")
    with monkeypatch.context() as patch:
        patch.setattr("paraph.device.audit.timestamp", lambda: "2019-02-03T23:59:59.500+00:00")
        (old,) = record(counter, decision="accept")
    sync(counter.database)

    def found(**query):
        return [entry.record.sequence for entry in history.search(server, Query(**query))]

    assert found(clerk="clerk1") == found(reference="T-9") == found(writer=" =1+1") == [1]
    assert found(decision="accept", box="counter-1") == found(reference=old.id) == [2]
    assert found(since="2019-02-03", until="2019-02-03") == [2] and found(until="2019-02-02") == found(box="x") == []
    with pytest.raises(InvalidValueError, match="YYYY-MM-DD"):
        found(since="03/02/2019")
    rows = list(csv.DictReader(io.StringIO(command("history", "--csv").stdout_bytes.decode("utf-8-sig"))))
    assert [(row["box"], row["writer"]) for row in rows] == [("counter-1", "'00417"), ("counter-1", "'=1+1")]


def test_the_evidence_holds_the_model_that_judged_though_it_has_been_replaced(
    on_both, server, counter, command, files, tmp_path
):
    judge = enrolment.enrol(server, "00417", files.specimens)
    sync(counter.database)
    disputed = checked(counter, files.copy)
    Reviews(counter).resolve(disputed, approve=True, clerk="clerk1", note="Saw the passport", via="page")
    sync(counter.database)
    enrolment.enrol(server, "00417", [files.genuine], mode="add")

    assert command("evidence", disputed.id, tmp_path / "e.zip").exit_code == 0
    with zipfile.ZipFile(tmp_path / "e.zip") as archive:
        summary = json.loads(archive.read("summary.json"))
        assert archive.read("model.msgpack") == judge.to_bytes()
        assert digest(archive.read("record.json")) == disputed.hash
        assert digest(archive.read("picture.png")) == disputed.ink_hash
    assert summary["model_matches_record"] and summary["sequels"][0]["note"] == "Saw the passport"
    assert history.changes(server)[0].action == "exported evidence"

    accounts.erase(server, "00417")
    with zipfile.ZipFile(io.BytesIO(history.evidence_file(server, disputed.id))) as archive:
        assert json.loads(archive.read("summary.json"))["missing"] == ["picture.png", "model.msgpack"]


def test_retention_spares_what_is_under_a_legal_hold(on_both, server, counter):
    for writer in ("1", "held", "2", "3"):
        record(counter, picture=b"ink", writer=writer)
    sync(counter.database)
    accounts.hold(server, "held", "case 12")

    def left(days):
        retention.prune(server, time.time() + days * DAY)
        return held(server), held(server, tables.pictures)

    assert [left(179), left(181), left(2556)] == [(4, 4), (4, 1), (1, 1)]
    record(counter)
    sync(counter.database)
    assert not list(intake.check(server))
    accounts.release(server, "held")
    assert left(2556) == (0, 0)
