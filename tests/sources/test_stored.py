from datetime import date, datetime

import numpy as np
import polars as pl
import pytest

import betahat as bh
from betahat.errors import DataError, FileError
from betahat.inference.prediction import augment
from betahat.sources.files import DataFile
from betahat.sources.opening import Access, open_table
from tests.sources.tables import FORMULA, assert_same_fit, make_table, uneven

pytestmark = pytest.mark.usefixtures("small_pieces")
held_and_streamed = pytest.mark.parametrize("memory", [None, "1B"])
formats = pytest.mark.parametrize("suffix", ["csv", "parquet"])
TABLE = make_table(600)


def save(folder, parts, suffix):
    for number, part in enumerate(parts):
        getattr(part, f"write_{suffix}")(folder / f"part-{number}.{suffix}")
    return folder / f"*.{suffix}"


def written(path, text, encoding="utf-8"):
    path.write_text(text, encoding=encoding)
    return path


@held_and_streamed
@formats
def test_the_schema_comes_from_all_the_files(tmp_path, suffix, memory):
    parts = uneven(TABLE.with_columns(region=pl.when(pl.int_range(pl.len()) >= 7).then("region")))
    parts[0] = parts[0].with_columns(x=pl.lit(None, pl.String), region=pl.lit(None, pl.Float64), flag=None)
    parts[1] = parts[1].select("y")
    parts[3] = parts[3].select(reversed(parts[3].columns)).with_columns(extra=1)
    parts[4] = parts[4].cast({"count": pl.Float32, "y": pl.Int8})
    save(tmp_path, parts, suffix)
    (tmp_path / f"part-9.{suffix}").touch()
    model, expected = bh.logit(FORMULA, tmp_path, memory=memory), bh.logit(FORMULA, TABLE)
    assert_same_fit(model, expected)
    np.testing.assert_allclose(model.predict(), expected.predict())


def test_a_column_that_starts_late_in_a_streamed_file_keeps_its_kind(tmp_path):
    table = make_table(6000).with_columns(region=pl.when(pl.int_range(pl.len()) >= 5000).then("region"))
    model = bh.lm("income ~ x + region", save(tmp_path, [table], "parquet"), memory="1B")
    assert_same_fit(model, bh.lm("income ~ x + region", table))


@held_and_streamed
def test_hive_partitions_are_columns(tmp_path, memory):
    TABLE.write_parquet(tmp_path / "all", partition_by=["region", "flag"])
    for path in tmp_path.rglob("*.parquet"):
        pl.read_parquet(path, hive_partitioning=False).drop("region", "flag", strict=False).write_parquet(
            path
        )
    model = bh.logit(FORMULA, tmp_path / "all", memory=memory)
    assert_same_fit(model, bh.logit(FORMULA, TABLE))
    assert sorted(model.augment()["region"]) == sorted(TABLE["region"])


@held_and_streamed
@formats
def test_files_that_disagree_are_named(tmp_path, suffix, memory):
    path = save(tmp_path, [TABLE, TABLE.with_columns(count=pl.lit("many")).drop("x")], suffix)
    with pytest.raises(DataError, match=r'"count" holds numbers in .*part-0.*text in .*part-1'):
        bh.logit("y ~ count", path, memory=memory)
    with pytest.raises(FileError, match=r'"x" is in .*part-0.* not in .*part-1'):
        bh.logit("y ~ x", path, memory=memory)


def test_days_and_seconds_do_not_mix(tmp_path):
    parts = [TABLE.with_columns(when=date(2020, 1, 1)), TABLE.with_columns(when=datetime(2021, 1, 1))]
    with pytest.raises(DataError, match="dates with times"):
        bh.logit("y ~ when", save(tmp_path, parts, "parquet"))


@held_and_streamed
@formats
def test_an_error_gives_the_file_and_its_own_row(tmp_path, suffix, memory):
    bad = TABLE.with_columns(TABLE["income"].clone().scatter(11, -1.0))
    with pytest.raises(DataError, match=r"row 612.*data row 12 of .*part-2"):
        bh.logit(FORMULA, save(tmp_path, [TABLE, TABLE.clear(), bad], suffix), memory=memory)


@held_and_streamed
def test_codes_may_be_mixed_in_a_factor_or_a_cluster(tmp_path, memory):
    codes = (
        pl.when(pl.int_range(pl.len()) < 560)
        .then((pl.col("school") % 4).cast(pl.String))
        .otherwise(pl.lit("7b"))
    )
    table = TABLE.with_columns(code=codes)
    expected = bh.logit("y ~ x + factor(code)", table)
    for parts in ([table], [table[:560], table[560:]]):
        path = save(tmp_path, parts, "csv")
        assert_same_fit(bh.logit("y ~ x + factor(code)", path, memory=memory), expected)
        assert_same_fit(bh.logit("y ~ x", path, memory=memory), bh.logit("y ~ x", table), cluster="code")
        with pytest.raises(bh.BetahatError, match=r"factor\(code\)"):
            bh.logit("y ~ code", path, memory=memory)


