import unicodedata
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import betahat as bh
from tests.pieces import simulated

Y = [1.0, 2, 4, 3, 7, 5, 9, 8, 6, 11, 10, 13]


def levels(column, formula="y ~ 0 + g", **options):
    return [term.removeprefix("g") for term in bh.lm(formula, {"g": column, "y": Y}, **options).coef]


def test_text_sorts_without_case_or_accents_and_with_enye_after_n():
    assert levels(["oso", "ñu", "Nube", "Ávila", "nuez", "b"] * 2) == [
        "Ávila",
        "b",
        "Nube",
        "nuez",
        "ñu",
        "oso",
    ]


@pytest.mark.parametrize(
    "declare",
    [
        lambda values, order: pl.Series(values, dtype=pl.Enum(order)),
        lambda values, order: pd.Categorical(values, order),
    ],
)
def test_declared_order_holds_and_unused_levels_go(declare):
    assert levels(declare(["low", "mid", "high"] * 4, ["none", "low", "mid", "high"])) == [
        "low",
        "mid",
        "high",
    ]


def test_ref_puts_a_level_first():
    assert levels(["a", "b", "c"] * 4, "y ~ g", ref={"g": "b"}) == ["(Intercept)", "a", "c"]
    assert levels([10, 9, 2] * 4, "y ~ factor(g)", ref={"g": 9}) == [
        "(Intercept)",
        "factor(g)2",
        "factor(g)10",
    ]
    assert levels([True, False] * 6, "y ~ g", ref={"g": True}) == ["(Intercept)", "FALSE"]


def test_blanks_are_missing_and_none_is_a_word():
    assert levels(["None", "", "a", " ", None, "a"] * 2) == ["a", "None"]


def test_levels_come_from_complete_rows():
    model = bh.lm("y ~ g", {"g": ["a", *"bc" * 5, "b"], "y": [None, *Y[1:]]})
    assert list(model.coef) == ["(Intercept)", "gc"]


def test_both_encodings_of_an_accent_are_one_level():
    assert levels(["Ávila", unicodedata.normalize("NFD", "Ávila"), "Cali"] * 4) == ["Ávila", "Cali"]


def test_two_columns_that_r_would_name_alike_are_told_apart():
    model = bh.lm("y ~ g + g1", {"g": ["0", "1"] * 6, "g1": range(12), "y": Y})
    assert list(model.coef) == ["(Intercept)", "g1", "g1.1"]


@pytest.mark.parametrize("unit", ["D", "s"])
def test_new_dates_may_be_times_or_text_and_the_other_way_round(unit):
    days = np.datetime64("2024-03-01") + np.arange(12)
    model = bh.lm("y ~ d", {"d": days.astype(f"datetime64[{unit}]"), "y": Y})
    for fourth in (date(2024, 3, 4), datetime(2024, 3, 4), pd.Timestamp("2024-03-04"), "2024-03-04"):
        assert_allclose(model.predict({"d": fourth}), model.predict()[3])
    with pytest.raises(bh.DataError, match="not a number"):
        bh.lm("y ~ d", {"d": range(12), "y": Y}).predict({"d": date(2024, 3, 4)})


def test_a_transform_gives_no_value_to_an_unreadable_cell():
    model = bh.lm("y ~ I(x > 3) + pmin(x, 5)", {"x": range(12), "y": Y})
    assert model.augment({"x": ["4", "n/d"]})["status"].to_list() == ["ok", "invalid value of x"]


def test_equal_rows_get_equal_predictions_wherever_they_stand():
    data = simulated(1000)
    model = bh.logit("b ~ x * z * w * h + g", data)
    for times in (1, 2, 7, 13, 50_003):
        assert set(model.predict(data[[5] * times])) == {model.predict()[5]}


def test_new_rows_may_be_typed_otherwise():
    model = bh.lm(
        "y ~ g + x + t", {"g": ["1", "2"] * 6, "x": range(12), "t": [True, False, False] * 4, "y": Y}
    )
    expected = model.predict({"g": "2", "x": 3, "t": True})
    assert_allclose(model.predict({"g": 2, "x": "3", "t": "true"}), expected)
    assert_allclose(model.predict({"g": 2.0, "x": 3.0, "t": 1}), expected)
    flagged = model.augment({"g": ["2", "2", None], "x": ["3", "n/d", "3"], "t": True})
    assert flagged["status"].to_list() == ["ok", "invalid value of x", "missing g"]
