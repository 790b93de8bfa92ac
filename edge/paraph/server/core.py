"""An open server, and the transaction in which anything on it is changed, logged and passed on to the boxes."""

import copy
import json
import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, select

from paraph.device.home import home_folder
from paraph.device.settings import load_settings
from paraph.server import keys
from paraph.server.database import Database
from paraph.server.errors import SetupError
from paraph.server.tables import events, revisions, shares, state

FOLDER_NAME, FILE_NAME, SQLITE_NAME = "server", "server.json", "server.sqlite3"
DEFAULT_GROUP = "default"
EVERY_BOX = "*"  # an audience, as is a group's name, or "@" and the ID of one box


def plain(text: str, longest: int = 500) -> str:
    """Free text, without what a database or a terminal would choke on."""
    return "".join(character if character.isprintable() else " " for character in text[:longest]).strip()


def written_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


class Change:
    def __init__(self, db: Connection, actor: str) -> None:
        self.db, self.actor = db, actor
        self.revision: int | None = None

    def log(self, action: str, subject: str = "", detail: str = "") -> None:
        entry = {"actor": self.actor, "action": action, "subject": subject, "detail": plain(detail)}
        self.db.execute(events.insert(), entry | {"at": time.time()})

    def share(self, kind: str, key: str, audiences: Collection[str] | None = None, *, present: bool = True) -> None:
        """Has boxes fetch this again. Given audiences, the boxes of any others drop it."""
        if self.revision is None:
            self.revision = self.db.execute(select(state.c.revision)).scalar_one()
        self.revision += 1
        this = (shares.c.kind == kind) & (shares.c.key == key)
        update = shares.update().where(this).values(revision=self.revision)
        if audiences is None:
            self.db.execute(update)
            return
        known = self.db.scalars(
            update.values(present=shares.c.audience.in_(audiences if present else ())).returning(shares.c.audience)
        )
        row = {"kind": kind, "key": key, "present": present, "revision": self.revision}
        for audience in set(audiences).difference(known):
            self.db.execute(shares.insert(), row | {"audience": audience})

    def seal(self) -> None:
        if self.revision is not None:
            self.db.execute(state.update().values(revision=self.revision))
            self.db.execute(revisions.insert(), {"number": self.revision, "stamp": os.urandom(8)})


def audiences_of(db: Connection, kind: str, keys: Collection[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {key: [] for key in keys}
    query = select(shares.c.key, shares.c.audience).where(
        shares.c.kind == kind, shares.c.key.in_(keys), shares.c.present
    )
    for key, audience in sorted(db.execute(query)):
        found[key].append(audience)
    return found


def place_of(folder: Path) -> tuple[str, str | None]:
    """The server's URL, and its database's if that is not SQLite."""
    try:
        place = json.loads((folder / FILE_NAME).read_bytes())
        return place["url"], place["database"]
    except FileNotFoundError:
        raise SetupError(f"There is no server in {folder.parent}: run `paraph server init`.") from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SetupError(f"{folder / FILE_NAME} cannot be read: {error}.") from error


def database_in(folder: Path, url: str | None) -> Database:
    return Database(os.environ.get("PARAPH_DATABASE_URL") or url or folder / SQLITE_NAME)


class Server:
    def __init__(self, home: str | os.PathLike[str] | None = None, actor: str = "command") -> None:
        self.home, self.actor = home_folder(home), actor
        self.folder = self.home / FOLDER_NAME
        self.url, database_url = place_of(self.folder)
        self.settings = load_settings(self.home)
        if self.settings.models:
            from paraph.methods.assets import use_models

            use_models(self.home / self.settings.models)
        self.database = database_in(self.folder, database_url)
        self.reading = self.database.reading
        try:
            if not self.database.is_in_use():
                raise SetupError("The server's database is empty: run `paraph server restore`.")
            self.database.migrate()
        except BaseException:
            self.database.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    @property
    def keys(self) -> keys.Keys:
        return keys.load(self.folder)

    def acting_as(self, actor: str) -> Self:
        """The same server, whose changes are logged under another name."""
        other = copy.copy(self)
        other.actor = actor
        return other

    @contextmanager
    def changing(self) -> Iterator[Change]:
        with self.database.writing() as db:
            change = Change(db, self.actor)
            yield change
            change.seal()
