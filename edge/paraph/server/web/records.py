"""The auditor's pages: the history, one record with its evidence, legal holds, and who changed what."""

from contextlib import suppress

import cv2
from flask import Blueprint, render_template

from paraph.choices import DECISIONS
from paraph.errors import ModelError
from paraph.server import accounts, history
from paraph.server.web import api, given
from paraph.server.web.access import AUDITORS, allow, server
from paraph.server.web.given import PAGE_LENGTH
from paraph.writers.explanation import drawn
from paraph.writers.model import WriterModel

blueprint = Blueprint("records", __name__)
blueprint.add_url_rule("/history.csv", view_func=api.export)
blueprint.add_url_rule("/history/<record>/evidence", view_func=api.evidence)


@blueprint.get("/history")
@allow(AUDITORS)
def listing() -> str:
    found = history.search(server(), query := given.query(), given.number("before"), PAGE_LENGTH + 1)
    return render_template(
        "history.html",
        entries=found[:PAGE_LENGTH],
        more=len(found) > PAGE_LENGTH,
        query={name: text for name, text in query._asdict().items() if text},
        decisions=(*DECISIONS, "approved", "declined", "error"),
    )


@blueprint.get("/history/<record>")
@allow(AUDITORS)
def one(record: str) -> str:
    evidence, specimens = history.evidence(server(), record), []
    with suppress(ModelError):  # a retired model may be too old for this release to draw; it can still be exported
        drawings = WriterModel.from_bytes(evidence.model).drawings if evidence.model else ()
        specimens = [cv2.imencode(".png", drawn(drawing)[..., ::-1])[1].tobytes() for drawing in drawings]
    return render_template("record.html", evidence=evidence, specimens=specimens)


@blueprint.get("/holds")
@allow(AUDITORS)
def holds() -> str:
    return render_template("holds.html", holds=accounts.list_holds(server()), days=server().settings.server)


@blueprint.get("/changes")
@allow(AUDITORS)
def changes() -> str:
    found = history.changes(server(), given.text("subject"), given.number("before"), PAGE_LENGTH + 1)
    return render_template("changes.html", changes=found[:PAGE_LENGTH], more=len(found) > PAGE_LENGTH)
