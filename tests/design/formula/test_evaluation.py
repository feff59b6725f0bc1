import mpmath
import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

from betahat.design.formula import column, evaluate, learn
from betahat.errors import BetahatError
from betahat.sources.rows import Factor, Rows
from tests.design.formula.support import as_factor, passes, rows_of, value_of, variable


def test_a_bare_column_is_not_copied():
    rows = rows_of(x=np.arange(3, dtype=np.int8))
    assert evaluate(column("x"), rows, {}) is rows.columns["x"]


def test_integers_do_not_overflow():
    assert_array_equal(value_of("I(x^2 + x * x)", x=np.array([60_000], dtype=np.int32)), [7.2e9])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("log(x)", [inf, nan, 0]),
        ("I(-sqrt(x) + 1)", [inf, nan, 0]),
        ("I((x - 1)/(x - 1))", [1, nan, inf]),
        ("I(log(x) > -1)", [-2, -1, 1]),
        ("I(!(log(x) > -1))", [-2, -1, 0]),
        ("I(x > 0 & log(x) > -1)", [0, -1, 1]),
        ("I(log(x) %in% 0)", [-2, 0, 1]),
        ("is.na(log(x))", [1, 1, 0]),
        ("ifelse(x > 0, log(x), 7)", [7, nan, 0]),
        ("ifelse(x < 0, log(x), NA)", [inf, nan, nan]),
        ("ifelse(log(x) > 0, 1, 2)", [inf, nan, 2]),
        ("factor(log(x))", [-2, -1, 0]),
        ("cut(log(x), c(1, 2))", [-2, -1, -1]),
        ("pmax(log(x), -1)", [inf, nan, 0]),
        ("I(x + log(-1))", [inf, nan, inf]),
    ],
)
def test_invalid_is_told_from_missing(text, expected):
    value = value_of(text, x=[-1, nan, 1])
    assert_array_equal(value.codes if isinstance(value, Factor) else value, expected)


def test_nothing_to_learn_takes_no_pass():
    rows = rows_of(x=[1, 2])
    texts = ["log(x)", "factor(x)", "cut(x, c(0, 1))", "poly(x, 2, raw = TRUE)", "relevel(x, '1')"]
    assert learn([variable(text, rows) for text in texts], None) == {}


def test_a_median_of_too_many_rows_is_refused():
    late = Rows({"x": np.ones(2)}, 2, offset=10_000_000)
    with pytest.raises(BetahatError, match="limited to"):
        learn([variable("I(x - median(x))", late)], lambda task, merge: task(late))


def test_what_is_learned_is_frozen():
    assert_array_equal(value_of("scale(x)", {"x": [5]}, x=[1, 2, 3]), [3])
    assert_array_equal(value_of("I(x - max(x))", {"x": [5]}, x=[1, 2, 3]), [2])
    assert_array_equal(value_of("as.numeric(g)", {"g": ["b", "z", None]}, g=["b", "a"]), [2, inf, nan])
    assert_array_equal(value_of("as.numeric(g)", {"g": ["7", "z"]}, g=["1", "2"]), [7, inf])


def test_poly_learns_from_the_values_that_are_there():
    assert_allclose(value_of("poly(x, 1)", x=[1, nan, 3]), np.array([-1, nan, 1]) / np.sqrt(2))


@pytest.mark.parametrize("x", [1.7e9 + np.arange(40.0) ** 1.5, np.exp(np.linspace(0, 4, 40))])
def test_poly_of_degree_ten_agrees_with_exact_arithmetic(x):
    with mpmath.workdps(200):
        q, r = mpmath.qr(mpmath.matrix([[mpmath.mpf(v) ** k for k in range(11)] for v in x]), mode="skinny")
        exact = [[float(q[i, k] * mpmath.sign(r[k, k])) for i in range(len(x))] for k in range(1, 11)]
    assert_allclose(value_of("poly(x, 10)", x=x).values, exact, atol=1e-12)


@pytest.mark.parametrize(
    ("x", "labels"),
    [
        (np.array([127, -128, 127], dtype=np.int8), ["127", "-128", "127"]),
        (np.array([2**63, 1], dtype=np.uint64), ["9223372036854775808", "1"]),
        (np.array([0.1, 2], dtype=np.float32), ["0.1", "2"]),
        (np.array([0.3, 0.1 + 0.2, inf]), ["0.3", "0.3", "Inf"]),
    ],
)
def test_numbers_of_any_type_become_levels(x, labels):
    factor = value_of("factor(x)", x=x)
    assert [factor.labels[code] for code in factor.codes] == labels
    assert len(set(factor.labels)) == len(factor.labels)


def test_declared_levels_compare_by_their_order():
    size = as_factor(["mid", "low", None, "high"], ("low", "mid", "high"), "declared")
    assert_array_equal(value_of("I(size >= 'mid')", size=size).codes, [1, 0, -1, 1])


@pytest.mark.parametrize(
    "text", ["factor(x)", "cut(x, 2)", "scale(x)", "poly(x, 1)", "ifelse(x > 1, 'a', 'b')"]
)
def test_no_rows_give_no_values(text):
    rows = rows_of(x=[1, 2, 3])
    expr = variable(text, rows)
    assert len(evaluate(expr, Rows({"x": np.empty(0)}, 0), learn([expr], passes(rows)))) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("log(g)", "g holds text"),
        ("I(x + g)", "g holds text"),
        ("I(g > 'a')", "cannot be compared"),
        ("I(x == c(1, 2, 3))", "%in%"),
        ("I(x:m)", "range"),
        ("I(x %in% m)", "needs a constant"),
        ("I(x %in% 1:1e9)", "at most"),
        ("I(m - mean(m))", "mean(m, na.rm = TRUE)"),
        ("scale(log(2 - x))", "row 2"),
        ("I(x > quantile(x, 50))", "from 0 to 1"),
        ("I(m > quantile(m, 0.1))", "quantile(m, 0.1, na.rm = TRUE)"),
        ("scale(x * 0)", "do not vary"),
        ("scale(x + NA)", "all its values are missing"),
        ("poly(x, 3)", "distinct values, which is 3"),
        ("poly(x, 1e9)", "from 1 to 30"),
        ("log(poly(x, 2))", "several columns"),
        ("cut(x, 1)", "from 2 to"),
        ("cut(x, c(1, 1))", "distinct"),
        ("cut(x, 2, labels = 'a')", "one label for each"),
        ("cut(x, 2, right = 'no')", "TRUE or FALSE"),
        ("factor(x, levels = c(1, 1))", "distinct"),
        ("relevel(factor(x * 4), ref = 8)", "in quotes"),
        ("as.numeric(relevel(g, 'c'))", 'no level "c"'),
        ("as.numeric(mixed)", '"<5"'),
    ],
)
def test_what_cannot_be_computed_is_explained(text, message):
    with pytest.raises(BetahatError) as caught:
        value_of(text, x=[1, 2, 3], m=[1, nan, 2], g=["a", "b", "a"], mixed=["7", "<5", "9"])
    assert message in str(caught.value)
    assert caught.value.text("es") != caught.value.text("en")


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize(
    ("term", "codes"),
    [
        ("I(x > 0.1)", [0, 0, 1]),
        ("I(0.3 == x)", [0, 0, 1]),
        ("I(x %in% c(0.1, 0.3))", [0, 1, 1]),
        ("cut(x, c(-1, 0.1, 0.3))", [0, 0, 1]),
    ],
)
def test_constants_are_compared_at_the_precision_of_the_column(term, codes, dtype):
    assert value_of(term, x=np.array([0, 0.1, 0.3], dtype)).codes.tolist() == codes
