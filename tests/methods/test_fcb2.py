import sys

import numpy as np
import pytest

import paraph
from paraph.handwriting import Writer
from paraph.imaging.drawing import Drawing
from paraph.imaging.signature import Signature
from paraph.methods.fcb2 import paths
from paraph.methods.fcb2.features import arrow_counts, equal_ink_regions, features_of
from paraph.methods.fcb2.svm import agreeing_column, trained_svm
from paraph.methods.runtime import Network


def test_the_rule_gives_the_papers_87_collections():
    assert len(paths.tetrads()) == 153
    assert len(paths.collections()) == 87
    numbered_from_one = [{path + 1 for path in tetrad} for tetrad in paths.collections()[43]]
    assert numbered_from_one == [{1, 8, 10, 11}, {2, 4, 12, 14}, {3, 6, 15, 16}, {5, 7, 9, 13}]


def test_an_upright_stroke_has_one_arrow_where_the_upward_path_first_fits():
    # Path 7 (straight up) is absent at the top two pixels and present below; it is the second of the fourth tetrad.
    counts = arrow_counts(Drawing(np.ones((10, 1), np.uint8)), 44)[0]
    assert counts.sum() == 1
    assert counts[3, 1] == 1


def test_regions_hold_equal_ink(specimens):
    shares = np.bincount(equal_ink_regions(points := Signature(~specimens[0]).drawing.points)) / len(points)
    assert shares == pytest.approx([0.25] * 4, abs=0.02)


def test_each_collection_gives_its_own_640_features(specimens):
    drawing = Signature(~specimens[0]).drawing
    assert features_of(drawing, 1).shape == (640,)
    assert not np.allclose(features_of(drawing, 1), features_of(drawing, 44))


@pytest.fixture(scope="module")
def samples():
    return np.random.default_rng(0).normal([[0]] * 6 + [[1]] * 6, 0.2, (12, 20)).astype(np.float32)


def test_the_exported_svm_puts_the_genuine_above_the_margin(samples):
    graph, column = trained_svm(samples[:6], samples[6:])
    scores = Network(graph).run(samples)[1][:, column]
    assert scores[:6].min() > 0.99
    assert scores[6:].max() < -0.99


def test_a_flipped_export_is_noticed_and_a_wrong_one_refused(samples):
    graph, column = trained_svm(samples[:6], samples[6:])
    scores = Network(graph).run(samples)[1][:, column]
    assert agreeing_column(graph, samples, -scores) == 1 - column
    with pytest.raises(paraph.EnrolmentError, match="disagrees"):
        agreeing_column(graph, samples, scores + 0.1)


@pytest.mark.parametrize(
    ("forgeries", "others", "kind"),
    [(8, 12, "forgeries"), (2, 0, "few-forgeries"), (0, 12, "others"), (0, 2, "generated"), (0, 0, "generated")],
)
def test_negatives_are_the_best_on_offer(customer, specimens, forgeries, others, kind):
    model = paraph.enrol(
        specimens,
        "fcb2",
        forgeries=[customer.forged(n) for n in range(forgeries)],
        others=[[Writer(100 + n).sign(0), Writer(100 + n).sign(1)] for n in range(others // 2)],
    )
    assert model.styles[0].parameters["negatives"] == kind
    assert paraph.verify(model, customer.sign(20)).score > paraph.verify(model, Writer(5).sign(1)).score


def test_enrolling_needs_the_server_extra_and_verifying_does_not(specimens, customer, monkeypatch):
    packed = paraph.enrol(specimens, "fcb2", options={"collection": 7}).to_bytes()
    monkeypatch.setitem(sys.modules, "sklearn.svm", None)
    with pytest.raises(paraph.MissingExtraError, match="server extra"):
        paraph.enrol(specimens, "fcb2")
    model = paraph.WriterModel.from_bytes(packed)
    assert model.options == {"collection": 7}
    assert paraph.verify(model, customer.sign(20)).score > 0


def test_a_specimen_cannot_also_be_a_forgery(specimens):
    with pytest.raises(paraph.EnrolmentError, match="same as Specimen 2"):
        paraph.enrol(specimens, "fcb2", forgeries=[specimens[1]])
