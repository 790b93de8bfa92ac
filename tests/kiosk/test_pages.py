import io
import re
from pathlib import Path

import pytest

from paraph.device.clerks import Clerks, hash_pin
from paraph.device.proposals import Proposals
from paraph.handwriting import Writer
from tests.counter import PIN, pretend_paired
from tests.support import encoded


def upload(data):
    return io.BytesIO(data if isinstance(data, bytes) else Path(data).read_bytes()), "slip.png"


def test_no_specimen_or_score_without_signing_in(client, clerk, files, box):
    shown = client.post("/", data={"writer": "00417", "image": upload(files.copy)})
    (record,) = box.audit.records()
    assert "Review now" in shown.text
    assert f"{record.score:.2f}" not in shown.text
    review = f"/reviews/{record.id}"
    for path in ("/reviews", review, f"{review}/comparison.png", f"{review}/specimen-0.png", "/enrol"):
        assert client.get(path).location.startswith("/sign-in")
        reply = clerk.get(path)
        assert (reply.status_code, reply.headers["Cache-Control"]) == (200, "no-store")
    assert f"{record.score:.2f}" in clerk.get(review).text
    client.post(review, data={"action": "approve", "note": "x"})
    assert list(box.audit.records()) == [record]


@pytest.mark.parametrize("ending", ["signed out", "idle", "new PIN", "removed"])
def test_a_session_really_ends(clerk, service, ending):
    key = clerk.get_cookie("paraph_clerk").value
    match ending:
        case "signed out":
            clerk.post("/sign-out")
        case "idle":
            service.sessions.find(key).seen -= 299
            clerk.get("/notices")
            clerk.get("/preview.jpg")
            service.sessions.find(key).seen -= 2
        case "new PIN":
            Clerks(service.box.database).put("clerk1", hash_pin("9999"), "local")
        case "removed":
            Clerks(service.box.database).drop("clerk1", "local")
    clerk.set_cookie("paraph_clerk", key)
    assert clerk.get("/reviews").status_code == 303


@pytest.mark.parametrize("then", ["//evil.example", "https://evil.example", "/\\evil.example"])
def test_signing_in_leads_nowhere_else(client, then):
    assert client.post("/sign-in", query_string={"then": then}, data={"name": "clerk1", "pin": PIN}).location == "/"


def test_what_users_type_stays_text(client):
    reply = client.post("/", data={"writer": "<script>x</script>"})
    assert "&lt;script&gt;x" in reply.text
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


@pytest.fixture
def gathered(clerk, camera):
    """Specimens of a newcomer, with a duplicate and a blank among them."""
    pictures = [encoded(Writer(7).sign(occasion)) for occasion in (1, 2, 3, 4, 5, 6, 7, 1)]
    shown = clerk.post("/enrol", data={"writer": "7", "image": list(map(upload, pictures))}, follow_redirects=True)
    assert "7 usable specimens" in shown.text
    assert "duplicate" in shown.text
    assert "Not used" in clerk.post("/enrol", data={"writer": "7"}, follow_redirects=True).text
    clerk.post("/enrol", data={"writer": "7", "action": "drop-0"})


def test_a_box_alone_enrols_at_once(gathered, clerk, box):
    assert "7 is enrolled" in clerk.post("/enrol", data={"writer": "7", "action": "confirm"}).text
    (record,), (writer,) = box.audit.records(), box.signers("7")
    assert (record.kind, record.clerk, record.model_version, writer.specimens) == (
        "enrolment",
        "clerk1",
        writer.version,
        6,
    )


def test_a_paired_box_accepts_nothing_until_an_officer_approves(gathered, clerk, box, post):
    pretend_paired(box)
    assert "goes to an officer" in clerk.post("/enrol", data={"writer": "7", "action": "confirm"}).text
    (proposal,) = Proposals(box.database).waiting()
    assert (proposal.writer, proposal.clerk, len(proposal.pictures)) == ("7", "clerk1", 6)
    assert post(encoded(Writer(7).sign(9)), writer="7").json["reasons"][0]["code"] == "awaiting_approval"


def test_a_clerk_cannot_replace_a_customer_or_mix_two(gathered, clerk, box, files):
    assert "already enrolled" in clerk.post("/enrol", data={"writer": "00417", "image": upload(files.stranger)}).text
    clerk.post("/enrol", data={"writer": "8", "action": "confirm"})
    assert [writer.id for writer in box.store.writers()] == ["00417"]


def test_status_and_metrics_count_verdicts_and_name_no_customer(client, post, files):
    for file in (files.genuine, files.stranger, files.stranger, b"junk"):
        post(file, reference="T-99")
    status, metrics, health = (client.get(path).text for path in ("/status", "/metrics", "/healthz"))
    assert "1 accept" in status
    assert "2 reject" in status
    for line in ('_total{decision="reject"} 2', '_total{decision="error"} 1', '{le="+Inf"} 3', "paraph_writers 1"):
        assert f"{line}\n" in metrics
    assert all(re.fullmatch(r'# .*|paraph_\w+(\{\w+="[^"]+"\})? [-+\d.e]+', line) for line in metrics.splitlines())
    assert not re.search(r"\b00417\b|T-99", status + metrics + health)


def test_faults_are_stated_with_their_remedies(client, service, camera, monkeypatch, tmp_path):
    (tmp_path / "temp").write_text("83500\n")
    monkeypatch.setattr("paraph.device.health._THERMOMETER", tmp_path / "temp")
    monkeypatch.setattr("paraph.device.health._LOW_DISK", 2**62)
    pretend_paired(service.box, hours_ago=5)
    camera.unplug()
    service.check_source()
    assert {"unplugged", "sync_late", "disk_low", "hot"} <= set(client.get("/healthz").json["faults"])
    status = client.get("/status").text
    for remedy in ("Check its cable", "paraph sync", "Free some space", "fit a fan"):
        assert remedy in status
    assert "not synced for 5 hours" in client.get("/").text
    camera.mend()
    service.keep_house()
    assert "unplugged" not in client.get("/healthz").json["faults"]
