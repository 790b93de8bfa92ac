"""A first sync against a plain download, an idle poll, and verification on a full box, over loopback.

python -m tests.benchmarks.sync_speed [WRITERS_IN_THE_LARGE_FLEET]
"""

import http.client
import http.server
import multiprocessing
import os
import re
import sqlite3
import ssl
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command sets it

from paraph.device.database import FILE_NAME, Database
from paraph.device.sync.client import sync

SMALL, ROUNDS = 10_000, 5
SPAWN = multiprocessing.get_context("spawn")


def apart(function, *arguments):
    """In a fresh process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, SPAWN) as pool:
        return pool.submit(function, *arguments).result()


def serve_plainly(port, pem, model):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(200)
            self.end_headers()
            for _ in range(SMALL // 100):
                self.wfile.write(model * 100)

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(pem)
    server = http.server.HTTPServer(("127.0.0.1", port), Handler)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.serve_forever()


def download(port, certificate, path, size, durable):
    """One response, one row for each model. `durable` is as the box's store is: a journal, and a commit each 2 MiB."""
    started = time.perf_counter()
    link = http.client.HTTPSConnection("127.0.0.1", port, context=ssl.create_default_context(cafile=certificate))
    link.request("GET", "/")
    response, step = link.getresponse(), 2**21 // size
    with closing(sqlite3.connect(path)) as store:
        store.execute(f"PRAGMA journal_mode = {'WAL' if durable else 'DELETE'}")
        store.execute("CREATE TABLE writers (id TEXT PRIMARY KEY, model BLOB)")
        for start in range(0, SMALL, step):
            rows = ((f"{number:07}", response.read(size)) for number in range(start, min(start + step, SMALL)))
            store.executemany("INSERT INTO writers VALUES (?, ?)", rows)
            if durable:
                store.commit()
        store.commit()
        seconds = time.perf_counter() - started
        assert store.execute("SELECT sum(length(model)) FROM writers").fetchone()[0] == SMALL * size
    path.unlink()
    return seconds


def first_sync(home):
    with closing(Database(home / FILE_NAME)) as database:
        started = time.perf_counter()
        count = sync(database).updated
        seconds = time.perf_counter() - started
    return seconds, int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024, count


def idle_poll(home):
    """Requests, and bytes of HTTP each way, headers and all."""
    sent, received = [], []
    send, receive = ssl.SSLSocket.send, ssl.SSLSocket.recv_into
    ssl.SSLSocket.send = lambda self, data, *rest: sent.append(bytes(data)) or send(self, data, *rest)
    ssl.SSLSocket.recv_into = lambda self, *rest: received.append(receive(self, *rest)) or received[-1]
    with closing(Database(home / FILE_NAME)) as database:
        sync(database)
    return sum(data.startswith(b"POST ") for data in sent), sum(map(len, sent)), sum(received)


def verifications(homes, picture):
    """Medians in ms, with the audit record: for each box, and for the last while a thread of its own syncs."""
    from paraph.device.box import Box
    from paraph.device.counter.checks import Checks, Request
    from paraph.device.sync.loop import SyncLoop
    from paraph.device.sync.state import sync_state

    def timed(box, number, count):
        started = time.perf_counter()
        writer = f"{number * 7919 % count:07}"  # another each time, so that none is in memory
        assert Checks(box).check(Request(writer, "api", at_counter=False), picture).record.decision == "accept"
        return 1000 * (time.perf_counter() - started)

    boxes = {count: Box(home) for count, home in homes.items()}
    rounds = [[timed(box, number, count) for count, box in boxes.items()] for number in range(200)]
    count, box = list(boxes.items())[-1]
    before = sync_state(box.database).synced_at
    with SyncLoop(box.database, 60):  # as in the service
        during = [timed(box, number, count) for number in range(200, 400)]
        assert sync_state(box.database).synced_at == before, "the sync should still be running"
    after = [timed(box, number, count) for number in range(400, 600)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)], during, after


def main(large):
    import paraph
    from paraph.handwriting import Writer
    from paraph.imaging.loader import NamedFile
    from paraph.server import fleet
    from paraph.server.core import Server
    from paraph.server.running import started
    from paraph.server.setup import initialise
    from tests.fleet import add_copies, free_port, paired
    from tests.support import encoded

    hand = Writer(4)
    model, picture = paraph.enrol([hand.sign(n) for n in range(1, 9)]), NamedFile("slip", encoded(hand.sign(9)))
    size = len(model.to_bytes())
    with tempfile.TemporaryDirectory() as scratch:
        root, port = Path(scratch), free_port()
        initialise(root, f"https://127.0.0.1:{free_port()}")
        plain = SPAWN.Process(
            target=serve_plainly, args=(port, root / "server/keys.pem", model.to_bytes()), daemon=True
        )
        plain.start()

        def new_box(name):
            (root / name).mkdir()
            with closing(Database(root / name / FILE_NAME)) as database:
                paired(server, database, name)
            os.sync()  # so that no run pays for the writes of the one before
            return apart(first_sync, root / name)

        with Server(root) as server, started(root):
            add_copies(server, model, (f"{number:07}" for number in range(100)))
            new_box("hundred")
            add_copies(server, model, (f"{number:07}" for number in range(100, SMALL)))
            baseline = port, root / "server/certificate.pem", root / "plain.sqlite3", size
            runs = [
                (*new_box(f"small-{n}"), download(*baseline, False), download(*baseline, True)) for n in range(ROUNDS)
            ]
            seconds, memory, count, bare, durable = map(statistics.median, zip(*runs, strict=True))
            print(f"A model is {size} bytes. Medians of {ROUNDS}.")
            print(f"{count} writers: {seconds:.2f} s, {count / seconds:.0f} a second, peak {memory:.1f} MB")
            print(f"  {seconds / bare:.2f}x a plain download in one transaction ({bare:.2f} s)")
            print(f"  {seconds / durable:.2f}x one with a journal and a commit each 2 MiB ({durable:.2f} s)")
            print("Nothing to sync: {} request, {} bytes sent, {} received".format(*apart(idle_poll, root / "small-0")))
            if not large:
                return
            add_copies(server, model, (f"{number:07}" for number in range(SMALL, large)))
            long, most, count = new_box("large")
            print(f"{count} writers: {long:.2f} s, {long / seconds:.1f}x, peak {most:.1f} MB")
            fleet.resync(server)
            (few, many), during, after = apart(verifications, {100: root / "hundred", large: root / "large"}, picture)
            print(f"A check with its record: {few:.1f} ms among 100, {many:.1f} ms among {large}, {many / few:.2f}x")
            middle, slow = statistics.median(during), statistics.quantiles(during, n=20)[-1]
            print(f"  during a full sync: {middle:.1f} ms, {middle / few:.2f}x (95% within {slow:.1f} ms)")
            print(f"  just after it: {statistics.median(after):.1f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
