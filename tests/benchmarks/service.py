"""The service as a process, over loopback.

python -m tests.benchmarks.service latency | start | memory | soak [COUNT]
"""

import http.client
import io
import itertools
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command sets it

import numpy as np
from PIL import Image

import paraph
from paraph.device.box import Box
from paraph.handwriting import Writer
from paraph.imaging.ink import resized
from paraph.imaging.slips import SLIPS, slip_origin, slip_page

PARAPH = Path(sys.executable).with_name("paraph")
LIBRARIES = "numpy, cv2, onnxruntime, PIL.Image, msgpack, flask, waitress, click, sqlite3"
WRITERS = 20
SCANNER = '[capture]\nsource = "scanner"\ndevice = "pnm:0"\nscanner_options = "--filename {} --resolution 300"\n'


def encoded(picture, kind="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(picture).save(file, kind, **options)
    return file.getvalue()


def a4(signature, colour):
    """A signed slip on an A4 page at 300 dpi, with a scanner's noise."""
    page, ink = np.array(slip_page()), resized(signature, min(np.divide((480, 1150), signature.shape)))
    left, top = (np.add(slip_origin("a4", SLIPS[0]), (24, 18)) * 300 / 25.4).astype(int)
    page[top : top + ink.shape[0], left : left + ink.shape[1]] = ink
    page = (page * 0.94).astype(np.uint8) + np.random.default_rng(0).integers(0, 6, page.shape, np.uint8)
    return np.dstack([page] * 3) if colour else page


class Client(http.client.HTTPConnection):
    def verify(self, writer, image):
        edge = os.urandom(16).hex()  # a new one each time, as real clients do, which costs the parser more
        picture = (b'"capture"', b"true") if image is None else (b'"image"; filename="slip"', image)
        parts = [
            b"--%s\r\nContent-Disposition: form-data; name=%s\r\n\r\n%s\r\n" % (edge.encode(), *part)
            for part in ((b'"writer"', str(writer).encode()), picture)
        ]
        body = b"".join([*parts, f"--{edge}--\r\n".encode()])
        self.request("POST", "/api/v1/verify", body, {"Content-Type": f"multipart/form-data; boundary={edge}"})
        return json.load(self.getresponse())


@contextmanager
def serving(home, **environment):
    command = [PARAPH, "serve", "--port", "0", "--home", home]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment) as process:
        try:
            yield process.pid, urlsplit(process.stdout.readline().split()[-1]).netloc
        finally:
            process.terminate()


def enrol(home, count):
    with Box(home) as box:
        return [box.enrol(str(seed), map(Writer(seed).sign, range(8))) for seed in range(count)]


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return 1000 * (time.perf_counter() - start), result


def megabytes(pid, name):
    return 1.024e-3 * int(Path(f"/proc/{pid}/status").read_text().partition(f"{name}:")[2].split()[0])


