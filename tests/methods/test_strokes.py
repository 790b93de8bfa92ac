import shutil

import numpy as np
import pytest

import paraph
from paraph.choices import RISK_LEVELS
from paraph.evaluation.disturbances import PEN_AND_PAPER
from paraph.evaluation.metrics import equal_error_rate
from paraph.handwriting import Writer
from paraph.imaging.signature import Signature
from paraph.methods import assets
from paraph.methods.strokes import known_answer
from paraph.methods.strokes.cells import cells_of, matched


def test_this_machine_gives_the_known_answer():
    assert known_answer.check() < known_answer.TOLERANCE


def test_the_match_is_the_same_from_either_side(specimens):
    one, other = (cells_of(Signature(~specimen).drawing) for specimen in specimens[:2])
    assert matched(one[None], other)[0].mean() == pytest.approx(matched(other[None], one)[1].mean(), rel=0.1)
    assert matched(one[None], one)[0].max() < 1e-4


@pytest.mark.parametrize("references", [1, 2, 3, 8, 20])
def test_the_writer_outscores_imitators_and_strangers_are_not_accepted(customer, references):
    model = paraph.enrol([customer.sign(n) for n in range(references)])
    genuine = np.array([paraph.verify(model, customer.sign(n)).score for n in range(50, 58)])
    forged = np.array([paraph.verify(model, customer.forged(n)).score for n in range(8)])
    assert equal_error_rate(genuine, forged) <= 0.125
    assert "accept" not in {paraph.verify(model, Writer(n).sign(0), risk="lenient").decision for n in range(10, 16)}


@pytest.mark.parametrize("change", PEN_AND_PAPER)
def test_pen_paper_and_picture_do_not_change_the_verdict(model, customer, change):
    changed = PEN_AND_PAPER[change]
    random = np.random.default_rng(0)
    assert paraph.verify(model, changed(customer.sign(9), random)).decision == "accept"
    assert paraph.verify(model, changed(customer.forged(2), random)).decision in ("review", "reject")


def test_every_table_tightens_from_lenient_to_strict():
    for table in assets.calibration()["bands"].values():
        for bands in table.values():
            assert all(bands[risk][0] <= bands[risk][1] for risk in RISK_LEVELS)
            assert bands["strict"][1] >= bands["standard"][1] >= bands["lenient"][1]
            assert bands["halving"] > 0


def test_a_calibration_for_another_network_is_refused(tmp_path, specimens):
    for name in (assets.CELLS, assets.MATCHER, assets.CALIBRATION):
        shutil.copy(assets.folder() / name, tmp_path)
    (tmp_path / assets.CALIBRATION).write_text('{"network": "another"}')
    try:
        paraph.use_models(tmp_path)
        with pytest.raises(paraph.ModelError, match="another network"):
            paraph.enrol(specimens)
    finally:
        paraph.use_models("")
