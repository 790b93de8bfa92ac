"""Networks that never saw the kind of writing that they are tested on. Needs the train extra.

python -m tests.benchmarks.unseen WORK_FOLDER corpora | generated
"""

import os
import sys
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from paraph.evaluation.corpus import corpora_in
from paraph.evaluation.running import evaluated
from paraph.evaluation.summary import outcomes_of, table_of
from paraph.evaluation.trials import Protocol
from paraph.methods.strokes import Strokes
from paraph_models.training import calibration, recipe
from tests.support import SHARED

TRAIN, TEST = SHARED / "signatures/train", SHARED / "signatures/test"
PROTOCOL = Protocol(Strokes(), 8)


def measure(work, trained_on, tested_on, **options):
    with tempfile.TemporaryDirectory() as folder:
        for name in trained_on:
            Path(folder, name).symlink_to(TRAIN / name)
        recipe.train(Path(folder), work, seed=0, workers=1, progress=lambda items, *_: items, **options)
    corpora = {name: writers for name, writers in corpora_in(TEST).items() if name in tested_on}
    for row in table_of(outcomes_of(evaluated(corpora, [PROTOCOL], 10, 0, 1), [PROTOCOL], 10), "standard"):
        print(*(f"{cell:18}" for cell in (*row[:3], *row[7:])), flush=True)


if __name__ == "__main__":
    # Only what this protocol needs is calibrated.
    calibration.COUNTS, calibration._DRAWS, calibration._tables = (6, 8), 2, lambda: {PROTOCOL: "strokes"}
    names = set(corpora_in(TRAIN))
    if sys.argv[2] == "generated":
        measure(Path(sys.argv[1]), names, set(corpora_in(TEST)), steps=800, generated=400)
    else:
        for name in sorted(names):
            measure(Path(sys.argv[1]), names - {name}, {name}, steps=300, generated=0)