@held_and_streamed
def test_long_identifiers_stay_apart(tmp_path, memory):
    table = TABLE.with_columns(pl.col("school") + 10**18)
    model = bh.logit("y ~ x", save(tmp_path, [table], "csv"), memory=memory)
    assert_same_fit(model, bh.logit("y ~ x", TABLE), cluster="school")


def test_unused_columns_come_back_as_written(tmp_path):
    rows = ["1,2,00123,<5,NA,4,5%", "2,3.5,00124,7,None,,6%", "4,4,99,8,a,6,7%", "3,9,100,9.50,b,7,8%"]
    found = bh.lm(
        "y ~ x", written(tmp_path / "a.csv", "\n".join(["y,x,id,lab,note,n,rate", *rows]))
    ).augment()
    assert found[:, :7].to_dict(as_series=False) == {
        "y": [1, 2, 4, 3],
        "x": [2.0, 3.5, 4.0, 9.0],
        "id": ["00123", "00124", "99", "100"],
        "lab": ["<5", "7", "8", "9.50"],
        "note": ["NA", "None", "a", "b"],
        "n": [4, None, 6, 7],
        "rate": ["5%", "6%", "7%", "8%"],
    }


@held_and_streamed
@pytest.mark.parametrize("suffix", ["csv", "parquet", "ipc"])
def test_after_an_edit_answers_stay_or_are_refused(tmp_path, suffix, memory):
    model = bh.logit(FORMULA, save(tmp_path, [TABLE], suffix), memory=memory)
    before = model.predict()
    save(tmp_path, [TABLE.reverse().head(500)], suffix)
    if memory and suffix != "csv":
        with pytest.raises(FileError, match="has changed"):
            model.predict()
    else:
        np.testing.assert_array_equal(model.predict(), before)
    for question in (model.augment, lambda: model.vcov(cluster="school")):
        with pytest.raises(FileError, match="has changed"):
            question()


@pytest.mark.parametrize(("suffix", "memory"), [("csv", None), ("csv", "1B"), ("parquet", None)])
def test_a_file_is_parsed_once_and_only_for_the_columns_used(tmp_path, monkeypatch, suffix, memory):
    asked, typed = [], DataFile._typed
    monkeypatch.setattr(
        DataFile, "_typed", lambda *given, **named: asked.append(given[1]) or typed(*given, **named)
    )
    bh.logit("y ~ x", save(tmp_path, [make_table(6000)], suffix), memory=memory).roc()
    assert [sorted(columns) for columns in asked] == [["x", "y"]]


@held_and_streamed
def test_a_bad_cell_in_new_data_spoils_only_its_row(tmp_path, memory):
    model, path = (
        bh.lm("income ~ x", TABLE),
        written(tmp_path / "new.csv", "id;x\n01;1,5\n02;<5\n03;\n04;2\n"),
    )
    found = augment(model._fit, open_table(path, Access(memory=memory), new=True, flagging=True))
    assert found["x"].to_list() == ["1,5", "<5", None, "2"]
    assert (found["status"] == "ok").to_list() == [True, False, False, True]
    np.testing.assert_allclose(found["prediction"][[0, 3]], model.predict({"x": [1.5, 2]}))
    with pytest.raises(FileError, match='row 2 has "<5"'):
        model.predict(path)


@pytest.mark.parametrize(
    ("text", "encoding", "expected"),
    [
        ("año,x\n1,1.5\n2,2.25\n", "utf-8", [1.5, 2.25]),
        ("año;x\n1;1,5\n2;-9\n", "cp1252", [1.5, np.nan]),
        ("año;x\n1;12.345\n2;1.001\n", "utf-8", [12345, 1001]),
    ],
)
def test_the_fits_reading_options_hold_where_they_suit_new_data(tmp_path, text, encoding, expected):
    access = Access(
        reading={"sheet": "2023", "separator": ";", "decimal": ",", "encoding": "cp1252", "missing": -9}
    )
    table = open_table(written(tmp_path / "new.csv", text, encoding), access, new=True)
    np.testing.assert_array_equal(table.source(["año", "x"]).head().columns["x"], expected)


def test_the_fits_sheet_need_not_be_in_a_new_workbook(tmp_path):
    TABLE.write_excel(tmp_path / "new.xlsx")
    assert (
        open_table(tmp_path / "new.xlsx", Access(reading={"sheet": "2023"}), new=True).source(["x"]).size
        == 600
    )


@held_and_streamed
@formats
def test_files_without_rows_are_refused(tmp_path, suffix, memory):
    with pytest.raises(DataError, match="no rows"):
        bh.logit(FORMULA, save(tmp_path, [TABLE.clear()] * 2, suffix), memory=memory)


