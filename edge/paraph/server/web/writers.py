"""The pages on which writers are found, looked at, suspended, moved and erased."""

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from paraph.errors import InvalidValueError
from paraph.server import accounts, enrolment, history, sites
from paraph.server.web import given
from paraph.server.web.access import AUDITORS, OFFICERS, READERS, allow, server
from paraph.server.web.given import PAGE_LENGTH, done
from paraph.writers.identity import normalised_id

blueprint = Blueprint("writers", __name__)


def _back(message: str) -> ResponseReturnValue:
    return done(message, ".one", writer=given.text("writer"))


@blueprint.get("/writers")
@allow(READERS)
def listing() -> str:
    found = accounts.list_accounts(server(), given.text("search"), given.text("after"), PAGE_LENGTH + 1)
    return render_template("writers.html", accounts=found[:PAGE_LENGTH], more=len(found) > PAGE_LENGTH)


@blueprint.get("/writer")
@allow(READERS)
def one() -> str:
    account = accounts.account(server(), given.text("writer"))
    with server().reading() as db:
        specimens, groups = enrolment.specimens_of(db, account.writer), sites.group_names(db)
    changes = history.changes(server(), account.writer, most=10)
    return render_template("writer.html", account=account, specimens=specimens, groups=groups, changes=changes)


@blueprint.get("/scans/<scan>")
@allow(READERS)
def scan(scan: str) -> Response:
    kept = accounts.scan(server(), scan)
    return given.download(kept.data, kept.name, "application/octet-stream")


@blueprint.post("/writer/suspension")
@allow(OFFICERS)
def suspend() -> ResponseReturnValue:
    suspended = given.text("suspended") == "true"
    accounts.suspend(server(), given.text("writer"), suspended, request.form.get("signer"), given.text("reason"))
    return _back(f"{'Suspended' if suspended else 'Reinstated'}. The boxes follow at their next sync.")


@blueprint.post("/writer/groups")
@allow(OFFICERS)
def move() -> ResponseReturnValue:
    accounts.move(server(), given.text("writer"), given.texts("group"))
    return _back("The groups are saved.")


@blueprint.post("/writer/specimen")
@allow(OFFICERS)
def remove_specimen() -> ResponseReturnValue:
    writer = enrolment.remove_specimen(server(), given.text("specimen"))
    return done("The specimen is removed, and the model made again.", ".one", writer=writer)


@blueprint.post("/writer/erasure")
@allow(OFFICERS)
def erase() -> ResponseReturnValue:
    writer, whom = normalised_id(given.text("writer")), given.text("whom")
    if not given.text("typed").strip() or normalised_id(given.text("typed")) != writer:
        raise InvalidValueError(f"Nothing was erased: to confirm, type {writer}.")
    accounts.erase(server(), writer, whom.removeprefix("signer:") if whom.startswith("signer:") else None)
    return done("Erased. The boxes follow at their next sync.", ".listing")


@blueprint.post("/writer/hold")
@allow(AUDITORS)
def hold() -> ResponseReturnValue:
    if held := "reason" in request.form:
        accounts.hold(server(), given.text("writer"), given.text("reason"))
    else:
        accounts.release(server(), given.text("writer"))
    return done(f"The legal hold is {'in place' if held else 'released'}.", "records.holds")
