import sys
from datetime import date
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pyreadstat
import pytest
from polars.testing import assert_frame_equal

from betahat.errors import BetahatWarning, FileError, OptionError
from betahat.sources.files import open_file, read

DATA = Path(__file__).parent / "data"


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_a_late_stray_cell_in_a_sheet_is_named_and_numbers_keep_their_digits(workbook):
    values = [1.234567890123e-7, 12.125, -2.875, 1e-12, 1.0000000001, 1e20] * 200
    path = workbook(a=[["n", "x"], *enumerate(values), [1, "<5"]])
    with pytest.raises(FileError, match='row 1201 has "<5"'):
        read(path)
    assert read(path, missing="<5")["x"].to_list() == [*values, None]


def test_numbers_typed_as_text_follow_the_rules_of_text(workbook):
    rows = [["n", "x"], [1, 12.125], [2, "12.000"]]
    with pytest.raises(FileError, match=r'"12\.000" \(data row 2\)'):
        read(workbook(a=rows))
    assert read(workbook(a=rows), decimal=",")["x"].to_list() == [12.125, 12000]
    assert read(workbook(a=[*rows, [3, "1,5"]]))["x"].to_list() == [12.125, 12000, 1.5]


def test_a_sheet_keeps_its_types(workbook, caplog):
    rows = [[1, "00123", True, date(2024, 1, 2), None, "#N/A"], [], [2, "00124", "FALSO", "NA", None, 2.5]]
    file = open_file(workbook(a=[["n", "id", "ok", "day", "none", "x"], *rows, [], ["Fuente: DANE"]]))
    assert pl.concat(file.raw_batches())["id"].to_list() == ["00123", "00124"]
    assert file.read(["n", "ok", "x"]).rows() == [(1, True, None), (2, False, 2.5)]
    assert file.read(["day"])["day"].cast(pl.Date).to_list() == [date(2024, 1, 2), None]
    assert not caplog.records


def test_sheets_are_chosen_by_content_name_or_number(workbook):
    path = workbook(
        vacía=[], notas=[["Léame"], ["Hola"]], datos=[["x", "y"], [1, 2]], otros=[["z", "w"], [3, 4]]
    )
    assert read(path).columns == ["x", "y"]
    assert read(path, sheet="otros").columns == read(path, sheet=4).columns == ["z", "w"]
    with pytest.raises(FileError, match='Did you mean "datos"'):
        read(path, sheet="dato")
    with pytest.raises(FileError, match="empty"):
        read(path, sheet=1)


@pytest.mark.parametrize("kind", ["parquet", "ipc", "ipc_stream"])
def test_typed_files_keep_their_types_in_batches(tmp_path, small_blocks, kind):
    frame = pl.DataFrame({"id": ["007", "NA"] * 200, "x": pl.Series(range(400), dtype=pl.Float32)})
    getattr(frame.with_columns(__index_level_0__=1), f"write_{kind}")(tmp_path / "data")
    file = open_file(tmp_path / "data")
    batches = list(file.batches(file.names))
    assert len(batches) > 1
    assert_frame_equal(pl.concat(batches), frame)
    assert_frame_equal(file.read(), frame)
    assert file.estimated_bytes(["x"]) == 1600
    assert file.labels(pl.concat(file.raw_batches())["x"])[3] == "3"
    assert read(file.path, missing=[3, "NA"]).null_count().row(0) == (200, 1)


def test_declared_missing_codes_stay_out_of_the_fit(tmp_path):
    frame = pl.DataFrame({"x": [1.0, 2, 3, 4, 5, 99], "y": [2.0, 1, 4, 3, 7, 5]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges={"x": [{"lo": 90, "hi": 99}]})
    file = open_file(tmp_path / "a.sav")
    complete = file.read().drop_nulls()
    assert np.polyfit(complete["x"], complete["y"], 1)[0] == pytest.approx(1.2)
    assert pl.concat(file.raw_batches())["x"][5] == 99
    assert file.numbers(pl.concat(file.raw_batches())["x"])[5] is None


def test_a_few_labels_do_not_make_a_factor(tmp_path):
    frame = pl.DataFrame({"edad": [20.0, 31, 45, 99], "g": [1.0, 2, 3, 7]})
    labels = {"edad": {99: "no responde"}, "g": {1: "z", 2: "otro", 3: "otro"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    with pytest.warns(BetahatWarning, match="99 = no responde"):
        found = read(tmp_path / "a.sav")
    assert found.dtypes == [pl.Float64, pl.Enum(["z", "otro (2)", "otro (3)", "7"])]
    assert read(tmp_path / "a.sav", missing=99)["edad"].to_list() == [20, 31, 45, None]


@pytest.mark.parametrize("name", ["coded.dta", "coded.rds"])
def test_value_labels_are_levels_in_code_order(name):
    file = open_file(DATA / name)
    assert file.read().rows() == [("Hombre", 1.5), ("Mujer", None), ("Hombre", 3)]
    assert file.read()["sexo"].dtype == pl.Enum(["Mujer", "Hombre"])
    assert file.labels(pl.concat(file.raw_batches())["sexo"]).to_list() == ["Hombre", "Mujer", "Hombre"]


@pytest.mark.parametrize("name", ["plain.xpt", "plain.sas7bdat"])
def test_sas_blanks_are_missing(name):
    assert read(DATA / name).rows() == [(1.5, "a"), (None, None), (3, "b")]


def test_an_r_frame_keeps_its_types():
    frame = read(DATA / "frame.rds")
    assert frame.rows() == [
        (1.5, 1, True, "Íñigo", "bajo", date(2024, 1, 2)),
        (None, 2, None, None, None, None),
        (3, None, False, "NA", "alto", date(2024, 3, 4)),
    ]
    assert frame["nivel"].dtype == pl.Enum(["bajo", "medio", "alto"])


def test_one_of_several_r_frames_must_be_named():
    with pytest.raises(FileError, match='"d" and "otro"'):
        read(DATA / "two.RData")
    assert read(DATA / "two.RData", sheet="otro").dtypes == [pl.Int64, pl.Enum(["b", "a"])]


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(OptionError, match="pip install"):
        read(DATA / "labelled.sav")


@pytest.mark.parametrize(("group", "lengths"), [(60, [60, 60, 60, 20]), (40, [64, 64, 64, 8])])
def test_batches_follow_row_groups_that_nearly_fill_them(tmp_path, small_blocks, group, lengths):
    frame = pl.DataFrame({"x": range(200)})
    frame.to_pandas().to_parquet(tmp_path / "a.parquet", row_group_size=group)
    batches = list(open_file(tmp_path / "a.parquet").batches())
    assert [batch.height for batch in batches] == lengths
    assert_frame_equal(pl.concat(batches), frame)
