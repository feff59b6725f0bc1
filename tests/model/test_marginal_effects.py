import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal
from scipy import special

import betahat as bh
from betahat.design.formula.signatures import MATHS
from betahat.errors import BetahatWarning
from tests.model.analyst import cases, data, errors_of, fit, in_small_blocks

BIRTHS = data("birthwt")


def by_prediction(model, frame, name, to, start):
    """An average contrast by its definition."""
    return np.mean(
        model.predict(frame.with_columns(**{name: to})) - model.predict(frame.with_columns(**{name: start}))
    )


@cases("effects")
def test_against_marginaleffects(case):
    found = fit(case).marginal_effects(**errors_of(case)).sort("term", "contrast")
    expected = pl.DataFrame(case["table"]).sort("term", "contrast")
    assert found.select("term", "contrast").equals(expected.select("term", "contrast"))
    for name in ("estimate", "std_error", "lower", "upper"):
        assert_allclose(
            found[name] / expected["std_error"], expected[name] / expected["std_error"], 1e-4, 1e-5
        )
    assert_allclose(found["p_value"], expected["p_value"], atol=1e-4)
    contrasts = pl.col("contrast") != "dY/dX"
    assert_allclose(found.filter(contrasts)["estimate"], expected.filter(contrasts)["estimate"], 1e-6)


@cases("effects")
def test_small_blocks_agree_with_one(case, monkeypatch):
    whole = (model := fit(case)).marginal_effects()
    assert_frame_equal(in_small_blocks(monkeypatch, model).marginal_effects(), whole, rel_tol=1e-8)


@pytest.mark.parametrize(
    "term",
    [
        *(f"{name}(x)" for name in MATHS if name not in ("sign", "floor", "ceiling", "trunc", "acosh")),
        *("acosh(x + 1)", "log(x, 3)", "I(-x * z / (1 + x) - 2^x)", "I(x^z)", "ifelse(z > 0.5, x^2, x)"),
        *("pmin(x, z)", "I(x %% 0.3)", "x:log(x):z", "I((x - mean(x))^2)", "poly(log(x), 4):z", "poly(x, 1)"),
    ],
)
def test_slopes_are_those_of_the_predictions(term):
    frame = pl.DataFrame(np.random.default_rng(0).uniform(0.1, 0.9, (50, 3)), ["x", "z", "y"])
    model = bh.lm(f"y ~ {term}", frame)
    expected = by_prediction(model, frame, "x", pl.col("x") + 1e-6, pl.col("x") - 1e-6) / 2e-6
    assert model.marginal_effects().filter(term="x")["estimate"].item() == pytest.approx(expected, 1e-6, 1e-9)


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1.7e9)])
def test_units_do_not_matter(scale, shift):
    formula = "low ~ poly(age, 2) + smoke * lwt"
    moved = BIRTHS.with_columns(pl.col("age", "lwt") * float(scale) + shift)
    plain, found = (bh.logit(formula, frame, tol=1e-14).marginal_effects() for frame in (BIRTHS, moved))
    units = np.where(plain["contrast"] == "dY/dX", scale, 1)
    for name in ("estimate", "std_error"):
        assert_allclose(found[name] * units, plain[name], 1e-6)


def test_steps_are_contrasts_and_never_a_zero_slope():
    model = bh.logit("low ~ cut(age, c(0, 20, 30, 50)) + lwt + I(lwt > 130) + floor(ftv / 2)", BIRTHS)
    found = model.marginal_effects()
    assert found.select("term", "contrast").rows() == [
        ("age", "(20,30] - (0,20]"),
        ("age", "(30,50] - (0,20]"),
        ("lwt", "dY/dX"),
        ("I(lwt > 130)", "TRUE - FALSE"),
        ("floor(ftv/2)", "dY/dX"),
    ]
    assert found["estimate"][1] == pytest.approx(by_prediction(model, BIRTHS, "age", 35, 18))
    assert (found["estimate"] != 0).all()


def test_a_column_read_twice_changes_in_both_places():
    model = bh.logit("low ~ race + age + age:I(race == 'white')", BIRTHS, ref={"race": "white"})
    row = model.marginal_effects().row(0, named=True)
    assert row["contrast"] == "black - white"
    assert row["estimate"] == pytest.approx(
        by_prediction(model, BIRTHS, "race", pl.lit("black"), pl.lit("white"))
    )


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
def test_many_levels_are_as_exact_as_a_few(link, monkeypatch):
    rng = np.random.default_rng(1)
    level, x = rng.integers(0, 80, 8000), rng.normal(size=8000)
    y = rng.random(8000) < special.expit(x + np.sin(level) / 2)
    model = bh.glm("y ~ factor(g) + x", {"g": level, "x": x, "y": y}, family="binomial", link=link)
    found = model.marginal_effects()
    monkeypatch.setattr("betahat.inference.effects._TAME", {})
    assert_frame_equal(found, model.marginal_effects(), rel_tol=1e-9, abs_tol=1e-12)


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
def test_aliased_and_separated_effects_are_nan():
    rare = (pl.col("age") > 33) & (pl.col("low") == 0)
    frame = BIRTHS.with_columns(
        twice=2 * pl.col("lwt"), race=pl.when(rare).then(pl.lit("rare")).otherwise("race")
    )
    model = bh.logit("low ~ lwt + twice + race", frame)
    with pytest.warns(BetahatWarning, match='"twice" and "race"'):
        found = model.marginal_effects()
    assert found["estimate"].is_nan().to_list() == [False, True, False, True, False]
    expected = by_prediction(model, frame, "race", pl.lit("white"), pl.lit("black"))
    assert found["estimate"][4] == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
def test_a_redundant_coding_changes_nothing():
    plain, redundant = (
        bh.logit(f"low ~ {terms}", BIRTHS, tol=1e-14).marginal_effects()
        for terms in ("age + race * smoke", "age + I(2 * age) + race:smoke")
    )
    assert_frame_equal(redundant, plain)


def test_no_predictors_give_no_rows():
    found = bh.lm("bwt ~ 1", BIRTHS).marginal_effects()
    assert found.is_empty()
    assert found.schema == bh.lm("bwt ~ age", BIRTHS).marginal_effects().schema
