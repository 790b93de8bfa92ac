"""The server's enrolment against the library's, and its pages and commands on a small and a large database.

python -m tests.benchmarks.server_speed
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command sets it

import paraph
from paraph.protocol.records import NO_RECORD, Record
from paraph.protocol.uploads import Entry
from paraph.server import backup, enrolment, fleet, importing, intake, manifests, staff
from paraph.server.core import Server
from paraph.server.setup import initialise
from paraph.server.web.app import create_app
from tests.fleet import add_copies
from tests.server.support import PASSWORD, Visitor, signings

SIZES = 2_000, 20_000  # writers, with five records each
PAGES = "/writers", "/writers?search=0199", "/writer?writer=0000199", "/history", "/history?writer=0000199", "/settings"


def seconds(work, *arguments):
    """Of the processor, which other work on the machine disturbs less than the clock."""
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def enrolling(server, root):
    for seed in range(30):
        (root / str(seed)).mkdir(parents=True)
        for file in signings(seed, range(8)):
            (root / str(seed) / file.name).write_bytes(file.data)
    entries = manifests.entries_in(root)
    library = seconds(lambda: [paraph.enrol([card.path for card in entry.cards]) for entry in entries])
    imported = seconds(list, importing.import_cards(server, entries, enrolment.Request("")))
    again = seconds(list, importing.import_cards(server, entries, enrolment.Request("")))
    print(f"Import: {1000 * imported / 30:.0f} ms a writer of 8 specimens, {imported / library:.2f}x paraph.enrol")
    print(f"  passing over one done before: {1000 * again / 30:.1f} ms")


def add_records(server, device, numbers, previous):
    for start in range(0, len(numbers), 200):
        entries = []
        for number in numbers[start : start + 200]:
            record = Record(id=str(number), writer=f"{number // 5:07}", sequence=number + 1, previous=previous)
            entries.append(Entry(record.sequence, record.to_bytes()))
            previous = record.hash
        intake.receive(server, device, entries)
    return previous


def main():
    model = paraph.enrol(signings(4))
    with tempfile.TemporaryDirectory() as scratch:
        initialise(root := Path(scratch), "https://localhost")
        with Server(root) as server:
            enrolling(server, root / "cards")
            staff.set_password(server, "admin", PASSWORD)
            fleet.add_device(server, "counter-1")
            with server.reading() as db:
                device = fleet.device_named(db, "counter-1")
            (visitor := Visitor(create_app(server))).sign_in("admin")
            jobs = {page: lambda page=page: visitor.get(page).data for page in (*PAGES, "/history.csv")}
            jobs["check"] = lambda: list(intake.check(server))
            jobs["backup"] = lambda: backup.back_up(server, root / "backup", replace=True)
            times, held, previous = [], 0, NO_RECORD
            for size in SIZES:
                add_copies(server, model, (f"{number:07}" for number in range(held, size)))
                previous, held = add_records(server, device, range(5 * held, 5 * size), previous), size
                times.append(
                    [
                        statistics.median(seconds(job) for _ in range(5 if name in PAGES else 1))
                        for name, job in jobs.items()
                    ]
                )
    print(f"Milliseconds with {SIZES[0]} and {SIZES[1]} writers, and five records each:")
    for name, small, large in zip(jobs, *times, strict=True):
        print(f"  {name:26} {1000 * small:8.1f} {1000 * large:8.1f}  {large / small:4.1f}x")


if __name__ == "__main__":
    main()
