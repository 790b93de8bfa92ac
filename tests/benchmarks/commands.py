"""Commands with their start-up, over a bare Python start, and over the import of the libraries that they need.

python -m tests.benchmarks.commands
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from paraph.handwriting import Writer
from tests.support import encoded

PARAPH = Path(sys.executable).with_name("paraph")
FILES = [f"{number}.png" for number in range(108)]
COMMANDS = {
    "bare Python": [sys.executable, "-c", "pass"],
    "importing": [sys.executable, "-c", "import numpy, cv2, onnxruntime, PIL.Image, msgpack, click, sqlite3"],
    "--help": [PARAPH, "--help"],
    "enrol 8 files": [PARAPH, "enrol", "1", *FILES[:8], "--replace"],
    "enrol 48 files": [PARAPH, "enrol", "2", *FILES[:48], "--replace"],
    "verify 1 file": [PARAPH, "verify", "1", FILES[8]],
    "verify 10 files": [PARAPH, "verify", "1", *FILES[8:18]],
    "verify 100 files": [PARAPH, "verify", "1", *FILES[8:]],
    "writers": [PARAPH, "writers"],
    "audit check": [PARAPH, "audit", "check"],
}


def seconds(command, folder):
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, env=os.environ | {"PARAPH_HOME": f"{folder}/home"})
    assert done.returncode in (0, 3), done.stderr
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for number, name in enumerate(FILES):
            Path(scratch, name).write_bytes(encoded(Writer(4).sign(number)))
        medians = np.median([[seconds(command, scratch) for command in COMMANDS.values()] for _ in range(7)], axis=0)
    print(f"{'median':18} {'ms':>6} {'/bare':>7} {'/importing':>11}")
    for name, median in zip(COMMANDS, medians, strict=True):
        print(f"{name:18} {1000 * median:6.0f} {median / medians[0]:7.1f} {median / medians[1]:11.2f}")
