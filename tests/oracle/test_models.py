"""Whole fits against R's, through the public interface. models.R writes the expected values."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import betahat as bh

HERE = Path(__file__).parent
R = json.loads((HERE / "models.json").read_text(encoding="utf-8"))
MODELS, FIRTH = R["models"], R["firth"]
TIGHT = 1e-14

pytestmark = pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")


def describe(case):
    options = " ".join(f"{name}={value}" for name, value in case.get("options", {}).items())
    return f"{case['data']} {case['family']} {case['formula']} {options}".strip()


def having(part, cases=MODELS):
    return pytest.mark.parametrize("case", [case for case in cases if part in case], ids=describe)


@cache
def data(name):
    return pl.read_csv(HERE / "data" / f"{name}.csv", infer_schema_length=None)


def fit(case, **controls):
    formula, frame, options = case["formula"], data(case["data"]), case.get("options", {})
    if case["family"] == "lm":
        return bh.lm(formula, frame, **options)
    if case["family"] == "binomial" and "link" not in options:
        return bh.logit(formula, frame, **options, **controls)
    return bh.glm(formula, frame, family=case["family"], **options, **controls)


def converged(case, **controls):
    return fit(case, tol=TIGHT, max_iter=100, **controls)


def assert_close(actual, expected, what, atol=0.0):
    """To 1e-6 relative. R's NA is null in the fixture, and must be NaN here."""
    expected = np.array(expected, dtype=float)
    assert_allclose(np.array(actual, dtype=float), expected, rtol=1e-6, atol=atol, err_msg=what)


def assert_table(table, expected):
    for name, values in expected.items():
        assert_close(table[name], values, name)


def test_the_suite_is_broad():
    assert len(MODELS) >= 100
    assert len({case["data"] for case in MODELS}) >= 16


@having("table")
def test_coefficients(case):
    table = fit(case).coefficients()
    assert table["term"].to_list() == case["terms"]
    assert_table(table, case["table"])


@having("statistics")
def test_statistics(case):
    statistics = fit(case).statistics()
    for name, expected in case["statistics"].items():
        assert_close(statistics.get(name, np.nan), expected, name)


@having("tight_table")
def test_converged_coefficients(case):
    assert_table(converged(case).coefficients(), case["tight_table"])


@having("confint")
def test_confidence_intervals(case):
    model = converged(case)
    for method, limits in case["confint"].items():
        table = model.confint(method=method)
        assert_close([table["lower"], table["upper"]], [limits["lower"], limits["upper"]], method)


@having("predictions")
def test_predictions(case):
    model, expected = converged(case), case["predictions"]
    new = pl.DataFrame(expected["new"], strict=False)
    assert_close(model.predict(new), expected["estimate"], "response")
    assert_close(model.predict(new, scale="link"), expected.get("link", expected["estimate"]), "link")
    assert_table(model.predict_interval(new), {name: expected[name] for name in ("estimate", "std_error")})
    for kind, limits in expected.get("intervals", {}).items():
        assert_table(model.predict_interval(new, kind=kind), limits)


@having("residuals")
def test_residuals_and_fitted_values(case):
    model, expected = converged(case), case["residuals"]
    assert len(model.predict()) == data(case["data"]).height
    assert_close(model.predict()[expected["rows"]], expected["fitted"], "fitted")
    for kind, values in expected["kinds"].items():
        assert_close(model.residuals(kind=kind)[expected["rows"]], values, kind)


@having("estimate", FIRTH)
def test_firth_coefficients(case):
    table = converged(case, method="firth").coefficients()
    assert table["term"].to_list() == case["terms"]
    assert_table(table, {name: case[name] for name in ("estimate", "std_error")})


@having("lower", FIRTH)
def test_firth_penalised_profiles(case):
    model = converged(case, method="firth")
    assert_table(model.confint(), {name: case[name] for name in ("lower", "upper")})
    # logistf takes its p-values from one minus a probability, which has no digits below 1e-15.
    assert_close(model.odds_ratios()["p_value"], case["p_value"], "p_value", atol=1e-15)
