"""The people and programs that may use the server, and the clerks that it sends to the boxes."""

import secrets
import time
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select
from werkzeug.security import generate_password_hash

from paraph.device.clerks import hash_pin
from paraph.errors import InvalidValueError
from paraph.protocol.pages import CLERK
from paraph.protocol.records import digest
from paraph.server.core import DEFAULT_GROUP, Change, Server, audiences_of
from paraph.server.errors import ConflictError, NotFoundError
from paraph.server.sites import known_groups
from paraph.server.tables import Row, attempts, sessions, tokens, users
from paraph.writers.identity import normalised_id

ROLES = ("administrator", "officer", "auditor", "clerk")
SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 256


class User(NamedTuple):
    name: str
    role: str
    has_pin: bool
    groups: list[str]  # those whose counters the PIN opens


def typed_password(password: str) -> str:
    """The same, however its accents were typed."""
    return unicodedata.normalize("NFKC", password[: LONGEST_PASSWORD + 1]).encode(errors="replace").decode()


def _password_columns(password: str, *, one_time: bool) -> dict[str, Any]:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD or len(set(password)) < 5:
        raise InvalidValueError(
            f"A password has from {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters, at least 5 of them different."
        )
    return {"password_hash": generate_password_hash(typed_password(password)), "must_change": one_time}


def _one_time_password() -> str:
    return "-".join("".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(5)) for _ in range(4))


def _check_role(role: str, choices: Sequence[str] = ROLES) -> None:
    if role not in choices:
        raise InvalidValueError(f"There is no role {role!r}: choose from {', '.join(choices)}.")


def _user(db: Connection, name: str) -> Row:
    user = db.execute(select(users).where(users.c.name == normalised_id(name, "A name"))).first()
    if user is None:
        raise NotFoundError(f"There is no user {name!r}.")
    return user


def _check_an_administrator_remains(db: Connection) -> None:
    if not db.scalar(select(func.count()).where(users.c.role == "administrator")):
        raise ConflictError("That would leave the server with no administrator.")


def insert_user(change: Change, name: str, role: str, password: str | None = None) -> str:
    _check_role(role)
    if ":" in name:  # the change log keeps it for tokens, boxes and commands
        raise InvalidValueError("A user's name cannot hold a colon.")
    if change.db.execute(select(users.c.name).where(users.c.name == name)).first():
        raise ConflictError(f"There is already a user {name!r}.")
    given = password or _one_time_password()
    change.db.execute(users.insert(), {"name": name, "role": role} | _password_columns(given, one_time=not password))
    change.log("added user", name, role)
    return given


def add_user(
    server: Server,
    name: str,
    role: str,
    *,
    password: str | None = None,
    pin: str | None = None,
    groups: Sequence[str] = (),
) -> str:
    """Gives the password: unless one was chosen, a one-time one."""
    name, pin_hash = normalised_id(name, "A name"), pin and hash_pin(pin)
    with server.changing() as change:
        given = insert_user(change, name, role, password)
        change.db.execute(users.update().where(users.c.name == name).values(pin_hash=pin_hash or None))
        change.share(CLERK, name, known_groups(change.db, groups or [DEFAULT_GROUP]))
    return given


def change_user(
    server: Server, name: str, *, role: str | None = None, pin: str | None = None, groups: Sequence[str] = ()
) -> None:
    """An empty PIN takes the user off the counters."""
    pin_hash = pin and hash_pin(pin)
    with server.changing() as change:
        user = _user(change.db, name)
        update = users.update().where(users.c.name == user.name)
        if role and role != user.role:
            _check_role(role)
            change.db.execute(update.values(role=role))
            _check_an_administrator_remains(change.db)
            change.log("changed role", user.name, role)
        if pin is not None:
            change.db.execute(update.values(pin_hash=pin_hash or None))
            change.log("set PIN" if pin else "removed PIN", user.name)
        before = audiences_of(change.db, CLERK, [user.name])[user.name] or [DEFAULT_GROUP]
        after = known_groups(change.db, groups or before)
        if after != before:
            change.log("moved user", user.name, ", ".join(after))
        change.share(CLERK, user.name, after)


def has_pin(server: Server, name: str) -> bool:
    with server.reading() as db:
        return bool(_user(db, name).pin_hash)


def set_password(server: Server, name: str, password: str | None = None) -> str:
    """Ends the user's sessions and lifts a lock. Gives the password: unless one was chosen, a one-time one."""
    given = _one_time_password() if password is None else password
    columns = _password_columns(given, one_time=password is None)
    with server.changing() as change:
        name = _user(change.db, name).name
        change.db.execute(users.update().where(users.c.name == name).values(columns))
        change.db.execute(sessions.delete().where(sessions.c.user == name))
        change.db.execute(attempts.delete().where(attempts.c.key == name))
        change.log("reset password" if password is None else "changed password", name)
    return given


def remove_user(server: Server, name: str) -> None:
    with server.changing() as change:
        name = _user(change.db, name).name
        change.db.execute(users.delete().where(users.c.name == name))
        _check_an_administrator_remains(change.db)
        change.db.execute(sessions.delete().where(sessions.c.user == name))
        change.share(CLERK, name, ())
        change.log("removed user", name)


def list_users(server: Server) -> list[User]:
    with server.reading() as db:
        rows = db.execute(select(users).order_by(users.c.name)).all()
        groups = audiences_of(db, CLERK, [row.name for row in rows])
    return [User(row.name, row.role, bool(row.pin_hash), groups[row.name]) for row in rows]


def add_token(server: Server, name: str, role: str) -> str:
    name, token = normalised_id(name, "A token's name"), f"paraph_{secrets.token_urlsafe(32)}"
    _check_role(role, ROLES[:-1])
    with server.changing() as change:
        if change.db.execute(select(tokens.c.name).where(tokens.c.name == name)).first():
            raise ConflictError(f"There is already a token {name!r}.")
        row = {"name": name, "role": role, "digest": digest(token.encode()), "made_at": time.time()}
        change.db.execute(tokens.insert(), row)
        change.log("made token", name, role)
    return token


def revoke_token(server: Server, name: str) -> None:
    name = normalised_id(name, "A token's name")
    with server.changing() as change:
        if not change.db.execute(tokens.delete().where(tokens.c.name == name)).rowcount:
            raise NotFoundError(f"There is no token {name!r}.")
        change.log("revoked token", name)


def list_tokens(server: Server) -> Sequence[Row]:
    with server.reading() as db:
        return db.execute(select(tokens.c.name, tokens.c.role, tokens.c.made_at).order_by(tokens.c.name)).all()
