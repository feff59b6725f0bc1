import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import betahat as bh
from betahat.design.design import Design
from tests.pieces import simulated

pytestmark = pytest.mark.filterwarnings("ignore::betahat.BetahatWarning")

HERE = Path(__file__).parent
CASES = json.loads((HERE / "summaries.json").read_text(encoding="utf-8"))["cases"]
BASE = {"x": [1, 2, 3, 4, 5, 6], "y": [2, 1, 4, 3, 7, 5], "b": [0, 1, 0, 0, 1, 1], "g": list("abcabc")}


def figures(text):
    """The numbers from the residuals on. R writes the smallest p-value in more than one way."""
    text = re.sub(r"(?m)^Signif.*$", "", text[text.index("Residuals:") :])
    return re.findall(r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?|\*+", re.sub(r"< ?2(\.2)?e-16", "0", text))


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["formula"])
def test_the_figures_are_those_that_r_prints(case):
    data = pl.read_csv(HERE.parent / "oracle" / "data" / f"{case['data']}.csv", null_values="NA")
    formula, family = case["formula"], case["family"]
    model = bh.lm(formula, data) if family == "lm" else bh.glm(formula, data, family)
    expected = figures(case["text"])
    assert figures(model.summary().partition("Note:")[0]) == expected


def test_it_names_the_event_and_the_reference_levels():
    text = words(
        bh.logit("b ~ g", BASE | {"b": ["no", "sí", "no", "sí", "no", "sí"]}, ref={"g": "c"}).summary("es")
    )
    assert "Evento: b = sí (frente a no)" in text
    assert "Niveles de referencia: g = c" in text


def test_a_factor_with_all_its_levels_has_no_reference():
    assert "Reference" not in bh.lm("y ~ 0 + g", BASE).summary()


def test_r_squared_without_an_intercept_is_labelled():
    assert "0.9139 (uncentred" in bh.lm("y ~ 0 + x", BASE).summary()


def test_serious_notices_come_before_the_estimates_and_the_others_after():
    text = bh.lm("y ~ x + I(2 * x)", BASE | {"y": [2, 1, 4, 3, 7, None]}).summary()
    assert text.index("Warning:") < text.index("Coefficients:") < text.index("Note:")
    assert "I(2 * x) NA NA NA NA" in words(text)


def test_a_separated_term_has_no_wald_statistics():
    model = bh.logit("b ~ g", {"g": [0, 0, 0, 0, 1, 1, 1], "b": [0, 1, 0, 1, 1, 1, 1]})
    assert "g Inf NA NA NA" in words(model.summary())
    assert model.equation().endswith("+ ∞·g")


def test_robust_errors_are_used_and_named():
    model = bh.lm("y ~ x", BASE)
    text = model.summary(vcov="HC3")
    assert "HC3" in text
    assert "not robust" in text
    assert f"{model.coefficients(vcov='HC3')['std_error'][1]:.4f}" in text


def test_decimal_commas():
    text = bh.logit("y ~ x", bh.datasets.load("homes")).summary("es", ",")
    assert "-8,7395139" in text
    assert not re.search(r"\d\.\d", text)


def test_changed_data_leaves_the_residuals_out():
    x = np.random.default_rng(0).normal(size=600_000)
    y = np.sin(x)
    model = bh.lm("y ~ x", {"x": x, "y": y})
    y[5] += 1
    assert "Residuals:" not in model.summary()
    assert "Coefficients:" in model.summary()


def test_showing_a_model_makes_no_pass(monkeypatch):
    model = bh.logit("b ~ x", BASE, lang="es")
    monkeypatch.delattr(Design, "reduce")
    assert "Coeficientes" in repr(model)
    assert "<table" in model._repr_html_()


def test_the_equation_keeps_the_digits_that_cancel():
    time = 1.7e9 + np.arange(20.0)
    model = bh.lm("y ~ time", {"time": time, "y": 0.123456 * np.arange(20) + np.sin(np.arange(20))})
    intercept, slope = map(float, re.findall(r"-?[\d.]+(?:e[-+]\d+)?", model.equation()))
    assert intercept + slope * time == pytest.approx(model.predict(), abs=0.02)


def test_the_equation_shows_the_link_the_offset_and_a_transformed_outcome():
    assert re.fullmatch(
        r"ln\(ŷ\) = .* \+ offset\(log\(x\)\)", bh.glm("y ~ b + offset(log(x))", BASE, "poisson").equation()
    )
    assert "log(y)" in bh.lm("log(y) ~ x", BASE).equation()
    assert "<math" in bh.lm("y ~ x", BASE).equation()._repr_html_()
    with pytest.raises(bh.BetahatError, match="digits must be"):
        bh.lm("y ~ x", BASE).equation(digits=0)


def test_quartiles_past_the_memory_allowed_state_their_error():
    data = simulated(30_000)
    assert "each quartile is within" in " ".join(bh.lm("y ~ x", data, memory="50kB").summary().split())
    assert "quartile" not in bh.lm("y ~ x", data).summary()
