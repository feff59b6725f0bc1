import zipfile

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal

import betahat as bh
from tests.model.analyst import cases, data, errors_of, fit, in_small_blocks

BIRTHS = data("birthwt")
FIGURES = ("odds_ratio", "lower", "upper", "p_value")


def text(result, **keywords):
    return " ".join(result.summary(**keywords).split())


@cases("odds")
def test_against_r(case):
    table = (model := fit(case)).odds_ratio_table(**errors_of(case)).table
    for name in ("crude", "adjusted"):
        expected = pl.DataFrame(case[name])
        found = table.filter(pl.col("term").is_in(expected["term"].to_list()))
        assert found["term"].equals(expected["term"])
        for figure in FIGURES:
            assert_allclose(found[f"{name}_{figure}"], expected[figure], 1e-6)
        assert_allclose(found.select("n", "events"), expected.select("n", "events"), 1e-9)
    totals = table.filter(~pl.col("variable").str.contains(":")).group_by("variable").agg(pl.sum("n"))
    assert_allclose(totals["n"], model._fit.totals.weight)


@cases("odds")
def test_small_blocks_agree_with_one(case, monkeypatch):
    whole = (model := fit(case)).odds_ratio_table(method="wald").table
    assert_frame_equal(in_small_blocks(monkeypatch, model).odds_ratio_table(method="wald").table, whole)


def test_it_reads_as_a_journals_table():
    model = bh.logit("low ~ lwt + race + ui", BIRTHS, ref={"race": "white"})
    result = model.odds_ratio_table(
        per={"lwt": 10}, labels={"race": "Raza", "race=white": "Blanca", "low=1": "sí"}
    )
    shown = text(result, lang="es", decimal=",")
    # The counts and the crude ratio of 2.33 are in Hosmer and Lemeshow's Applied Logistic Regression.
    for part in (
        "Blanca 23/96 1 (referencia)",
        "black 11/26 2,33 (",
        "lwt (por cada 10) 59/189 0,87",
        "«sí»",
    ):
        assert part in shown
    assert result.table.filter("reference")["level"].to_list() == ["white", "0"]


@pytest.mark.parametrize("extension", ["docx", "xlsx", "html", "tex", "md"])
def test_it_is_saved(extension, tmp_path):
    result = bh.logit("low ~ race", BIRTHS).odds_ratio_table(method="wald")
    path = result.save(tmp_path / f"table.{extension}", lang="es", decimal=",")
    content = path.read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    assert b"referencia" in content
    assert b"0,43" in content


def test_curves_and_interactions_are_marked():
    result = bh.logit("low ~ poly(age, 2) + lwt * smoke", BIRTHS).odds_ratio_table()
    curve, *_, interaction = result.table.iter_rows(named=True)
    assert np.isnan([curve["adjusted_odds_ratio"], interaction["crude_odds_ratio"]]).all()
    assert 0 < curve["adjusted_p_value"] < 1
    assert all(words in text(result) for words in ("A curve has", "Part of an interaction", "lwt × smoke"))


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
@pytest.mark.parametrize("vcov", ["classical", "HC0"])
def test_separation_and_aliasing_are_marked(vcov):
    frame = BIRTHS.with_columns(old=pl.col("age") > 34, twice=2 * pl.col("lwt"))
    result = bh.logit("low ~ old + lwt + twice", frame).odds_ratio_table(vcov=vcov)
    assert result.table.row(1, named=True)["crude_odds_ratio"] == 0
    assert result.table["adjusted_odds_ratio"].is_nan().to_list() == [False, False, False, True]
    assert all(words in text(result) for words in ("Separation", "Not estimable"))


def test_firths_crude_ratios_are_those_of_the_term_alone():
    frame = BIRTHS.with_columns(old=pl.col("age") > 34)
    result = bh.logit("low ~ old + lwt", frame, method="firth").odds_ratio_table()
    alone = bh.logit("low ~ old", frame, method="firth").odds_ratios().select(FIGURES).row(1)
    assert result.table.select(f"crude_{name}" for name in FIGURES).row(1) == pytest.approx(alone, 1e-5)
    assert "Firth" in text(result)


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("low ~ 0 + race", {}, "intercept"),
        ("low ~ 1", {}, "no predictors"),
        ("low ~ race", {"per": {"racewhite": 2}}, "racewhite"),
        ("low ~ race", {"labels": {"rase": "Raza"}}, 'Did you mean "race"'),
        ("low ~ race", {"labels": ["Raza"]}, "labels must"),
    ],
)
def test_refusals_name_the_cause(formula, options, words):
    with pytest.raises(bh.BetahatError, match=words):
        bh.logit(formula, BIRTHS).odds_ratio_table(**options)
