"""Columns as users hold them in memory. Expected values are R's, on the base data of the reported faults."""

from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import betahat as bh

X, Y = np.arange(1, 7), np.array([2, 1, 4, 3, 7, 5])
FRAME = pd.DataFrame({"x": X, "y": Y, "b": [0, 1, 0, 0, 1, 1]})
SHUFFLED = FRAME.iloc[[3, 1, 5, 0, 2, 4]]
PAIRS = np.array([0, 0, 1, 1, 2, 2])
DAYS = [date(2020, 1, 9 + int(pair)) for pair in PAIRS]
SLOPE, PAIR_EFFECTS = 0.914286, [1.5, 2.0, 4.5]


def estimates(model):
    return list(model.coef.values())


@pytest.mark.parametrize(
    "fit",
    [
        lambda: bh.lm("y ~ x", FRAME.set_index(X + 10).to_dict()),
        lambda: bh.lm("y ~ x", FRAME.astype("Sparse[int]")),
        lambda: bh.lm(X=FRAME[["x"]], y=FRAME[["y"]]),
        lambda: bh.lm(X=SHUFFLED.x, y=SHUFFLED.y),
        lambda: bh.lm(X=X, y=pl.DataFrame({"y": Y})),
        lambda: bh.lm("y ~ I(x / 1e40)", {"x": [int(x) * 10**40 for x in X], "y": Y}),
    ],
)
def test_containers_give_the_same_slope(fit):
    assert estimates(fit())[1] == pytest.approx(SLOPE, abs=1e-6)


@pytest.mark.parametrize("gap", [pd.NA, pd.NaT, Decimal("NaN")])
@pytest.mark.parametrize("values", [list("ababa"), [1, 2, 3, 4, 5], DAYS[:5]])
def test_every_spelling_of_a_gap_in_a_list_is_missing(values, gap):
    assert bh.lm("y ~ x", {"x": [*values, gap], "y": Y}).nobs == 5


@pytest.mark.parametrize("values", [set(range(6)), dict(enumerate(X)), [1, 2, 3, 4, 5, date(2020, 1, 1)]])
def test_columns_without_an_order_or_one_kind_are_refused(values):
    with pytest.raises(bh.DataError, match='"x"'):
        bh.lm("y ~ x", {"x": values, "y": Y})


def test_rows_of_numbers_and_text_keep_their_numbers():
    model = bh.lm(X=[[int(x), "ab"[x % 2]] for x in X], y=Y)
    assert list(model.coef) == ["(Intercept)", "x1", "x2b"]


def test_augment_carries_cells_that_cannot_be_hashed():
    assert bh.lm("y ~ x", FRAME).augment(FRAME.assign(tags=[["a"]] * 6))["tags"].to_list() == [["a"]] * 6


def test_a_single_value_may_be_an_array_of_no_dimensions():
    assert bh.lm("y ~ x", FRAME).predict({"x": np.array(0.0)}) == pytest.approx([0.466667], abs=1e-6)


@pytest.mark.parametrize(
    "call",
    [
        lambda: bh.lm(X=FRAME[["x"]], y=SHUFFLED.y),
        lambda: bh.lm(X=FRAME.x, y=SHUFFLED.y),
        lambda: bh.lm("y ~ x", {"x": FRAME.x, "y": SHUFFLED.y}),
        lambda: bh.roc(observed=SHUFFLED.b, predicted=FRAME.x),
        lambda: bh.lm("y ~ x", FRAME, weights=SHUFFLED.x),
        lambda: bh.lm("y ~ x", FRAME).vcov(cluster=SHUFFLED.b),
    ],
)
def test_the_same_index_in_another_order_is_refused(call):
    with pytest.raises(bh.DataError, match="different orders"):
        call()


def test_an_unrelated_index_is_matched_by_position():
    assert bh.lm(X=FRAME[["x"]], y=pd.Series(Y, X + 10)).coef["x"] == pytest.approx(SLOPE, abs=1e-6)


def test_an_ordered_arrow_dictionary_keeps_its_levels():
    frame = FRAME.assign(x=pd.Categorical(list("llmmhh"), list("lmh"), ordered=True))
    assert list(bh.lm("y ~ x", pa.Table.from_pandas(frame)).coef) == ["(Intercept)", "xm", "xh"]


@pytest.mark.parametrize("first", [10**15 + 1, 2**60])
def test_long_identifiers_stay_apart(first):
    chunked = pl.concat([pl.Series(PAIRS[:3] + first), pl.Series(PAIRS[3:] + first)], rechunk=False)
    model = bh.lm("y ~ x", FRAME)
    for ids in (PAIRS + first, chunked, pd.Categorical(PAIRS + first)):
        by_id = bh.lm("y ~ factor(id)", {"id": ids, "y": Y})
        assert list(by_id.coef)[1:] == [f"factor(id){first + 1}", f"factor(id){first + 2}"]
        assert estimates(by_id) == pytest.approx(PAIR_EFFECTS)
        assert model.vcov(cluster=ids) == pytest.approx(model.vcov(cluster=PAIRS))


def test_identifiers_that_lost_digits_are_refused():
    ids = [None, *(PAIRS[1:] + 2**60).tolist()]
    with pytest.raises(bh.DataError, match="Convert it to text"):
        bh.lm("y ~ factor(id)", {"id": ids, "y": Y})
    with pytest.raises(bh.DataError, match="Convert it to text"):
        bh.lm("y ~ x", {"x": [None, *X[1:]], "y": Y, "id": ids}).vcov(cluster="id")


@pytest.mark.parametrize("days", [DAYS, pd.to_datetime(DAYS)])
def test_dates_are_levels_by_their_names(days):
    model = bh.lm("y ~ factor(d)", {"d": days, "y": Y})
    assert list(model.coef)[1:] == ["factor(d)2020-01-10", "factor(d)2020-01-11"]
    assert estimates(model) == pytest.approx(PAIR_EFFECTS)
    for new in ("2020-01-10", date(2020, 1, 10), datetime(2020, 1, 10)):
        assert model.predict({"d": new}) == pytest.approx([3.5])


@pytest.mark.parametrize("days", [DAYS, pd.to_datetime(DAYS)])
@pytest.mark.parametrize("test", ["d > '2020-01-10'", "d == '2020-01-11'", "d %in% c('2020-01-11')"])
def test_dates_compare_with_text(days, test):
    model = bh.lm(f"y ~ I({test})", {"d": days, "y": Y})
    assert estimates(model) == pytest.approx([2.5, 3.5])
    assert model.predict({"d": "2020-01-11"}) == pytest.approx([6])


@pytest.mark.parametrize(("term", "cause"), [("d > '10/01/2020'", "year first"), ("t - d", "same type")])
def test_dates_are_not_mixed_with_other_units(term, cause):
    with pytest.raises(bh.DataError, match=cause):
        bh.lm(f"y ~ I({term})", {"d": DAYS, "t": pd.to_datetime(DAYS), "y": Y})
