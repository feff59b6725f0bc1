"""The optional parts of an analysis, from the command line and in a report."""

from pathlib import Path

import polars as pl
import pytest

import betahat as bh
from betahat.report import asked

COMMON = ["--anova", "type2", "--compare", "~ age", "--hypothesis", "age = 0", "--hypothesis", "lwt = 0"]
COMMON += ["--diagnose", "--vif", "--influence", "--marginal-effects", "--validate", "--folds", "3"]
COMMON += ["--repeats", "2", "--seed", "1", "--test", "births.csv"]
BINARY = ["--odds-table", "--calibration", "--gains"]
SHARED = {
    "anova",
    "comparison",
    "hypothesis",
    "diagnosis",
    "vif",
    "influence",
    "marginal_effects",
    "validation",
}
OTHERS = {"residual_tests", "odds_table", "calibration", "gains", "roc_comparison"}
MODELS = {
    "lm": (["lm", "births.csv", "bwt ~ age + lwt", "--residual-tests"], {"residual_tests"}),
    "logit": (
        ["logit", "births.csv", "low ~ age + lwt", *BINARY, "--cost-fp", "1", "--cost-fn", "4"],
        OTHERS - {"residual_tests"},
    ),
    "poisson": (
        ["glm", "births.csv", "ftv ~ age + lwt", "--family", "poisson", "--residual-tests", *BINARY],
        set(),
    ),
}
FORMULA = "low ~ age + lwt"


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize("name", MODELS)
def test_every_flag(run, name, lang):
    argv, own = MODELS[name]
    found = run(*argv, *COMMON, "--lang", lang, "--json", "--report", "r.txt").json
    assert {key for key in SHARED | OTHERS if found[key] is not None} == SHARED | own
    assert [notice["code"] for notice in found["notices"]].count("not_applicable") == 4 * (name == "poisson")
    for text in (run(*argv, *COMMON, "--lang", lang).out, Path("r.txt").read_text(encoding="utf-8")):
        assert "GVIF" in text
        assert {"en": "Average marginal effects", "es": "Efectos marginales promedio"}[lang] in text


def test_the_default_output_has_none_of_them(run):
    found = run("logit", "births.csv", FORMULA, "--json").json
    assert all(found[key] is None for key in SHARED | OTHERS)


def test_the_figures_are_the_librarys(run):
    found = run(*MODELS["logit"][0], *COMMON, "--json").json
    model, smaller = (bh.logit(formula, "births.csv") for formula in (FORMULA, "low ~ age"))
    assert found["comparison"]["p_value"] == bh.compare(model, smaller).p_value
    assert found["roc_comparison"]["p_value"] == pytest.approx(
        bh.compare_roc(model.roc(), smaller.roc()).p_value
    )
    assert found["test"]["confusion"]["threshold"] == model.best_threshold(cost_fn=4)
    assert found["test"]["calibration"]["brier"] == pytest.approx(model.calibration().brier)
    assert found["anova"]["table"] == model.anova("type2").to_dicts()


def test_models_that_are_not_nested_still_compare_their_curves(run):
    found = run("logit", "births.csv", "low ~ age", "--compare", "low ~ lwt", "--json").json
    assert found["comparison"] is None
    assert found["roc_comparison"]["paired"]
    assert run("lm", "births.csv", "bwt ~ age", "--compare", "bwt ~ lwt").code == 2


def test_a_reference_level_need_not_be_in_both_models(run):
    argv = [
        "logit",
        "births.csv",
        "low ~ age + factor(race)",
        "--ref",
        "race=white",
        "--compare",
        "age",
        "--json",
    ]
    assert run(*argv).json["comparison"]["df"] == 2


def test_an_optional_value_never_takes_an_operand(run, births):
    data = births.rename("births.txt")
    before = data.read_bytes()
    assert (
        run("logit", "--odds-table", data, "--anova", FORMULA, "--json").json["anova"]["kind"] == "sequential"
    )
    assert run("logit", "--anova", data, "--odds-table", "t.docx", FORMULA).code == 0
    assert run("logit", "--anova", "type2", data, FORMULA, "--json").json["anova"]["kind"] == "type2"
    assert run("logit", data, FORMULA, "--odds-table", data).code == 2
    assert Path("t.docx").exists()
    assert data.read_bytes() == before


@pytest.mark.parametrize(
    "flags",
    [
        ["--anova", "type3"],
        ["--folds", "5"],
        ["--validate", "bootstrap", "--folds", "5"],
        ["--cost-fp", "2", "--threshold", "0.3"],
        ["--cost-fp", "-2"],
        ["--hypothesis", "agee = 0"],
        ["--odds-table", "t.pdf"],
        ["--odds-table", "t.html", "--report", "t.html"],
    ],
)
def test_bad_input_is_refused(run, flags):
    result = run("logit", "births.csv", FORMULA, *flags)
    assert (result.code, result.out) == (2, "")


@pytest.mark.filterwarnings("ignore::betahat.BetahatWarning")
@pytest.mark.parametrize("fit", [bh.lm, bh.logit])
@pytest.mark.parametrize("formula", ["low ~ 1", "low ~ bwt + age", "low ~ age + I(2 * age)", "low ~ 0"])
def test_no_part_makes_a_report_fail(births, fit, formula):
    model = fit(formula, pl.read_csv(births))
    model.save("m.json")
    for each in (model, bh.load("m.json")):
        assert each.report("r.txt").stat().st_size < each.report("s.txt", include=asked.PARTS).stat().st_size


def test_a_report_names_what_it_left_out_for_size(births, monkeypatch):
    model = bh.logit(FORMULA, births)
    assert "Average marginal effects" in model.report("r.txt").read_text(encoding="utf-8")
    monkeypatch.setattr(asked, "_CHEAP", 0)
    text = model.report("r.txt", include="anova").read_text(encoding="utf-8")
    assert "Average marginal effects" not in text
    assert "--diagnose" in text
    assert "--anova" not in text


def test_steps_say_what_a_loaded_model_lacks(births):
    bh.logit(FORMULA, births).save("m.json")
    with pytest.raises(bh.BetahatError, match="worked solution needs the rows"):
        bh.load("m.json").report("r.html", steps=True)


def test_evaluate_gives_the_whole_assessment(run):
    run("logit", "births.csv", FORMULA, "--save", "m.json")
    text = run("evaluate", "m.json", "births.csv").out
    assert all(word in text for word in ("DeLong", "Gini", "(KS)", "Brier", "Calibration slope", "Lift"))
    assert run("evaluate", "m.json", "births.csv", "--json").json["test"]["gains"]
