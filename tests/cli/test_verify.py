import json
from pathlib import Path

import pytest

import paraph
from paraph.capture.fake import FakeSource
from tests.counter import break_the_trail, enrolled  # noqa: F401

pytestmark = pytest.mark.usefixtures("enrolled")


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(("name", "code"), [("genuine", 0), ("copy", 3), ("stranger", 4), ("blank", 5)])
def test_the_exit_code_is_the_decision(run, files, name, code):
    assert run("verify", "00417", getattr(files, name)).exit_code == code


def test_each_file_gets_the_librarys_verdict_and_a_record(run, files, model, box):
    batch = [files.stranger] * 3 + [files.genuine, files.genuine, files.copy, files.blank]
    result = run("verify", "00417", *batch, "--json")
    for file, line, record in zip(batch, lines(result), box.audit.records(), strict=True):
        expected = {"file": file, "writer": "00417", "record": record.id} | paraph.verify(model, file).to_dict()
        assert expected.items() <= line.items()
    assert result.exit_code == 5


def test_it_goes_on_past_a_bad_file(run, files):
    result = run("verify", "00417", "absent.png", files.genuine, "--json")
    assert ([line["decision"] for line in lines(result)], result.exit_code) == ([None, "accept"], 1)
    assert "absent.png" in result.stderr


def test_an_unknown_writer_is_said_once(run, files):
    result = run("verify", "417", files.genuine, files.copy)
    assert (result.exit_code, result.stderr.count("No writer")) == (1, 1)


def test_no_record_means_no_accept(run, files, box):
    break_the_trail(box)
    result = run("verify", "00417", files.genuine)
    assert (result.exit_code, result.stdout) == (1, "")


def test_a_capture_is_under_the_counters_rules(run, files, monkeypatch):
    assert "[capture]" in run("verify", "00417").stderr
    monkeypatch.setattr("paraph.capture.source.open_source", lambda *_: FakeSource(files.genuine))
    assert [run("verify", "00417").exit_code for _ in range(2)] == [0, 3]


def test_the_explanation_is_a_private_picture(run, files, tmp_path):
    run("verify", "00417", files.stranger, "--explain", tmp_path / "why.png")
    assert Path(tmp_path / "why.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "why.png").stat().st_mode & 0o077 == 0
