"""Run in a fresh process, so that the first verdict and the memory are those of a box that only verifies."""

import json
import re
import sys
import time
from pathlib import Path

from paraph.writers.model import WriterModel
from paraph.writers.verification import verify


def main(model_file: str, *files: str) -> None:
    model, seconds, decisions = None, [], []
    for file in files:
        start = time.perf_counter()
        model = model or WriterModel.from_bytes(Path(model_file).read_bytes())
        decisions.append(verify(model, file).decision)
        seconds.append(time.perf_counter() - start)
    # getrusage would count the memory of the process that started this one.
    (peak_kb,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(json.dumps([seconds, decisions, int(peak_kb) * 1024]))


if __name__ == "__main__":
    main(*sys.argv[1:])
