"""Clerks and their PINs: those set on this box, and those that the server sends."""

import math
import unicodedata
from typing import NamedTuple

from werkzeug.security import check_password_hash, generate_password_hash

from paraph.device.clock import Clock
from paraph.device.database import Database
from paraph.errors import InvalidValueError, ParaphError
from paraph.writers.identity import normalised_id

FEWEST_DIGITS, MOST_DIGITS = 4, 12
MOST_ATTEMPTS = 5
_FIRST_LOCK, _LONGEST_LOCK = 5 * 60, 24 * 3600
_HASHING = "scrypt:8192:8:4"  # 8 MB, which a small board can spare


class SignInError(ParaphError):
    """A wrong name or PIN, or too many of them."""


class Clerk(NamedTuple):
    name: str
    origin: str  # "central" or "local"
    pin_hash: str


def _digits(pin: str) -> str:
    """As typed on any keyboard: full-width and Arabic digits are the same PIN."""
    return "".join(str(unicodedata.decimal(key, key)) for key in pin.strip()[: MOST_DIGITS + 1])


def hash_pin(pin: str) -> str:
    pin = _digits(pin)
    if not (pin.isascii() and pin.isdigit() and FEWEST_DIGITS <= len(pin) <= MOST_DIGITS):
        raise InvalidValueError(f"A PIN is from {FEWEST_DIGITS} to {MOST_DIGITS} digits.")
    return generate_password_hash(pin, _HASHING)


class Clerks:
    """A central clerk stands in front of a local one of the same name."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._clock = Clock(database)

    def all(self) -> list[Clerk]:
        with self._database.reading() as connection:
            query = "SELECT name, min(origin), pin_hash FROM clerks GROUP BY name ORDER BY name"
            return [Clerk(*row) for row in connection.execute(query)]

    def named(self, name: str) -> Clerk | None:
        with self._database.reading() as connection:
            query = "SELECT name, origin, pin_hash FROM clerks WHERE name = ? ORDER BY origin"
            row = connection.execute(query, (name,)).fetchone()
        return Clerk(*row) if row else None

    def put(self, name: str, pin_hash: str, origin: str = "central") -> None:
        """A new PIN lifts a lock; the same one, sent again, does not."""
        with self._database.writing() as connection:
            connection.execute(
                "INSERT INTO clerks (origin, name, pin_hash) VALUES (?, ?, ?) ON CONFLICT DO UPDATE "
                "SET pin_hash = excluded.pin_hash, attempts = 0 WHERE pin_hash != excluded.pin_hash",
                (origin, name, pin_hash),
            )

    def drop(self, name: str | None, origin: str = "central") -> bool:
        """With None, every clerk of that origin."""
        with self._database.writing() as connection:
            query = "DELETE FROM clerks WHERE origin = ? AND name = coalesce(?, name)"
            return bool(connection.execute(query, (origin, name)).rowcount)

    def sign_in(self, name: str, pin: str) -> Clerk:
        """The attempt is counted before the PIN is looked at, so that guesses made at once all count."""
        wrong = SignInError("That name or PIN is wrong.")
        with self._database.writing() as connection:
            clerk = self.named(normalised_id(name, "A clerk's name"))
            if clerk is None:
                raise wrong
            this = "WHERE name = ? AND origin = ?"
            attempts, latest = connection.execute(
                f"SELECT attempts, attempted FROM clerks {this}", clerk[:2]
            ).fetchone()
            lock = min(_FIRST_LOCK * 2 ** (attempts - MOST_ATTEMPTS), _LONGEST_LOCK) if attempts >= MOST_ATTEMPTS else 0
            if (wait := lock - self._clock.age(latest)) > 0:
                minutes = math.ceil(wait / 60)
                raise SignInError(f"Too many wrong PINs. Wait {minutes} min, or have a new PIN set.")
            counted = f"UPDATE clerks SET attempts = attempts + 1, attempted = ? {this}"
            connection.execute(counted, (self._clock.keep(), *clerk[:2]))
        if not check_password_hash(clerk.pin_hash, _digits(pin)):
            raise wrong
        with self._database.writing() as connection:
            connection.execute(f"UPDATE clerks SET attempts = 0 {this}", clerk[:2])
        return clerk
