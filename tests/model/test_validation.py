import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal
from scipy import special

import betahat as bh
from betahat.errors import BetahatWarning
from betahat.evaluation import refitting, resampling
from tests.model.analyst import FOLDS, KFOLD_REPEATS, SAMPLES, SEED, cases, data, fit, in_small_blocks, plan

BIRTHS = data("birthwt")
RUNS = {"kfold": KFOLD_REPEATS, "bootstrap": SAMPLES}
methods = pytest.mark.parametrize("method", RUNS)


def split(frame):
    held = pl.int_range(pl.len()) % 3 == 2
    return frame.filter(~held), frame.filter(held)


@cases("holdout")
def test_hold_out_against_r(case):
    training, test = split(data(case["data"]))
    found = fit(case, training).evaluate(test, threshold="youden").statistics()
    assert {name: found[name] for name in case["statistics"]} == pytest.approx(case["statistics"], rel=1e-6)


@methods
@cases("validation")
def test_validation_against_r_refits(case, method):
    table = fit(case).validate(method, FOLDS, RUNS[method], SEED).table
    assert table["metric"].to_list() == list(case[method])
    assert_allclose(table["apparent"], list(case["apparent"].values()), 1e-6, 1e-9)
    assert_allclose(table["validated"], list(case[method].values()), 1e-6)


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
@pytest.mark.parametrize("listed", [True, False])
@cases("validation")
def test_small_blocks_agree_with_one(case, listed, monkeypatch):
    if not listed:
        monkeypatch.setattr(resampling, "MOST_LISTED", 0)

    def run(model):
        return pl.concat(
            [model.validate(method, 3, 1).table for method in RUNS]
        ), model.evaluate().statistics()

    whole = run(model := fit(case))
    pieces = run(in_small_blocks(monkeypatch, model))
    assert_frame_equal(pieces[0], whole[0], rel_tol=1e-7, abs_tol=1e-9)
    assert pieces[1] == pytest.approx(whole[1], abs=1e-9)


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
@methods
@pytest.mark.parametrize(
    ("outcome", "family"), [("y", "binomial"), ("cbind(k, 3 - k)", "binomial"), ("k", "gaussian")]
)
def test_shared_passes_agree_with_the_engine(outcome, family, method, monkeypatch):
    rng, size = np.random.default_rng(2), 30_000
    x, g = rng.normal(size=size), rng.integers(0, 9, size)
    g[5] = 9 if family == "gaussian" else 0  # a level of one row, which only the engine can judge
    chance = special.expit(x + g / 9)
    columns = {"x": x, "g": g, "y": rng.random(size) < chance, "k": rng.binomial(3, chance)}
    model = bh.glm(f"{outcome} ~ x + factor(g)", columns, family=family)
    together = model.validate(method, 3, 2)
    monkeypatch.setattr(refitting, "AS_R_ROWS", size)
    alone = model.validate(method, 3, 2)
    assert_frame_equal(together.table, alone.table, rel_tol=1e-6, abs_tol=1e-7)
    assert together.notices == alone.notices


@pytest.mark.parametrize("listed", [True, False])
def test_folds_divide_the_trials_and_samples_keep_their_number(listed, monkeypatch):
    if not listed:
        monkeypatch.setattr(resampling, "MOST_LISTED", 0)
    model = bh.logit("Survived ~ Class + Sex", data("titanic"), weights="Freq")
    block, drawing, spread = model._fit.rows.head(), plan(model), 0 if listed else 0.15
    left_out = np.array([block.weights - draw.training(block).weights for draw in drawing.folds(0, 4)])
    assert left_out.min() >= 0
    assert_allclose(left_out.sum(axis=0), block.weights)
    assert_allclose(left_out.sum(axis=1), 2201 / 4, spread, 1)
    assert_allclose(left_out @ block.y, 711 / 4, 2 * spread, 1)
    assert_allclose(drawing.sample(0).training(block).weights.sum(), 2201, spread)


