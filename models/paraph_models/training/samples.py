"""The centre lines to train on: each signature as it is, and as other pens and cameras would have given it."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from paraph.arrays import Floats, Pixels
from paraph.errors import UnreadableImageError
from paraph.evaluation.corpus import WriterFolder
from paraph.evaluation.disturbances import noisy, tilted, with_pen
from paraph.evaluation.photographs import jpeg
from paraph.evaluation.running import in_parallel
from paraph.evaluation.trials import seeded
from paraph.imaging.ink import resized
from paraph.imaging.reading import Image, Search, signature_in
from paraph.imaging.signature import Signature
from paraph.methods.strokes.bearing import Bearing, turned
from paraph.methods.strokes.canvas import Trace, trace_of
from paraph.writers.model import MOST_SPECIMENS

RENDERINGS = 4  # the first is the picture itself


class TrainingWriter(NamedTuple):
    """For each signature, its renderings; each is a trace's places beside its steps."""

    corpus: str
    genuine: list[list[Floats]]
    forged: list[list[Floats]]


def _rendered_anew(signature: Signature, random: np.random.Generator) -> Pixels:
    grey = resized(
        np.pad(~signature.ink, 12, constant_values=255), np.clip(random.uniform(40, 120) / signature.spread, 0.3, 2)
    )
    if change := random.choice([-1, -0.5, 0, 0, 0, 1, 2, 3]) if random.random() < 0.8 else 0:
        grey = with_pen(grey, change)
    grey = tilted(grey, random.uniform(-4, 4))
    if random.random() < 0.5:
        grey = cv2.GaussianBlur(grey, (0, 0), random.uniform(0.4, 1.2))
    contrast = random.uniform(90, 255) / max(255 - int(grey.min()), 1)
    grey = cv2.convertScaleAbs(grey, alpha=contrast, beta=255 * (1 - contrast))
    if random.random() < 0.15:
        return cv2.threshold(grey, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    grey = noisy(grey, random, -random.uniform(0, 0.1), (random.uniform(0, 3) / 255) ** 2)
    return jpeg(grey, int(random.integers(45, 90))) if random.random() < 0.5 else grey


def _found(image: Image) -> Signature | None:
    try:
        found = signature_in(image, Search())
    except UnreadableImageError:
        return None
    return found if isinstance(found, Signature) else None


def unpacked(rendering: Floats) -> Trace:
    return Trace(*np.hsplit(rendering.astype(np.float32), 2))


def _in_line(genuine: list[Floats], forged: list[Floats]) -> list[list[Floats]]:
    """Turned as at a counter. A network that must allow for turns learns to overlook small changes of direction."""
    if not genuine:
        return [[], []]
    bearing = Bearing([unpacked(it) for it in genuine[::RENDERINGS][:MOST_SPECIMENS]])
    return [
        [np.hstack(turned(trace, bearing.turn_for(trace))).astype(np.float16) for trace in map(unpacked, renderings)]
        for renderings in (genuine, forged)
    ]


def _prepared(job: tuple[WriterFolder, Path], seed: int) -> TrainingWriter:
    writer, cache = job
    if not cache.exists():
        random, traces = seeded(seed, writer.corpus, writer.name), {}
        for kind, paths in (("genuine", writer.genuine), ("forged", writer.forged)):
            for number, signature in enumerate(filter(None, map(_found, paths))):
                others = [_found(_rendered_anew(signature, random)) for _ in range(RENDERINGS - 1)]
                for rendering, found in enumerate([signature, *others]):
                    trace = trace_of((found or signature).drawing)
                    traces[f"{kind} {number} {rendering}"] = np.hstack(trace).astype(np.float16)
        np.savez(cache.with_suffix(".part.npz"), allow_pickle=False, **traces)
        cache.with_suffix(".part.npz").replace(cache)
    with np.load(cache) as kept:
        listed = _in_line(*([kept[name] for name in kept if name.startswith(kind)] for kind in ("genuine", "forged")))
    genuine, forged = ([it[at : at + RENDERINGS] for at in range(0, len(it), RENDERINGS)] for it in listed)
    return TrainingWriter(writer.corpus, genuine, forged)


def prepared(writers: Sequence[WriterFolder], work: Path, seed: int, workers: int | None) -> Iterator[TrainingWriter]:
    """Each writer is kept in `work` under a name that changes with their files, so a later run skips them."""

    def cache(writer: WriterFolder) -> Path:
        files = [(path.parts[-3:], path.stat().st_size) for path in writer.genuine + writer.forged]
        return work / f"{seeded(seed, writer.corpus, files).bytes(10).hex()}.npz"

    return in_parallel(partial(_prepared, seed=seed), [(writer, cache(writer)) for writer in writers], workers)
