import base64
import io
import re
import zipfile

from paraph.device.sync.client import sync
from paraph.server import sites
from tests.fleet import add_copies
from tests.server.support import checked, uploads


def test_the_description_has_exactly_the_routes(app):
    with app.test_client().get("/api/v1/openapi.yaml") as answer:
        paths = answer.text.split("\npaths:")[1].split("\ncomponents:")[0]
    described = {
        (path, method.upper())
        for path, body in re.findall(r"^  (/\S+):\n((?:    .*\n?)+)", paths, re.MULTILINE)
        for method in re.findall(r"^    (get|put|post|delete):", body, re.MULTILINE)
    }
    assert described == {
        (rule.rule.removeprefix("/api/v1").replace("<", "{").replace(">", "}"), method)
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.endpoint.startswith("api.")
    }


def test_a_writers_whole_life(on_both, server, program, files):
    officer, writer = program("officer"), {"writer": "12/34"}
    sites.add_group(server, "north")
    made = officer.post("/api/v1/writers", data=writer | {"specimen": uploads(files.specimens[:3])})
    assert (made.status_code, made.json["signers"][0]["specimens"]) == (201, 3)
    assert "few_specimens" in [warning["code"] for warning in made.json["warnings"]]
    assert officer.post("/api/v1/writers", data=writer | {"specimen": uploads([files.genuine])}).status_code == 409
    more = {
        "mode": "add",
        "specimen": uploads([files.genuine]),
        "forgery": uploads([files.stranger]),
        "method": "fuzzy",
    }
    assert officer.post("/api/v1/writers", data=writer | more).json["signers"][0]["method"] == "fuzzy"
    specimens = officer.get("/api/v1/writer/specimens", query_string=writer).json["specimens"]
    assert [specimen["kind"] for specimen in specimens] == ["genuine"] * 4 + ["forged"]
    assert officer.delete(f"/api/v1/specimens/{specimens[0]['id']}").json["signers"][0]["specimens"] == 3
    assert officer.put("/api/v1/writer/suspension", query_string=writer).json["suspended"]
    assert not officer.delete("/api/v1/writer/suspension", query_string=writer).json["suspended"]
    assert officer.put("/api/v1/writer/groups", data=writer | {"group": "north"}).json["groups"] == ["north"]
    assert [group["writers"] for group in officer.get("/api/v1/groups").json["groups"]] == [0, 1]

    auditor = program("auditor")
    auditor.put("/api/v1/writer/hold", data=writer | {"reason": "case 12"})
    assert officer.delete("/api/v1/writer", query_string=writer).status_code == 409
    auditor.delete("/api/v1/writer/hold", query_string=writer)
    assert officer.delete("/api/v1/writer", query_string=writer).status_code == 204
    assert officer.get("/api/v1/writer", query_string=writer).status_code == 404
    assert auditor.get("/api/v1/changes").json["changes"][0]["actor"].startswith("token:officer")


def test_a_draft_shows_what_is_wrong_and_the_rest_can_be_confirmed(program, files):
    officer = program("officer")
    given = [*uploads([*files.specimens[:2], files.specimens[0], files.blank]), (io.BytesIO(b"text"), "notes.png")]
    draft = officer.post("/api/v1/drafts", data={"writer": "00417", "specimen": given}).json
    problems = [found["problem"] for found in draft["found"]]
    assert problems[:2] == [None, None] and "duplicate" in problems[2] and "cannot be read" in problems[4]
    assert base64.b64decode(draft["found"][0]["png"]).startswith(b"\x89PNG")
    assert officer.get("/api/v1/writers").json == {"writers": []}
    approval = f"/api/v1/drafts/{draft['id']}/approval"
    assert officer.post(approval).status_code == officer.post(f"{approval}?keep=9").status_code == 422
    assert officer.post(f"{approval}?keep=0&keep=1").json["signers"][0]["specimens"] == 2


def test_bad_input_is_named(on_both, program, files):
    officer = program("officer")
    for field, value in (
        ("writer", ""),
        ("writer", "a\0"),
        ("method", "x"),
        ("page", "-1"),
        ("zone", "1"),
        ("mode", "x"),
    ):
        answer = officer.post(
            "/api/v1/writers", data={"writer": "1", "specimen": uploads([files.genuine]), field: value}
        )
        assert answer.status_code == 400 and field in answer.json["error"].lower()
    assert officer.post("/api/v1/writers", data={"writer": "1"}).status_code == 422


def test_writers_are_listed_in_pages(on_both, server, program, model):
    add_copies(server, model, "abcde")
    pages = (program("auditor").get(f"/api/v1/writers?limit=3&after={after}").json for after in ("", "c", "e"))
    assert ["".join(it["writer"] for it in page["writers"]) for page in pages] == ["abc", "de", ""]


def test_the_fleet_and_its_records(server, program, counter, model, files):
    add_copies(server, model, ["00417"])
    sync(counter.database)
    record, administrator = checked(counter, files.genuine, reference="T-9"), program()
    sync(counter.database)
    assert administrator.post("/api/v1/boxes?name=new").json["token"].startswith("paraph1.")
    assert administrator.delete("/api/v1/boxes?name=new").status_code == 204
    boxes = administrator.get("/api/v1/boxes").json["boxes"]
    assert [(box["state"], box["writers"]) for box in boxes] == [("online", 1), ("revoked", None)]
    assert administrator.get("/api/v1/records?reference=T-9").json["records"][0]["hash"] == record.hash
    assert record.id in administrator.get("/api/v1/records.csv").text
    assert administrator.get("/api/v1/records.csv?since=soon").status_code == 400
    evidence = zipfile.ZipFile(io.BytesIO(administrator.get(f"/api/v1/records/{record.id}/evidence").data))
    assert evidence.read("model.msgpack") == model.to_bytes()
