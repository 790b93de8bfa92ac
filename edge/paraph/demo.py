"""The main job from end to end, on an imaginary customer and a box that lasts only as long as the run."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from paraph.arrays import Pixels
from paraph.device.box import Box
from paraph.errors import InvalidValueError
from paraph.handwriting import Writer
from paraph.imaging.ink import resized

_CUSTOMER = "00417"


def run(seed: int, keep: str | None = None) -> Iterator[str]:
    """The lines of the story, as it happens."""
    yield "Every signature here is generated. The demo shows how Paraph works, not how accurate it is.\n"
    customer = Writer(seed)
    with tempfile.TemporaryDirectory() as scratch, Box(scratch) as box:
        folder = Path(keep or scratch)
        files = [_saved(customer.sign(n), folder / f"specimen-{n}.png") for n in range(1, 9)]
        model = box.enrol(_CUSTOMER, files)
        size = len(model.to_bytes()) / 1000
        yield f"Enrolled customer {_CUSTOMER} from {len(files)} specimens: a {model.method} model of {size:.1f} kB.\n"
        visitors = {
            "genuine": ("The customer signs", customer.sign(9)),
            "forged": ("Someone imitates them", customer.forged(1)),
            "stranger": ("A stranger signs", Writer(seed + 1).sign(1)),
            "copy": ("A photocopied specimen", resized(customer.sign(1), 0.8)),
            "blank": ("A blank slip", np.full((300, 800), 245, np.uint8)),
        }
        for name, (story, picture) in visitors.items():
            verdict, _ = box.verify(_CUSTOMER, _saved(picture, folder / f"{name}.png"))
            yield f"{story:24} {verdict.decision.upper():10} {verdict.reasons[0]}"
    if keep:
        yield f"\nThe pictures are in {keep}."


def _saved(picture: Pixels, path: Path) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(path)
    except OSError as error:
        raise InvalidValueError(f"{path} cannot be written: {error.strerror}.") from error
    return path
