import math
from fractions import Fraction

import numpy as np
import pytest

from betahat.evaluation.regression import RegressionErrors


def test_figures_worked_by_hand():
    errors = RegressionErrors.of(np.array([1, 2, 6, 9]), np.array([2, 2, 3, 0]), np.array([2, 1, 1, 0]))
    assert (errors.nobs, errors.mae) == (3, 5 / 4)
    assert [errors.rmse, errors.r_squared] == pytest.approx([math.sqrt(11 / 4), 1 - 11 / 17], rel=1e-14)


def test_uneven_blocks_keep_their_digits_under_a_large_mean():
    random = np.random.default_rng(0)
    observed = 1e8 + random.normal(size=200)
    predicted = observed + random.normal(size=200)
    blocks = [
        RegressionErrors.of(observed[a:b], predicted[a:b]) for a, b in ((0, 0), (0, 1), (1, 70), (70, 200))
    ]
    exact = [Fraction(y) for y in observed]
    mean = sum(exact) / 200
    errors = sum((y - Fraction(p)) ** 2 for y, p in zip(exact, predicted, strict=True))
    expected = 1 - errors / sum((y - mean) ** 2 for y in exact)
    assert sum(blocks[1:], blocks[0]).r_squared == pytest.approx(float(expected), abs=1e-8)


def test_a_constant_outcome_has_no_r_squared():
    assert math.isnan(RegressionErrors.of(np.full(3, 0.1), np.zeros(3)).r_squared)
