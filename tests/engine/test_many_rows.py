"""Past 20,000 rows the start is a sample's. It must change nothing.

A table repeated k times has the estimates of the table itself, and standard errors smaller by √k, so
R's converged fit of a small table is the oracle for a large one.
"""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import betahat as bh
from tests.pieces import simulated, table

SMALL = simulated(600, seed=3)


def assert_as_repeated(
    formula, small, times, family="binomial", link=None, arrange=lambda frame: frame, **options
):
    """The small fit takes R's own steps, which the oracle suite checks."""
    exact = bh.glm(formula, small, family, link, tol=1e-15, **options)
    model = bh.glm(formula, arrange(pl.concat([small] * times, rechunk=True)), family, link, **options)
    (estimates, errors), (expected, expected_errors) = table(model), table(exact)
    scale = np.sqrt(model.statistics()["dispersion"] / exact.statistics()["dispersion"] / times)
    assert model.converged
    assert_allclose(errors, expected_errors * scale, rtol=1e-5)
    finite = np.isfinite(expected)
    assert (np.abs(estimates[finite] - expected[finite]) < 1e-6 * errors[finite]).all()
    assert_allclose(estimates[~finite], expected[~finite])
    assert_allclose(model.statistics()["deviance"], times * exact.statistics()["deviance"], rtol=1e-10)


@pytest.mark.parametrize(
    ("formula", "family", "link"),
    [
        ("b ~ x * h + z + g", "binomial", "logit"),
        ("b ~ x + z + offset(w / 5)", "binomial", "probit"),
        ("b ~ x + g", "binomial", "cloglog"),
        ("cbind(c, w) ~ x + z", "quasibinomial", "logit"),
        ("c ~ 0 + g + x:g", "poisson", "log"),
        ("I(c + 1) ~ x + z", "gamma", "inverse"),
        ("I(c + 1) ~ x + z", "gamma", "log"),
        ("b ~ x + I(x + z / 1e7) + w * h", "binomial", "logit"),
        ("b ~ x + z + I(w + 1.7e9) * h", "binomial", "logit"),
        ("b ~ I(x * 1e30) + I(z / 1e30)", "binomial", "logit"),
    ],
)
def test_families_and_scales(formula, family, link):
    assert_as_repeated(formula, SMALL, 100, family, link)


@pytest.mark.parametrize("column", ["b", "x", "g"])
def test_sorted_rows(column):
    assert_as_repeated("b ~ x + z + g", SMALL, 100, arrange=lambda frame: frame.sort(column), weights="w")


def test_rare_events_and_missing_values():
    small = SMALL.with_columns(
        pl.col("b") * (pl.int_range(600) % 50 == 0), pl.when(pl.int_range(600) % 7 > 0).then("z")
    )
    assert_as_repeated("b ~ x + z", small, 200)


@pytest.mark.filterwarnings("ignore::betahat.BetahatWarning")
@pytest.mark.parametrize("level", ["g000", "g004"])
def test_a_separated_level_beside_an_aliased_column(level):
    small = SMALL.with_columns(pl.col("b") * (pl.col("g") != level))
    assert_as_repeated("b ~ x + I(2 * x) + g", small, 100)


@pytest.mark.parametrize("name", ["a", "z"])
def test_a_level_of_three_rows_among_rare_events(name):
    """With one coefficient per level, each is the logit of its own share."""
    groups = {**{f"m{k}": (10_000, 10 + k) for k in range(8)}, name: (3, 1)}
    labels = [label for label, (rows, _) in groups.items() for _ in range(rows)]
    outcomes = [row < events for rows, events in groups.values() for row in range(rows)]
    estimates, errors = table(bh.logit("b ~ g", {"g": labels, "b": outcomes}))
    rows, events = np.array([groups[label] for label in sorted(groups)]).T
    logits, variances = np.log(events / (rows - events)), 1 / events + 1 / (rows - events)
    assert_allclose(estimates, [logits[0], *(logits[1:] - logits[0])], atol=1e-7)
    assert_allclose(errors**2, [variances[0], *(variances[1:] + variances[0])], rtol=2e-5)


@pytest.mark.parametrize(("fit", "outcome"), [(bh.lm, "y"), (bh.logit, "b")])
@pytest.mark.parametrize("right", ["x + z", "x + z:g + h"])
def test_one_missing_number_far_down_drops_its_row_with_its_level_and_class(fit, outcome, right):
    data = pl.concat([SMALL] * 150)
    odd = SMALL.head(1).with_columns(z=None, g=pl.lit("new"), b=pl.lit(7, pl.Int64))
    model = fit(
        f"{outcome} ~ {right}", pl.concat([data[:77_777], odd, data[77_777:]], how="vertical_relaxed")
    )
    assert [notice.code for notice in model.notices] == ["rows_dropped"]
    assert_allclose(table(model), table(fit(f"{outcome} ~ {right}", data)), rtol=1e-5)


def test_one_wild_row_is_not_separation():
    data = pl.concat([SMALL] * 100)
    wild = pl.concat([data, SMALL.head(1).with_columns(x=pl.lit(1e9), b=pl.lit(1, pl.Int64))])
    model = bh.logit("b ~ x + z", wild)
    assert model.notices == []
    assert_allclose(table(model), table(bh.logit("b ~ x + z", data)), rtol=1e-5)
