import json
import sys


def test_every_row_times_whole_verdicts_and_no_box_is_made(run, home):
    rows = [json.loads(line) for line in run("bench", "--runs", 2, "--method", "strokes", "--json").stdout.splitlines()]
    assert [row["picture"] for row in rows] == ["cropped PNG", "camera frame", "12 MP photo"]
    assert all(row["judged"] == 2 and 0 < row["median_ms"] <= row["slowest_ms"] for row in rows)
    assert rows[0]["enrol_ms"] > 0
    assert 30 < rows[0]["peak_mb"] < rows[2]["peak_mb"]
    assert not home.exists()


def test_a_box_says_why_it_cannot_time_fcb2(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "skl2onnx", None)
    *_, fuzzy, fcb2 = run("bench", "--runs", 1, "--method", "fuzzy", "--method", "fcb2").stdout.splitlines()
    assert fuzzy.startswith("fuzzy    cropped PNG")
    assert fcb2 == "fcb2     not timed: enrolling with it needs the server extra"
