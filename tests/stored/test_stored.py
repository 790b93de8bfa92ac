"""Folder N holds what format N stored, made from generated handwriting. Never remake one that was released."""

import gzip
from pathlib import Path

import pytest

import paraph
from paraph.choices import METHODS
from paraph.device.box import Box
from paraph.device.clerks import Clerks
from paraph.device.database import FILE_NAME, FORMAT
from paraph.device.tokens import Tokens

HERE = Path(__file__).parent
GENUINE, STRANGER = HERE / "genuine.png", HERE / "stranger.png"


@pytest.mark.parametrize("method", METHODS)
def test_a_model_of_the_first_format_tells_its_writer(method):
    model = paraph.WriterModel.from_bytes((HERE / "1" / f"{method}.msgpack").read_bytes())
    assert (model.method, len(model.drawings)) == (method, 6)
    genuine, stranger = (paraph.verify(model, picture) for picture in (GENUINE, STRANGER))
    assert genuine.score > stranger.score
    assert genuine.decision != "reject"
    assert stranger.decision != "accept"


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_store_of_each_format_opens_whole(home, run, version):
    home.mkdir()
    (home / FILE_NAME).write_bytes(gzip.decompress((HERE / str(version) / "store.sqlite3.gz").read_bytes()))
    with Box(home) as box:
        assert [(writer.id, writer.method) for writer in box.store.writers()] == [("00417", "strokes"), ("ঋতু", "fuzzy")]
        assert len(box.store.specimens("00417", "genuine")) == 6
        assert [form.name for form in box.store.forms()] == ["cheque"]
        records = list(box.audit.records())
        assert [record.decision for record in records] == ["accept", "reject"]
        assert all(box.audit.picture(record) for record in records)
        assert Clerks(box.database).sign_in("clerk1", "480316").name == "clerk1"
        assert Tokens(box.database).names() == ["till"]
    assert run("verify", "00417", GENUINE).exit_code == 0
    assert run("audit", "check").exit_code == 0
