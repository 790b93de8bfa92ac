import numpy as np
import pytest

from paraph.imaging.signature import Signature
from paraph.methods.strokes.bearing import Bearing, turned
from paraph.methods.strokes.canvas import Trace, trace_of


@pytest.fixture(scope="module")
def compact(customer):
    """Signings squeezed until they have no line of writing to be levelled by."""
    traces = [trace_of(Signature(~customer.sign(n)).drawing) for n in range(7)]
    return [trace.mapped(np.diag([0.35, 1])) for trace in traces]


@pytest.mark.parametrize("turn", [-6, -2, 0, 3, 5])
def test_a_turned_signature_is_turned_back(compact, turn):
    assert Bearing(compact[:6]).turn_for(turned(compact[6], turn)) == pytest.approx(-turn, abs=1)


def test_one_specimen_is_enough(compact):
    bearing = Bearing(compact[:1])
    assert bearing.turns == [0]
    assert bearing.turn_for(turned(compact[6], 4)) == pytest.approx(-4, abs=1)


def test_crooked_specimens_are_brought_into_line_with_the_rest(compact):
    given = np.array([0, 4, 0, 0, -3, 0])
    assert Bearing(list(map(turned, compact, given))).turns == pytest.approx(-given, abs=1)


def test_a_shape_that_no_turn_changes_is_left_alone():
    angles = np.linspace(0, 2 * np.pi, 480, endpoint=False, dtype=np.float32)
    x, y = np.cos(angles), np.sin(angles)
    ring = Trace(100 * np.column_stack([x, y]), np.column_stack([-y, x]))
    assert Bearing([ring]).turn_for(turned(ring, 5)) == pytest.approx(0, abs=1)
