"""A box in one ZIP file: its store and its settings."""

import os
import shutil
import sqlite3
import tempfile
import time
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from paraph.device import database, settings
from paraph.device.audit import AuditTrail
from paraph.device.database import Database
from paraph.device.home import sole_use
from paraph.errors import ParaphError, StoreError

FORMAT = 1
_MARK = "paraph-box-backup"  # a member that holds the format's number
_JOURNALS = [f"{database.FILE_NAME}-wal", f"{database.FILE_NAME}-shm"]


class BackupError(ParaphError):
    """A backup that cannot be made or restored. The box is as it was."""


def back_up(home: Path, target: Path, *, replace: bool = False) -> None:
    """Safe while the service runs. The file appears whole or not at all, and only its owner can read it."""
    if not (home / database.FILE_NAME).exists():
        raise BackupError(f"There is no box in {home} to back up.")
    if target.exists() and not (replace and zipfile.is_zipfile(target)):
        raise BackupError(f"{target} exists: choose another name, or say --replace if it is an older backup.")
    try:
        # The plain copy is made at home: the target may be a stick on which permissions mean nothing.
        with tempfile.TemporaryDirectory(dir=home) as scratch, tempfile.TemporaryDirectory(dir=target.parent) as near:
            copy, partial = Path(scratch, database.FILE_NAME), Path(near, "partial")
            with closing(Database(home / database.FILE_NAME)) as store, store.reading() as connection:
                connection.execute("VACUUM INTO ?", (str(copy),))
            partial.touch(0o600)
            with partial.open("wb") as file:
                with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
                    archive.writestr(_MARK, str(FORMAT))
                    archive.write(copy, copy.name)
                    if (home / settings.FILE_NAME).exists():
                        archive.write(home / settings.FILE_NAME, settings.FILE_NAME)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
    except OSError as error:
        raise BackupError(f"{target} cannot be written: {error.strerror}.") from error


def restore(home: Path, source: Path, *, replace: bool = False) -> Path | None:
    """Gives the folder to which the box's former files were moved, if they held anything."""
    try:
        with sole_use(home), tempfile.TemporaryDirectory(dir=home) as scratch:
            occupied = _holds_anything(home / database.FILE_NAME)
            if occupied and not replace:
                raise BackupError(f"{home} already holds a box: say --replace, and it is moved aside.")
            names = _unpack(source, Path(scratch))
            _prepare(Path(scratch, database.FILE_NAME), source)
            aside = Path(tempfile.mkdtemp(prefix=time.strftime("replaced-%Y%m%d-"), dir=home if occupied else scratch))
            for name in [*names, *_JOURNALS]:
                if (home / name).exists():
                    (home / name).replace(aside / name)
            for name in names:
                Path(scratch, name).replace(home / name)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError, sqlite3.Error) as error:
        raise BackupError(f"{source} is damaged, or is not a backup of a box.") from error
    except OSError as error:
        raise BackupError(f"{source} cannot be restored: {error.strerror}.") from error
    return aside if occupied else None


def _holds_anything(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        with closing(Database(path)) as store, store.reading() as connection:
            tables = ("writers", "forms", "records", "clerks", "tokens", "pairing")
            return any(connection.execute(f"SELECT 1 FROM {table}").fetchone() for table in tables)
    except StoreError:
        return True  # damaged, but someone may yet get something out of it


def _unpack(source: Path, folder: Path) -> list[str]:
    with zipfile.ZipFile(source) as archive:
        with archive.open(_MARK) as mark:
            if int(mark.read(8)) > FORMAT:
                raise BackupError(f"{source} comes from a newer release of Paraph: upgrade this one.")
        if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(folder).free:
            raise BackupError(f"There is not enough free disk to restore {source}.")
        names = [database.FILE_NAME, *{settings.FILE_NAME} & set(archive.namelist())]
        for name in names:
            archive.extract(name, folder)
    return names


def _prepare(path: Path, source: Path) -> None:
    with closing(sqlite3.connect(path)) as connection:
        whole = connection.execute("PRAGMA quick_check").fetchone()[0] == "ok"
        if not whole or not connection.execute("PRAGMA user_version").fetchone()[0]:
            raise ValueError("not a store")
    with closing(Database(path)) as store:
        AuditTrail(store).start_new_chain(f"Restored from {source.name!a}")
