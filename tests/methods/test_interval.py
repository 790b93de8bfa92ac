import numpy as np
import pytest

from paraph.methods.interval import Interval


def test_centre_is_the_median_and_deviation_is_about_it():
    # 1, 2, 6: median 2, squared distances 1, 0, 16.
    interval = Interval.of(np.array([[1.0], [2.0], [6.0]]))
    assert interval.centre == [2]
    assert interval.deviation == pytest.approx([(17 / 3) ** 0.5])


@pytest.mark.parametrize(
    ("value", "expected"),
    [(10, 1), (8, 1), (12, 1), (14, 2 / 3), (15, 0.5), (5, 0.5), (18, 0), (2, 0), (-50, 0), (50, 0)],
)
def test_trapezium_is_flat_to_one_deviation_and_gone_at_four(value, expected):
    interval = Interval.of(np.array([[8.0], [12.0]]))  # centre 10, deviation 2
    assert interval.membership(np.array([value])) == pytest.approx([expected])


def test_reach_moves_the_foot_of_the_trapezium():
    assert Interval.of(np.array([[8.0], [12.0]])).membership(np.array([13]), reach=2) == pytest.approx([0.5])


def test_a_feature_that_never_varied_admits_only_its_own_value():
    interval = Interval.of(np.zeros((4, 2), np.float32))
    assert list(interval.membership(np.array([0, 0.001], np.float32))) == [1, 0]
