"""A factor of many levels is eliminated before solving. It must change nothing but the time."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import betahat as bh
from betahat.engine import absorption
from tests.pieces import simulated, table

DATA = simulated(6000, seed=5, levels=80)
PURE = DATA.with_columns(
    first=pl.col("b") * (pl.col("g") != "g000"),
    later=pl.col("b") * (pl.col("g") != "g041"),
    mean=pl.col("x").mean().over("g"),
)


def test_one_factor_gives_the_levels_own_means_and_logits():
    groups = DATA.group_by("g").agg(pl.len(), pl.col("y", "b").mean()).sort("g")
    rows, means, shares = groups.drop("g").to_numpy().T

    def contrasts(values, variances):
        return [values[0], *(values[1:] - values[0])], np.sqrt(
            [variances[0], *(variances[1:] + variances[0])]
        )

    within = DATA.select((pl.col("y") - pl.col("y").mean().over("g")) ** 2).sum().item()
    linear = bh.lm("y ~ g", DATA)
    assert_allclose(table(linear), contrasts(means, within / (6000 - 80) / rows), rtol=1e-10)
    assert linear.statistics()["r_squared"] == pytest.approx(1 - within / (DATA["y"].var() * 5999), rel=1e-10)
    logits = contrasts(np.log(shares / (1 - shares)), 1 / (rows * shares * (1 - shares)))
    assert_allclose(table(bh.logit("b ~ g", DATA, tol=1e-15)), logits, rtol=1e-7, atol=1e-12)


@pytest.mark.filterwarnings("ignore::betahat.BetahatWarning")
@pytest.mark.parametrize(
    ("formula", "family", "link"),
    [
        ("y ~ x + g + z + h", "gaussian", None),
        ("y ~ 0 + g", "gaussian", None),
        ("y ~ x * g", "gaussian", None),
        ("y ~ mean + g + x", "gaussian", None),
        ("y ~ g + mean + I(x + 1.7e9)", "gaussian", None),
        ("b ~ x + g + z", "binomial", "probit"),
        ("first ~ x + g", "binomial", None),
        ("later ~ x + g", "binomial", None),
        ("c ~ g + x:h + offset(w / 9)", "poisson", None),
    ],
)
def test_it_agrees_with_the_plain_solve(formula, family, link, monkeypatch):
    def analysis():
        model = bh.glm(formula, PURE, family, link, weights="w", tol=1e-13)
        figures = [
            table(model),
            model.vcov(),
            model.anova()["statistic"],
            [model.statistics()["null_deviance"]],
        ]
        return np.concatenate([np.ravel(part) for part in figures]), [notice.code for notice in model.notices]

    found, codes = analysis()
    monkeypatch.setattr(absorption, "_FEWEST", 10_000)
    expected, expected_codes = analysis()
    assert codes == expected_codes
    assert_allclose(found, expected, rtol=1e-6, atol=1e-10)
