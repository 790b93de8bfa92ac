"""Whether this release works on this machine, with this store."""

import subprocess
import sys
from collections.abc import Iterator

from paraph.device.box import Box
from paraph.device.doctor.findings import Finding, failed, ok
from paraph.handwriting import Writer
from paraph.methods.strokes import known_answer
from paraph.writers.enrolment import enrol
from paraph.writers.model import WriterModel
from paraph.writers.verification import verify

RESTORE = "Check the disk and who owns the folder. If the store is damaged, put a backup back with paraph restore."
_REINSTALL = "Install Paraph again."


def _settings(box: Box) -> Iterator[Finding]:
    yield ok(f"Read from {box.home}. The risk level is {box.risk}.")


def _store(box: Box) -> Iterator[Finding]:
    with box.database.reading() as connection:
        (outcome,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    if outcome != "ok":
        yield failed(f"It is damaged: {outcome.splitlines()[-1]}.", RESTORE)
        return
    box.clock.keep()
    yield ok("It is whole, and can be written.")


def _network(box: Box) -> Iterator[Finding]:
    gap = known_answer.check()
    if gap <= known_answer.TOLERANCE:
        yield ok(f"The neural network gives its known answer, to within {gap:.0e}.")
    else:
        yield failed(f"The neural network is off its known answer by {gap:.2g}.", _REINSTALL)


def _verdicts(box: Box) -> Iterator[Finding]:
    writer = Writer(4)
    model = WriterModel.from_bytes(enrol([writer.sign(occasion) for occasion in range(1, 9)]).to_bytes())
    genuine, stranger = verify(model, writer.sign(9)).decision, verify(model, Writer(5).sign(1)).decision
    # A site's own network, fitted to real handwriting, may well be unsure of generated handwriting.
    if genuine in ("accept", "review") and stranger in ("reject", "review") and genuine != stranger:
        yield ok("A generated writer was enrolled, and told from a stranger.")
    else:
        yield failed(f"A generated writer got {genuine}, and a stranger {stranger}.", _REINSTALL)


def _picamera2(box: Box) -> Iterator[Finding]:
    """apt's picamera2 breaks where pip has brought in another numpy."""
    if box.settings.capture.source != "picamera":
        return
    trial = subprocess.run([sys.executable, "-P", "-c", "import picamera2"], capture_output=True, text=True)
    if trial.returncode:
        cause = trial.stderr.strip().rpartition("\n")[2]
        yield failed(f"It cannot be imported: {cause}.", "Run deploy/install.sh --source picamera.")
    else:
        yield ok("It can be imported.")


CHECKS = {"settings": _settings, "store": _store, "network": _network, "verdicts": _verdicts, "picamera2": _picamera2}
