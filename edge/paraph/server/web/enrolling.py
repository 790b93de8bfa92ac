"""The pages on which specimens are uploaded, looked over and approved."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from paraph.choices import METHODS
from paraph.server import approvals, sites
from paraph.server.web import given
from paraph.server.web.access import OFFICERS, allow, server
from paraph.server.web.given import PAGE_LENGTH, done

blueprint = Blueprint("enrolling", __name__)
_MOST_NOTICES = 5  # they travel in a cookie


def waiting() -> int:
    return approvals.count_proposals(server())


@blueprint.get("/enrol")
@allow(OFFICERS)
def form() -> str:
    return render_template("enrol.html", groups=sites.all_groups(server()), methods=METHODS)


@blueprint.post("/enrol")
@allow(OFFICERS)
def upload() -> ResponseReturnValue:
    return redirect(url_for(".preview", draft=approvals.upload(server(), *given.enrolment())), 303)


@blueprint.get("/drafts/<draft>")
@allow(OFFICERS)
def preview(draft: str) -> str:
    return render_template("draft.html", seen=approvals.preview(server(), draft))


@blueprint.post("/drafts/<draft>")
@allow(OFFICERS)
def decide(draft: str) -> ResponseReturnValue:
    proposed = given.text("proposed")
    if given.text("decision") != "approve":
        approvals.decline(server(), draft, given.text("note"))
        return done("Declined." if proposed else "Nothing was enrolled.", ".proposals" if proposed else ".form")
    request, model = approvals.approve(server(), draft, given.indices("keep"))
    for warning in model.warnings[:_MOST_NOTICES]:
        flash(warning.message[:300], "warning")
    message = f"{request.writer} is enrolled from {len(model.drawings)} specimens. The boxes follow at their next sync."
    return done(message, ".proposals") if proposed else done(message, "writers.one", writer=request.writer)


@blueprint.get("/approvals")
@allow(OFFICERS)
def proposals() -> str:
    drafts = approvals.proposals(server(), PAGE_LENGTH)
    return render_template("approvals.html", drafts=drafts, on_file=approvals.samples(server(), drafts))


@blueprint.post("/approvals")
@allow(OFFICERS)
def decide_all() -> ResponseReturnValue:
    approved = given.text("decision") == "approve"
    outcomes = approvals.decide_all(server(), given.texts("draft"), approved=approved)
    refusals = [why for why in outcomes.values() if why]
    for why in refusals[:_MOST_NOTICES]:
        flash(f"Still waiting: {why[:300]}", "warning")
    count = len(outcomes) - len(refusals)
    return done(f"{'Approved' if approved else 'Declined'} {count} of {len(outcomes)}.", ".proposals")
