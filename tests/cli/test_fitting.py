"""Fitting from the command line, against the oracle's and the sample files' expected values."""

import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import betahat as bh
from tests.oracle.test_models import MODELS, assert_close, describe

FILES = Path(__file__).parents[1] / "sources/files/data"
EXPECTED = json.loads((FILES / "expected.json").read_text(encoding="utf-8"))
SAMPLES = (
    "clean.csv",
    "excel-spanish.csv",
    "labelled.sav",
    "thousands-dots.csv",
    "title-and-blank-rows.csv",
    "title-row.xlsx",
    "typed-by-hand.csv",
    "unicode-text.txt",
)


def flags(case):
    family = case["family"]
    words = ["lm"] if family == "lm" else ["logit"] if family == "binomial" else ["glm", "--family", family]
    options = dict(case.get("options", {}))
    if "link" in options:
        words = ["glm", "--family", family]
    words += [f"--ref={column}={level}" for column, level in options.pop("ref", {}).items()]
    return words + [f"--{name}={value}" for name, value in options.items()]


@pytest.mark.parametrize("case", [case for case in MODELS if case["data"] == "birthwt"], ids=describe)
def test_birthwt_gives_rs_table_deviance_and_aic(case, run):
    result = run(*flags(case), "births.csv", case["formula"], "--json").json
    assert [row["term"] for row in result["coefficients"]] == case["terms"]
    for name, values in case["table"].items():
        assert_close([row[name] for row in result["coefficients"]], values, name)
    for name in {"deviance", "aic"} & case["statistics"].keys():
        assert_close(result["statistics"].get(name), case["statistics"][name], name)


@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_file_needs_no_options(name, run):
    result = run("logit", FILES / name, EXPECTED["formula"], "--json").json
    assert (result["event"], result["statistics"]["nobs"]) == (EXPECTED["event"], EXPECTED["nobs"])
    assert [row["term"] for row in result["coefficients"]] == list(EXPECTED["coef"])
    assert_allclose(
        [row["estimate"] for row in result["coefficients"]], list(EXPECTED["coef"].values()), 1e-6
    )


def test_logit_prints_the_whole_analysis(run):
    code, out, err = run("example", "cars")
    assert (code, err) == (0, "")
    for part in ("Pr(>|z|)", "21.082", "Odds ratio", "0.7750", "Sensitivity", "Hosmer-Lemeshow"):
        assert part in out


def test_spanish_with_decimal_commas(run):
    out = run("--lang", "es", "example", "cars", "--decimal-comma").out
    assert "Regresión logística" in out and "21,082" in out


def test_options_reach_the_analysis(run, births):
    options = "--level 0.9 --per lwt=10 --threshold 0.3 --groups 5 --vcov HC3 --test births.csv --json"
    result = run("logit", births, "low ~ lwt + race", "--ref", "race=white", *options.split()).json
    model = bh.logit("low ~ lwt + race", births, ref={"race": "white"})
    assert result["odds_ratios"] == model.odds_ratios(0.9, {"lwt": 10}, vcov="HC3").to_dicts()
    assert result["reference_levels"] == {"race": "white"}
    assert result["confusion"]["tp"] == result["test"]["confusion"]["tp"] == model.confusion(threshold=0.3).tp
    assert (result["hosmer_lemeshow"]["df"], result["test"]["hosmer_lemeshow"]["df"]) == (3, 5)
    assert run("lm", births, "bwt ~ lwt", "--cluster-by", "race", "--json").json["clusters"] == 3


def test_reading_flags_settle_a_file(run):
    Path("d.csv").write_text(
        "x|y\n1.000|2\n2.000|1\n3.000|4\n4.000|3\n5.000|7\n6.000|5\n<5|1\n7.000|-99\n", "utf-8"
    )
    options = "--separator | --decimal , --encoding utf-8 --missing <5 --missing -99 --json"
    result = run("lm", "d.csv", "y ~ x", *options.split()).json
    assert_allclose(result["coefficients"][1]["estimate"], 0.914286e-3, 1e-6)


def test_a_notice_is_shown_once_and_json_stays_strict(run, recwarn):
    Path("d.csv").write_text("g,b\n0,0\n0,1\n0,0\n0,1\n1,1\n1,1\n1,1\n", "utf-8")
    code, out, err = run("logit", "d.csv", "b ~ g")
    assert (code, out.count("Quasi-complete"), err, len(recwarn)) == (0, 1, "", 0)
    result = run("logit", "d.csv", "b ~ g", "--json").json
    assert result["notices"][0]["code"] == "separation"
    assert [result["coefficients"][1][name] for name in ("estimate", "std_error")] == ["Infinity", None]


def test_files_are_written_beside_the_results(run):
    result = run("example", "matrix", "--steps", "--json", "--report", "r.md", "--save", "m.json").json
    assert bh.load("m.json").coefficients().to_dicts() == result["coefficients"]
    assert "X3" in result["text"] and "X3" in Path("r.md").read_text("utf-8")


def test_users_text_is_never_markup_or_an_escape(run):
    rows = "".join(f"{level},{n % 5}\n" for n, level in enumerate(["a", "z[/b]\x1b[31m"] * 4))
    Path("d.csv").write_text("g,y\n" + rows, "utf-8")
    out, err = run("lm", "d.csv", "y ~ g").out, run("lm", "d.csv", "y ~ g", "--ref", "g=q").err
    assert all("z[/b]\\x1b[31m" in text and "\x1b" not in text for text in (out, err))


def test_youdens_threshold_and_the_r_script(run, births):
    result = run("logit", births, "low ~ lwt", "--threshold", "youden", "--r-script", "m.R", "--json").json
    assert result["confusion"]["threshold"] == bh.logit("low ~ lwt", births).roc().best_threshold()
    assert "low ~ lwt" in Path("m.R").read_text("utf-8")
