"""Bad input gets an error that names its cause."""

import pickle
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest

import betahat as bh
from tests.pieces import simulated

DATA = simulated(40, levels=3)


def changed(**columns):
    return DATA.to_dict() | columns


@pytest.mark.parametrize(
    ("fit", "formula", "data", "options", "words"),
    [
        (bh.lm, "y ~ zz", DATA, {}, 'no column "zz". Did you mean "z"'),
        (bh.lm, "y ~ x", DATA.clear(), {}, "no rows"),
        (bh.lm, "y ~ x", {}, {}, "no rows"),
        (bh.lm, "y ~ x", changed(x=[None] * 40), {}, r"Every row has a missing value \(40 in x\)"),
        (
            bh.lm,
            "y ~ log(x)",
            changed(x=[1.0, 2.0, -1.0, 4.0] * 10),
            {},
            r"log\(x\) is infinite or undefined in row 3",
        ),
        (bh.lm, "y ~ x", changed(y=[1.0, np.inf] * 20), {}, '"y" has an infinite value.*row 2'),
        (bh.lm, "h ~ x", DATA, {}, '"h" must be one number per row.*use logit'),
        (bh.lm, "y ~ g", changed(g=["a"] * 40), {}, '"g" has only one level'),
        (bh.lm, "y ~ g", changed(g=[f"{k},5" for k in range(20)] * 2), {}, '"g" holds numbers as text'),
        (bh.lm, "y ~ g", changed(g=["<5", *map(str, range(19))] * 2), {}, 'and also "<5"'),
        (bh.lm, "y ~ g", changed(g=["01/02/2024", "03/02/2024"] * 20), {}, '"g" holds dates as text'),
        (bh.lm, "y ~ g", changed(g=[1, 2, 3, "<1"] * 10), {}, 'and also "<1"'),
        (bh.lm, "y ~ g", changed(g=[[1]] * 40), {}, 'Column "g" has the type List'),
        (bh.lm, "y ~ x", changed(x=[1, 2]), {}, "differ in length"),
        (
            bh.lm,
            "y ~ x",
            pd.DataFrame([[1, 2, 3]], columns=["y", "x", "x"]),
            {},
            'more than one column called "x"',
        ),
        (bh.lm, "y ~ x", np.ones((3, 2)), {}, "X= and y="),
        (bh.lm, "y ~ x", DATA, {"weights": [1, 2]}, "weights has 2 values"),
        (bh.lm, "y ~ x", DATA, {"weights": [1, -1] * 20}, "cannot be negative.*row 2"),
        (bh.lm, "y ~ x", DATA, {"weights": [0] * 40}, "weight of zero"),
        (bh.lm, "y ~ x", DATA, {"weights": "ww"}, 'no column "ww"'),
        (bh.lm, "y ~ x", DATA, {"weigths": "w"}, 'Did you mean "weights"'),
        (bh.lm, "y ~ g", DATA, {"ref": {"g": "g01"}}, 'cannot be the reference of "g".*Did you mean "g001"'),
        (bh.lm, "y ~ x", DATA, {"ref": {"x": 1}}, r"factor\(x\)"),
        (bh.lm, "y ~ x", DATA, {"event": 1}, "event= applies only"),
        (bh.lm, "y ~ x", DATA, {"method": "firth"}, "only for the binomial"),
        (bh.lm, "y ~ x", DATA, {"lang": "fr"}, "en, es"),
        (bh.logit, "g ~ x", DATA, {}, r'I\(g == "'),
        (bh.logit, "y ~ x", DATA, {}, '"y" is not binary'),
        (bh.logit, "I(w / 4) ~ x", DATA, {}, "not binary: it holds proportions"),
        (bh.logit, "cbind(0 * c, w) ~ x", DATA, {}, "only one class"),
        (bh.logit, "cbind(c, -w) ~ x", DATA, {}, "cannot be negative"),
        (bh.logit, "b ~ x", DATA, {"weights": "b"}, "only one class"),
        (bh.logit, "b ~ x", DATA, {"tol": 0}, "tol must be"),
        (bh.glm, "y ~ x", DATA, {"family": "poisson"}, "cannot be negative"),
        (bh.glm, "c ~ x", DATA, {"family": "Gamma"}, "above zero"),
        (bh.glm, "c ~ x", DATA, {"family": "poison"}, 'Did you mean "poisson"'),
        (bh.glm, "c ~ x", DATA, {"family": "poisson", "link": "logit"}, "log, identity, sqrt"),
    ],
)
def test_the_cause_is_named(fit, formula, data, options, words):
    with pytest.raises(bh.BetahatError, match=words) as caught:
        fit(formula, data, **options)
    assert caught.value.text("es") != caught.value.text("en") == str(pickle.loads(pickle.dumps(caught.value)))


def test_a_bad_value_deep_in_a_large_table_is_found_with_its_row():
    data = simulated(300_000).with_columns(
        pl.when(pl.int_range(300_000) == 250_000).then(np.inf).otherwise("x").alias("x")
    )
    for fit, formula in ((bh.lm, "y ~ x"), (bh.logit, "b ~ x")):
        with pytest.raises(bh.DataError, match="row 250001"):
            fit(formula, data)


def test_an_identifier_is_refused_before_it_is_expanded():
    data = simulated(200_000).with_columns(customer=pl.format("C{}", pl.int_range(200_000)))
    with pytest.raises(bh.DataError, match='"customer" looks like an identifier'):
        bh.lm("y ~ .", data)
    with pytest.raises(bh.DataError, match=r"factor\(customer\).* more than 5000"):
        bh.lm("y ~ factor(customer)", data)


def test_too_many_columns_are_refused():
    data = simulated(5000, levels=100).with_columns(k=pl.col("g").shuffle(1))
    with pytest.raises(bh.DataError, match=r"g:k .* the limit is 5000"):
        bh.lm("y ~ g * k", data)


@pytest.mark.parametrize(
    ("formula", "columns", "code"),
    [
        ("y ~ .", {"id": range(40)}, "identifier"),
        ("y ~ g", {"g": ["Cali", "cali ", "Bogotá", "Bogota"] * 10}, "similar_levels"),
        ("y ~ g", {"g": ["Norte", "Norte.", "Sur", "Este"] * 10}, "similar_levels"),
        ("y ~ g", {"g": ["Sur", "\uff33ur", "Norte", "Este"] * 10}, "similar_levels"),
    ],
)
def test_what_is_probably_a_slip_gets_a_warning(formula, columns, code):
    with pytest.warns(bh.BetahatWarning):
        assert [notice.code for notice in bh.lm(formula, changed(**columns)).notices] == [code]


def test_dates_are_days_as_in_r():
    days = [date(1970, 1, 1 + k % 28) for k in range(40)]
    assert bh.lm("y ~ d", changed(d=days)).coef == bh.lm("y ~ d", changed(d=[k % 28 for k in range(40)])).coef


def test_errors_and_notices_follow_the_language(monkeypatch):
    with pytest.raises(bh.DataError, match="No existe la columna «zz»"):
        bh.lm("y ~ zz", DATA, lang="es")
    monkeypatch.setenv("BETAHAT_LANG", "")
    monkeypatch.setenv("LC_ALL", "es_CO.UTF-8")
    assert (
        bh.lm("y ~ x", changed(x=[None, *range(39)]))
        .notices[0]
        .message.startswith("Se excluyó 1 de 40 filas")
    )
