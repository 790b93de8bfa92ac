"""The installer and the verdicts on arm64, under qemu, with each OS release's own numpy and OpenCV."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

import paraph
from paraph.choices import METHODS
from paraph.evaluation.photographs import on_a_slip
from paraph.handwriting import Writer
from tests.machines.systems import INSTALL

TOLERANCE = {"crop": 0.05, "slip": 0.3}
LIBRARIES = {"bookworm": "1.24.2 4.11.0", "trixie": "2.2.4 5.1.0"}
VERIFY = """
import json, pathlib, paraph
verdicts = {}
for file in sorted(pathlib.Path("/srv/trials").glob("*/*.model")):
    model = paraph.WriterModel.from_bytes(file.read_bytes())
    for picture in sorted(file.parent.glob("*-*")):
        verdicts[f"{file.parent.name} {file.stem} {picture.name}"] = paraph.verify(model, picture).to_dict()
pathlib.Path("/srv/verdicts.json").write_text(json.dumps(verdicts))
"""


@pytest.fixture(scope="module", params=LIBRARIES)
def suite(request):
    return request.param


@pytest.fixture(scope="module")
def box(new_system, suite):
    system = new_system(suite, "arm64")
    system.run(f"{INSTALL} --source usb --no-kiosk --heic")
    return system


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    """Models made on this machine, pictures to check against them, and this machine's verdicts."""
    folder, verdicts = tmp_path_factory.mktemp("trials"), {}
    for seed in range(4, 7):
        writer, own = Writer(seed), folder / str(seed)
        own.mkdir()
        signatures = [writer.sign(9), writer.sign(10), writer.forged(1), writer.forged(2), Writer(seed + 9).sign(1)]
        for number, suffix in enumerate(["png", "tif", "jpg", "webp", "bmp"]):
            Image.fromarray(signatures[number]).save(own / f"crop-{number}.{suffix}")
        for number, suffix in [(0, "jpg"), (2, "pdf")]:
            Image.fromarray(on_a_slip(signatures[number], np.random.default_rng(seed))).save(
                own / f"slip-{number}.{suffix}"
            )
        for method in METHODS:
            model = paraph.enrol([writer.sign(occasion) for occasion in range(1, 9)], method).to_bytes()
            (own / f"{method}.model").write_bytes(model)
            for picture in own.glob("*-*"):
                verdicts[f"{seed} {method} {picture.name}"] = paraph.verify(
                    paraph.WriterModel.from_bytes(model), picture
                )
    return folder, verdicts


def test_the_systems_own_numpy_is_kept(box, suite):
    code = "import numpy, cv2; print(numpy.__version__, cv2.__version__, numpy.__file__)"
    assert f"{LIBRARIES[suite]} /usr/lib/python3/" in box.run(f'/opt/paraph/current/bin/python -c "{code}"')


def test_models_made_here_give_the_same_verdicts_there(box, suite, trials):
    folder, here = trials
    shutil.copytree(folder, box / "/srv/trials")
    box.write("/srv/verify.py", VERIFY)
    box.run("/opt/paraph/current/bin/python /srv/verify.py")
    there = json.loads((box / "/srv/verdicts.json").read_text())
    gaps = {name: abs(there[name]["score"] - verdict.score) for name, verdict in here.items()}
    for method in METHODS:
        worst = {kind: max(gap for name, gap in gaps.items() if f"{method} {kind}" in name) for kind in TOLERANCE}
        print(
            f"{suite}, {method}: the largest gap in score is {worst['crop']:.4f} on crops, {worst['slip']:.4f} on slips"
        )
    assert {name: verdict["decision"] for name, verdict in there.items()} == {
        name: v.decision for name, v in here.items()
    }
    assert not {name: gap for name, gap in gaps.items() if gap > TOLERANCE[name.split()[2][:4]]}


def test_the_operators_commands_work(box, customer, specimens):
    box.add_pictures(customer, specimens)
    assert "ACCEPT" in box.run(
        "cd /root; paraph enrol 00417 ?.png; paraph verify 00417 /srv/desk.jpg --explain why.png"
    )
    assert (box / "/root/why.png").stat().st_size
