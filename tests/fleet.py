"""A server and its boxes, for the tests of both and for the benchmarks."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import select

from paraph.device.sync.client import pair
from paraph.protocol.pages import ACCOUNT
from paraph.server import fleet, tables

POSTGRESQL = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running_postgresql(*settings):
    """A cluster of its own, reached by a socket in its folder. Yields a URL with {} for the database's name."""
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [POSTGRESQL.with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=paraph", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        options = " ".join(f"-c {setting}" for setting in ("listen_addresses=", *settings))
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "-o", f"-k {folder} {options}")
        try:
            yield f"postgresql://paraph@/{{}}?host={folder}"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def add_copies(server, model, ids, group="default"):
    """One real model under many IDs, without the time that enrolling each would take."""
    ids = list(ids)
    signer = {"name": "", "method": model.method, "options": "{}", "specimens": len(model.drawings), "source": ""}
    signer |= {"suspended": False, "enrolled_at": "2026-01-01", "version": model.version, "model": model.to_bytes()}
    for start in range(0, len(ids), 2000):
        some = ids[start : start + 2000]
        with server.changing() as change:
            first = change.db.scalar(select(tables.state.c.revision)) + 1
            share = {"kind": ACCOUNT, "audience": group, "present": True}
            change.db.execute(tables.accounts.insert(), [{"id": id, "suspended": False} for id in some])
            change.db.execute(tables.signers.insert(), [signer | {"account": id} for id in some])
            change.db.execute(
                tables.shares.insert(), [share | {"key": id, "revision": n} for n, id in enumerate(some, first)]
            )
            change.revision = first + len(some) - 1


def paired(server, database, name="counter-1", groups=()):
    return pair(database, fleet.add_device(server, name, groups))


def writers_on_server(server):
    signers, accounts = tables.signers.c, tables.accounts.c
    columns = signers.account, signers.name, signers.suspended | accounts.suspended, signers.model
    with server.reading() as db:
        return {(*row[:3], hash(row[3])) for row in db.execute(select(*columns).where(accounts.id == signers.account))}


def writers_on_box(database):
    with database.reading() as connection:
        rows = connection.execute("SELECT id, signer, suspended, model FROM writers WHERE origin = 'central'")
        return {(*row[:3], hash(row[3])) for row in rows}
