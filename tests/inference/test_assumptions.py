import pickle

import numpy as np
import pytest

import betahat as bh
from betahat.errors import ModelError
from betahat.inference import autocorrelation
from tests.inference.diagnostics import cases, close, data, fit, in_uneven_blocks

TESTS = ("breusch_pagan", "durbin_watson", "normality")


@cases("breusch_pagan")
def test_breusch_pagan_is_lmtests(case):
    result = fit(case).breusch_pagan()
    close([result.statistic, result.df, result.p_value], case["breusch_pagan"])


@cases("durbin_watson")
def test_durbin_watson_is_lmtests(case):
    model = fit(case)
    for alternative, expected in case["durbin_watson"].items():
        result = model.durbin_watson(alternative)
        close([result.statistic, result.p_value], expected)
        close(result.autocorrelation, case["autocorrelation"])
        assert result.method == ("exact" if model.nobs < 100 else "normal")


@cases("shapiro")
def test_normality_is_shapiro_wilks(case):
    result = fit(case).normality()
    close([result.statistic, result.p_value], case["shapiro"])


@cases("shapiro")
@pytest.mark.parametrize("test", TESTS)
def test_uneven_blocks_agree(case, test, monkeypatch):
    model = fit(case)
    whole = getattr(model, test)()
    pieces = getattr(in_uneven_blocks(model, monkeypatch), test)()
    close([pieces.statistic, pieces.p_value], [whole.statistic, whole.p_value], 1e-8)


def test_large_factors_stay_as_codes_for_durbin_watson(monkeypatch):
    model = bh.lm("Ozone ~ Wind + factor(Day)", data("airquality"), weights="Month")
    expected = model.durbin_watson().p_value
    monkeypatch.setattr(autocorrelation, "_MOST_DUMMIES", 0)
    close(model.durbin_watson().p_value, expected, 1e-10)
    close(in_uneven_blocks(model, monkeypatch).durbin_watson().p_value, expected, 1e-10)


@pytest.mark.parametrize(("above", "below", "ratio"), [(1, 1, 3.0), (40, 3, 1e-9), (5, 60, 0.01)])
def test_exact_tails_are_fs_where_the_weights_take_two_values(above, below, ratio):
    from scipy.special import fdtr

    weights = np.repeat([1.0, -ratio], [above, below])
    close(autocorrelation._negative(weights), fdtr(above, below, ratio * below / above), 1e-10)


def test_many_rows_get_jarque_bera():
    from scipy.stats import jarque_bera

    x, noise = np.random.default_rng(3).standard_t(60, (2, 6000))
    model = bh.lm("y ~ 0 + x", {"x": x, "y": x + noise + 0.2})
    result = model.normality()
    close([result.statistic, result.p_value], jarque_bera(model.residuals()))
    assert "Jarque-Bera" in repr(result)


def test_breusch_pagan_adds_the_constant_that_a_model_lacks():
    model = bh.lm("dist ~ 0 + speed", data("cars"))
    auxiliary = bh.lm(X=data("cars")["speed"].to_numpy()[:, None], y=model.residuals() ** 2)
    close(model.breusch_pagan().statistic, 50 * auxiliary.statistics()["r_squared"])
    with pytest.raises(ModelError, match="has none"):
        bh.lm("dist ~ 1", data("cars")).breusch_pagan()


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
@pytest.mark.parametrize("test", TESTS)
def test_they_print_and_refuse_models_that_they_cannot_judge(test):
    assert "Prueba de" in repr(getattr(bh.lm("dist ~ speed", data("cars"), lang="es"), test)())
    with pytest.raises(ModelError, match="linear models"):
        getattr(bh.logit("am ~ wt", data("mtcars")), test)()
    with pytest.raises(ModelError, match="exactly"):
        getattr(bh.lm("I(wt / 3) ~ wt", data("mtcars")), test)()


def test_a_pickled_durbin_watson_keeps_its_p_value_and_no_rows():
    x, y = np.random.default_rng(0).normal(size=(2, 2000))
    model = bh.lm("y ~ x", {"x": x, "y": y})
    content = pickle.dumps(model.durbin_watson())
    assert len(content) < 1000
    assert pickle.loads(content).p_value == model.durbin_watson().p_value


def test_durbin_watson_lists_its_figures_alone():
    test = autocorrelation.durbin_watson(bh.lm("bwt ~ lwt", data("birthwt"))._fit)
    assert set(vars(test)) == {"statistic", "p_value", "method", "alternative", "autocorrelation", "lang"}
