from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import paraph
from paraph.cli import main
from paraph.device.box import Box
from paraph.handwriting import Writer


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test may touch the developer's own box."""
    monkeypatch.setenv("PARAPH_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PARAPH_MODELS", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def customer():
    return Writer(4)


@pytest.fixture(scope="session")
def specimens(customer):
    return [customer.sign(occasion) for occasion in range(1, 9)]


@pytest.fixture(scope="session")
def model(specimens):
    return paraph.enrol(specimens)


@pytest.fixture(scope="session")
def files(tmp_path_factory, customer, specimens):
    """PNG paths: the specimens, and one picture for each decision (`copy` goes to review)."""
    folder = tmp_path_factory.mktemp("pictures")

    def saved(name, picture):
        Image.fromarray(picture).save(folder / f"{name}.png")
        return str(folder / f"{name}.png")

    return SimpleNamespace(
        specimens=[saved(f"specimen-{number}", picture) for number, picture in enumerate(specimens, 1)],
        genuine=saved("genuine", customer.sign(9)),
        copy=saved("copy", np.pad(specimens[0], 30, constant_values=255)),
        stranger=saved("stranger", Writer(5).sign(1)),
        blank=saved("blank", np.full((300, 800), 245, np.uint8)),
    )


@pytest.fixture
def box(home):
    with Box(home) as box:
        yield box


@pytest.fixture
def run():
    """Runs the command in this process."""
    return lambda *arguments, **options: CliRunner().invoke(
        main, list(map(str, arguments)), catch_exceptions=False, **options
    )
