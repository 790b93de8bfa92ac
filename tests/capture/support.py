import numpy as np
import pytest

from paraph.capture.faults import CaptureError
from paraph.capture.source import picture_of


def only(*kinds):
    return pytest.mark.parametrize("rig", kinds, indirect=True)


def page(seed):
    return np.random.default_rng(seed).integers(190, 210, (120, 160), np.uint8)


def grey(captured):
    return np.asarray(picture_of(captured).image.convert("L"))


def fault_of(call):
    with pytest.raises(CaptureError) as caught:
        call()
    return caught.value.reason.code
