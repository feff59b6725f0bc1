"""Saving and loading. data/make.R writes what R gives for the version 1 files."""

import copy
import json
import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import betahat as bh
from tests.oracle.test_models import MODELS, data, describe, fit

KEPT = Path(__file__).with_name("data")
R = json.loads((KEPT / "expected.json").read_text(encoding="utf-8"))["models"]
X = np.arange(1.0, 13)
SMALL = {"x": X, "g": list("aabbccaabbcc"), "y": X % 5, "b": [0, 1, 0, 0, 1, 1, 1, 0, 1, 0, 1, 1]}

pytestmark = pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")


def reloaded(model, folder):
    model.save(folder / "model.json")
    return bh.load(folder / "model.json")


def assert_same(model, loaded, new):
    assert loaded.formula == model.formula and loaded.event == model.event
    assert loaded.coefficients().equals(model.coefficients())
    assert loaded.confint(method="wald").equals(model.confint(method="wald"))
    assert repr(loaded.statistics()) == repr(model.statistics())
    assert_array_equal(loaded.vcov(), model.vcov())
    assert_array_equal(loaded.predict(new), model.predict(new))
    assert loaded.predict_interval(new).equals(model.predict_interval(new))
    for lang in ("en", "es"):
        assert [(n.code, n.text(lang)) for n in loaded.notices] == [
            (n.code, n.text(lang)) for n in model.notices
        ]


@pytest.mark.parametrize("case", MODELS, ids=describe)
def test_a_loaded_model_gives_the_same_bits(case, tmp_path):
    model, rows = fit(case), data(case["data"])
    assert_same(model, reloaded(model, tmp_path), rows.filter(model.augment(rows)["status"] == "ok"))


@pytest.mark.parametrize(
    ("function", "formula", "options"),
    [
        (bh.logit, "b ~ g + x", {}),
        (bh.logit, "I(x > 6) ~ x", {}),
        (bh.logit, "b ~ g + x", {"method": "firth"}),
        (bh.logit, "b ~ x", {"max_iter": 1}),
        (bh.lm, "y ~ . - b", {"weights": X}),
        (bh.lm, "y ~ poly(x + 1000, 4, raw = TRUE)", {}),
        (bh.lm, "y ~ cut(x, quantile(x), include.lowest = TRUE) + I(x - mean(x)) + as.numeric(g)", {}),
        (bh.lm, "y ~ factor(x)", {}),
        (bh.lm, "I(2 * x) ~ x + b", {}),
        (bh.lm, "y ~ 0", {}),
    ],
)
def test_so_does_an_awkward_one(function, formula, options, tmp_path):
    model = function(formula, SMALL, **options)
    assert_same(model, reloaded(model, tmp_path), SMALL)


@pytest.mark.parametrize("name", R)
def test_version_1_files_give_rs_numbers(name):
    model, expected = bh.load(KEPT / f"{name}-v1.json"), R[name]
    for column in ("estimate", "std_error"):
        assert_allclose(model.coefficients()[column], np.array(expected[column], float), rtol=1e-6)
    assert_allclose(
        [model.statistics()[k] for k in ("deviance", "aic")], [expected["deviance"], expected["aic"]]
    )
    assert_allclose(model.predict(data(expected["data"])[:12]), expected["prediction"], rtol=1e-8)


def test_a_version_1_file_keeps_its_separation_and_its_notice():
    model = bh.load(KEPT / "separated-v1.json", lang="es")
    assert (model.coef["g"], model.event) == (np.inf, "sí")
    assert_allclose(model.predict({"g": [0, 1]}), [0.5, 1])
    assert model.notices[0].code == "separation" and "Separación" in model.notices[0].message
    assert "Separación" in model.summary() and "Quasi-complete" in model.summary("en")


def test_the_file_is_strict_json_with_the_estimates_near_the_top(tmp_path):
    bh.logit("b ~ g + x + I(2 * x)", SMALL).save(tmp_path / "m.json")
    text = (tmp_path / "m.json").read_text(encoding="utf-8")
    estimates = json.loads(text, parse_constant=pytest.fail)["estimates"]
    assert (estimates["gc"], estimates["I(2 * x)"]) == ("Infinity", None)
    assert '"(Intercept)"' in text.splitlines()[8]


def test_nothing_of_the_rows_or_their_file_is_saved_or_pickled(tmp_path):
    x = np.random.default_rng(0).normal(5000, 100, 41).round(3)
    rows = "".join(f"Patient{n},{value},{n % 7}\n" for n, value in enumerate(x))
    (tmp_path / "clinic.csv").write_text(f"Ward of Dr Secret\n\nsurname,x,y\n{rows}", encoding="utf-8")
    model = bh.lm("y ~ x", tmp_path / "clinic.csv")
    assert "Secret" in model.notices[0].message
    assert [n.code for n in reloaded(model, tmp_path).notices] == [n.code for n in model.notices]
    for content in ((tmp_path / "model.json").read_bytes(), pickle.dumps(model)):
        assert not [
            word for word in ("Secret", "Patient", "surname", "clinic", *x) if str(word).encode() in content
        ]


def test_a_loaded_model_judges_new_rows_and_says_what_needs_its_own(tmp_path):
    model = bh.logit("b ~ x", SMALL)
    loaded = reloaded(model, tmp_path)
    assert loaded.roc(SMALL).auc == model.roc().auc
    for ask in (loaded.roc, loaded.predict, loaded.residuals, loaded.augment, loaded.confint):
        with pytest.raises(bh.ModelError, match=r"(saved|loaded) model"):
            ask()


def test_saving_a_loaded_model_changes_nothing(tmp_path):
    first = bh.logit("b ~ g + poly(x, 2)", SMALL)
    reloaded(first, tmp_path).save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "model.json").read_bytes()


def test_a_pickle_is_a_saved_model_and_a_copy_keeps_the_rows():
    model = bh.logit("b ~ x", SMALL, lang="es")
    unpickled = pickle.loads(pickle.dumps(model))
    assert_same(model, unpickled, SMALL)
    assert "Regresión" in unpickled.summary()
    assert_array_equal(copy.deepcopy(model).residuals(), model.residuals())


def test_any_name_survives(tmp_path):
    frame = pl.DataFrame({'a "ñ"\n': X, "g": ["<b>", "null", "\x1b😀"] * 4, "y": X % 5})
    model = bh.lm("y ~ .", frame)
    assert_same(model, reloaded(model, tmp_path), frame)


def test_saving_never_replaces_a_data_file(tmp_path):
    pl.DataFrame(SMALL).write_csv(path := tmp_path / "data.csv")
    before = path.read_bytes()
    with pytest.raises(bh.FileError, match="not a saved model"):
        bh.lm("y ~ x", path).save(path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]
