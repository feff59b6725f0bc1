import re
from functools import partial

import numpy as np
import pytest

import betahat as bh
from betahat.design.design import Design
from betahat.document import Shown
from betahat.explain import worked_solution
from betahat.explain.numbers import check
from betahat.inference.covariance import classical
from betahat.inference.intervals import intervals
from betahat.language import Language
from tests.explain.models import MODELS, SMALL, simulated
from tests.explain.reader import prose, solved, table


@pytest.mark.parametrize("name", MODELS)
def test_spanish_with_decimal_commas(name):
    shown = solved(MODELS[name], "es", ",")
    assert shown.startswith(("Regresión", "Modelo"))
    assert not re.search(r"\d\.\d|\d,\d+, -?\d|[{}#\\]", shown)
    assert "<math" in shown._repr_html_()


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("aliased", "This matrix is singular"),
        ("logit aliased", "would be singular"),
        ("longley", "The textbook formula loses digits"),
        ("timestamps", "The textbook formula loses digits"),
        ("many timestamps", "The textbook formula loses digits"),
        ("no intercept", "uncentred"),
        ("weights", "g a gb and gc"),
        ("saturated", "0 residual degrees of freedom"),
        ("firth", "D* = D - ln det(XᵀWX)"),
        ("separated", "Why the iterations never end"),
        ("partly separated", "4 of the 6 rows"),
        ("unconverged", "not known to be the maximum"),
        ("halved", "goes on from one common mean"),
        ("halved", "Halvings"),
        ("sampled", "It fits a sample"),
    ],
)
def test_what_is_unusual_is_said(name, phrase):
    assert phrase in prose(solved(MODELS[name]))


@pytest.mark.parametrize("name", ["cars", "logit mean", "firth", "partly separated", "orthogonal"])
def test_rounding_noise_is_shown_as_zero(name):
    assert not re.search(r"\d{4}e-1[5-9]", solved(MODELS[name]))


def test_filip_keeps_no_digit_by_the_formula_and_several_by_qr(shared):
    formula = "y ~ x + " + " + ".join(f"I(x^{power})" for power in range(2, 11))
    shown = solved(partial(bh.lm, formula, shared / "cases" / "nist" / "Filip.csv"))
    assert re.search("has no correct digit|cannot be inverted", prose(shown))
    assert float(table(shown, "QR")[2][0]) == pytest.approx(-1467.48961422980, rel=1e-6)  # NIST's value


def test_qr_over_many_blocks_is_that_of_the_whole_design():
    data = simulated(150_000, 3)
    weights = np.abs(data["x1"])
    design = bh.lm("y ~ x0 + x1 + offset(x2)", data, weights=weights)._fit.rows.uncentred()
    x = np.column_stack([np.ones(150_000), data["x0"], data["x1"]]) * np.sqrt(weights)[:, None]
    expected = np.linalg.lstsq(x, (data["y"] - data["x2"]) * np.sqrt(weights))[0]
    assert check.solve_by_qr(design) == pytest.approx(expected, rel=1e-9)


def test_a_qr_that_would_be_slow_is_left_out_openly(monkeypatch):
    monkeypatch.setattr(check, "_MOST_WORK", 1000)
    assert "is left out" in prose(solved(partial(bh.lm, "y ~ .", simulated(100, 50))))


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(("rows", "columns"), [(60_000, 12), (2000, 150)])
def test_large_models_stay_short_and_take_few_passes(monkeypatch, binary, rows, columns):
    fit = (bh.logit if binary else bh.lm)("y ~ .", simulated(rows, columns, binary))._fit
    passes, reduce = [], Design.reduce
    monkeypatch.setattr(
        Design, "reduce", lambda *args, **keywords: passes.append(1) or reduce(*args, **keywords)
    )
    lines = Shown(worked_solution(fit, Language.of("en"))).splitlines()
    assert len(passes) <= 4
    assert len(lines) < 500
    assert max(map(len, lines)) <= 110


def test_the_callers_intervals_and_threshold_are_used():
    fit = MODELS["homes"]()._fit
    limits = intervals(fit, classical(fit), 0.9, "wald")
    text = prose(Shown(worked_solution(fit, Language.of("en"), threshold=0.3, intervals=limits)))
    assert "critical value for 90%" in text
    assert "the threshold, 0.3" in text
    assert "profile" not in text


def test_names_stay_text():
    data = {"<b>a&b</b>": SMALL["x"], "g": ["100%_x$", "#a{"] * 3, "b": SMALL["b"]}
    for fitting in (bh.lm, bh.logit):
        shown = solved(partial(fitting, "b ~ .", data))
        assert "<b>a&b</b>" in shown
        assert "100%_x$" in shown
        assert "<b>" not in shown._repr_html_()


def test_a_model_without_coefficients_has_no_steps():
    assert "no coefficient" in solved(partial(bh.lm, "y ~ 0", SMALL))


@pytest.mark.filterwarnings("ignore::betahat.BetahatWarning")
def test_counts_of_pairs_may_pass_64_bits():
    model = bh.logit("y ~ x", bh.datasets.load("homes"), weights=np.full(20, 1e12))
    assert "AUC = " in model.steps()
