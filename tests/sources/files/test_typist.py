import math
from datetime import date, datetime

import polars as pl
import pytest

from betahat.errors import BetahatWarning, FileError
from betahat.sources.files import ReadOptions, open_file, read


@pytest.fixture
def column(saved):
    """Open a tab-separated file whose column x has these cells."""

    def opened(cells, **options):
        text = "n\tx\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells.split("|")))
        return open_file(saved(text), ReadOptions(**options))

    return opened


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1| 2 |+3|007", [1, 2, 3, 7]),
        ("1,5|12.000|1.234,5", [1.5, 12000.0, 1234.5]),
        ("1.5|12,000|1,234,567", [1.5, 12000.0, 1234567.0]),
        ("1.200.000|12.000|950", [1200000, 12000, 950]),
        ("1'200.000,5|1\u00a0234,5|\u22122,5\u00a0", [1200000.5, 1234.5, -2.5]),
        ("0.125|1.500", [0.125, 1.5]),
        ("1,5E-03|,5", [0.0015, 0.5]),
        ("$ 1.200,50|-$3|$-4|5", [1200.5, -3.0, -4.0, 5.0]),
        ("12,5 €|3 €", [12.5, 3.0]),
        ("12%|7,5 %|0", [0.12, 0.075, 0.0]),
        ("Inf|-Inf|1", [math.inf, -math.inf, 1.0]),
        ("99999999999999999999|1", [1e20, 1.0]),
        ("1|NA|n/a|.|-|s/d|#N/A|#N/D|#DIV/0!|#¡DIV/0!|NULL| ", [1] + [None] * 11),
        ("1.5|NaN|nan", [1.5, None, None]),
        ("TRUE|falso|Verdadero|NA", [True, False, True, None]),
        ("T|F", [True, False]),
        ("F|F", ["F", "F"]),
        ("None|Mild|NA|s/d| Mild |ND", ["None", "Mild", None, None, "Mild", "ND"]),
        ("+|-|+", ["+", "-", "+"]),
        ("Bogota\u0301|Bogotá", ["Bogotá", "Bogotá"]),
        ("<5|5-9|10+", ["<5", "5-9", "10+"]),
        ("A|B|C|1", ["A", "B", "C", "1"]),
        ("2024-01-02|NA", [date(2024, 1, 2), None]),
        ("01/02/2024|31/01/2024", [date(2024, 2, 1), date(2024, 1, 31)]),
        ("1/2/2024|1/31/2024", [date(2024, 1, 2), date(2024, 1, 31)]),
        ("01/02/2024|03/04/2024", ["01/02/2024", "03/04/2024"]),
        ("2024-01-02 03:04:05", [datetime(2024, 1, 2, 3, 4, 5)]),
    ],
)
def test_cells_get_their_values_and_type(column, cells, expected):
    values = column(cells).read()["x"].to_list()
    assert values == expected
    assert list(map(type, values)) == list(map(type, expected))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("7|8|<5|9", 'row 3 has "<5"'),
        ("<5|<5|<5|9", 'row 1 has "<5"'),
        ("no sabe|no sabe|no sabe|1|2", 'row 1 has "no sabe"'),
        ("1,5|2,5|3.5", r'row 3 has "3\.5"'),
        ("1,5|1.23.4|2", "row 2"),
        ("950|12.000", r'"12\.000" \(data row 2\)'),
        ("$1,200|$950", "decimal="),
        ("12%|15", 'in %, but data row 2 has "15"'),
        ("$1|2 €", "one unit"),
    ],
)
def test_what_cannot_be_read_is_named(column, cells, message):
    with pytest.raises(FileError, match=message) as caught:
        column(cells).read()
    assert "«x»" in caught.value.text("es")


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("x;y\n12.000;1\n", {"decimal": ","}, 12000),
        ("x;y\n12.000;1\n", {"decimal": "."}, 12),
        ("x;y\n12.000;1,5\n", {}, 12000),
        ("x;y\n12.000;1.5\n", {}, 12),
        ('x,y\n"12,000",1.5\n', {}, 12000),
        ('x,y\n12.000,"1,5"\n', {}, 12000),
        ("x,y\n2.875,1\n", {}, 2.875),
        ("x;y\n2,875;1\n", {}, 2.875),
    ],
)
def test_the_decimal_mark_is_settled(saved, text, options, expected):
    assert open_file(saved(text), ReadOptions(**options)).read(["x"]).item() == expected


@pytest.mark.parametrize(
    "text", ["x;y\n12.000;1\n", 'x,y\n"12,000",1\n', "x\n12.000\n", "x,y\n12.000,1\n15.500,0\n"]
)
def test_nothing_settles_it(saved, text):
    with pytest.raises(FileError, match="decimals or thousands"):
        read(saved(text))


def test_the_user_adds_missing_values(column):
    assert column("1|<5|-99|-99,0|2,5", missing=["<5", -99]).read()["x"].to_list() == [
        1,
        None,
        None,
        None,
        2.5,
    ]
    assert column("a|-99|b|c", missing="-99").read()["x"].to_list() == ["a", None, "b", "c"]


def test_text_keeps_codes(column):
    assert column("007|7A|12|").read(["x"], text=["x"])["x"].to_list() == ["007", "7A", "12", None]


@pytest.mark.parametrize(
    "cells",
    [
        "0|1|2|3+|3+|1",
        "|".join(f"{n}|{n}{n}|PC {n}" for n in range(1, 9)),
        "|".join(f"{n} kg" for n in range(20)),
        "EU|AS|NA",
        "O'Higgins|O’Higgins",
    ],
)
def test_doubtful_text_is_never_silent(column, cells):
    with pytest.warns(BetahatWarning, match='"x"'):
        assert read(column(cells).path)["x"].dtype == pl.String


def test_the_lenient_route_never_raises_for_a_cell(column):
    file = column(" 1,5|NA|<5|12.000|abc|")
    cells = pl.concat(file.raw_batches())["x"]
    assert str(file.numbers(cells).to_list()) == "[1.5, None, nan, 12000.0, nan, None]"
    assert file.labels(cells).to_list() == ["1,5", None, "<5", "12.000", "abc", None]


def test_the_lenient_route_does_not_guess(column):
    file = column("950|12.000")
    assert str(file.numbers(pl.concat(file.raw_batches())["x"]).to_list()) == "[950.0, nan]"
    assert [notice.code for notice in file.notices] == ["decimal_unclear"]
