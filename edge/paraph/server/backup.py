"""One SQLite file holds a whole server, whichever database it runs on: its tables, its keys and its settings."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Column, Connection, LargeBinary, MetaData, Table, func, select

from paraph.device import settings
from paraph.device.home import home_folder
from paraph.protocol.wire import packed, unpacked
from paraph.server import files, keys, setup
from paraph.server.core import FILE_NAME, FOLDER_NAME, Change, Server, place_of
from paraph.server.database import Database
from paraph.server.errors import DatabaseError, SetupError
from paraph.server.fleet import begin_epoch
from paraph.server.restrictions import impose, restrictions_in
from paraph.server.tables import (
    metadata,
    sessions,
    state,
)

_belongings = Table("backup", MetaData(), Column("belongings", LargeBinary))
_AT_A_TIME = 200  # rows


class _Belongings(NamedTuple):
    url: str
    keys: keys.Keys
    settings: bytes


def _copy(source: Connection, target: Connection) -> None:
    for table in metadata.tables.values():
        target.execute(table.delete())
        if table is sessions:
            continue
        large = {"data", "batch"} & set(table.c.keys())  # scans run to many megabytes each
        rows = source.execute(select(table).execution_options(yield_per=4 if large else _AT_A_TIME))
        for some in rows.mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in some])
        if (serial := table.autoincrement_column) is not None and target.dialect.name == "postgresql":
            counter = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(counter, func.coalesce(func.max(serial), 0) + 1)))


def back_up(server: Server, path: Path, *, replace: bool = False) -> None:
    """From one snapshot, while the server goes on working."""
    if path.exists() and not replace:
        raise SetupError(f"{path} exists already: say --replace.")
    if path.resolve().parent == server.folder.resolve():
        raise SetupError(f"A backup does not belong among the server's own files, in {server.folder}.")
    with files.replacing(path) as new, closing(Database(new)) as copy:
        copy.migrate()
        with server.reading() as source, copy.writing() as target:
            _copy(source, target)
            _belongings.create(target)
            own = _Belongings(server.url, server.keys, (server.home / settings.FILE_NAME).read_bytes())
            target.execute(_belongings.insert(), {"belongings": packed(own)})
    with server.changing() as change:
        change.log("made a backup", detail=str(path))


@contextmanager
def _opened(path: Path, folder: Path) -> Iterator[tuple[Connection, _Belongings]]:
    """A copy, brought up to this release's format."""
    with tempfile.TemporaryDirectory(prefix=".paraph-", dir=folder) as scratch:
        try:
            copy = Database(shutil.copyfile(path, Path(scratch, "backup")))
        except OSError as error:
            raise SetupError(f"{path} cannot be read: {error.strerror}.") from error
        with closing(copy):
            try:
                with copy.reading() as db:
                    own = unpacked(_Belongings, db.execute(select(_belongings)).scalar_one())
                    if db.exec_driver_sql("PRAGMA quick_check").scalar() != "ok":
                        raise DatabaseError
            except DatabaseError as error:
                raise SetupError(f"{path} is damaged, or is not a backup of a Paraph server.") from error
            copy.migrate()
            with copy.reading() as db:
                yield db, own


def restore(
    home: str | os.PathLike[str] | None, path: Path, database_url: str | None = None, *, replace: bool = False
) -> bool:
    """In one transaction. True if there was a server here, whose restrictions since the backup were kept."""
    folder = home_folder(home) / FOLDER_NAME
    existed = (folder / FILE_NAME).exists()
    url, earlier_database = place_of(folder) if existed else (None, None)
    database_url = database_url or earlier_database
    with _opened(path, folder.parent) as (source, own), closing(setup.prepared(folder, database_url)) as database:
        in_use = database.is_in_use()
        if in_use and not replace:
            raise SetupError("There is a server here already: say --replace to put the backup in its place.")
        newer = _newer_keys(folder, own.keys)
        database.migrate()
        with database.writing() as db:
            since = restrictions_in(db) if in_use and newer else None
            last_epoch = db.scalar(select(state.c.epoch)) or 0
            _copy(source, db)
            change = Change(db, "command")
            begin_epoch(change, last_epoch)
            change.log("restored a backup", detail=str(path))
            if since:
                impose(change, since)
            change.seal()
        keys.save(newer or own.keys, folder)
        setup.record_place(folder, url if url and newer else own.url, database_url)
        if not existed:
            files.write(folder.parent / settings.FILE_NAME, own.settings)
        database.scrub()
    return since is not None


def _newer_keys(folder: Path, backed_up: keys.Keys) -> keys.Keys | None:
    """Boxes never go back to older keys, so those of the same server that are still here must stay."""
    try:
        here = keys.load(folder)
    except SetupError:
        return None
    return here if here.follow(backed_up) else None
