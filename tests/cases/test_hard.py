"""Small inputs on which other tools go wrong. `hard/index.json` states the right outcome of each."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import betahat as bh

HARD = Path(__file__).parent / "hard"
INDEX = json.loads((HARD / "index.json").read_text(encoding="utf-8"))


def fit(name, **options):
    case = INDEX[name]
    data = pl.read_csv(HARD / f"{name}.csv").cast(dict.fromkeys(case.get("int32", ()), pl.Int32))
    return getattr(bh, case["model"])(
        case["formula"], data, weights=case.get("weights"), tol=1e-14, **options
    )


def warned(name, code):
    with pytest.warns(bh.BetahatWarning):
        model = fit(name)
    return model, next(notice.message for notice in model.notices if notice.code == code)


@pytest.mark.filterwarnings("ignore::betahat.BetahatWarning")
@pytest.mark.parametrize("name", [name for name, case in INDEX.items() if "coef" in case])
def test_values(name):
    case = INDEX[name]
    found = fit(name, event=2 if name == "coded_1_2" else None).coefficients().head(len(case["coef"]))
    assert_allclose(found["estimate"], case["coef"], rtol=1e-6)
    assert_allclose(found["std_error"], case.get("se", np.nan), rtol=1e-6)


@pytest.mark.parametrize("name", ["timestamp", "scaled", "rare_outlier", "irls_diverges", "int32_square"])
def test_a_sound_fit_raises_no_alarm(name):
    assert fit(name).notices == []


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("one_class", "only one class"),
        ("coded_1_2", "event="),
        ("inf_predictor", '"x".*row 5'),
        ("id_column", '"id" looks like an identifier'),
    ],
)
def test_refusals(name, words):
    with pytest.raises(bh.DataError, match=words):
        fit(name)


def test_complete_separation():
    model, message = warned("separation_complete", "separation")
    assert message.startswith('Complete separation: with "x"')
    assert model.coef["x"] == np.inf
    assert np.isnan(model.coefficients().select("std_error", "statistic", "p_value").to_numpy()).all()
    assert model.predict().tolist() == pl.read_csv(HARD / "separation_complete.csv")["y"].to_list()


def test_quasi_separation_names_the_level():
    model, message = warned("separation_quasi", "separation")
    assert "g = c has only y = 0" in message
    assert "firth" in message
    assert model.coef["gc"] == -np.inf


def test_an_aliased_column_is_named_with_its_dependency():
    model, message = warned("collinear", "aliased")
    assert np.isnan(model.coef["c"])
    assert "c = a + b" in message


def test_a_constant_outcome_has_no_tests():
    model, message = warned("constant_y", "constant_outcome")
    assert "constant" in message
    assert model.coef == {"(Intercept)": 3.7, "x": 0}
    assert np.isnan([model.statistics()["r_squared"], *model.coefficients()["p_value"]]).all()


@pytest.mark.parametrize(("name", "count"), [("n_eq_p", 3), ("n_lt_p", 5)])
def test_too_few_rows(name, count):
    model, message = warned(name, "no_residual_df")
    assert f"3 rows cannot both identify {count} coefficients" in message
    assert model.coefficients()["p_value"].is_nan().all()


def test_missing_rows_are_counted_and_keep_their_places():
    model = fit("missing")
    assert model.nobs == 36
    assert [n.message for n in model.notices] == [
        "4 of 40 rows were dropped for missing values (3 in x and 2 in y)."
    ]
    dropped = pl.read_csv(HARD / "missing.csv").select(pl.any_horizontal(pl.all().is_null())).to_series()
    assert np.isnan(model.predict()).tolist() == np.isnan(model.residuals()).tolist() == dropped.to_list()
    assert (model.augment()["status"] != "ok").to_list() == dropped.to_list()


def test_zero_weights_are_not_rows():
    assert fit("zero_weights").statistics()["df_residual"] == 17


def test_the_text_outcome_is_named():
    assert fit("text_outcome").event == "yes"


def test_an_unseen_level_is_never_the_baseline():
    model, new = fit("unseen_level"), HARD / "unseen_level_new.csv"
    with pytest.raises(bh.DataError, match='"g" has the level "d" in row 2'):
        model.predict(new)
    assert model.augment(new)["status"].to_list() == ["ok", "unseen level of g: d"]
