"""Separation against its definition: one linear program on the whole design (Albert and Anderson 1984)."""

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special

import betahat as bh
from tests.pieces import fit_in_pieces, simulated, table

pytestmark = pytest.mark.filterwarnings("ignore::betahat.BetahatWarning")


def limits_by_definition(x, sides):
    """For each coefficient: 0, +inf, -inf or NaN, by its signs over all separating directions."""
    bounded = sides != 0
    equal = {"A_eq": x[~bounded], "b_eq": np.zeros((~bounded).sum())} if not bounded.all() else {}
    rows = -x[bounded] * sides[bounded, None]

    def reaches(cost):
        return optimize.linprog(-cost, rows, np.zeros(len(rows)), bounds=(-1, 1), **equal).fun < -1e-8

    signs = {(True, True): np.nan, (True, False): np.inf, (False, True): -np.inf, (False, False): 0}
    return np.array([signs[reaches(unit), reaches(-unit)] for unit in np.eye(x.shape[1])])


@settings(max_examples=60)
@given(
    st.integers(0, 10**6),
    st.sampled_from([8, 14, 30]),
    st.sampled_from(["x", "x + g", "x * h", "g * h", "0 + g + x"]),
    st.sampled_from([("binomial", "logit"), ("binomial", "probit"), ("poisson", "log")]),
)
def test_infinite_estimates_are_those_of_the_definition(seed, rows, right, family):
    data = simulated(rows, seed, levels=3).with_columns(
        (pl.col("x") * 2).round(), c=pl.col("c") * pl.col("b")
    )
    y = data["b" if family[0] == "binomial" else "c"]
    assume(y.n_unique() > 1)
    model = bh.glm(f"{y.name} ~ {right}", data, *family)
    assume("aliased" not in [notice.code for notice in model.notices])
    sides = (y.to_numpy() == 1) * (family[0] == "binomial") - 1.0 * (y.to_numpy() == 0)
    expected = limits_by_definition(model._fit.rows.uncentred().head().matrix(), sides)
    estimates = table(model)[0]
    assert_array_equal(np.where(np.isfinite(estimates), 0, estimates), expected)
    assert ("separation" in [notice.code for notice in model.notices]) == expected.any()


SEPARATED = simulated(200).with_columns(pl.col("b", "c") * (pl.col("g") != "g004"))


@pytest.mark.parametrize(("outcome", "family"), [("b", "binomial"), ("c", "poisson")])
def test_the_other_estimates_are_those_without_the_separated_rows(outcome, family):
    formula = f"{outcome} ~ x + g"
    rest = bh.glm(formula, SEPARATED.filter(pl.col("g") != "g004"), family, tol=1e-14)
    for model in (bh.glm(formula, SEPARATED, family), fit_in_pieces(formula, SEPARATED, [7, 0, 50], family)):
        assert model.coef["gg004"] == -np.inf
        assert_allclose(np.delete(table(model), 5, axis=1), table(rest), rtol=1e-6)
        assert_allclose(model.statistics()["deviance"], rest.statistics()["deviance"])
        assert model.predict({"x": 1, "g": "g004"}) == 0
        assert_allclose(model.predict({"x": 1, "g": "g001"}), rest.predict({"x": 1, "g": "g001"}))


def test_the_one_finite_profile_limit_is_where_the_deviance_has_risen_enough():
    model = bh.logit("b ~ x + g", SEPARATED)
    _, lower, upper = model.confint().row(5)
    x, y = model._fit.rows.uncentred().head().matrix(), SEPARATED["b"].to_numpy()

    def deviance(others):
        eta = x @ np.insert(others, 5, upper)
        return 2 * (np.logaddexp(0, eta) - y * eta).sum()

    least = optimize.minimize(deviance, np.zeros(x.shape[1] - 1), tol=1e-10).fun
    assert lower == -np.inf
    assert least - model.statistics()["deviance"] == pytest.approx(special.chdtri(1, 0.05), abs=1e-6)


@pytest.mark.parametrize("far", [1e3, 1e6, 1e12])
def test_an_extreme_row_is_no_alarm_and_hides_nothing(far):
    data = simulated(60)
    wild = pl.concat([data, data.head(1).with_columns(x=pl.lit(far), b=pl.lit(1, pl.Int64))])
    model = bh.logit("b ~ x", wild, tol=1e-14)
    assert model.notices == []
    assert_allclose(table(model), table(bh.logit("b ~ x", data, tol=1e-14)), rtol=1e-6)
    assert bh.logit("I(x > 0.1) ~ x", wild).coef["x"] == np.inf


@pytest.mark.parametrize("gap", [1e-2, 1e-5])
def test_the_least_overlap_gives_a_finite_maximum(gap):
    data = {"x": [-3, -2, -1, gap, -gap, 1, 2, 3], "b": [0, 0, 0, 0, 1, 1, 1, 1]}
    root = optimize.brentq(
        lambda slope: (
            gap * special.expit(slope * gap) - sum(k * special.expit(-slope * k) for k in (1, 2, 3))
        ),
        0,
        99,
    )
    model = bh.logit("b ~ x", data, tol=1e-14)
    assert model.notices == []
    assert model.coef["x"] == pytest.approx(root, rel=1e-6)


def test_new_rows_in_the_gap_between_the_classes_do_not_depend_on_the_row_order():
    assert bh.logit("b ~ x", {"x": [1, 2, 7, 30], "b": [0, 0, 1, 1]}).predict({"x": [4.4, 4.6]}).tolist() == [
        0,
        1,
    ]
    data, new = simulated(25), simulated(2000, seed=1)
    first, second = (
        bh.logit("I(x + z / 5 > 10) ~ x + z + w", rows).predict(new) for rows in (data, data.reverse())
    )
    assert_array_equal(first, second)


def test_a_dispersion_cannot_be_measured_on_rows_that_are_all_fitted_exactly():
    model = bh.glm("I(x > 0) ~ x", simulated(40), "quasibinomial")
    assert np.isnan(model.statistics()["dispersion"])
    assert_array_equal(model.confint().row(1)[1:], [np.nan, np.inf])


def test_running_out_of_iterations_is_said():
    with pytest.warns(bh.BetahatWarning, match="not converged after 1 iteration"):
        model = bh.logit("b ~ x", simulated(60), max_iter=1)
    assert [notice.code for notice in model.notices] == ["not_converged"]
