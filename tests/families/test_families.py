"""Each row's deviance, score and weight against their definitions in 60-digit arithmetic."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from betahat.families import choose_family

MEANS = {
    "logit": lambda eta: 1 / (1 + mpmath.exp(-eta)),
    "probit": mpmath.ncdf,
    "cloglog": lambda eta: -mpmath.expm1(-mpmath.exp(eta)),
}


@pytest.mark.parametrize(
    ("link", "etas"),
    [
        ("logit", [-3, 0, 0.5, 40]),
        ("logit", [-90, -25, 1, 90]),
        ("probit", [-12, -1, 0, 12]),
        ("cloglog", [-60, -1, 0, 4]),
    ],
)
@pytest.mark.parametrize("y", [0, 1])
def test_binomial_tails_stay_accurate(link, etas, y):
    found = choose_family("binomial", link).working(np.array(etas, float), np.full(len(etas), float(y)), None)
    with mpmath.workdps(120):
        mu, slope = [MEANS[link](mpmath.mpf(e)) for e in etas], [mpmath.diff(MEANS[link], e) for e in etas]
        deviance = [float(-2 * mpmath.log(m if y else 1 - m)) for m in mu]
        score = [float((y - m) * s / (m * (1 - m))) for m, s in zip(mu, slope, strict=True)]
        weight = [float(s * s / (m * (1 - m))) for m, s in zip(mu, slope, strict=True)]
    assert_allclose(found.deviance, deviance, rtol=1e-12, atol=1e-15)
    assert_allclose([found.score, found.weight], [score, weight], rtol=1e-12)


@pytest.mark.parametrize("worst", [-41, -200])
def test_pooled_deviances_have_the_rows_sum(worst):
    """Sixteen odds are multiplied at a time, which must not overflow however badly the rows fit."""
    etas, y = [worst, -0.5, 3, 30], np.ones(2003)
    rows = np.repeat(etas, [1700, 100, 100, 103]).astype(float)
    found = choose_family("binomial").working(np.array([rows, rows]), y, None, pooled=True).deviance
    with mpmath.workdps(60):
        expected = float(sum(2 * mpmath.log1p(mpmath.exp(-eta)) for eta in rows.tolist()))
    assert_allclose(found.sum(axis=1), [expected, expected], rtol=1e-14)
