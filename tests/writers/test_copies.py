import cv2
import numpy as np
import pytest

from paraph.evaluation.disturbances import tilted
from paraph.imaging.drawing import Drawing
from paraph.imaging.signature import Signature
from paraph.writers.copies import copied_from
from tests.copying import with_a_flourish


def drawing_of(picture):
    return Signature(~picture).drawing


def plain_loop(random):
    """One smooth stroke, with hardly a landmark on it."""
    along = np.linspace(0, 1, 200)
    bends = np.sin(np.outer(along, [7, 15, 24]) + random.uniform(0, 6, 3)) @ random.normal(0, 9, (3, 2))
    points = 260 + (90 + 110 * along[:, None]) * np.column_stack([np.cos(7 * along), np.sin(7 * along)]) + bends
    return cv2.polylines(np.full((520, 520), 255, np.uint8), [np.int32(16 * points)], False, 0, 3, cv2.LINE_AA, 4)


@pytest.mark.parametrize("degrees", [5, -20, 40, 90])
def test_a_plain_signature_is_known_at_any_turn(degrees):
    *originals, fresh = (plain_loop(np.random.default_rng(seed)) for seed in range(7))
    drawings = [drawing_of(original) for original in originals]
    assert copied_from(drawing_of(tilted(originals[2], degrees)), drawings) == 2
    assert copied_from(drawing_of(tilted(fresh, degrees)), drawings) is None


def test_an_altered_copy_is_found_among_many_signings(customer):
    drawings = [drawing_of(customer.sign(n)) for n in range(40)]
    assert copied_from(drawing_of(with_a_flourish(customer.sign(31))), drawings) == 31
    assert copied_from(drawing_of(with_a_flourish(customer.sign(40))), drawings) is None


def test_a_straight_line_or_no_original_gives_no_error(customer):
    line, signing = Drawing(np.ones((1, 300), np.uint8)), drawing_of(customer.sign(0))
    assert copied_from(line, [signing]) is None
    assert copied_from(signing, [line]) is None
    assert copied_from(signing, []) is None
