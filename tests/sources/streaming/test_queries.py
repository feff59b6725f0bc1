import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest

import betahat as bh
from betahat.errors import DataError
from tests.sources.tables import FORMULA, assert_same_fit, make_table

TABLE = make_table(600)


@pytest.mark.parametrize("memory", [None, "1B"])
def test_a_query_that_shuffles_is_run_once_and_never_matched_with_another_run(memory):
    model = bh.logit(FORMULA, shuffled(TABLE.lazy()), memory=memory)
    assert_same_fit(model, bh.logit(FORMULA, TABLE))
    np.testing.assert_array_equal(model.predict(), model.predict())
    for question in (model.augment, lambda: model.vcov(cluster="school")):
        with pytest.raises(DataError, match="another order of rows"):
            question()


def shuffled(query):
    seeds = iter(range(100))
    return query.map_batches(lambda frame: frame.sample(fraction=1, shuffle=True, seed=next(seeds)))


def test_the_rows_kept_are_a_copy():
    x = TABLE["income"].to_numpy(writable=True)
    model = bh.logit("y ~ x", pl.LazyFrame({"y": TABLE["y"], "x": x}))
    before = model.predict()
    x[:] = 0
    np.testing.assert_array_equal(model.predict(), before)


def test_a_query_that_fails_says_why():
    with pytest.raises(DataError, match="could not be computed"):
        bh.logit("y ~ region", TABLE.lazy().cast({"region": pl.Int64}))


def test_a_model_without_predictors_counts_the_new_rows():
    assert len(bh.logit("y ~ 1", TABLE).predict(TABLE.lazy())) == 600


def test_unknown_categories_are_ordered_as_those_of_the_whole_column():
    table = TABLE.with_columns(
        grade=pl.when(pl.int_range(pl.len()) < 300).then(10).otherwise(pl.col("school") % 3 + 1)
    )
    frame = dd.from_pandas(table.to_pandas(), npartitions=5).astype(
        {"region": "category", "grade": "category"}
    )
    assert not frame["region"].cat.known
    model = bh.lm("x ~ region + grade", frame)
    expected = bh.lm(
        "x ~ region + grade", table.cast({"grade": pl.String}).cast({"grade": pl.Enum(["1", "2", "3", "10"])})
    )
    assert_same_fit(model, expected)


def test_a_declared_order_survives_parquet_and_dask(tmp_path):
    table = TABLE.cast({"region": pl.Enum(["north", "east", "abroad", "South"])})
    dd.from_pandas(table.to_pandas(), npartitions=3).to_parquet(tmp_path)
    assert_same_fit(bh.logit(FORMULA, dd.read_parquet(tmp_path)), bh.logit(FORMULA, table))