def test_leaving_one_out_gives_press():
    cars = data("cars")
    x, y = np.column_stack([np.ones(50), cars["speed"]]), cars["dist"].to_numpy()
    hat = x @ np.linalg.pinv(x)
    errors = (y - hat @ y) / (1 - hat.diagonal())
    found = bh.lm("dist ~ speed", cars).validate(folds=50).statistics()
    assert found["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_the_seed_decides():
    model = bh.logit("low ~ lwt", BIRTHS)
    assert (
        model.validate(seed=1).statistics()
        == model.validate(seed=1).statistics()
        != model.validate().statistics()
    )


@methods
@pytest.mark.parametrize("level", ["a reference", "z last"])
def test_a_level_that_a_refit_lacks_is_reported(level, method):
    frame = BIRTHS.with_columns(
        race=pl.when(pl.int_range(pl.len()) == 3).then(pl.lit(level)).otherwise("race")
    )
    with pytest.warns(BetahatWarning, match="no row of that level"):
        result = bh.lm("bwt ~ race", frame).validate(method, repeats=10)
    assert [notice.code for notice in result.notices] == ["unscored"]


@methods
def test_separated_refits_are_reported(method):
    model = bh.logit("y ~ x", {"x": range(12), "y": [0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1]})
    with pytest.warns(BetahatWarning):
        assert "separated" in [notice.code for notice in model.validate(method, 4, 10).notices]


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
@methods
def test_a_refit_without_events_is_reported(method):
    result = bh.logit("y ~ x", {"x": range(10), "y": [0] * 4 + [1] + [0] * 5}).validate(method, 5, 10)
    assert "separated" in [notice.code for notice in result.notices]


def test_the_threshold_comes_from_the_training_rows():
    training, test = split(BIRTHS)
    model = bh.logit("low ~ lwt + smoke", training)
    chosen = model.confusion(test, threshold="youden")
    assert chosen.threshold == model.best_threshold() != model.roc(test).best_threshold()
    assert "training rows" in str(chosen)
    assert model.best_threshold(cost_fn=5) < model.best_threshold(cost_fp=1, cost_fn=1)


def test_a_loaded_model_judges_a_hold_out_but_cannot_choose_on_it(tmp_path):
    model = bh.logit("low ~ lwt + smoke", BIRTHS)
    model.save(tmp_path / "model.json")
    loaded = bh.load(tmp_path / "model.json")
    assert loaded.evaluate(BIRTHS).statistics() == pytest.approx(model.evaluate(BIRTHS).statistics())
    with pytest.raises(bh.BetahatError, match="best_threshold"):
        loaded.confusion(BIRTHS, threshold="youden")


def test_a_hold_out_names_unseen_levels_and_counts_missing_rows():
    model = bh.lm("bwt ~ race + age", BIRTHS)
    with pytest.raises(bh.BetahatError, match="asian"):
        model.errors({"bwt": [1, 2], "race": ["white", "asian"], "age": [20, 30]})
    errors = model.errors({"bwt": [1, 2, 3], "race": ["white"] * 3, "age": [20, None, 30]})
    assert (errors.nobs, [notice.code for notice in errors.notices]) == (2, ["rows_dropped"])


@pytest.mark.parametrize(
    "options", [{"method": "boot"}, {"folds": 1}, {"folds": 190}, {"repeats": 0}, {"seed": -1}, {"seed": 0.5}]
)
def test_bad_options_are_named(options):
    with pytest.raises(bh.BetahatError, match=next(iter(options))):
        bh.logit("low ~ age", BIRTHS).validate(**options)


@pytest.mark.parametrize(("lang", "fitted"), [("en", "In-sample"), ("es", "muestra")])
def test_in_sample_figures_are_labelled_in_the_models_language(lang, fitted):
    logistic, linear = bh.logit("low ~ lwt", BIRTHS, lang=lang), bh.lm("bwt ~ lwt", BIRTHS, lang=lang)
    for result in (
        logistic.evaluate(),
        logistic.validate(),
        linear.evaluate(),
        linear.validate("bootstrap", repeats=2),
    ):
        assert fitted in str(result)
    for method in (logistic.evaluate, logistic.calibration, logistic.gains, linear.errors):
        assert str(method()) != str(method(BIRTHS))
        assert "<table" in method()._repr_html_()
