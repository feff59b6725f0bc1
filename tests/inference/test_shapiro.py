import numpy as np
import pytest
from scipy import stats

from betahat.inference.shapiro import shapiro_wilk


@pytest.mark.parametrize("size", [3, 4, 5, 6, 11, 12, 13, 200, 5000])
@pytest.mark.parametrize("law", ["normal", "exponential"])
def test_every_branch_agrees_with_scipy(size, law):
    values = getattr(np.random.default_rng(size), law)(size=size)
    assert shapiro_wilk(values) == pytest.approx(tuple(stats.shapiro(values)), rel=1e-5, abs=0)


def test_three_values_reach_both_ends():
    assert shapiro_wilk(np.array([1.0, 2.0, 3.0])) == pytest.approx((1, 1))
    assert shapiro_wilk(np.array([1.0, 1.0, 3.0])) == pytest.approx((0.75, 0))
