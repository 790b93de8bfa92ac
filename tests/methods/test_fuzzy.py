import msgpack
import numpy as np
import pytest
from skimage.feature import local_binary_pattern

import paraph
from paraph.imaging.drawing import points_of
from paraph.imaging.signature import Signature
from paraph.methods import assets, lbp
from paraph.methods.base import Negatives
from paraph.methods.fuzzy import Fuzzy, preprocessed, texture_of, undersampled

CIRCLES = [(8, 1), (16, 2)]


@pytest.fixture(params=["noise", "ink"])
def picture(request, specimens):
    if request.param == "ink":
        return np.ascontiguousarray(preprocessed(Signature(~specimens[0]).strokes))
    return np.random.default_rng(0).integers(1, 256, (40, 60), np.uint8)


@pytest.mark.parametrize(("neighbours", "radius"), CIRCLES)
def test_codes_equal_scikit_images(picture, neighbours, radius):
    points = points_of(picture)
    expected = local_binary_pattern(picture, neighbours, radius)[points[:, 1], points[:, 0]]
    assert np.array_equal(lbp.codes_at(picture, points, neighbours, radius), expected)


@pytest.mark.parametrize(("neighbours", "radius"), CIRCLES)
def test_rotation_invariant_histogram_equals_scikit_images(picture, neighbours, radius):
    expected = np.bincount(local_binary_pattern(picture, neighbours, radius, "uniform").astype(int).ravel())
    assert lbp.histogram(picture, neighbours, radius, True) == pytest.approx(expected / picture.size)


def test_uniform_histogram_has_scikit_images_59_bins_in_another_order(picture):
    expected = np.bincount(local_binary_pattern(picture, 8, 1, "nri_uniform").astype(int).ravel(), minlength=59)
    assert np.sort(lbp.histogram(picture, 8, 1, False)) == pytest.approx(np.sort(expected) / picture.size)


def test_undersampling_counts_the_ink_in_each_block():
    ink = np.array([[1, 1, 0, 1, 1], [1, 0, 0, 0, 1], [0, 1, 1, 1, 0]], np.uint8)
    assert undersampled(ink, 2).tolist() == [[3, 1, 2], [1, 2, 0]]


def test_there_are_87_features_in_three_histograms(specimens):
    features = texture_of(Signature(~specimens[0]), 2)
    assert [part.sum() for part in np.split(features, [59, 69])] == pytest.approx([1, 1, 1])
    assert len(features) == 87


def test_threshold_lies_alpha_deviations_below_the_references_own_similarity(specimens):
    signatures = [Signature(~specimen) for specimen in specimens]
    scorer = Fuzzy().scorer(Fuzzy().fit(signatures, Negatives()), [it.drawing for it in signatures])
    own = np.array([scorer.score(signature) for signature in signatures])
    assert own.mean() == pytest.approx(assets.calibration()["alpha"]["8"] * own.std(), abs=1e-5)


def test_its_own_part_of_a_model_is_under_a_kilobyte(specimens):
    (style,) = msgpack.unpackb(paraph.enrol(specimens, "fuzzy").to_bytes())["styles"]
    assert len(msgpack.packb(style["parameters"])) < 1000
