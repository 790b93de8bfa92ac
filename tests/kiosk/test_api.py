import hashlib
import io

import numpy as np
import pytest

import paraph
from paraph.device.tokens import Tokens
from paraph.kiosk.app import create_app
from tests.counter import break_the_trail, change_settings, execute, pretend_paired
from tests.support import encoded


@pytest.mark.parametrize("name", ["genuine", "copy", "stranger", "blank"])
def test_anyone_gets_the_decision_and_its_first_reason_and_no_more(post, files, model, box, name):
    verdict, reply = paraph.verify(model, getattr(files, name)).to_dict(), post(getattr(files, name)).json
    (record,) = box.audit.records()
    told = {"decision": verdict["decision"], "reasons": verdict["reasons"][:1], "record": record.id}
    assert reply == told | {"writer": "00417", "signer": ""}


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "BMP", "PDF"])
def test_a_large_upload_is_judged_and_hashed_as_the_file_is(post, model, token, customer, kind):
    scan = encoded(np.pad(customer.sign(9), 500, constant_values=255), kind)
    reply = post(scan, headers=token).json
    assert (reply["score"], reply["picture_hash"]) == (
        paraph.verify(model, scan).score,
        hashlib.sha256(scan).hexdigest(),
    )


def test_a_token_gets_the_score_until_it_is_revoked(post, files, model, token, box):
    reply = post(files.stranger, headers=token, clerk="clerk7", reference="T-1").json
    assert paraph.verify(model, files.stranger).to_dict().items() <= reply.items()
    assert (reply["clerk"], reply["reference"]) == ("clerk7 (token till)", "T-1")
    Tokens(box.database).remove("till")
    assert post(files.genuine, headers=token).status_code == 401


def test_without_a_token_the_risk_level_can_only_be_stricter(post, files, token, box):
    assert "stricter" in post(files.genuine, risk="lenient").json["error"]
    assert box.audit.record(post(files.genuine, risk="Strict").json["record"]).risk == "strict"
    assert post(files.genuine, risk="lenient", headers=token).json["risk"] == "lenient"
    pretend_paired(box, risk="strict")
    assert post(files.genuine, risk="standard").status_code == 400


def test_a_retry_is_safe_by_header_or_field(post, files, box):
    first = post(files.genuine, headers={"Idempotency-Key": "k1"}).json
    assert (first["decision"], post(files.genuine, key="k1").json) == ("accept", first)
    assert len(list(box.audit.records())) == 1
    assert post(files.stranger, key="k1").status_code == 409
    assert post(files.genuine, key="k2").json["reasons"][0]["code"] == "presented_again"


def test_it_captures_when_asked_and_not_again_for_a_retry(post, files, camera):
    camera.show(files.genuine)
    assert [post(None, capture="true", key="k").json["decision"] for _ in range(2)] == ["accept"] * 2
    assert camera.captures == 1
    camera.stall()
    reply = post(None, capture="true")
    assert (reply.status_code, reply.json["reasons"][0]["code"]) == (503, "stalled")


@pytest.mark.parametrize(
    ("image", "fields", "status", "said"),
    [
        (b"", {}, 400, "empty"),
        (b"not a picture", {}, 400, "slip.png cannot be read"),
        (None, {}, 400, "either a file"),
        (b"x", {"writer": "417"}, 404, "No writer"),
        (b"x", {"writer": ""}, 400, "writer cannot be empty"),
        (b"x", {"writer": "x" * 9999}, 400, "at most 128"),
        (b"x", {"writer": ["00417", "1"]}, 400, "more than once"),
        (b"x", {"risc": "strict"}, 400, "no field 'risc'"),
        (b"x", {"risk": "wild"}, 400, "no risk level"),
        (b"x", {"clerk": "clerk1"}, 400, "no field 'clerk'"),
        (b"x", {"reference": "a\nb"}, 400, "one line"),
        (b"x", {"page": "²"}, 400, "whole number"),
        (b"x", {"zone": "1,2"}, 400, "four numbers"),
    ],
)
def test_bad_input_is_named_and_recorded(post, box, image, fields, status, said):
    reply = post(image, **fields)
    assert (reply.status_code, reply.json["decision"]) == (status, None)
    assert said in reply.json["error"]
    assert [record.id for record in box.audit.records()] == [reply.json["record"]]


def test_a_suspended_writer_is_refused_as_such(post, files, box):
    execute(box, "UPDATE writers SET suspended = 1")
    reply = post(files.genuine)
    assert (reply.status_code, reply.json["reasons"][0]["code"]) == (403, "suspended")


def test_no_record_means_no_accept_and_failed_health(post, files, box, client):
    break_the_trail(box)
    reply = post(files.genuine)
    assert (reply.status_code, reply.json["decision"], client.get("/healthz").status_code) == (503, None, 503)
    execute(box, "DROP TRIGGER full")
    assert (post(files.genuine).json["decision"], client.get("/healthz").status_code) == ("accept", 200)


def test_an_unforeseen_error_is_no_accept(post, files, box, monkeypatch):
    monkeypatch.setattr(box, "verify", lambda *_, **__: 1 / 0)
    reply = post(files.genuine)
    assert (reply.status_code, box.audit.record(reply.json["record"]).decision) == (500, "error")


def test_fetching_and_resolving_a_review_need_a_token(post, files, client, token):
    address = f"/api/v1/reviews/{post(files.copy).json['record']}"
    decision = {"decision": "approve", "note": "Photo ID seen"}
    for path in ("/api/v1/reviews", address, f"{address}/comparison.png"):
        assert (client.get(path).status_code, client.get(path, headers=token).status_code) == (401, 200)
    assert client.post(address, data=decision).status_code == 401
    assert len(client.get("/api/v1/reviews", headers=token).json["reviews"]) == 1
    reply = client.post(address, data=decision, headers=token).json
    assert (reply["decision"], reply["resolution"]["decision"]) == ("review", "approved")
    assert client.post(address, data=decision | {"decision": "decline"}, headers=token).status_code == 409
    assert client.get("/api/v1/reviews/nothing", headers=token).status_code == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "evil.example"}, 400),
        ({"Host": "127.0.0.1.evil.example:80"}, 400),
        ({"Origin": "http://evil.example"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(post, client, files, box, headers, status):
    assert post(files.genuine, headers=headers).status_code == client.get("/", headers=headers).status_code == status
    assert not list(box.audit.records())


def test_limits_on_size_and_rate(service):
    change_settings(service.box, "service", most_megabytes=1, most_per_second=1)
    client = create_app(service).test_client()
    with io.BytesIO(bytes(2**20 + 1)) as body:
        reply = client.post("/api/v1/verify", data=body, content_type="multipart/form-data; boundary=x")
    assert (reply.status_code, "1 MB" in reply.json["error"]) == (413, True)
    replies = [client.post("/api/v1/verify") for _ in range(30)]
    assert (replies[0].status_code, replies[-1].status_code, replies[-1].headers["Retry-After"]) == (400, 429, "1")
    assert client.get("/healthz").status_code == 200
