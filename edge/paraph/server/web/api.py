"""The HTTP interface that openapi.yaml describes. A writer's ID is a parameter, since it may hold a slash."""

import base64
from typing import Any

from flask import Blueprint, Response, current_app, request

from paraph.server import accounts, approvals, enrolment, fleet, history, sites
from paraph.server.core import written_time
from paraph.server.web import given
from paraph.server.web.access import ADMINISTRATORS, ANYONE, AUDITORS, OFFICERS, READERS, allow, server
from paraph.writers.model import WriterModel

blueprint = Blueprint("api", __name__, url_prefix="/api/v1")
Json = dict[str, Any]
_MOST = 1000


def _limit() -> int:
    return min(given.number("limit") or 100, _MOST)


def _encoded(png: bytes | None) -> str | None:
    return base64.b64encode(png).decode() if png else None


def _account(writer: str | None = None) -> Json:
    return accounts.account(server(), writer or given.text("writer")).to_dict()


def _enrolled(wanted: enrolment.Request, model: WriterModel) -> Json:
    return _account(wanted.writer) | {"warnings": list(map(vars, model.warnings))}


@blueprint.get("/openapi.yaml")
@allow(ANYONE)
def description() -> Response:
    return current_app.send_static_file("openapi.yaml")


@blueprint.get("/writers")
@allow(READERS)
def list_writers() -> Json:
    found = accounts.list_accounts(server(), given.text("search"), given.text("after"), _limit())
    return {"writers": [account.to_dict() for account in found]}


@blueprint.post("/writers")
@allow(OFFICERS)
def enrol() -> tuple[Json, int]:
    base, batch = enrolment.examined(server(), *given.enrolment())
    return _enrolled(base.request, enrolment.commit(server(), base, batch)), 200 if base.version else 201


@blueprint.get("/writer")
@allow(READERS)
def writer() -> Json:
    return _account()


@blueprint.delete("/writer")
@allow(OFFICERS)
def erase() -> tuple[str, int]:
    accounts.erase(server(), given.text("writer"), request.values.get("signer"))
    return "", 204


@blueprint.route("/writer/suspension", methods=["PUT", "DELETE"])
@allow(OFFICERS)
def suspension() -> Json:
    suspended = request.method == "PUT"
    accounts.suspend(server(), given.text("writer"), suspended, request.values.get("signer"), given.text("reason"))
    return _account()


@blueprint.put("/writer/groups")
@allow(OFFICERS)
def move() -> Json:
    accounts.move(server(), given.text("writer"), given.texts("group"))
    return _account()


@blueprint.route("/writer/hold", methods=["PUT", "DELETE"])
@allow(AUDITORS)
def hold() -> tuple[str, int]:
    if request.method == "PUT":
        accounts.hold(server(), given.text("writer"), given.text("reason"))
    else:
        accounts.release(server(), given.text("writer"))
    return "", 204


@blueprint.get("/writer/specimens")
@allow(READERS)
def specimens() -> Json:
    writer = _account()["writer"]
    with server().reading() as db:
        rows = enrolment.specimens_of(db, writer)
    fields = ("id", "signer", "kind", "name")
    return {"specimens": [{name: getattr(row, name) for name in fields} | {"png": _encoded(row.png)} for row in rows]}


@blueprint.delete("/specimens/<specimen>")
@allow(OFFICERS)
def remove_specimen(specimen: str) -> Json:
    return _account(enrolment.remove_specimen(server(), specimen))


@blueprint.post("/drafts")
@allow(OFFICERS)
def upload() -> tuple[Json, int]:
    return preview(approvals.upload(server(), *given.enrolment())), 201


@blueprint.get("/drafts")
@allow(OFFICERS)
def proposals() -> Json:
    return {"drafts": [draft.to_dict() for draft in approvals.proposals(server(), _limit())]}


@blueprint.get("/drafts/<draft>")
@allow(OFFICERS)
def preview(draft: str) -> Json:
    seen = approvals.preview(server(), draft)
    found = [
        {"name": it.name, "kind": it.kind, "problem": it.problem, "png": _encoded(it.png)}
        for it in seen.draft.batch.found
    ]
    return seen.draft.to_dict() | {
        "found": found,
        "warnings": list(map(vars, seen.warnings)),
        "obstacle": seen.obstacle,
    }


@blueprint.post("/drafts/<draft>/approval")
@allow(OFFICERS)
def approve(draft: str) -> Json:
    return _enrolled(*approvals.approve(server(), draft, given.indices("keep") or None))


@blueprint.delete("/drafts/<draft>")
@allow(OFFICERS)
def decline(draft: str) -> tuple[str, int]:
    approvals.decline(server(), draft, given.text("note"))
    return "", 204


@blueprint.post("/approvals")
@allow(OFFICERS)
def approve_all() -> Json:
    outcomes = approvals.decide_all(server(), given.texts("draft"), approved=True)
    refused = {draft: why for draft, why in outcomes.items() if why}
    return {"approved": [draft for draft in outcomes if draft not in refused], "refused": refused}


@blueprint.get("/groups")
@allow(READERS)
def groups() -> Json:
    return {"groups": [group._asdict() for group in sites.list_groups(server())]}


@blueprint.get("/boxes")
@allow(READERS)
def boxes() -> Json:
    return {"boxes": [box.to_dict() for box in fleet.list_devices(server())]}


@blueprint.post("/boxes")
@allow(ADMINISTRATORS)
def invite() -> tuple[Json, int]:
    token = fleet.add_device(server(), given.text("name"), given.texts("group"), again=given.text("again") == "true")
    return {"token": token}, 201


@blueprint.delete("/boxes")
@allow(ADMINISTRATORS)
def revoke() -> tuple[str, int]:
    fleet.revoke_device(server(), given.text("name"))
    return "", 204


@blueprint.get("/records")
@allow(AUDITORS)
def records() -> Json:
    entries = history.search(server(), given.query(), given.number("before"), _limit())
    return {"records": [{"number": entry.number} | entry.to_dict() for entry in entries]}


@blueprint.get("/records.csv")
@allow(AUDITORS)
def export() -> Response:
    return given.download(history.exported(server(), given.query()), "history.csv", "text/csv")


@blueprint.get("/records/<record>/evidence")
@allow(AUDITORS)
def evidence(record: str) -> Response:
    return given.download(history.evidence_file(server(), record), f"evidence-{record}.zip", "application/zip")


@blueprint.get("/changes")
@allow(AUDITORS)
def changes() -> Json:
    rows = history.changes(server(), given.text("subject"), given.number("before"), _limit())
    return {"changes": [row._asdict() | {"at": written_time(row.at)} for row in rows]}
