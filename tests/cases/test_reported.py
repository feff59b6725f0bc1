"""Kinds of fault that people report against other tools, in fitting and formulas. Values are R 4.5's."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

import betahat as bh

X, Y, B = np.arange(1, 7), [2, 1, 4, 3, 7, 5], [0, 1, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("no", "yes"), [("no", "sí"), ("No", "Yes"), (False, True), ("N", "S"), ("FALSO", "VERDADERO")]
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_text_or_boolean_outcome_keeps_its_signs(no, yes, order):
    model = bh.logit("b ~ x", {"x": X[::order], "b": [yes if b else no for b in B][::order]})
    assert model.coef["x"] == approx(0.673647, rel=1e-6)
    assert model.event == ("TRUE" if yes is True else yes)
    assert model.event in model.summary()


def test_declared_order_does_not_choose_the_event():
    outcome = pl.Series(["sí" if b else "no" for b in B], dtype=pl.Enum(["sí", "no"]))
    assert bh.logit("b ~ x", {"x": X, "b": outcome}).coef["x"] == approx(0.673647, rel=1e-6)


@pytest.mark.parametrize("pair", [(1, 2), (-1, 1), ("control", "caso"), (0, 2)])
def test_any_other_pair_asks_for_the_event(pair):
    data = {"x": X, "b": [pair[b] for b in B]}
    with pytest.raises(bh.DataError, match="event="):
        bh.logit("b ~ x", data)
    assert bh.logit("b ~ x", data, event=pair[1]).coef["x"] == approx(0.673647, rel=1e-6)
    assert bh.logit("b ~ x", data, event=pair[0]).coef["x"] == approx(-0.673647, rel=1e-6)


def test_partial_separation_is_named_and_firth_mends_it():
    data = {"g": [0, 0, 0, 0, 1, 1, 1], "b": [0, 1, 0, 1, 1, 1, 1]}
    with pytest.warns(bh.BetahatWarning, match='"g"'):
        assert bh.logit("b ~ g", data).coef == {"(Intercept)": approx(0, abs=1e-12), "g": np.inf}
    assert bh.logit("b ~ g", data, method="firth").coef["g"] == approx(1.94591, rel=1e-6)


@pytest.mark.parametrize("unit", [1, 1e15, 1e-15, 1e80])
def test_units_do_not_change_the_fit(unit):
    found = bh.lm("y ~ x", {"x": X * unit, "y": Y}).coefficients()
    assert found["estimate"].to_list() == approx([0.466667, 0.914286 / unit], rel=1e-6, abs=0)
    assert found["p_value"][1] == approx(0.0605114, rel=1e-6)
    assert bh.logit("b ~ x", {"x": X * unit, "b": B}).coef["x"] * unit == approx(0.673647, rel=1e-6)


def test_zero_weights_do_not_count_as_rows():
    model = bh.lm("y ~ x", {"x": X, "y": Y}, weights=[1, 1, 1, 1, 0, 0])
    assert model.statistics()["df_residual"] == 2
    assert model.coefficients()["std_error"][1] == approx(0.565685, rel=1e-6)


def test_models_on_different_rows_are_not_compared():
    data = {"x": X, "y": Y, "z": [1, 0, None, 1, 0, 1]}
    with pytest.raises(bh.BetahatError, match="rows"):
        bh.compare(bh.lm("y ~ x", data), bh.lm("y ~ x + z", data))


def test_a_square_outside_i_gets_a_notice():
    with pytest.warns(bh.BetahatWarning, match=r"I\(x\^2\)"):
        assert list(bh.lm("y ~ x^2", {"x": X, "y": Y}).coef) == ["(Intercept)", "x"]
    assert bh.lm("y ~ I(x^2)", {"x": X, "y": Y}).coef["I(x^2)"] == approx(0.124418, abs=5e-7)


@pytest.mark.parametrize("term", ["I(x^2)", "I(x * x)", "x:copy"])
def test_integers_do_not_overflow(term):
    x = (X * 10_000).astype(np.int32)
    slope = bh.lm(f"y ~ {term}", {"x": x, "copy": x, "y": Y}).coef[term]
    assert slope == approx(1.24418e-9, abs=5e-15)


def test_an_unseen_level_is_an_error():
    model = bh.lm("y ~ g", {"g": list("ababab"), "y": Y})
    with pytest.raises(bh.DataError, match='"g" has the level "c"'):
        model.predict({"g": "c"})


def test_r_squared_without_an_intercept_is_labelled():
    model = bh.lm("y ~ 0 + x", {"x": X, "y": Y})
    assert model.statistics()["r_squared"] == approx(0.913884, rel=1e-6)
    assert "uncentred" in model.summary()
