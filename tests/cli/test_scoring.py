"""`betahat predict` and `betahat evaluate`."""

import sys
from pathlib import Path

import polars as pl
import pytest

import betahat as bh


@pytest.fixture
def model(births):
    model = bh.logit("low ~ lwt + race", births)
    model.save("m.json")
    Path("new.csv").write_text("id,lwt,race\n00123,120,white\n2,heavy,black\n3,99,\x1b[2J\n", "utf-8")
    return model


def test_predict_writes_rows_to_standard_output_and_counts_to_standard_error(run, model):
    code, out, err = run("predict", "m.json", "new.csv")
    assert code == 0 and out.startswith("id,lwt,race,link,prediction,odds,status\n00123,120,white,")
    assert "2 of 3 rows have no prediction" in err and "not a number in lwt: heavy (1)" in err


def test_predict_to_a_file_matches_the_library(run, model, births):
    assert run("predict", "m.json", births, "-o", "o.parquet", "--interval", "confidence")[:2] == (0, "")
    frame = pl.read_parquet("o.parquet")
    assert frame["prediction"].to_list() == list(model.predict(births))
    assert frame["lower"].equals(model.predict_interval(births)["lower"])


def test_statuses_are_in_the_users_language(run, model):
    assert "valor no numérico en lwt: heavy" in run("predict", "m.json", "new.csv", "--lang", "es").out


def test_a_terminal_gets_no_escapes(run, model, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    _, out, err = run("predict", "m.json", "new.csv")
    assert "\\x1b[2J" in out and "\x1b" not in out + err


def test_evaluate_judges_the_new_rows(run, model, births):
    result = run("evaluate", "m.json", births, "--json").json
    assert result["roc"] is None and result["test"]["roc"]["auc"] == model.roc().auc
    assert f"{model.roc().auc:.4f}" in run("evaluate", "m.json", births).out


@pytest.mark.parametrize(
    "line",
    [
        "predict m.json new.csv -o ./new.csv",
        "predict m.json new.csv -o m.json",
        "evaluate m.json births.csv --report births.csv",
        "lm births.csv bwt~lwt --save births.csv",
        "lm births.csv bwt~lwt --save new.csv",
        "lm births.csv bwt~lwt --test new.csv --r-script new.csv",
        "lm births.csv bwt~lwt --save r.html --report ./r.html",
        "lm births.csv bwt~lwt --save ok.json --report nowhere/r.html",
        "lm births.csv bwt~lwt --save ok.json --report r.pdf",
        "logit births.csv low~lwt --save ok.json --test new.csv",
    ],
)
def test_a_refused_command_changes_no_file(line, run, model):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run(*line.split())[:2] == (2, "")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_evaluate_gives_a_linear_models_errors(run, births):
    statistics = run("lm", births, "bwt ~ lwt", "--save", "m.json", "--json").json["statistics"]
    errors = run("evaluate", "m.json", births, "--json").json["test"]["errors"]
    assert errors["r_squared"] == pytest.approx(statistics["r_squared"])
    assert "RMSE" in run("evaluate", "m.json", births, "--report", "r.txt").out


def test_a_code_for_missing_at_the_fit_is_never_scored_as_a_number(run):
    Path("d.csv").write_text("x,y\n1,2\n2,1\n3,4\n4,3\n-99,7\n6,5\n", "utf-8")
    run("lm", "d.csv", "y ~ x", "--missing", "-99", "--save", "m.json")
    assert "missing x (2)" in run("predict", "m.json", "d.csv", "--missing", "6").err
    assert run("evaluate", "m.json", "d.csv", "--json").json["test"]["errors"]["nobs"] == 5
    assert bh.load("m.json").augment("d.csv")["status"][4] == "missing x"
