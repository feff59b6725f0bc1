import copy

import numpy as np
import polars as pl
import pytest

import betahat as bh
from betahat.errors import ModelError, OptionError
from betahat.inference import nesting
from tests.inference.diagnostics import R, cases, close, data, fit, in_uneven_blocks

pytestmark = pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
BIRTHS = data("birthwt")


def pair(case):
    """The smaller model is fitted on a frame without the rows that the larger dropped."""
    larger = fit(case)
    complete = data(case["data"]).filter(~np.isnan(larger.residuals()))
    return fit(case, case["smaller"], complete), larger


@cases()
def test_nested_models_are_compared_as_in_r_in_either_order(case):
    smaller, larger = pair(case)
    for result in (bh.compare(smaller, larger), bh.compare(larger, smaller)):
        close([result.df, result.statistic, result.p_value], case["compare"])


@cases()
def test_uneven_blocks_agree(case, monkeypatch):
    smaller, larger = pair(case)
    close(bh.compare(smaller, in_uneven_blocks(larger, monkeypatch)).statistic, case["compare"][1])


def test_firth_fits_share_the_larger_ones_penalty():
    smaller, larger = (
        bh.logit(f"low ~ lwt + smoke{more}", BIRTHS, method="firth") for more in ("", "+ race")
    )
    close(bh.compare(smaller, larger).statistic, R["firth"]["statistic"][1])
    with pytest.raises(ModelError, match="Firth"):
        bh.compare(bh.logit("low ~ lwt", BIRTHS), larger)


def test_a_separated_model_is_compared_at_its_limit():
    case = R["awkward"][3]
    result = bh.compare(fit(case, "low ~ lwt + smoke"), fit(case))
    close(result.statistic, case["anova"]["type2"]["statistic"][1])


@pytest.mark.parametrize(
    ("smaller", "larger", "df"),
    [
        ("lwt", "poly(lwt, 3)", 2),
        ("I(age + lwt)", "age + lwt", 1),
        ("ftv", "factor(ftv)", 4),
        ("I(race == 'black')", "0 + race", 1),
        ("0 + lwt", "scale(lwt)", 1),
        ("age + I(2 * age)", "age + lwt", 1),
        ("offset(lwt)", "lwt", 1),
    ],
)
def test_nesting_is_decided_by_the_columns_span(smaller, larger, df):
    assert bh.compare(bh.lm(f"bwt ~ {smaller}", BIRTHS), bh.lm(f"bwt ~ {larger}", BIRTHS)).df == df


@pytest.mark.parametrize(
    ("one", "other", "message"),
    [
        ("bwt ~ age", "bwt ~ lwt + race", 'not nested.*"age"'),
        ("bwt ~ age", "bwt ~ lwt", "not nested"),
        ("bwt ~ log(lwt)", "bwt ~ poly(lwt, 5)", "not nested"),
        ("bwt ~ 1", "bwt ~ 0 + lwt + age", "not nested"),
        ("bwt ~ offset(age)", "bwt ~ lwt", "offsets differ"),
        ("bwt ~ lwt", "bwt ~ scale(lwt)", "nothing to test"),
        ("log(bwt) ~ lwt", "bwt ~ lwt + age", "different outcomes"),
    ],
)
def test_models_that_are_not_nested_are_refused(one, other, message):
    with pytest.raises(ModelError, match=message):
        bh.compare(bh.lm(one, BIRTHS), bh.lm(other, BIRTHS))


def test_other_differences_are_refused():
    larger = bh.logit("low ~ lwt + age", BIRTHS)
    for smaller, message in [
        (bh.glm("low ~ lwt", BIRTHS, family="binomial", link="probit"), "family or link"),
        (bh.logit("low ~ lwt", BIRTHS, event=0), "events"),
        (bh.logit("low ~ lwt", BIRTHS, weights="age"), "weights"),
    ]:
        with pytest.raises(ModelError, match=message):
            bh.compare(smaller, larger)
    with pytest.raises(OptionError, match="DataFrame"):
        bh.compare(larger, BIRTHS)


def test_different_rows_are_refused_even_if_their_number_and_outcomes_agree():
    def without(name, row):
        return BIRTHS.with_columns(pl.when(pl.int_range(pl.len()) != row).then(name))

    larger = bh.logit("low ~ lwt + age", without("age", 3))
    for frame in (BIRTHS, without("lwt", 4), BIRTHS[1:], BIRTHS[:-1]):
        with pytest.raises(ModelError, match="rows differ"):
            bh.compare(bh.logit("low ~ lwt", frame), larger)


def test_arrays_are_compared_by_their_values_and_one_row_among_many_is_noticed():
    rng = np.random.default_rng(2)
    x, y = rng.normal(size=(200_000, 3)), rng.normal(size=200_000)
    larger = bh.lm(X=x, y=y)
    close(bh.compare(bh.lm(X=x[:, 1:], y=y), larger).statistic, larger.coefficients()["statistic"][1] ** 2)
    changed = x[:, :2].copy()
    changed[77, 0] += 0.1
    with pytest.raises(ModelError, match="not nested"):
        bh.compare(bh.lm(X=changed, y=y), larger)


def test_it_prints_in_the_models_language():
    result = bh.compare(bh.lm("dist ~ 1", data("cars"), lang="es"), bh.lm("dist ~ speed", data("cars")))
    assert "F = 89.57 con 1 y 48 grados de libertad" in repr(result)
    assert "the larger model fits better" in str(result.summary("en"))


def many_rows():
    random = np.random.default_rng(0)
    columns = {name: random.normal(size=100_000) for name in ("y", "x", "z", "w")}
    return columns | {"g": random.choice(list("abcdefghij"), 100_000)}


def test_models_of_one_large_table_are_compared_without_a_pass(monkeypatch):
    columns = many_rows()
    smaller, larger = bh.lm("y ~ g + x", columns), bh.lm("y ~ x + z + g", columns)
    expected = bh.compare(bh.lm("y ~ g + x", copy.deepcopy(columns)), larger).statistic
    monkeypatch.setattr(nesting, "sketch", None)
    assert bh.compare(smaller, larger).statistic == expected


@pytest.mark.parametrize("name", ["y", "x"])
def test_a_column_written_to_between_the_fits_is_refused(name):
    columns = many_rows()
    smaller = bh.lm("y ~ x + w", columns)
    columns[name][7] += 1
    with pytest.raises(ModelError):
        bh.compare(smaller, bh.lm("y ~ x + w + z", columns))


def test_large_models_that_dropped_other_rows_are_refused():
    columns = many_rows()
    columns["w"][3] = columns["z"][4] = np.nan
    with pytest.raises(ModelError):
        bh.compare(bh.lm("y ~ x + w", columns), bh.lm("y ~ x + z + g", columns))
