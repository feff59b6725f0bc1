import gzip

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from betahat.errors import FileError
from betahat.sources.files import ReadOptions, open_file, read

TABLE = pl.DataFrame({"x": [1.5, 2.5, 4.0], "y": [1, 0, 1], "g": ["a", "b c", "a"]})
PLAIN = "x,y,g\n1.5,1,a\n2.5,0,b c\n4.0,1,a\n"
SPANISH = "x;y;g\n1,5;1;a\n2,5;0;b c\n4,0;1;a\n"
FORMS = {
    "old mac": PLAIN.replace("\n", "\r"),
    "doubled returns": PLAIN.replace("\n", "\r\r\n"),
    "no last line end": PLAIN.strip(),
    "end of file mark": PLAIN + "\x1a",
    "padded with a null": PLAIN.replace(",a\n", ",a\0\n"),
    "pipes": PLAIN.replace(",", " | "),
    "blank lines": "\n\n" + PLAIN.replace("\n", "\n  \n,,\n"),
    "separator line": "sep=;\n" + SPANISH,
    "trailing separators": SPANISH.replace("\n", ";\n"),
    "trailing separator in the header": SPANISH.replace("\n", ";\n", 1),
    "trailing separator in the rows": SPANISH.replace("\n", ";\n").replace("g;", "g"),
    "empty first column": ";" + SPANISH.replace("\n", "\n;"),
    "titles": "Encuesta, 2020, Bogotá\nHogares\n\n" + SPANISH,
    "export details": "Autor;Ana\nFilas;3\nAño;2020\n\n" + SPANISH,
    "group names": "medidas;medidas;otros\n" + SPANISH,
    "units": SPANISH.replace("g\n", "g\n(kg);[%];\n"),
    "source": SPANISH + "\nFuente: DANE, 2020\n",
    "source with a comma": PLAIN + "Source: DANE, 2020\n",
    "padded note": SPANISH + "datos de prueba;;\n",
    "totals": "g,x,y\na,1.5,1\nb c,2.5,0\na,4.0,1\nTOTAL,8,2\n",
    "quotes after spaces": 'x, y, g\n1.5, 1, "a"\n2.5, 0, "b c" \n4.0, 1, a\n',
    "write.csv": '"","x","y","g"\n"1",1.5,1,"a"\n"2",2.5,0,"b c"\n"3",4,1,"a"\n',
    "write.table": '"x" "y" "g"\n"1" 1.5 1 "a"\n"5" 2.5 0 "b c"\n"7" 4 1 "a"\n',
    "named rows": "x\ty\tg\nuno\t1,5\t1\ta\ndos\t2,5\t0\tb c\ntres\t4\t1\ta\n",
    "pandas twice": ",Unnamed: 0,x,y,g\n0,0,1.5,1,a\n1,1,2.5,0,b c\n2,2,4.0,1,a\n",
    "aligned": '   x  y  g\n 1.5  1  a\n 2.5  0  "b c"\n 4.0  1  a\n',
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_table(saved, form):
    file = open_file(saved(FORMS[form]))
    assert sorted(file.names) == sorted(TABLE.columns)
    assert_frame_equal(file.read(TABLE.columns), TABLE)
    assert pl.concat(file.raw_batches()).height == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1,5\n2,5\n", {"x": [1.5, 2.5]}),
        ("ingreso anual\n45000\n", {"ingreso anual": [45000]}),
        ("tipo de casa\nmuy grande\nmuy chica\n", {"tipo de casa": ["muy grande", "muy chica"]}),
        ("x,y\n1,2\n", {"x": [1], "y": [2]}),
        ("x,y\n", {"x": [], "y": []}),
        ("x,y\n1,\n2,\n", {"x": [1, 2], "y": [None, None]}),
        ("a,b,c\n1,,\n2,,\n3,,\n4,,\n5,,\n6,,\n7,1,2\n", {"a": [*range(1, 8)], "b": [None] * 6 + [1]}),
        ("a,b\nNA,NA\nNA,1\n1,2\n3,4\n", {"a": [None, None, 1, 3], "b": [None, 1, 2, 4]}),
        ("a,b\n1;2,x\n3;4,y\n5;6,z\n", {"a": ["1;2", "3;4", "5;6"]}),
        ("peso, kg;talla, m\n1,5;2,5\n3,5;4,5\n", {"peso, kg": [1.5, 3.5]}),
        ("país,2020,2021\nPerú,1,2\nChile,3,4\n", {"país": ["Perú", "Chile"], "2020": [1, 3]}),
        ("0,1\n1.5,2\n3,4\n", {"0": [1.5, 3.0]}),
        ("Autor,Ana\n\nx,y\n1,2\n3,4\n", {"x": [1, 3]}),
        ("Título\nx,y\na,b\nc,d\n", {"x": ["a", "c"]}),
        (",x\n0,1\n1,5\n", {"x": [1, 5]}),
        ("# a\n# b, c\nTítulo: d, e\nx,y\n1,2\n3,4\n", {"x": [1, 3]}),
        ("a,,c\nu,v,w\nu,v,x\n", {"a": ["u", "u"]}),
        ("g,x\na,1\nb,2\n\nc,\n", {"x": [1, 2, None]}),
        ("g,x\nTotal,3\n", {"x": [3]}),
        ("x,,z\n1,2,3\n4,5,6\n", {"x": [1, 4], "V2": [2, 5]}),
        ('x,g\n1,5" pipe\n2,b\n3,6" pipe\n', {"g": ['5" pipe', "b", '6" pipe']}),
        ('x,g\n1,a\n2,"b\n\nFuente: c"\n', {"g": ["a", "b\n\nFuente: c"]}),
        ("g,x\nTotal,1\nParcial,2\nTotal,3\n", {"x": [1, 2, 3]}),
        ("g,x\na,1\nSan José,\n", {"x": [1, None]}),
        ("g,x\nx^2,1\nb,2\n", {"g": ["x^2", "b"]}),
        ("%,*\n1,a\n2,b\n", {"%": [1, 2], "*": ["a", "b"]}),
    ],
)
def test_small_and_odd_tables_keep_their_rows(saved, text, expected):
    assert open_file(saved(text)).read(list(expected)).to_dict(as_series=False) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", "row 2 has 2 cells"),
        ("x,y,z\n1,2,3\n4,5,6,7\n6,7,8\n", "row 2 has 4 cells"),
        ("x,y,z\n1,2,3\n4,5,6,7\n6,7\n1,2,3\n", "row 2 has 4 cells"),
        ('x,y,z\n1,"a,b",3\n4,"c,d"\n1,e,2\n', "row 2 has 2 cells"),
        ("x,y\n1,2\n3,4\n5", "row 3 has 1 cell"),
        ("x,y\n1,5,3\n7,5,4\n", "row 1 has 3 cells"),
        ("1,2\n3,4\n5,6\n", "no header"),
        ('x,y\n1,a\n2,"b\n3,c\n4,d\n', "never closes"),
        ("x,y,x\n1,2,3\n", 'more than one column named "x"'),
    ],
)
def test_a_broken_table_is_refused_whichever_column_is_read(saved, text, message):
    with pytest.raises(FileError, match=message):
        open_file(saved(text)).read(["x"])
    with pytest.raises(FileError, match=message):
        read(saved(text))


