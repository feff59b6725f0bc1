import unicodedata

import pytest

from betahat.design.formula import column, is_explicit_factor, parse_formula, reference_of
from betahat.errors import DataError, FormulaError
from betahat.language import Language

COLUMNS = ("y", "x", "z", "g", "body mass", "pre-test", "peso (kg)", "2020")
MANY = tuple(f"x{i}" for i in range(2000))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x + z", "needs a response"),
        ("~ x", "needs a response"),
        ("y ~ x +", "ends too soon"),
        ("y ~ log(x", "ends too soon"),
        ("y ~ x + * z", "  y ~ x + * z\n          ^"),
        ("y ~ x ~ z", '"~" is not expected at character 7'),
        ("y ~ x, z", '"," is not expected'),
        ("y ~ d$x", '"$" is not expected'),
        ("y ~ `x", "never closed"),
        ("y ~ body mass", "`body mass`"),
        ("y ~ peso (kg)", "`peso (kg)`"),
        ("y ~ 2020", "does not vary"),
        ("y ~ 'x'", "without quotes"),
        ("y ~ lg(x)", 'Did you mean "log"? The supported functions are: I, log,'),
        ("y ~ eval(x)", 'no function "eval"'),
        ("y ~ log()", "needs the argument x"),
        ("y ~ sqrt(x, 2)", "too many arguments"),
        ("y ~ cut(x, 3, l = 1, labels = 2)", '"l" is unknown'),
        ("y ~ poly(x, z)", "needs a constant"),
        ("y ~ I(max(x, z))", "pmax()"),
        ("y ~ 1/x", "I(1/x)"),
        ("y ~ 2*x", "I(2 * x)"),
        ("y ~ x^0.5", "I(x^0.5)"),
        ("y ~ I(1 < x < 3)", "Join them with &"),
        ("y ~ x + (1 | g)", "Random effects"),
        ("y ~ x - offset(z)", "can only be added"),
        ("y ~ x:offset(z)", "can only be added"),
        ("y ~ log(.)", "The dot"),
        ("y ~ offset(.)", "The dot"),
        (". ~ x", "The dot"),
        ("cbind(y, x, z) ~ g", "two columns"),
        ("y ~ cbind(x, z)", "two columns"),
        ("y ~ offset(cbind(x, z))", "two columns"),
        (None, "must be text"),
    ],
)
def test_a_bad_formula_is_explained(text, message):
    with pytest.raises(FormulaError) as caught:
        parse_formula(text, COLUMNS)
    assert message in str(caught.value)
    assert caught.value.text("es") != caught.value.text("en")


@pytest.mark.parametrize(
    ("text", "message"),
    [("y ~ X", 'Did you mean "x"?'), ("y ~ pre-test", "`pre-test`"), ("y ~ . - w", 'no column "w"')],
)
def test_an_unknown_column_is_explained(text, message):
    with pytest.raises(DataError) as caught:
        parse_formula(text, COLUMNS)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("x1 + " * 60_000 + "x1", "characters"),
        ("(" * 5000 + "x1" + ")" * 5000, "nested"),
        ("-" * 5000 + "x1", "nested"),
        ("I(" + "x1^" * 5000 + "2)", "nested"),
        ("*".join(MANY[:40]), "10000 terms"),
        (f"({'+'.join(MANY[:40])})^20", "10000 terms"),
        (".^2", "10000 terms"),
    ],
    ids=lambda value: value[:12],
)
def test_limits_are_refused(right, message):
    with pytest.raises(FormulaError, match=message):
        parse_formula(f"y ~ {right}", ("y", *MANY))


@pytest.mark.parametrize("right", [".", " + ".join(MANY), " + ".join(MANY) + " - 1"], ids=len)
def test_long_sums_do_not_recurse(right):
    assert tuple(term.label for term in parse_formula(f"y ~ {right}", ("y", *MANY)).terms) == MANY


def test_a_huge_power_stops_when_nothing_is_added():
    assert len(parse_formula("y ~ (x + z)^1e9", COLUMNS).terms) == 3


@pytest.mark.parametrize(("text", "code", "words"), [
    ("y ~ x^2", "formula_power", "I(x^2)"),
    ("y ~ x + x*x", "formula_power", "I(x^2)"),
    ("y ~ y + x", "formula_response", "dropped"),
])  # fmt: skip
def test_likely_slips_get_a_hint(text, code, words):
    formula = parse_formula(text, COLUMNS)
    assert [term.label for term in formula.terms] == ["x"]
    ((found, wording),) = formula.hints
    assert found == code
    assert words in Language("en").word(wording)


@pytest.mark.parametrize(("typed", "stored"), [("NFC", "NFD"), ("NFD", "NFC")])
@pytest.mark.parametrize("text", ["y ~ año", "y ~ log(`año`)"])
def test_accents_match_however_they_are_stored(text, typed, stored):
    name = unicodedata.normalize(stored, "año")
    assert parse_formula(unicodedata.normalize(typed, text), ("y", name)).columns == ("y", name)


@pytest.mark.parametrize(
    "name", ["a`b", "a\\b", "a\nb", "", ".", "if", "TRUE", "_a", "1", "a:b", "~", "T", "pi"]
)
def test_any_column_name_survives_the_dot(name):
    formula = parse_formula("y ~ .", ("y", name))
    assert parse_formula(formula.expanded, formula.columns).variables == (column(name),)


def test_a_removed_column_is_not_read():
    formula = parse_formula("y ~ . - g", ("y", "x", "g"))
    assert (formula.columns, formula.expanded) == (("y", "x"), "y ~ x")


@pytest.mark.parametrize(
    ("right", "explicit", "reference"),
    [
        ("g", False, None),
        ("cut(x, 3)", True, None),
        ("cut(x, 3, labels = FALSE)", False, None),
        ("I(factor(relevel(g, 'b')))", True, "b"),
        ("factor(relevel(g, 'b'), levels = c('a', 'b'))", True, None),
    ],
)
def test_what_the_formula_says_of_a_factor(right, explicit, reference):
    (expr,) = parse_formula(f"y ~ {right}", COLUMNS).variables
    assert (is_explicit_factor(expr), reference_of(expr)) == (explicit, reference)
