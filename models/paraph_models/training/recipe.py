"""The whole recipe: read the writers, hold some out, train on the rest, export, calibrate."""

import shutil
from collections import deque
from pathlib import Path

import cv2

from paraph.errors import InvalidValueError
from paraph.evaluation.corpus import WriterFolder, corpora_in
from paraph.evaluation.trials import seeded
from paraph.handwriting import Writer
from paraph.methods import assets
from paraph_models.training.calibration import Progress, calibrate
from paraph_models.training.episodes import FORGED, GENUINE, WRITERS, Episodes
from paraph_models.training.samples import prepared

_HELD_OUT = 4  # every fourth writer of each corpus


def generate(count: int, folder: Path, seed: int, progress: Progress) -> list[WriterFolder]:
    """Imaginary writers, as a corpus on disk."""
    for number in progress(range(count), count, "Generating writers"):
        writer, home = Writer(int(seeded(seed, number).integers(2**31))), folder / f"{seed}-{number}"
        for kind, draw, pictures in (("genuine", writer.sign, GENUINE + 1), ("forged", writer.forged, FORGED + 1)):
            (home / kind).mkdir(parents=True, exist_ok=True)
            for picture in range(pictures):
                cv2.imwrite(str(home / kind / f"{picture}.png"), draw(picture))
    return [writer for corpus in corpora_in(folder).values() for writer in corpus]


def train(
    folder: Path, out: Path, *, steps: int, generated: int, seed: int, workers: int | None, progress: Progress
) -> None:
    """With `generated` writers, the network sees those alone, and all of the folder's serve to calibrate.

    With no `steps`, the network in use is kept, and is calibrated on all of the folder's writers.
    """
    corpora, work = corpora_in(folder), out / "work"
    staged = work / "staged"  # a box that reads `out` must never meet a half-made calibration
    work.mkdir(mode=0o700, parents=True, exist_ok=True)
    staged.mkdir(exist_ok=True)
    if generated:
        _fit(generate(generated, work / "generated", seed, progress), work, steps, seed, workers, progress)
    elif steps:
        seen = [writer for writers in corpora.values() for index, writer in enumerate(writers) if index % _HELD_OUT]
        corpora = {name: writers[::_HELD_OUT] for name, writers in corpora.items()}
        _fit(seen, work, steps, seed, workers, progress)
    else:
        for name in (assets.CELLS, assets.MATCHER):
            shutil.copyfile(assets.folder() / name, staged / name)
    calibrate(corpora, staged, seed, workers, progress)
    for name in (assets.CELLS, assets.MATCHER, assets.CALIBRATION):
        (staged / name).replace(out / name)
    assets.use_models(out)


def _fit(
    writers: list[WriterFolder], work: Path, steps: int, seed: int, workers: int | None, progress: Progress
) -> None:
    from paraph_models.training.fitting import Training

    episodes = Episodes(list(progress(prepared(writers, work, seed, workers), len(writers), "Reading writers")))
    if len(episodes.writers) < WRITERS:
        needed = f"{WRITERS} writers with {GENUINE} genuine signatures and a forgery each"
        raise InvalidValueError(f"Training needs {needed}, beside the quarter that is held out.")
    run = seeded(seed, steps, [(it.corpus, it.name, len(it.genuine), len(it.forged)) for it in writers]).bytes(6).hex()
    training = Training(episodes, work / f"{run}.checkpoint", steps, seed, workers)
    deque(progress(training.losses(), steps - training.done, "Training"), maxlen=0)
    training.export(work / "staged")
