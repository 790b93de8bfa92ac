"""What becomes of real signatures in other files, on slips and cheques, and in large photographs.

python -m tests.benchmarks.pictures {files,slips,cheques,large} [DIR]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cv2
import numpy as np

import paraph
from paraph.evaluation.corpus import corpora_in
from paraph.evaluation.disturbances import PEN_AND_PAPER
from paraph.evaluation.photographs import on_a_slip, photographed, signed
from paraph.evaluation.running import WriterResult
from paraph.evaluation.summary import outcomes_of, table_of
from paraph.evaluation.trials import Protocol, Reader, seeded, trials_of
from paraph.handwriting import Writer
from paraph.imaging.loader import load
from paraph.imaging.signature import Signature
from paraph.methods.strokes import Strokes
from tests.imaging.formats import FORMATS, coloured
from tests.imaging.pages import real_cheques
from tests.support import SHARED, encoded


def files(writers):
    """The share of the signatures accepted clean that still are, and of forgeries accepted."""
    changes = {name: lambda grey, _, saved=saved: saved(grey) for name, saved in FORMATS.items()}
    changes |= {name: PEN_AND_PAPER[name] for name in ("ruled-line", "shadow", "half-size-jpeg-50", "wide-margins")}
    reader, kept, let_in, usable = Reader(), defaultdict(list), defaultdict(list), []
    for writer in writers:
        found = dict(reader.usable(writer.genuine))
        usable += [isinstance(reader.read(path), Signature) for path in writer.genuine]
        reader.forget(set())
        if len(found) < 9:
            continue
        model = paraph.enrol(list(found.values())[:8])
        for path in [*list(found)[8:11], *writer.forged[:: len(writer.forged) // 4 + 1]]:
            grey = load(path).grey
            clean = paraph.verify(model, grey).decision == "accept"
            for name, change in changes.items() if clean or path not in found else ():
                accepted = paraph.verify(model, change(grey, seeded(*path.parts[-3:]))).decision == "accept"
                (kept if path in found else let_in)[name].append(accepted)
    print(f"sent back: {usable.count(False)} of {len(usable)} genuine signatures")
    for name in changes:
        still, forged = 100 * np.mean(kept[name]), f"{sum(let_in[name])} of {len(let_in[name])}"
        print(f"{name:30} still accepted {still:5.1f}% of {len(kept[name])}   forgeries accepted {forged}")


def cheques(writers):
    designs = real_cheques()

    def on_a_cheque(grey, random):
        _, blank, zone = designs[random.integers(len(designs))]
        scale = 2000 / blank.shape[1]  # paper is finer than the smaller scans of it
        page = cv2.resize(
            blank, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
        )
        return photographed(signed(page, zone.scaled(scale), grey, random), random, (3072, 2304))

    compare(writers, Reader([form for form, _, _ in designs], {"photographed": on_a_cheque}))


def slips(writers):
    compare(writers, Reader((), {"photographed": on_a_slip}))


def compare(writers, reader):
    """Clean, then photographed. Photographs are slow to make, so each writer gives some of their signatures."""
    protocols, results = [Protocol(Strokes(), 8), Protocol(Strokes(), 8, disturbance="photographed")], []
    for writer in writers:
        fewer = writer._replace(genuine=writer.genuine[:12], forged=writer.forged[:: len(writer.forged) // 8 + 1])
        results.append(
            WriterResult(fewer, {it: list(trials_of(it, fewer, [], reader, 10, 0)) for it in protocols}, set())
        )
        reader.forget(set())
    for row in table_of(outcomes_of(results, protocols, 10), "standard"):
        print(*(f"{cell:18}" for cell in (*row[:3], *row[7:10])))


PEAK = """
import re, sys, paraph
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
model = paraph.WriterModel.from_bytes(open(sys.argv[1], "rb").read())
paraph.verify(model, sys.argv[2]); before = peak()
paraph.verify(model, sys.argv[3]); print(f"adds {peak() - before:.0f} MB")
"""


def large(_):
    cv2.setNumThreads(1)
    writer = Writer(4)
    model, decoding, verifying, decisions = paraph.enrol([writer.sign(n) for n in range(8)]), [], [], []
    for seed in range(10):
        grey = on_a_slip(writer.sign(20 + seed), seeded(seed), (4000, 3000))
        photograph = encoded(coloured(grey, (10, 15, 60), (255, 248, 235)), "JPEG", quality=92)
        for _ in range(3):
            start = time.process_time()
            cv2.imdecode(np.frombuffer(photograph, np.uint8), cv2.IMREAD_GRAYSCALE)
            decoding.append(time.process_time() - start)
            decisions.append(paraph.verify(model, photograph).decision)
            verifying.append(time.process_time() - start - decoding[-1])
    decode, verify = 1000 * np.median(decoding), 1000 * np.median(verifying)
    print(f"12 megapixels, {len(photograph) / 1e6:.1f} MB: decoding to grey {decode:.0f} ms, verifying {verify:.0f} ms")
    print(f"ratio {verify / decode:.2f}", json.dumps({it: decisions.count(it) for it in set(decisions)}))
    with tempfile.TemporaryDirectory() as folder:
        for name, data in enumerate((model.to_bytes(), encoded(writer.sign(9)), photograph)):
            Path(folder, str(name)).write_bytes(data)
        subprocess.run([sys.executable, "-c", PEAK, "0", "1", "2"], cwd=folder, check=True)


if __name__ == "__main__":
    corpora = corpora_in(sys.argv[2] if sys.argv[2:] else SHARED / "signatures/test")
    run = {"files": files, "slips": slips, "cheques": cheques, "large": large}[sys.argv[1]]
    run([it for own in corpora.values() for it in own])
