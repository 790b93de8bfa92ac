"""Making a server, and replacing its keys."""

import json
import os
import time
from contextlib import closing
from pathlib import Path

from paraph.device.home import home_folder
from paraph.device.settings import load_settings
from paraph.protocol.pairing import address_of
from paraph.server import files, keys, staff
from paraph.server.core import DEFAULT_GROUP, FILE_NAME, FOLDER_NAME, SQLITE_NAME, Change, Server, database_in
from paraph.server.database import Database
from paraph.server.errors import SetupError
from paraph.server.tables import groups, state

FIRST_ADMINISTRATOR = "admin"


def prepared(folder: Path, database_url: str | None) -> Database:
    """The database of a new server, or of one that is being restored."""
    database = database_in(home_folder(folder), database_url)
    if database.is_sqlite and not (folder / SQLITE_NAME).exists():
        files.write(folder / SQLITE_NAME, b"")  # SQLite gives its journal the file's permissions
    return database


def record_place(folder: Path, url: str, database_url: str | None) -> None:
    place = {"format": 1, "url": url, "database": database_url}
    files.write(folder / FILE_NAME, json.dumps(place, indent=2).encode())


def initialise(
    home: str | os.PathLike[str] | None, url: str, database_url: str | None = None, tls: bytes | None = None
) -> str:
    """Gives the first administrator's one-time password."""
    url, folder = url.strip().rstrip("/"), home_folder(home) / FOLDER_NAME
    host, _ = address_of(url)
    load_settings(folder.parent)
    if (folder / FILE_NAME).exists():
        raise SetupError(f"There is a server in {folder.parent} already. Nothing was changed.")
    with closing(prepared(folder, database_url)) as database:
        if database.is_in_use():
            raise SetupError(
                f"That database holds a server already. To serve it from here too, share its {FOLDER_NAME}/ folder."
            )
        database.migrate()
        with database.writing() as db:
            db.execute(state.insert(), {"epoch": int(time.time()), "revision": 0})
            db.execute(groups.insert(), {"name": DEFAULT_GROUP})
            change = Change(db, "command")
            change.log("set up the server", detail=url)
            password = staff.insert_user(change, FIRST_ADMINISTRATOR, "administrator")
            change.revision = 0
            change.seal()
            keys.save(keys.new_keys(tls or keys.self_signed(host)), folder)
            record_place(folder, url, database_url)
    return password


def rotate(server: Server, tls: bytes | None = None, *, keep_certificate: bool = False) -> keys.Keys:
    """A new signing key and certificate, vouched for by the old key, so that boxes follow by themselves."""
    with server.changing() as change:
        before = server.keys
        after = keys.new_keys(
            before.tls if keep_certificate else tls or keys.self_signed(address_of(server.url)[0]), before
        )
        change.log("replaced the keys", detail=f"certificate {after.trust.certificate.hex()}")
        keys.save(after, server.folder)
    return after
