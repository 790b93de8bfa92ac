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

_PRETRAINED = "timm/resnet18.tv_in1k"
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
    folder: Path,
    out: Path,
    *,
    steps: int,
    generated: int,
    seed: int,
    workers: int | None,
    progress: Progress,
    pretrained: Path | None = None,
) -> None:
    """With `generated` writers, the network sees those alone, and all of the folder's serve to calibrate.
    Otherwise it starts from the `pretrained` ResNet-18, or from one that is downloaded.

    With no `steps`, the network in use is kept, and is calibrated on all of the folder's writers.
    """
    corpora, work = corpora_in(folder), out / "work"
    staged = work / "staged"  # a box that reads `out` must never meet a half-made calibration
    work.mkdir(mode=0o700, parents=True, exist_ok=True)
    staged.mkdir(exist_ok=True)
    if generated:
        _fit(generate(generated, work / "generated", seed, progress), pretrained, work, steps, seed, workers, progress)
    elif steps:
        seen = [writer for writers in corpora.values() for index, writer in enumerate(writers) if index % _HELD_OUT]
        corpora = {name: writers[::_HELD_OUT] for name, writers in corpora.items()}
        _fit(seen, pretrained or _downloaded(), work, steps, seed, workers, progress)
    else:
        for name in (assets.CELLS, assets.MATCHER):
            shutil.copyfile(assets.folder() / name, staged / name)
    calibrate(corpora, staged, seed, workers, progress)
    for name in (assets.CELLS, assets.MATCHER, assets.CALIBRATION):
        (staged / name).replace(out / name)
    assets.use_models(out)


def _downloaded() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(_PRETRAINED, "model.safetensors"))
    except OSError as error:
        remedy = "Fetch its model.safetensors elsewhere, and give it as --pretrained."
        raise InvalidValueError(f"{_PRETRAINED} cannot be downloaded from Hugging Face. {remedy}") from error


def _fit(
    writers: list[WriterFolder],
    pretrained: Path | None,
    work: Path,
    steps: int,
    seed: int,
    workers: int | None,
    progress: Progress,
) -> None:
    import torch

    from paraph_models.training.exporting import export
    from paraph_models.training.fitting import Training
    from paraph_models.training.network import Cells

    torch.set_num_threads(workers or torch.get_num_threads())
    torch.manual_seed(seed)
    network = Cells(pretrained)
    episodes = Episodes(list(progress(prepared(writers, work, seed, workers), len(writers), "Reading writers")))
    if len(episodes.writers) < WRITERS:
        needed = f"{WRITERS} writers with {GENUINE} genuine signatures and a forgery each"
        raise InvalidValueError(f"Training needs {needed}, beside the quarter that is held out.")
    listed = [(it.corpus, it.name, len(it.genuine), len(it.forged)) for it in writers]
    run = seeded(seed, steps, pretrained and pretrained.name, listed).bytes(6).hex()
    training = Training(network, episodes, work / f"{run}.checkpoint", steps, seed)
    deque(progress(training.losses(), steps - training.done, "Training"), maxlen=0)
    examples = [trace for batch in range(5) for trace in episodes.batch(seeded(seed, batch))]
    export(training.learner, examples, work / "staged")
