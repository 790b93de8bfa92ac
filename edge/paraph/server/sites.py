"""Groups, their risk policy, and the registered forms."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection, func, select

from paraph.choices import RISK_LEVELS
from paraph.errors import InvalidValueError
from paraph.protocol.pages import ACCOUNT, FORM
from paraph.server.core import DEFAULT_GROUP, EVERY_BOX, Server
from paraph.server.errors import ConflictError, NotFoundError
from paraph.server.tables import device_groups, forms, groups, shares, state
from paraph.writers.identity import normalised_id

if TYPE_CHECKING:
    from paraph.imaging.forms import Form


class Group(NamedTuple):
    name: str
    risk: str | None
    writers: int
    boxes: int


def group_names(db: Connection) -> list[str]:
    return sorted(db.scalars(select(groups.c.name)))


def all_groups(server: Server) -> list[str]:
    with server.reading() as db:
        return group_names(db)


def known_groups(db: Connection, names: Iterable[str]) -> list[str]:
    """A mistyped name is refused: it would quietly keep a writer from every box."""
    given, known = sorted({normalised_id(name, "A group's name") for name in names}), group_names(db)
    for name in given:
        if name not in known:
            listed = ", ".join(known[:20])
            raise NotFoundError(f"There is no group {name!r}, only {listed}: add it with `paraph server group add`.")
    return given


def add_group(server: Server, name: str) -> None:
    name = normalised_id(name, "A group's name")
    if name[0] in "*@" or {";", ","} & set(name):
        raise InvalidValueError("A group's name cannot start with * or @, nor hold a comma or a semicolon.")
    with server.changing() as change:
        if name in group_names(change.db):
            raise ConflictError(f"There is already a group {name!r}.")
        change.db.execute(groups.insert(), {"name": name})
        change.log("added group", name)


def remove_group(server: Server, name: str) -> None:
    with server.changing() as change:
        (name,) = known_groups(change.db, [name])
        members = select(shares.c.key).where(shares.c.audience == name, shares.c.present).limit(1)
        boxes = select(device_groups).where(device_groups.c.name == name).limit(1)
        if name == DEFAULT_GROUP or change.db.execute(members).first() or change.db.execute(boxes).first():
            raise ConflictError(f"Group {name!r} is the default, or still has writers, users or boxes.")
        change.db.execute(groups.delete().where(groups.c.name == name))
        change.log("removed group", name)


def list_groups(server: Server) -> list[Group]:
    with server.reading() as db:
        members = select(shares.c.audience, func.count()).where(shares.c.kind == ACCOUNT, shares.c.present)
        writers = dict(db.execute(members.group_by(shares.c.audience)).all())
        boxes = dict(db.execute(select(device_groups.c.name, func.count()).group_by(device_groups.c.name)).all())
        rows = db.execute(select(groups).order_by(groups.c.name))
        return [Group(name, risk, writers.get(name, 0), boxes.get(name, 0)) for name, risk in rows]


def fleet_risk(server: Server) -> str | None:
    with server.reading() as db:
        risk: str | None = db.scalar(select(state.c.risk))
    return risk


def set_risk(server: Server, risk: str | None, group: str | None = None) -> None:
    """With None, a group follows the fleet, and the fleet leaves each box to its own setting."""
    if risk not in (None, *RISK_LEVELS):
        raise InvalidValueError(f"There is no risk level {risk!r}: choose from {', '.join(RISK_LEVELS)}.")
    with server.changing() as change:
        update = groups.update().where(groups.c.name.in_(known_groups(change.db, [group]))) if group else state.update()
        change.db.execute(update.values(risk=risk))
        change.log("set risk policy", group or "", risk or "none")


def add_form(server: Server, form: "Form", *, replace: bool = False) -> None:
    name, packed = normalised_id(form.name, "A form's name"), form.to_bytes()
    with server.changing() as change:
        if change.db.execute(forms.delete().where(forms.c.name == name)).rowcount and not replace:
            raise ConflictError(f"A form is already registered as {name!r}: say --replace.")
        change.db.execute(forms.insert(), {"name": name, "form": packed})
        change.share(FORM, name, [EVERY_BOX])
        change.log("registered form", name)


def remove_form(server: Server, name: str) -> None:
    name = normalised_id(name, "A form's name")
    with server.changing() as change:
        if not change.db.execute(forms.delete().where(forms.c.name == name)).rowcount:
            raise NotFoundError(f"No form is registered as {name!r}.")
        change.share(FORM, name, ())
        change.log("removed form", name)


def form_names(server: Server) -> list[str]:
    with server.reading() as db:
        return sorted(db.scalars(select(forms.c.name)))
