from datetime import date
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from betahat.atomic import atomic_path
from betahat.errors import FileError
from betahat.sources.files import Dialect, open_file, read, write_table

DATA = Path(__file__).parent / "data"
TEXTS = ["=1+1", "{=A1}", "@SUM(A1)", "-2+cmd|x", "mailto:a", "00123", "-1.5e3", "+57 300", "-"]


@pytest.mark.parametrize("name", ["clean.csv", "excel-spanish.csv", "thousands-dots.csv", "unicode-text.txt"])
def test_a_text_file_comes_back_byte_for_byte(tmp_path, capsysbinary, name):
    file = open_file(DATA / name)
    write_table(pl.concat(file.raw_batches()).iter_slices(25), tmp_path / name, file.dialect)
    write_table(file.raw_batches(), "-", file.dialect)
    assert (tmp_path / name).read_bytes() == capsysbinary.readouterr().out == (DATA / name).read_bytes()


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.csv.gz", "a.XLSX", "a[1].parquet"])
def test_pieces_make_one_table(tmp_path, name):
    frame = pl.DataFrame({"x": [0.5, None, -2.25], "ñ": ["a", "b", None], "day": [date(2024, 1, 2)] * 3})
    write_table(frame.iter_slices(2), tmp_path / name)
    assert_frame_equal(read(tmp_path / name), frame)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_new_numbers_take_the_dialect(tmp_path):
    frame = pl.DataFrame({"": ["=A1", "b"], "p": [0.25, float("nan")]})
    write_table([frame], tmp_path / "a.csv", Dialect(";", ","))
    assert (tmp_path / "a.csv").read_bytes() == b'"";p\n=A1;0,25\nb;\n'


def test_text_stays_text_in_a_workbook(tmp_path):
    write_table([pl.DataFrame({"=x": TEXTS, "id": 2**60})], tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [
        (text, "s", None) for text in ["=x", *TEXTS]
    ]
    assert sheet["B2"].value == str(2**60)


def test_text_from_another_format_does_not_become_a_formula_in_a_csv(tmp_path):
    write_table([pl.DataFrame({"=x": TEXTS})], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text(encoding="utf-8").splitlines() == [
        *("'=x", "'=1+1", "{=A1}", "'@SUM(A1)", "'-2+cmd|x"),
        *TEXTS[4:],
    ]


@pytest.mark.parametrize(
    ("name", "frame", "message"),
    [
        ("a.xlsx", pl.DataFrame({"x": pl.int_range(2**20, eager=True)}), "at most 1 048 575 rows"),
        ("a.xlsx", pl.DataFrame({"x": ["a" * 40_000]}), "longer"),
        ("a.csv", pl.DataFrame({"x": ["β"]}), "cp1252"),
        ("a.pdf", pl.DataFrame({"x": [1]}), "format"),
        ("none/a.csv", pl.DataFrame({"x": [1]}), "does not exist"),
    ],
)
def test_a_refusal_leaves_nothing_behind(tmp_path, name, frame, message):
    with pytest.raises(FileError, match=message):
        write_table([frame], tmp_path / name, Dialect(encoding="cp1252"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet"])
def test_an_interrupt_keeps_the_old_file(tmp_path, saved, name):
    def frames():
        yield pl.DataFrame({"x": [1]})
        raise KeyboardInterrupt

    path = saved("old", name)
    with pytest.raises(KeyboardInterrupt):
        write_table(frames(), path)
    assert [found.read_bytes() for found in tmp_path.iterdir()] == [b"old"]


def test_an_atomic_write_has_ordinary_permissions_and_refuses_a_folder(tmp_path, saved):
    with atomic_path(tmp_path / "new") as temporary:
        temporary.write_bytes(b"new")
    assert (tmp_path / "new").stat().st_mode == saved("old").stat().st_mode
    with pytest.raises(FileError, match="folder"), atomic_path(tmp_path):
        pass
