import gzip
import io
import os
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from betahat.errors import BetahatError, DataError, FileError, OptionError
from betahat.sources.files import Dialect, ReadOptions, open_file, read

DATA = Path(__file__).parent / "data"
CLEAN = pl.read_csv(DATA / "clean.csv")
SAVED = [
    "clean.csv",
    "excel-spanish.csv",
    "thousands-dots.csv",
    "title-and-blank-rows.csv",
    "unicode-text.txt",
]


@pytest.mark.parametrize("name", [*SAVED, "title-row.xlsx", "title-row.xls", "title-row.ods"])
def test_a_file_as_saved_is_the_clean_one(name):
    assert_frame_equal(read(DATA / name), CLEAN, check_exact=True)


def test_a_file_typed_by_hand_differs_only_in_case():
    lower = pl.col("compró").str.to_lowercase()
    assert_frame_equal(read(DATA / "typed-by-hand.csv").with_columns(lower), CLEAN.with_columns(lower))


def test_a_labelled_file_is_the_clean_one_with_levels_in_code_order():
    levels = {"compró": pl.Enum(["Sí", "No"]), "región": pl.Enum(["Ávila", "Bogotá", "Nariño"])}
    assert_frame_equal(read(DATA / "labelled.sav"), CLEAN.cast(levels), check_exact=True)


@pytest.mark.parametrize(
    ("text", "encoding", "name", "slope"),
    [
        ("x;y\n0,125;1\n0,250;3\n1,500;4\n", "ascii", "x", 1.621622),
        ("año,y\n1,2\n2,1\n3,4\n4,3\n5,7\n6,5\n", "cp1252", "año", 0.914286),
    ],
)
def test_reported_faults_give_the_slope_of_r(saved, text, encoding, name, slope):
    frame = read(saved(text, encoding=encoding))
    assert np.polyfit(frame[name], frame["y"], 1)[0] == pytest.approx(slope, abs=5e-7)


def test_the_dialect_says_how_to_write_the_same_way(saved):
    assert open_file(DATA / "excel-spanish.csv").dialect == Dialect(";", ",", "cp1252", False, "\r\n")
    assert open_file(DATA / "unicode-text.txt").dialect == Dialect("\t", ".", "utf-16-le", True, "\r\n")
    assert open_file(saved("a;b\n1;2\n")).dialect == Dialect(";", ",")
    assert open_file(DATA / "title-row.xlsx").dialect is None


@pytest.mark.parametrize("name", ["excel-spanish.csv", "title-row.xlsx", "labelled.sav"])
def test_standard_input_can_be_read_twice(monkeypatch, name):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((DATA / name).read_bytes())))
    file = open_file("-")
    assert file.read().equals(CLEAN)
    assert pl.concat(file.raw_batches()).height == CLEAN.height


def test_gzip_is_read_and_a_cut_one_is_refused(saved):
    packed = gzip.compress((DATA / "unicode-text.txt").read_bytes())
    assert read(saved(packed, "data.txt.gz")).equals(CLEAN)
    with pytest.raises(FileError, match="damaged"):
        read(saved(packed[:-40], "cut.csv.gz"))


@pytest.mark.parametrize("suffix", ["csv", "parquet", "ipc"])
def test_a_name_is_no_pattern_and_the_home_folder_expands(tmp_path, monkeypatch, suffix):
    with (tmp_path / f"data[1].{suffix}").open("wb") as stream:
        getattr(CLEAN, f"write_{suffix}")(stream)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    assert_frame_equal(read(f"~/data[1].{suffix}"), CLEAN)


def test_what_is_not_a_file_is_named(tmp_path, saved):
    saved("a\n1\n", "familias.csv")
    with pytest.raises(FileError, match=r'Did you mean "familias\.csv"'):
        read(tmp_path / "familia.csv")
    with pytest.raises(FileError, match="folder"):
        read(tmp_path)
    with pytest.raises(FileError, match="URL"):
        read("file:///data.csv")
    with pytest.raises(OptionError, match="path"):
        read(CLEAN)


@pytest.mark.parametrize(
    "suffix", ["csv", "xlsx", "parquet", "arrow", "sav", "dta", "rds", "sas7bdat", "xpt"]
)
@pytest.mark.parametrize(
    "content", [b"", bytes(range(256)) * 4, b"PK\x03\x04 broken", b"<html><table>"], ids=["0", "1", "2", "3"]
)
def test_a_file_that_holds_no_table_gets_a_message(saved, suffix, content):
    with pytest.raises(FileError) as caught:
        read(saved(content, f"data.{suffix}"))
    assert f"data.{suffix}" in caught.value.text("es")


def test_a_change_between_reads_is_noticed(saved):
    path = saved("x,y\n1,2\n")
    file = open_file(path)
    saved("x,y\n1,3\n")
    os.utime(path, ns=(1, 1))
    with pytest.raises(FileError, match="changed"):
        file.read()


def test_an_unknown_column_gets_the_nearest_name():
    with pytest.raises(DataError, match='mean "región"'):
        open_file(DATA / "clean.csv").read(["region"])


def test_no_columns_still_have_their_rows():
    assert open_file(DATA / "clean.csv").read([]).shape == (60, 0)


@pytest.mark.parametrize(
    "options",
    [
        {"sheet": 1.5},
        {"separator": ";;"},
        {"separator": 3},
        {"decimal": ";"},
        {"encoding": "klingon"},
        {"encoding": "hex"},
        {"missing": [None]},
        {"missing": {"edad": 99}},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(BetahatError, match=next(iter(options))):
        ReadOptions(**options)