@formats
@pytest.mark.parametrize("output", ["scored.csv", "scored.parquet"])
def test_a_folder_is_scored_into_one_file(tmp_path, suffix, output):
    model, parts = bh.logit(FORMULA, TABLE), [TABLE[:540], TABLE[:0], TABLE[540:].drop("region")]
    parts[2] = parts[2].select(reversed(parts[2].columns)).cast({"count": pl.Float64}).with_columns(extra=1)
    (last := tmp_path / "in" / "region=abroad").mkdir(parents=True)
    save(last.parent, parts[:2], suffix)
    save(last, parts[2:], suffix)
    assert model.predict_file(last.parent, tmp_path / output).rows == 600
    scored = bh.read(tmp_path / output)
    assert scored.columns[:8] == [*TABLE.columns, "extra"]
    assert scored["region"].equals(TABLE["region"])
    np.testing.assert_allclose(scored["prediction"], model.predict())
    with pytest.raises(FileError):
        model.predict_file(last.parent, last / f"part-0.{suffix}")


@held_and_streamed
def test_sums_without_a_label_are_refused_whatever_the_size(tmp_path, memory):
    table = make_table(6000).select("income", "count", "school")
    with pytest.raises(FileError, match=r"\(6001\) holds the sums"):
        bh.lm("income ~ count", save(tmp_path, [pl.concat([table, table.sum()])], "csv"), memory=memory)


@held_and_streamed
@formats
@pytest.mark.parametrize("name", ["^.*$", "*"])
@pytest.mark.parametrize("column", ["x", "region", "flag"])
def test_a_columns_name_is_no_pattern(tmp_path, column, name, suffix, memory):
    path = save(tmp_path, [TABLE.rename({column: name})], suffix)
    model, expected = bh.lm(f"income ~ `{name}`", path, memory=memory), bh.lm(f"income ~ {column}", TABLE)
    assert list(model.coef.values()) == pytest.approx(list(expected.coef.values()))
    assert list(model.coef) == [term.replace(column, f"`{name}`") for term in expected.coef]
    assert name in model.augment().columns
    model.predict_file(path, tmp_path / "scored.txt")
    scored = bh.read(tmp_path / "scored.txt")
    assert scored[name].to_list() == TABLE[column].to_list()
    np.testing.assert_allclose(scored["prediction"], expected.predict())


def test_a_stray_cell_under_a_name_like_a_pattern_is_named(tmp_path):
    path = written(tmp_path / "a.csv", "y,^a$\n1,1\n2,2\n4,<5\n3,1\n7,2\n")
    with pytest.raises(FileError, match=r'column "\^a\$" holds numbers'):
        bh.lm("y ~ `^a$`", path)
    assert bh.lm("y ~ factor(`^a$`)", path).nobs == 5


def with_categories(path):
    frame = TABLE.to_pandas()
    frame["region"] = (
        frame["region"].astype("category").cat.set_categories(["north", "west", "abroad", "South", "east"])
    )
    frame.to_parquet(path, row_group_size=100) if path.suffix == ".parquet" else frame.to_feather(path)
    return frame


@held_and_streamed
@pytest.mark.parametrize("name", ["a.parquet", "a.feather"])
def test_the_order_of_pandas_categories_is_kept(tmp_path, name, memory):
    frame = with_categories(tmp_path / name)
    model = bh.lm("income ~ region", tmp_path / name, memory=memory)
    assert list(model.coef)[1:] == ["regionabroad", "regionSouth", "regioneast"]
    assert_same_fit(model, bh.lm("income ~ region", frame))


def test_without_pyarrow_the_lost_order_is_told(tmp_path, monkeypatch):
    with_categories(tmp_path / "a.parquet")
    TABLE.cast({"region": pl.Categorical}).write_parquet(tmp_path / "polars.parquet")
    monkeypatch.setattr("betahat.sources.files.columnar.find_spec", lambda name: None)
    with pytest.warns(bh.BetahatWarning, match="only with pyarrow"):
        bh.lm("income ~ region", tmp_path / "a.parquet")
    assert "order_lost" not in [
        one.code for one in bh.lm("income ~ region", tmp_path / "polars.parquet").notices
    ]


@pytest.mark.parametrize("output", ["scored.csv", "scored.xlsx"])
def test_repeated_and_blank_headers_come_back_as_written(tmp_path, output):
    path, output = (
        written(tmp_path / "new.csv", "id,x,note,,note\n0,1.5,a,b,c\n1,2,d,e,f\n"),
        tmp_path / output,
    )
    bh.lm("income ~ x", TABLE).predict_file(path, output)
    read = pl.read_csv if output.suffix == ".csv" else pl.read_excel
    header, first, _ = read(output, has_header=False).rows()
    assert (header[:5], first[:5]) == (("id", "x", "note", None, "note"), ("0", "1.5", "a", "b", "c"))