def test_sums_without_a_label_are_refused(saved):
    with pytest.raises(FileError, match="sums"):
        read(saved("x,y\n1,2.5\n2,1\n3,4\n4,3\n10,10.5\n"))


def test_trouble_in_other_columns_stops_nothing(saved):
    file = open_file(saved("y;a;b;c;c\n1;<5;12.000;1;2\n2;7;13.500;3;4\n3;8;9;5;6\n"))
    assert file.read(["y"])["y"].to_list() == [1, 2, 3]


def test_ragged_rows_can_be_kept_and_flagged(saved):
    file = open_file(saved("x;y\n1;2,5\n3\n4;5;6\n7;8\n"))
    [(frame, ragged)] = file.tolerant_batches()
    assert (frame["y"].to_list(), ragged) == (["2,5", None, "5;6", "8"], [1, 2])
    assert file.dialect.decimal == ","


def test_raw_keeps_every_cell_and_the_row_names(saved):
    file = open_file(saved('"",id,x\n"a",00123, 1.50 \n\n"b",NA,\n'))
    assert pl.concat(file.raw_batches()).to_dict(as_series=False) == {
        "": ["a", "b"],
        "id": ["00123", "NA"],
        "x": [" 1.50 ", None],
    }


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("word", ["año", "Sí", "ÁVILA", "€", "¿nº?", "Ñ", "m²", "São João", "«O’Neil»"])
def test_short_files_are_decoded(saved, encoding, word):
    for text in f"{word},y\n1,2\n", f"x;y\n1,5;{word}\n2;{word}":
        frame = pl.concat(open_file(saved(text, encoding=encoding)).raw_batches())
        assert word in (frame.columns[0], frame["y"][0])


