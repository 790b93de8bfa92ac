"""SIGKILL for box or server at random moments of a sync, and a disk that fills up.

python -m tests.benchmarks.sync_faults kills [COUNT]
unshare -Urm python -m tests.benchmarks.sync_faults disk      (it mounts a small tmpfs, in that private namespace)
"""

import itertools
import multiprocessing
import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command sets it

from sqlalchemy import select

import paraph
from paraph.device.box import Box
from paraph.device.counter.checks import Checks, Request
from paraph.device.database import FILE_NAME, Database
from paraph.device.sync.client import sync
from paraph.errors import StoreError
from paraph.handwriting import Writer
from paraph.imaging.loader import NamedFile
from paraph.protocol.errors import SyncError
from paraph.protocol.pairing import address_of
from paraph.protocol.records import Record
from paraph.server import accounts, intake, running, tables
from paraph.server.core import Server
from paraph.server.setup import initialise
from tests.fleet import add_copies, free_port, paired, writers_on_box, writers_on_server
from tests.support import encoded

FORKS = multiprocessing.get_context("forkserver")  # so that hundreds of starts need not import anything
FORKS.set_forkserver_preload(["tests.fleet", "tests.support", "paraph.server.web.app", "paraph.device.counter.checks"])
NEW_WRITERS = 200  # a round: two pages


def serve(home):
    os.setpgid(0, 0)
    sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    running.serve(str(home))


def start_server(server):
    process = FORKS.Process(target=serve, args=[server.home])
    process.start()
    while True:
        with suppress(ConnectionError), socket.create_connection(address_of(server.url)):
            time.sleep(0.3)  # for a worker, so that the kills do not all fall before the first answer
            return process
        time.sleep(0.02)


def kill_server(server, process):
    os.killpg(process.pid, signal.SIGKILL)
    process.join()
    with suppress(ConnectionError):
        while True:  # until the workers have let go of the port
            socket.create_connection(address_of(server.url)).close()
            time.sleep(0.01)


def sync_in(home, begun):
    with closing(Database(home / FILE_NAME)) as database:
        begun.set()
        try:
            sync(database)
        except SyncError as error:
            os._exit(7 if error.code == "unreachable" else 1)
    os._exit(0)


def start_box(home):
    process = FORKS.Process(target=sync_in, args=[home, begun := FORKS.Event()])
    process.start()
    begun.wait()
    return process


def verifies(box, picture):
    """The first writer and the latest to arrive, with the audit record."""
    with box.database.reading() as connection:
        latest = connection.execute("SELECT max(id) FROM writers WHERE NOT suspended").fetchone()[0]
    checks = (Checks(box).check(Request(writer, "api", at_counter=False), picture) for writer in ("0000000", latest))
    return all(check.record.decision == "accept" for check in checks)


def ends_equal(server, box):
    sync(box.database)
    assert writers_on_box(box.database) == writers_on_server(server)
    with server.reading() as db, box.database.reading() as connection:
        assert sorted(db.scalars(select(tables.records.c.hash))) == sorted(it.hash for it in box.audit.records())
        assert {
            db.exec_driver_sql("PRAGMA integrity_check").scalar(),
            *connection.execute("PRAGMA integrity_check").fetchone(),
        } == {"ok"}
    assert not list(intake.check(server))


def kills(root, model, picture, count):
    home, ids, chance = root / "box", (f"{number:07}" for number in itertools.count()), random.Random(1)
    earlier = []

    def make_news():
        with Server(root) as server:
            add_copies(server, model, new := list(itertools.islice(ids, NEW_WRITERS)))
            accounts.suspend(server, earlier.pop(chance.randrange(len(earlier))) if earlier else new.pop())
            accounts.erase(server, earlier.pop(chance.randrange(len(earlier))) if earlier else new.pop())
            earlier.extend(new[1:])
        with Box(home) as box, box.database.writing():
            for _ in range(250):
                box.audit.append(Record(writer="0000000", decision="reject"))

    with Server(root) as server:
        serving = start_server(server)
    try:
        with Server(root) as server, Box(home) as box:
            paired(server, box.database)
        killed, span = Counter(), None
        for turn in itertools.count():
            make_news()
            syncing, began = start_box(home), time.perf_counter()
            if turn % 10 == 0:  # now and then one runs to its end, and the next shows how long one takes
                syncing.join()
                make_news()
                syncing, began = start_box(home), time.perf_counter()
                syncing.join()
                span = time.perf_counter() - began
                continue
            victim = min(("box", "server"), key=killed.__getitem__)
            time.sleep(chance.uniform(0, 1.5 * span))
            if victim == "box":
                syncing.kill()
            elif syncing.is_alive():
                kill_server(server, serving)
                syncing.join()
                serving = start_server(server)
            syncing.join()
            assert syncing.exitcode in (0, 7, -signal.SIGKILL)
            killed[victim] += syncing.exitcode != 0  # only a kill that cut a sync short counts
            with Box(home) as box:
                assert verifies(box, picture)
            if killed.total() == count:
                break
        with Server(root) as server, Box(home) as box:
            ends_equal(server, box)
            totals = len(writers_on_box(box.database)), sum(1 for _ in box.audit.records())
        print(f"Syncs cut short by SIGKILL: {dict(killed)}. The box verified after each.")
        print("It ended equal to the server, with {} writers and {} records, each once.".format(*totals))
    finally:
        kill_server(server, serving)


def disk(root, model, picture):
    (home := root / "box").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", home], check=True)
    try:
        with Server(root) as server, running.started(root), Box(home) as box:
            paired(server, box.database)
            add_copies(server, model, (f"{number:07}" for number in range(3000)))
            print(f"More writers than fit: {refusal(box)}")
            assert verifies(box, picture)
            print(f"  It holds {len(writers_on_box(box.database))}, and verifies with its audit record.")
            box.database.scrub()  # or the journal would have room to spare
            with suppress(OSError):
                (home / "filler").write_bytes(bytes(24 * 2**20))
            print(f"Not a byte free: {refusal(box)}")
            assert box.verify("0000000", picture).verdict.decision == "accept"
            try:
                print(f"  It still judges; with its audit record: {verifies(box, picture)}.")
            except StoreError:
                print("  It still judges, but gives no verdict at the counter, since no record can be written.")
            subprocess.run(["mount", "-o", "remount,size=200m", "tmpfs", home], check=True)
            ends_equal(server, box)
            assert verifies(box, picture)
            print("With room again it ends equal to the server.")
    finally:
        subprocess.run(["umount", home], check=True)


def refusal(box):
    try:
        sync(box.database)
    except SyncError as error:
        return error.message
    raise AssertionError("the sync should not have fitted")


def main(what, count=200):
    hand = Writer(4)
    model, picture = paraph.enrol([hand.sign(n) for n in range(1, 9)]), NamedFile("slip", encoded(hand.sign(9)))
    with tempfile.TemporaryDirectory() as scratch:
        initialise(scratch, f"https://127.0.0.1:{free_port()}")
        if what == "disk":
            disk(Path(scratch), model, picture)
        else:
            kills(Path(scratch), model, picture, int(count))


if __name__ == "__main__":
    main(*sys.argv[1:])
