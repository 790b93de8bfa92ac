"""From a password, a cookie or a token to who is asking."""

import secrets
import time
from functools import cache
from typing import NamedTuple

from sqlalchemy import select
from werkzeug.security import check_password_hash, generate_password_hash

from paraph.protocol.records import digest
from paraph.server.core import Server
from paraph.server.errors import LockedError, SignInError
from paraph.server.staff import typed_password
from paraph.server.tables import attempts, sessions, tokens, users
from paraph.writers.identity import normalised_id

MOST_ATTEMPTS, MOST_FROM_AN_ADDRESS = 5, 50
LOCK_SECONDS, IDLE_SECONDS, SESSION_SECONDS = 15 * 60, 30 * 60, 12 * 3600


class Caller(NamedTuple):
    name: str
    role: str
    must_change: bool = False


@cache
def _decoy() -> str:
    """Checked for a name that nobody has, so that the time taken does not tell."""
    return generate_password_hash(secrets.token_hex())


def check_password(server: Server, name: str, password: str, address: str) -> str:
    """Gives the hash that matched. The attempt is counted first, so that guesses made at once all count."""
    now, place = time.time(), f"from:{address}"
    with server.database.writing() as db:
        db.execute(attempts.delete().where(attempts.c.latest < now - LOCK_SECONDS))
        for key, most in {name.replace(":", " "): MOST_ATTEMPTS, place: MOST_FROM_AN_ADDRESS}.items():
            count = db.scalar(attempts.delete().where(attempts.c.key == key).returning(attempts.c["count"])) or 0
            if count >= most:
                raise LockedError(f"Too many wrong passwords. Wait {LOCK_SECONDS // 60} minutes.")
            db.execute(attempts.insert(), {"key": key, "count": count + 1, "latest": now})
        hashed: str | None = db.scalar(select(users.c.password_hash).where(users.c.name == name))
    right = check_password_hash(hashed or _decoy(), typed_password(password))
    with server.acting_as(name).changing() as change:
        if right:
            change.db.execute(attempts.delete().where(attempts.c.key == name))
            change.db.execute(attempts.update().where(attempts.c.key == place).values(count=attempts.c["count"] - 1))
        elif hashed:  # an unknown name may be a password, typed in the wrong field
            change.log("gave a wrong password", name, f"from {address}")
    if not (right and hashed):
        raise SignInError("That name or password is wrong.")
    return hashed


def sign_in(server: Server, name: str, password: str, address: str) -> str:
    """Gives the session's secret."""
    name, secret, now = normalised_id(name, "A name"), secrets.token_urlsafe(32), time.time()
    hashed = check_password(server, name, password, address)
    with server.acting_as(name).changing() as change:
        if change.db.scalar(select(users.c.password_hash).where(users.c.name == name)) != hashed:
            raise SignInError("That password has just been changed.")
        change.db.execute(sessions.delete().where(sessions.c.used < now - IDLE_SECONDS))
        change.db.execute(
            sessions.insert(), {"digest": digest(secret.encode()), "user": name, "began": now, "used": now}
        )
        change.log("signed in", name, f"from {address}")
    return secret


def sign_out(server: Server, secret: str) -> None:
    with server.database.writing() as db:
        db.execute(sessions.delete().where(sessions.c.digest == digest(secret.encode())))


def by_session(server: Server, secret: str) -> Caller | None:
    now, this = time.time(), sessions.c.digest == digest(secret.encode())
    live = (sessions.c.used > now - IDLE_SECONDS, sessions.c.began > now - SESSION_SECONDS)
    with server.reading() as db:
        query = select(users, sessions.c.used).where(this, sessions.c.user == users.c.name, *live)
        user = db.execute(query).first()
    if user and user.used < now - 60:
        with server.database.writing() as db:
            db.execute(sessions.update().where(this).values(used=now))
    return Caller(user.name, user.role, user.must_change) if user else None


def by_token(server: Server, token: str) -> Caller | None:
    with server.reading() as db:
        found = db.execute(select(tokens).where(tokens.c.digest == digest(token.encode()))).first()
    return Caller(f"token:{found.name}", found.role) if found else None
