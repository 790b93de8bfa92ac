import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import paraph
from paraph.choices import METHODS, RISK_LEVELS
from paraph.handwriting import Writer
from paraph.methods.strokes import StrokesScorer
from tests.copying import COPIES
from tests.support import codes


def test_each_decision_comes_with_its_reason(model, files):
    verdicts = [paraph.verify(model, file) for file in (files.genuine, files.copy, files.stranger, files.blank)]
    assert [(it.decision, it.reasons[0].code) for it in verdicts] == [
        ("accept", "matches"),
        ("review", "copy_of_specimen"),
        ("reject", "differs"),
        ("recapture", "no_signature"),
    ]
    assert verdicts[0].score > verdicts[2].score
    assert verdicts[3].score is None


def test_a_path_bytes_and_an_array_give_the_same_verdict(model, files):
    path = Path(files.genuine)
    sources = (str(path), path, path.read_bytes(), np.asarray(Image.open(path)))
    assert len({paraph.verify(model, source) for source in sources}) == 1


@pytest.mark.parametrize("method", METHODS)
def test_a_copy_of_a_specimen_goes_to_review(specimens, method):
    model = paraph.enrol(specimens, method)
    for name, copied in COPIES.items():
        verdict = paraph.verify(model, copied(specimens[3]), risk="lenient")
        assert (name, verdict.decision, codes(verdict.reasons)) == (name, "review", ["copy_of_specimen"])


def test_risk_moves_the_bands_and_not_the_score(model, files):
    strict, standard, lenient = (paraph.verify(model, files.genuine, risk=risk) for risk in RISK_LEVELS)
    assert strict.score == lenient.score
    assert strict.bands.accept_from > standard.bands.accept_from > lenient.bands.accept_from
    with pytest.raises(paraph.InvalidValueError, match="strict, standard, lenient"):
        paraph.verify(model, files.genuine, risk="careless")


def test_an_account_names_the_signer_and_asks_more_of_each(model, files):
    partner = paraph.enrol([Writer(3).sign(n) for n in range(6)])
    alone, joint = paraph.verify(model, files.genuine), paraph.verify([partner, model], files.genuine)
    assert (joint.decision, joint.signer) == ("accept", 1)
    assert joint.bands.accept_from > alone.bands.accept_from


@pytest.mark.parametrize("score", [float("nan"), float("inf")])
def test_a_score_that_is_no_number_is_an_error(model, files, monkeypatch, score):
    monkeypatch.setattr(StrokesScorer, "score", lambda *_: score)
    with pytest.raises(paraph.ModelError):
        paraph.verify(model, files.genuine)


def test_the_reasons_and_the_picture_point_at_the_altered_part(model, customer):
    altered = customer.sign(9).copy()
    third = altered.shape[1] // 3
    altered[:, -third:] = altered[::-1, -third:]
    verdict = paraph.verify(model, altered)
    assert "departs_right" in codes(verdict.reasons)

    picture = np.asarray(Image.open(io.BytesIO(paraph.explain(verdict)))).astype(int)
    marked = np.flatnonzero((picture[..., 0] - picture[..., 2] > 60).any(axis=0))
    assert picture.shape[1] / 4 < np.median(marked) < picture.shape[1] / 2


def test_there_is_no_picture_of_no_signature(model, files):
    with pytest.raises(paraph.InvalidValueError, match="nothing to explain"):
        paraph.explain(paraph.verify(model, files.blank))
