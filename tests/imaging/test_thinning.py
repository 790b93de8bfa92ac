import numpy as np
import pytest
from skimage import morphology

from paraph.imaging.signature import Signature
from paraph.imaging.thinning import thin


@pytest.mark.parametrize("seed", range(3))
def test_thinning_equals_scikit_images(specimens, seed):
    for ink in (
        Signature(~specimens[seed]).strokes,
        (np.random.default_rng(seed).random((50, 70)) < 0.7).astype(np.uint8),
    ):
        assert np.array_equal(thin(ink), morphology.thin(ink))