def test_options_settle_separator_and_encoding(saved):
    path = saved("año:y\n1:2\n", encoding="cp850")
    assert read(path, separator=":", encoding="cp850").columns == ["año", "y"]
    with pytest.raises(FileError, match="encoding"):
        read(path, encoding="utf-8")


def long_text(last, row="{n};{n},5;a"):
    return "\n".join(["n;x;g", *(row.format(n=n) for n in range(400)), last, "1;1;a", ""])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_batches_agree_with_read_and_keep_their_types(saved, small_blocks, encoding, pack):
    file = open_file(saved(pack(long_text('0,25;12.000;"ñ\n;ñ"').encode(encoding))))
    batches = list(file.batches(file.names))
    assert len(batches) > 3
    assert_frame_equal(pl.concat(batches), file.read())
    assert file.read().row(400) == (0.25, 12000.0, "ñ\n;ñ")
    assert pl.concat(file.raw_batches()).height == 402
    assert file.dialect.encoding.startswith(encoding)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("1;<5;a", 'row 401 has "<5"'),
        ("1;2.5;a", r'row 401 has "2\.5"'),
        ("1;2", "row 401"),
        ("1;2;3;4", "row 401"),
    ],
)
def test_rows_in_errors_count_over_the_whole_file(saved, small_blocks, last, message):
    with pytest.raises(FileError, match=message):
        list(open_file(saved(long_text(last).replace("\n7;", "\n\n;;\n7;"))).batches(["x"]))


def test_late_cells_settle_what_early_ones_leave_open(saved, small_blocks):
    assert read(saved(long_text("1;1,5;a", "{n};12.000;a")))["x"][0] == 12000
    batches = open_file(saved(long_text("1;b;a", "{n};;a").replace("1;1;a", "1;c;a"))).batches(["x"])
    assert {batch["x"].dtype for batch in batches} == {pl.String}


def test_late_blank_rows_go_and_late_missing_cells_stay(saved, small_blocks):
    file = open_file(saved(long_text(";;\n;NA;\n;;b\n;NaN;", "{n};{n},5;")), ReadOptions(missing=7.5))
    values = file.read(["x"])["x"]
    assert (len(values), values.null_count()) == (404, 4)


def test_a_late_byte_in_another_encoding_is_refused(saved, small_blocks):
    content = (long_text("1;1;a", "{n};1;ñ") + "1;1;?\n" + "1;1;a\n" * 400).encode().replace(b"?", b"\xf1")
    with pytest.raises(FileError, match="not all in the encoding"):
        read(saved(content))


def test_points_in_text_survive_beside_decimal_commas(saved, small_blocks):
    assert read(saved(long_text("1;.;a", "{n};{n},5;D.C.")))["g"].to_list() == ["D.C."] * 400 + ["a", "a"]


def test_the_estimate_is_near_the_size(saved):
    file = open_file(saved(long_text("1;1;a")))
    assert 0.7 < file.estimated_bytes(["n", "x"]) / (402 * 16) < 1.5


@given(
    rows=st.lists(
        st.tuples(
            st.floats(-1e9, 1e9).map(lambda value: value + 0.0625),
            st.none() | st.integers(-(2**62), 2**62),
            st.sampled_from(["a, b", "c;d", 'e "f"', "g\nh", "ñ|", "None"]),
        ),
        min_size=1,
        max_size=30,
    ),
    separator=st.sampled_from(",;\t|"),
    comma=st.booleans(),
    quote=st.sampled_from(["necessary", "always"]),
)
def test_what_polars_writes_comes_back(tmp_path_factory, rows, separator, comma, quote):
    frame = pl.DataFrame([(0.5, 1, "a"), *rows], schema=["x", "n", "g"], orient="row")
    path = tmp_path_factory.mktemp("written") / "data.csv"
    frame.write_csv(path, separator=separator, decimal_comma=comma, quote_style=quote)
    assert_frame_equal(read(path), frame, check_exact=True)
