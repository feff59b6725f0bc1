"""Scoring files. R gives 0.466667 + 0.914286 x for `y ~ x` on these rows."""

import csv
import datetime as dt
import io
import os
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from numpy.testing import assert_allclose

import betahat as bh
from betahat.sources.files import ReadOptions
from betahat.sources.members import Opening, open_members
from betahat.storage.outputs import check_outputs
from betahat.storage.scored_files import BatchScorer

DATA = {"x": [1, 2, 3, 4, 5, 6], "y": [2, 1, 4, 3, 7, 5], "g": list("ababab")}


def score(folder, text, formula="y ~ x", data=DATA, **options):
    (folder / "in.csv").write_text(text, encoding="utf-8")
    scored = bh.lm(formula, data).predict_file(folder / "in.csv", folder / "out.csv", **options)
    return scored, list(csv.DictReader(io.StringIO((folder / "out.csv").read_text(encoding="utf-8"))))


def test_every_row_comes_back_with_a_prediction_or_a_reason(tmp_path):
    text = "id,x,g\n00123,1.50,a\n2,,a\n3,<5,b\n4,2,c\n5,2,a,extra\n6,Inf,a\n7,3,b\n"
    scored, rows = score(tmp_path, text, "y ~ x + g")
    assert [row["id"] for row in rows] == ["00123", *"234567"] and rows[0]["x"] == "1.50"
    assert [row["status"] for row in rows[:5]] == [
        "ok",
        "missing x",
        "not a number in x: <5",
        "unseen level of g: c",
        "wrong number of cells",
    ]
    assert [bool(row["prediction"]) for row in rows] == [True, *[False] * 5, True]
    assert (scored.rows, scored.unscored, scored.reasons["missing x"]) == (7, 5, 1)


@pytest.mark.parametrize("term", ["I(x > 3)", "pmin(x, 4)", "ifelse(is.na(x), 0, x)"])
def test_a_bad_cell_is_never_given_a_value_by_the_formula(term, tmp_path):
    _, rows = score(tmp_path, "id,x\n1,2\n2,high\n3,4\n", f"y ~ {term}")
    assert [row["status"] for row in rows] == ["ok", "not a number in x: high", "ok"]


@pytest.mark.parametrize(
    ("text", "formula", "count"), [("id,x\n1,a\n", "y ~ x", 1), ("id,x\n1,2\n2,3\n", "y ~ 1", 2)]
)
def test_no_usable_row_or_no_predictor_is_no_obstacle(text, formula, count, tmp_path):
    assert len(score(tmp_path, text, formula, interval="confidence")[1]) == count


def test_the_inputs_dialect_is_kept(tmp_path):
    (tmp_path / "in.csv").write_bytes("año;x\r\n007;1,5\r\nñ;2,25\r\n".encode("cp1252"))
    bh.lm("y ~ x", DATA).predict_file(tmp_path / "in.csv", tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_bytes().decode("cp1252").split("\r\n")
    assert lines[0] == "año;x;link;prediction;status" and lines[1].startswith("007;1,5;1,838095")


def test_text_stays_text_in_a_workbook_and_in_parquet(tmp_path):
    (tmp_path / "in.csv").write_text("id,x,status\n00123,1,old\n=1+1,2,old\n", encoding="utf-8")
    for name in ("out.xlsx", "out.parquet"):
        bh.lm("y ~ x", DATA).predict_file(tmp_path / "in.csv", tmp_path / name)
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells[1:]] == [("00123", "s"), ("=1+1", "s")]
    frame = pl.read_parquet(tmp_path / "out.parquet")
    assert frame.select("id", "status", "status_2").row(0) == ("00123", "old", "ok")
    assert_allclose(frame["prediction"], [1.380952, 2.295238], rtol=1e-6)


def test_limits_stand_beside_their_own_rows(tmp_path):
    _, rows = score(tmp_path, "id,x\n1,?x\n2,1\n3,\n4,6\n", interval="prediction", level=0.9)
    expected = bh.lm("y ~ x", DATA).predict_interval({"x": [1, 6]}, "prediction", 0.9)["upper"]
    assert [row["upper"] and float(row["upper"]) for row in rows] == ["", expected[0], "", expected[1]]
    assert list(rows[0])[-4:] == ["std_error", "lower", "upper", "status"]


def test_dates_and_truth_values_are_read_as_in_training(tmp_path):
    data = DATA | {"day": [dt.date(2024, 1, 3 * n) for n in DATA["x"]], "t": [True, False, False] * 2}
    text = "day,t\n2024-02-01,TRUE\n2024-02-30,TRUE\n2024-03-01,false\n2024-03-01,maybe\n"
    _, rows = score(tmp_path, text, "y ~ day + t", data)
    new = {"day": [dt.date(2024, 2, 1), dt.date(2024, 3, 1)], "t": [True, False]}
    assert [float(row["prediction"]) for row in rows[::2]] == list(bh.lm("y ~ day + t", data).predict(new))
    assert [row["status"] for row in rows[1::2]] == ["not a number in day: 2024-02-30", "invalid value of t"]


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
def test_one_scorer_counts_over_many_files(tmp_path):
    (tmp_path / "in.csv").write_text("x,z\n1,2\n2,9\n,3\n", encoding="utf-8")
    scorer = BatchScorer(bh.lm("y ~ x + z", DATA | {"z": [2 * x for x in DATA["x"]]})._fit)
    members = open_members([tmp_path / "in.csv"] * 2, Opening(ReadOptions()))
    assert sum(batch.height for batch in scorer.batches(members)) == 6
    scored = scorer.outcome()
    assert scored.reasons == {"missing x": 2} and scored.notices[0].message.startswith("2 new rows")


def test_an_absent_column_is_named_and_nothing_is_written(tmp_path):
    with pytest.raises(bh.DataError, match='no column "x"'):
        score(tmp_path, "X,z\n1,2\n")
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_output_never_overwrites_its_input_under_another_name(link, tmp_path):
    (tmp_path / "in.csv").write_text("x\n1\n", encoding="utf-8")
    link(tmp_path / "in.csv", tmp_path / "out.csv")
    with pytest.raises(bh.FileError, match="overwrite the input"):
        score(tmp_path, "x\n1\n")
    with pytest.raises(bh.FileError, match="overwrite the input"):
        check_outputs([str(tmp_path / "out.csv")], [str(tmp_path / "i*.csv")])


def test_value_labels_come_back_as_labels(tmp_path):
    path = Path(__file__).parents[1] / "sources/files/data/labelled.sav"
    model = bh.logit("compró ~ ingreso + región", path)
    model.predict_file(path, tmp_path / "out.parquet")
    frame = pl.read_parquet(tmp_path / "out.parquet")
    assert frame["región"].to_list() == bh.read(path)["región"].to_list()
    assert_allclose(frame["prediction"], model.predict(path))


def test_a_blank_first_header_comes_back_blank(tmp_path):
    _, rows = score(tmp_path, ",x\n0,2\n1,3\n", "y ~ x")
    assert list(rows[0])[:2] == ["", "x"]
