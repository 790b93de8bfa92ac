"""The pages for the fleet, staff, tokens, groups, risk policy and forms."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from paraph.choices import RISK_LEVELS
from paraph.imaging.forms import Form
from paraph.imaging.loader import NamedFile, load
from paraph.server import fleet, sites, staff
from paraph.server.web import given
from paraph.server.web.access import ADMINISTRATORS, READERS, allow, server
from paraph.server.web.given import done
from paraph.writers.identity import normalised_id

blueprint = Blueprint("administration", __name__)


def _shown_once(kind: str, secret: str, back: str) -> str:
    return render_template(
        "secret.html", kind=kind, name=given.text("name"), secret=secret, back=back, hours=fleet.TOKEN_HOURS
    )


@blueprint.get("/fleet")
@allow(READERS)
def boxes() -> str:
    return render_template("fleet.html", boxes=fleet.list_devices(server()), groups=sites.all_groups(server()))


@blueprint.post("/fleet")
@allow(ADMINISTRATORS)
def change_box() -> ResponseReturnValue:
    name, action = given.text("name"), given.text("action")
    if action == "revoke":
        fleet.revoke_device(server(), name)
        return done("Revoked. The box can no longer sync.", ".boxes")
    if action == "acknowledge":
        fleet.acknowledge_flaws(server(), name)
        return done("Acknowledged. The history still shows them.", ".boxes")
    if action == "move":
        fleet.move_device(server(), name, given.texts("group"))
        return done("The groups are saved.", ".boxes")
    token = fleet.add_device(server(), name, given.texts("group"), again=action == "again")
    return _shown_once("pairing", token, ".boxes")


@blueprint.get("/staff")
@allow(ADMINISTRATORS)
def people() -> str:
    users, tokens = staff.list_users(server()), staff.list_tokens(server())
    return render_template(
        "staff.html", users=users, tokens=tokens, roles=staff.ROLES, groups=sites.all_groups(server())
    )


@blueprint.post("/staff")
@allow(ADMINISTRATORS)
def change_user() -> ResponseReturnValue:
    name, action, role = given.text("name"), given.text("action"), given.text("role")
    pin, groups = request.form.get("pin") or None, given.texts("group")
    if action == "add":
        return _shown_once("password", staff.add_user(server(), name, role, pin=pin, groups=groups), ".people")
    if action == "reset":
        return _shown_once("password", staff.set_password(server(), name), ".people")
    if action == "remove":
        staff.remove_user(server(), name)
    else:
        staff.change_user(server(), name, role=role, pin="" if action == "no-pin" else pin, groups=groups)
    return done("Saved.", ".people")


@blueprint.post("/tokens")
@allow(ADMINISTRATORS)
def change_token() -> ResponseReturnValue:
    if given.text("action") == "add":
        return _shown_once("token", staff.add_token(server(), given.text("name"), given.text("role")), ".people")
    staff.revoke_token(server(), given.text("name"))
    return done("The token is revoked.", ".people")


@blueprint.get("/settings")
@allow(ADMINISTRATORS)
def settings() -> str:
    return render_template(
        "settings.html",
        groups=sites.list_groups(server()),
        risk=sites.fleet_risk(server()),
        levels=RISK_LEVELS,
        forms=sites.form_names(server()),
        url=server().url,
        trust=server().keys.trust,
        expires=server().keys.certificate.not_valid_after_utc,
    )


@blueprint.post("/groups")
@allow(ADMINISTRATORS)
def change_group() -> ResponseReturnValue:
    name, action = given.text("name"), given.text("action")
    if action == "risk":
        sites.set_risk(server(), given.text("risk") or None, name or None)
    else:
        (sites.add_group if action == "add" else sites.remove_group)(server(), name)
    return done("Saved.", ".settings")


@blueprint.post("/forms")
@allow(ADMINISTRATORS)
def change_form() -> ResponseReturnValue:
    name = normalised_id(given.text("name"), "A form's name")
    if given.text("action") == "add":
        blank = load(NamedFile("The blank form", request.files["blank"].read()))
        sites.add_form(server(), Form.register(name, blank, given.text("zone")))
    else:
        sites.remove_form(server(), name)
    return done("Saved.", ".settings")
