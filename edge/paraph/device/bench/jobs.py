"""What is timed: enrolment, and file to verdict, for each method and for pictures of a slip."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from paraph.arrays import Pixels
from paraph.choices import DEFAULT_METHOD
from paraph.errors import MissingExtraError, ParaphError
from paraph.evaluation.photographs import on_a_slip
from paraph.handwriting import Writer
from paraph.writers.enrolment import enrol

SPECIMENS = 8
_PICTURES = {"camera frame": (2304, 1296), "12 MP photo": (4000, 3000)}


class Timing(NamedTuple):
    method: str
    picture: str
    enrol_ms: float | None
    first_ms: float  # with the loading of the writer's model and the network
    median_ms: float
    slowest_ms: float  # the 95th percentile
    peak_mb: float
    judged: int  # of `runs`; a recapture ends early, and would flatter the times
    runs: int


class Skipped(NamedTuple):
    method: str
    skipped: str


def timings(methods: Sequence[str], runs: int) -> Iterator[Timing | Skipped]:
    writer = Writer(4)
    questioned = [(writer.forged if n % 2 else writer.sign)(SPECIMENS + 1 + n) for n in range(min(runs + 1, 20))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        specimens = _saved([writer.sign(n) for n in range(1, SPECIMENS + 1)], folder / "specimen.png")
        crops = _saved(questioned, folder / "crop.png")
        for method in methods:
            try:
                enrol(specimens, method)  # the first also loads libraries
            except MissingExtraError:
                yield Skipped(method, "enrolling with it needs the server extra")
                continue
            start = time.perf_counter()
            model = enrol(specimens, method)
            enrol_ms = 1000 * (time.perf_counter() - start)
            (folder / method).write_bytes(model.to_bytes())
            yield _timed(folder / method, "cropped PNG", crops, runs)._replace(enrol_ms=enrol_ms)
            for name, size in _PICTURES.items() if method == DEFAULT_METHOD else ():
                slips = [on_a_slip(questioned[seed], np.random.default_rng(seed), size) for seed in range(2)]
                files = _saved([np.dstack([slip] * 3) for slip in slips], folder / "slip.jpg")
                yield _timed(folder / method, name, files, runs)


def _saved(pictures: Sequence[Pixels], like: Path) -> list[Path]:
    paths = [like.with_stem(f"{like.stem}-{number}") for number in range(len(pictures))]
    for picture, path in zip(pictures, paths, strict=True):
        Image.fromarray(picture).save(path, quality=90)
    return paths


def _timed(model: Path, picture: str, files: Sequence[Path], runs: int) -> Timing:
    command = [sys.executable, "-P", "-m", "paraph.device.bench.timing", model, *islice(cycle(files), runs + 1)]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or "it was killed, perhaps for lack of memory"
        raise ParaphError(f"Timing {model.name} on a {picture} failed: {cause}.")
    seconds, decisions, peak = json.loads(done.stdout)
    median, slowest = 1000 * np.percentile(seconds[1:], [50, 95])
    judged = sum(decision != "recapture" for decision in decisions[1:])
    return Timing(model.name, picture, None, 1000 * seconds[0], median, slowest, peak / 1e6, judged, runs)
