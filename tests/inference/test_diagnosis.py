import numpy as np
import pytest

import betahat as bh
from tests.inference.diagnostics import R, cases, data, fit, in_uneven_blocks

pytestmark = pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
X, Z, NOISE = np.random.default_rng(4).normal(size=(3, 400))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, []),
        ({"z": X + Z / 10}, ["collinearity"]),
        ({"y": X + NOISE * np.exp(X / 4)}, ["variance"]),
        ({"y": X + NOISE + np.roll(NOISE, 1)}, ["autocorrelation"]),
        ({"y": X + np.abs(NOISE) ** 1.5}, ["normality"]),
    ],
)
def test_each_fault_is_found_and_no_other(change, expected):
    assert bh.lm("y ~ x + z", {"y": X + NOISE, "x": X, "z": Z} | change).diagnose().attention == expected


def test_an_influential_row_is_named_by_its_place_in_the_input():
    x, y = X.copy(), X + NOISE
    x[2], x[41] = np.nan, 15
    diagnosis = bh.lm("y ~ x", {"x": x, "y": y}).diagnose()
    assert [finding.rows for finding in diagnosis.findings if finding.check == "influence"] == [(42,)]
    assert "Row 42 moves" in repr(diagnosis)


def test_powers_and_interactions_are_not_called_collinear():
    frame = {"y": NOISE, "x": X + 50, "z": Z + 50}
    assert "collinearity" not in bh.lm("y ~ x * z + I(x^2)", frame).diagnose().attention


def test_small_departures_on_many_rows_are_significant_but_need_no_attention():
    rng = np.random.default_rng(5)
    x, noise = rng.normal(size=200_000), rng.standard_t(30, 200_000)
    diagnosis = bh.lm("y ~ x", {"x": x, "y": (noise + 0.03 * np.roll(noise, 1)) * np.exp(x / 50)}).diagnose()
    assert diagnosis.attention == []
    assert diagnosis.table["status"].to_list() == ["ok", "minor", "minor", "minor"]


@pytest.mark.parametrize(
    ("name", "formula", "family", "check", "advice"),
    [
        ("quine", "Days ~ Eth", "poisson", "overdispersion", "quasipoisson"),
        ("esoph", "cbind(ncases, ncontrols) ~ tobgp", "binomial", "overdispersion", "quasibinomial"),
        ("mtcars", "vs ~ wt + drat", "binomial", "events", "14 cases"),
        ("birthwt", "low ~ factor(ftv)", "binomial", "separation", "firth"),
        ("mtcars", "mpg ~ wt + I(2 * wt)", "gaussian", "aliasing", "redundant"),
        ("mtcars", "I(wt / 3) ~ wt", "gaussian", "residuals", "exactly"),
        ("mtcars", "qsec ~ factor(carb)", "gaussian", "influence", "Rows 30 and 31"),
    ],
)
def test_it_says_what_to_do(name, formula, family, check, advice):
    table = bh.glm(formula, data(name), family=family).diagnose().table
    assert advice in table.filter(check=check, status="attention")["message"].item()


@cases(among=R["models"] + R["awkward"])
def test_it_speaks_both_languages_and_uneven_blocks_agree(case, monkeypatch):
    model = fit(case)
    english, spanish = repr(model.diagnose()), repr(model.diagnose(lang="es"))
    assert "Diagnostics" in english
    assert "Diagnóstico" in spanish
    assert repr(in_uneven_blocks(model, monkeypatch).diagnose()) == english
