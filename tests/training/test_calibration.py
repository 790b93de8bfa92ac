import json

import numpy as np
import pytest

import paraph
from paraph.evaluation.corpus import corpora_in
from paraph.evaluation.trials import Trial
from paraph.methods import assets
from paraph_models.training import calibration
from paraph_models.training.episodes import FORGED, GENUINE, WRITERS, Episodes
from paraph_models.training.samples import prepared
from tests.support import generated_corpus


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return generated_corpus(tmp_path_factory.mktemp("corpus"), writers=WRITERS, genuine=7, forged=4)


def trial(skilled_mean):
    spread = np.linspace(-1, 1, 2001)
    return [Trial("writer", 0, {"genuine": spread + 1, "skilled": spread + skilled_mean, "random": spread - 9}, {})]


def test_bands_let_in_the_share_that_they_aim_at():
    reject_below, accept_from = calibration.bands_of({"only": trial(0)})["standard"]
    aim = calibration.AIMS["standard"]
    assert accept_from == pytest.approx(1 - 2 * aim.skilled_accepted, abs=0.002)
    assert reject_below == pytest.approx(2 * aim.genuine_rejected, abs=0.002)


def test_one_hard_corpus_cannot_hide_among_easy_ones():
    corpora = {f"easy {n}": trial(-5) for n in range(9)} | {"hard": trial(0)}
    assert (1 - calibration.bands_of(corpora)["standard"][1]) / 2 < 0.08


def test_recalibrating_needs_no_pytorch_and_gives_models_that_work(run, corpus, files, tmp_path, monkeypatch):
    monkeypatch.setattr(calibration, "_DRAWS", 1)
    try:
        assert run("train", corpus, "--out", tmp_path, "--steps", 0, "--jobs", 1).exit_code == 0
        assert assets.folder() == tmp_path
        assert set(json.loads((tmp_path / assets.CALIBRATION).read_text())["head"]) == set("123456")
        model = paraph.enrol(files.specimens)
        assert [paraph.verify(model, it).decision for it in (files.genuine, files.stranger)] == ["accept", "reject"]
    finally:
        paraph.use_models("")


def test_batches_are_the_same_from_a_cache_as_afresh(corpus, tmp_path):
    (writers,) = corpora_in(corpus).values()
    first, again = (Episodes(list(prepared(writers, tmp_path, 0, 1))).batch(np.random.default_rng(1)) for _ in range(2))
    assert len(first) == WRITERS * (GENUINE + FORGED)
    assert all(map(np.array_equal, first, again))