def latency(home):
    """Every signature is a fresh one. With many writers in turn, no model is still in memory, on either side."""
    models = enrol(home, WRITERS)
    kinds = {
        "cropped PNG": (400, encoded),
        "A4 grey JPEG": (60, lambda signature: encoded(a4(signature, False), "JPEG", quality=85)),
    }

    def library_call(seed, image, cold):
        return paraph.verify(paraph.WriterModel.from_bytes(models[seed].to_bytes()) if cold else models[seed], image)

    occasions = itertools.count(100)
    with (
        serving(home) as (_, address),
        closing(Client(address)) as client,
        closing(sqlite3.connect(home / "baseline")) as plain,
    ):
        plain.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (body)")

        def commit():
            with plain:
                plain.execute("INSERT INTO rows VALUES (?)", [bytes(700)])

        for (name, (count, make)), writers in itertools.product(kinds.items(), (5, WRITERS)):
            rows, decisions = [], Counter()
            for seed in itertools.islice(itertools.cycle(range(writers)), count // 2):
                image = make(Writer(seed).sign(next(occasions)))
                through_http, reply = timed(client.verify, seed, image)
                rows.append((through_http, timed(library_call, seed, image, writers == WRITERS)[0], timed(commit)[0]))
                decisions[reply["decision"]] += 1
            served, library, committed = np.median(rows, axis=0)
            print(
                f"{name}, {writers} writers: HTTP {served:.1f} ms; library {library:.1f} ms"
                f" + commit {committed:.2f} ms; ratio {served / (library + committed):.2f}  {dict(decisions)}"
            )


def start(home):
    enrol(home, 1)
    image, rows = encoded(Writer(0).sign(99)), []
    for _ in range(9):
        imports, _ = timed(subprocess.check_call, [sys.executable, "-c", f"import os, {LIBRARIES}; os._exit(0)"])
        began = time.perf_counter()
        with serving(home) as (_, address), closing(Client(address)) as client:
            client.request("GET", "/healthz")
            client.getresponse().read()
            ready = time.perf_counter()
            assert client.verify(0, image)["decision"]
            rows.append((imports, 1000 * (ready - began), 1000 * (time.perf_counter() - began)))
    imports, ready, first = np.median(rows, axis=0)
    print(f"importing {LIBRARIES}: {imports:.0f} ms")
    print(f"ready: {ready:.0f} ms, {ready / imports:.2f}x; first verdict: {first:.0f} ms, {first / imports:.2f}x")


def memory(home):
    """A4 at 300 dpi: from four clients at once in each format, then through SANE's file-reading backend."""
    enrol(home, WRITERS)
    (home / "dll.conf").write_text("pnm\n")  # so that SANE looks for no real scanner
    (home / "settings.toml").write_text(SCANNER.format(home / "page.pnm"))
    with serving(home, SANE_CONFIG_DIR=str(home)) as (pid, address):

        def send(image):
            with closing(Client(address)) as client:
                return Counter(client.verify(next(writers), image)["decision"] for _ in range(4))

        def children():
            with suppress(OSError, IndexError):
                listed = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
                # Between fork and exec, a child still shows its parent's memory.
                others = [it for it in listed.split() if Path(f"/proc/{it}/comm").read_text() != "paraph\n"]
                return sum(megabytes(child, "VmHWM") for child in others)
            return 0

        writers = itertools.cycle(range(WRITERS))
        print(f"idle: {megabytes(pid, 'VmRSS'):.0f} MB")
        for kind, colour in itertools.product(("PNG", "JPEG", "TIFF", "BMP", "PPM", "PDF"), (False, True)):
            scan = encoded(a4(Writer(0).sign(50), colour), kind, resolution=300)
            (home / "page.pnm").write_bytes(scan)
            Path(f"/proc/{pid}/clear_refs").write_text("5")  # starts the peak afresh
            with ThreadPoolExecutor(4) as pool:
                sent, child = [pool.submit(send, image) for image in ([None] if kind == "PPM" else [scan] * 4)], 0
                while wait(sent, 0.005).not_done:
                    child = max(child, children())
            decisions = sum((one.result() for one in sent), Counter())
            name = f"{'colour' if colour else 'grey'} {'scanner' if kind == 'PPM' else kind}"
            peak = megabytes(pid, "VmHWM") + child
            print(f"{name}: peak {peak:.0f} MB, of which children {child:.0f}  {dict(decisions)}")


def soak(home, count=20_000):
    enrol(home, WRITERS)
    whole = encoded(Writer(0).sign(1))
    bad = [(0, b""), (1, b"not a picture"), (2, whole[:-500]), ("nobody", whole), ("", whole), (3, b"%PDF-1.4 broken")]
    hands, numbers = [Writer(seed) for seed in range(WRITERS)], iter(range(count))
    with serving(home) as (pid, address):

        def send(_):
            replies = []
            with closing(Client(address)) as client:
                for number in numbers:
                    seed = number // 10 % WRITERS
                    if number % 10 == 9:
                        reply = client.verify(*bad[number // 10 % len(bad)])
                    else:
                        picture = hands[seed].forged(number) if number % 10 == 5 else hands[seed].sign(number + 8)
                        reply = client.verify(seed, encoded(picture, compress_level=1))
                    replies.append((reply["record"], reply["decision"]))
                    if number % (count // 10) == count // 10 - 10:
                        files = len(list(Path(f"/proc/{pid}/fd").iterdir()))
                        print(
                            f"{number + 10:6}: {megabytes(pid, 'VmRSS'):.1f} MB, {files} open files",
                            flush=True,
                        )
            return replies

        with ThreadPoolExecutor(4) as pool:
            took, replies = timed(lambda: list(itertools.chain(*pool.map(send, range(4)))))
    with Box(home) as box:
        records, faults = list(box.audit.records()), box.audit.check()[1]
    matched = sorted(record.id for record in records) == sorted(str(record) for record, _ in replies)
    print(f"{len(replies)} replies in {took / 1000:.0f} s: {dict(Counter(decision for _, decision in replies))}")
    print(f"{len(records)} records, one for each reply: {matched}; faults in the chain: {len(faults)}")
    print(f"store: {(home / 'store.sqlite3').stat().st_size / count / 1000:.1f} kB a check")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run = {"latency": latency, "start": start, "memory": memory, "soak": soak}[sys.argv[1]]
        run(Path(scratch), *map(int, sys.argv[2:]))
