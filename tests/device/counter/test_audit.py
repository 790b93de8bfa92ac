import csv
import hashlib
import io
import json
import time

import pytest

from paraph.device.audit import DAY
from paraph.protocol.records import Record
from tests.counter import execute


@pytest.fixture
def records(box):
    drafts = [Record(writer=writer, decision="reject", score=-4.5) for writer in ("=1+1", "00417", "Zoë", "00417")]
    return [box.audit.append(draft, b"ink") for draft in drafts]


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE records SET body = replace(CAST(body AS TEXT), 'reject\"', 'accept\"') WHERE sequence = 2",
        "UPDATE records SET body = replace(CAST(body AS TEXT), 'reject\"', 'accept\"') WHERE sequence = 4",
        "UPDATE records SET body = 'nonsense' WHERE sequence = 2",
        "UPDATE records SET writer = 'other' WHERE sequence = 2",
        "UPDATE records SET decision = 'accept' WHERE sequence = 2",
        "DELETE FROM records WHERE sequence = 1",
        "DELETE FROM records WHERE sequence = 3",
        "DELETE FROM records WHERE sequence = 4",
        "DELETE FROM records",
        "UPDATE pictures SET png = 'other' WHERE sequence = 3",
    ],
)
def test_check_finds_what_was_altered_or_removed(box, records, run, change):
    intact = run("audit", "check")
    assert (intact.exit_code, records[-1].hash in intact.stdout) == (0, True)
    execute(box, change)
    broken = run("audit", "check", "--json")
    assert (broken.exit_code, json.loads(broken.stdout)["intact"]) == (1, False)


def test_pictures_expire_but_records_wait_for_their_upload(box, records, monkeypatch):
    start = time.time()

    def pruned_after(days):
        monkeypatch.setattr(time, "time", lambda: start + days * DAY)
        box.prune()
        assert box.audit.check()[1] == []
        return list(box.audit.records()), box.audit.picture(records[-1])

    box.audit.mark_uploaded(2)
    assert pruned_after(89) == (records, b"ink")
    assert pruned_after(91) == (records, None)
    assert pruned_after(9000) == (records[2:], None)
    box.audit.mark_uploaded(4)
    assert pruned_after(9001) == ([], None)
    assert box.audit.append(Record()).previous == records[-1].hash


def test_pictures_taken_under_a_clock_set_back_are_not_lost_when_it_is_mended(box, monkeypatch):
    box.prune()
    with monkeypatch.context() as patched:
        patched.setattr(time, "time", lambda: 0.0)
        record = box.audit.append(Record(), b"ink")
    box.prune()
    assert box.audit.picture(record) == b"ink"


def test_the_clock_is_trusted_only_while_it_agrees_with_the_servers(box, monkeypatch, tmp_path):
    monkeypatch.setattr("paraph.device.clock._SYNCHRONISED", tmp_path / "absent")
    assert not box.audit.append(Record()).clock_trusted
    box.clock.compare(time.time() + 3600)
    assert not box.clock.trusted()
    box.clock.compare(time.time())
    assert box.audit.append(Record()).clock_trusted
    monkeypatch.setattr(time, "time", lambda: 0.0)
    assert not box.clock.trusted()


def test_listing_and_its_filters(records, run):
    def listed(*options):
        return [json.loads(line)["sequence"] for line in run("audit", *options, "--json").stdout.splitlines()]

    assert listed() == listed("list", "--since", "2001-01-01", "--decision", "reject") == [1, 2, 3, 4]
    assert listed("list", "--writer", " 00417") == [2, 4]
    assert listed("--last", 2) == [3, 4]
    assert listed("--until", "2001-01-01") == listed("--decision", "accept") == listed("--reference", "x") == []
    assert records[0].id in run("audit").stdout


def test_the_export_stays_text_and_overwrites_nothing(records, run, tmp_path):
    file = tmp_path / "trail.csv"
    assert [run("audit", "export", file).exit_code for _ in range(2)] == [0, 1]
    assert file.read_bytes() == run("audit", "export").stdout_bytes
    rows = list(csv.DictReader(io.StringIO(file.read_text("utf-8-sig"))))
    assert [(row["writer"], row["score"]) for row in rows[:3]] == [
        ("'=1+1", "-4.5"),
        ("'00417", "-4.5"),
        ("Zoë", "-4.5"),
    ]


def test_the_json_export_can_be_checked_without_paraph(records, run):
    lines = run("audit", "export", "--json").stdout_bytes.splitlines()
    hashes = [hashlib.sha256(line).hexdigest() for line in lines]
    assert [json.loads(line)["previous"] for line in lines] == ["0" * 64, *hashes[:-1]]


def test_a_records_picture_can_be_saved(records, run, tmp_path):
    run("audit", "picture", records[0].id, tmp_path / "ink.png")
    assert (tmp_path / "ink.png").read_bytes() == b"ink"
