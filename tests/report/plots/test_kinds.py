"""Every kind of model gets its plots, and bad requests are refused."""

import warnings
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest

import betahat as bh
from betahat.language import Language
from betahat.report.plots import KINDS, caption, kinds_for
from tests.report.plots.drawing import draw, says

RNG = np.random.default_rng(1)
DATA = {
    "x": np.append(RNG.uniform(1, 5, 59), np.nan),
    "z": RNG.normal(size=60),
    "g": [f"level {k % 14}" for k in range(60)],
    "lone": [1] + [0] * 59,
    "w": np.arange(60) % 4,
    "y": RNG.gamma(2, size=60),
    "s": RNG.integers(0, 5, 60),
    "f": RNG.integers(1, 5, 60),
    "b": RNG.choice(["yes", "no"], 60),
}
MODELS = {
    "intercept only": lambda: bh.logit("b ~ 1", DATA),
    "no intercept": lambda: bh.lm("y ~ 0 + lone + I(x * w)", DATA),
    "zero weights, many levels": lambda: bh.lm("log(y) ~ g + cut(x, 3)", DATA, weights="w"),
    "counts": lambda: bh.glm(
        "cbind(s, f) ~ scale(x) + I(z > 0)", DATA, family="quasibinomial", link="cloglog"
    ),
    "fractional weights": lambda: bh.logit("b ~ x", DATA, weights="y"),
    "firth": lambda: bh.logit("b ~ lone", DATA, method="firth"),
    "gamma": lambda: bh.glm("y ~ x + I(2 * x)", DATA, family="gamma"),
    "saturated": lambda: bh.lm("y ~ x", {"x": [1, 3], "y": [2, 7]}),
    "separated": lambda: bh.logit("y ~ x", {"x": [1, 2, 3, 4], "y": [0, 0, 1, 1]}),
}


@pytest.mark.parametrize("name", MODELS)
def test_each_offered_kind_draws(name):
    with warnings.catch_warnings(action="ignore", category=bh.BetahatWarning):
        fit = MODELS[name]()._fit
    assert "forest" in kinds_for(fit)
    for kind in kinds_for(fit):
        axes = draw(fit, kind, "es").axes
        assert all(ax.has_data() and np.isfinite(ax.viewLim.extents).all() for ax in axes), kind
        assert caption(fit, kind, Language("es")) != caption(fit, kind, Language("en"))


def test_which_kinds_apply(homes, linear):
    assert kinds_for(homes._fit) == KINDS
    assert kinds_for(linear._fit) == ("data", "curve", "forest", "residuals")
    with pytest.raises(bh.ModelError, match="data, curve, forest, residuals"):
        draw(linear, "roc")


def test_a_loaded_model(homes):
    loaded = replace(homes._fit, training=None)
    assert kinds_for(loaded) == ("logit", "forest")
    assert says(draw(loaded, "forest"), "(Wald)")
    assert not draw(loaded, "logit").axes[0].collections
    for kind in ("curve", "roc"):
        assert says(draw(loaded, kind, data=bh.datasets.load("homes")), "On the hold-out.")
    for kind in ("data", "curve", "profile", "roc", "residuals"):
        with pytest.raises(bh.ModelError):
            draw(loaded, kind)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("forrest", {}, "forest"),
        ("roc", {"percentage": True}, "Did you mean"),
        ("roc", {"percent": "yes"}, "True or False"),
        ("roc", {"level": 95}, "between 0 and 1"),
        ("confusion", {"threshold": 50}, "50"),
        ("gains", {"groups": 0}, "groups"),
        ("data", {"x": "agee"}, "Did you mean"),
        ("data", {"x": []}, "x cannot be"),
        ("curve", {"x": ["age", "lwt"]}, "at most 1"),
        ("curve", {"by": "lwt"}, "needs a factor"),
        ("curve", {"at": 3}, "must map"),
        ("curve", {"at": {"race": "whit"}}, "no level"),
        ("curve", {"at": {"lwt": "heavy"}}, "finite number"),
        ("curve", {"x": "age", "at": {"age": 3}}, "varies"),
        ("curve", {"at": {"lwt": -1}}, "no prediction"),
        ("curve", {"xlim": (3, 1)}, "rising"),
        ("forest", {"terms": ["rase"]}, "Did you mean"),
        ("forest", {"per": {"log(lwt)": 0}}, "per"),
        ("roc", {"ax": "left"}, "matplotlib Axes"),
    ],
)
def test_bad_options(births, kind, options, message):
    with pytest.raises(bh.BetahatError, match=message):
        draw(births, kind, **options)


@pytest.mark.parametrize(
    ("levels", "label"),
    [
        (pl.Series([2**60, 2**60 + 1, 2**60 + 2]), "1152921504606846977"),
        (pl.Series([0.1, 0.2, 0.3], dtype=pl.Float32), "0.2"),
        (pl.Series([date(2020, 1, day) for day in (1, 2, 3)]), "2020-01-02"),
    ],
)
def test_a_curve_has_the_models_own_levels(levels, label):
    model = bh.lm("y ~ z + factor(id)", {"y": DATA["y"], "z": DATA["z"], "id": pl.concat([levels] * 20)})
    assert says(draw(model, "curve", x="id"), label)
    held = draw(model, "curve", at={"id": levels[1]})
    assert says(held, f"id = {label}")
    z, mean = held.axes[0].lines[-1].get_data()
    np.testing.assert_allclose(mean, model.predict({"z": z, "id": levels.gather([1] * len(z))}))
