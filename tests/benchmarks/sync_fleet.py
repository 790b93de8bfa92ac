"""Many boxes, each with its own store and the real client, polling and uploading at once while writers change.

python -m tests.benchmarks.sync_fleet [BOXES]
"""

import itertools
import os
import resource
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sqlalchemy import select

import paraph
from paraph.device.audit import AuditTrail
from paraph.device.database import Database
from paraph.device.sync.client import sync
from paraph.handwriting import Writer
from paraph.protocol.records import Record
from paraph.server import accounts, intake, tables
from paraph.server.core import Server
from paraph.server.running import started
from paraph.server.setup import initialise
from tests.fleet import add_copies, free_port, paired, running_postgresql, writers_on_box, writers_on_server

ROUNDS, RECORDS_A_ROUND, WRITERS = 5, 20, 50


def work(database, together):
    """Any error ends the benchmark. In one round the box forgets what it uploaded, as if the answer had been lost."""
    made, seconds, audit = [], [], AuditTrail(database)
    together.wait()
    for turn in range(ROUNDS):
        with database.writing():
            record = Record(writer="0", decision="accept")
            made += [audit.append(record, os.urandom(4000)).hash for _ in range(RECORDS_A_ROUND)]
        if turn == 2:
            audit.mark_uploaded(0)
        began = time.perf_counter()
        sync(database)
        seconds.append(time.perf_counter() - began)
    return made, seconds


def trial(name, database_url, count, model):
    with tempfile.TemporaryDirectory() as scratch:
        initialise(scratch, f"https://127.0.0.1:{free_port()}", database_url)
        with Server(scratch) as server, started(scratch), ThreadPoolExecutor(count) as pool:
            add_copies(server, model, map(str, range(WRITERS)))
            boxes = [Database(Path(scratch, f"box-{number}")) for number in range(count)]
            for number, box in enumerate(boxes):
                paired(server, box, f"box-{number}")
            together, began, changes = threading.Barrier(count), time.perf_counter(), 0
            running = [pool.submit(work, box, together) for box in boxes]
            while not all(box.done() for box in running):
                accounts.suspend(server, str(changes % WRITERS), changes // WRITERS % 2 == 0)
                changes += 1
                time.sleep(0.5)
            elapsed = time.perf_counter() - began
            made, seconds = (
                [*itertools.chain(*lists)] for lists in zip(*(box.result() for box in running), strict=True)
            )
            list(pool.map(sync, boxes))
            with server.reading() as db:
                for table in (tables.records, tables.pictures):
                    assert sorted(db.scalars(select(table.c.hash))) == sorted(made)
            assert not list(intake.check(server))
            assert all(writers_on_box(box) == writers_on_server(server) for box in boxes)
            for box in boxes:
                box.close()
    print(
        f"{name}: {count} boxes made {len(seconds)} syncs in {elapsed:.0f} s, beside {changes} changes, with no error. "
        f"Each of {len(made)} records is there once, every chain is whole, and every box equals the server. "
        f"A sync took {statistics.median(seconds):.1f} s at the median and {max(seconds):.1f} s at most."
    )


def main(count):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    model = paraph.enrol([Writer(4).sign(number) for number in range(1, 9)])
    trial("SQLite", None, count, model)
    with running_postgresql() as url:
        trial("PostgreSQL", url.format("postgres"), count, model)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
