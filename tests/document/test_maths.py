from fractions import Fraction

import numpy as np
import pytest

from betahat.document import Code, Number, Strong, linear_combination, maths, matrix, sentence
from betahat.document.characters import width
from betahat.document.maths.plain import display, linear
from betahat.document.maths.tex import Tex
from betahat.document.tables import plain
from betahat.language import Language
from tests.document.samples import EN, ES


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"\hat\beta = (X^\top X)^{-1} X^\top y", "β̂ = (XᵀX)⁻¹Xᵀy"),
        (r"\frac{1}{1 + e^{-\eta}}", "1/(1 + e^(-η))"),
        (r"\frac{a}{b c}", "a/(bc)"),
        (r"\frac{1}{n} \sum_i y_i", "(1/n) Σᵢ yᵢ"),
        (r"\frac{\frac{a}{b}}{c}", "(a/b)/c"),
        (r"\sqrt{a + b}", "√(a + b)"),
        (r"\Pr(>|z|)", "Pr(>|z|)"),
        (r"\beta^{(t+1)} \leq -0.5", "β⁽ᵗ⁺¹⁾ ≤ -0.5"),
    ],
)
def test_one_line_forms_keep_the_meaning(source, text):
    assert linear(maths(EN, source)) == text


@pytest.mark.parametrize(
    ("source", "value", "text"),
    [
        ("1 - #x", -2.5, "1 - (-2,5)"),
        ("y = #x", -2.5, "y = -2,5"),
        ("#x^2", -3, "(-3)²"),
        ("#x^2", 7e-9, "(7e-09)²"),
        ("#x^2", Fraction(1, 3), "(1/3)²"),
        (r"0.5 \cdot #x", Fraction(-1, 3), "0,5·(-1/3)"),
        ("#x", np.int64(1234567), "1234567"),
        ("#x", Number("0,500"), "0,500"),
        (r"\text{#x}", r"#x \frac", r"#x \frac"),
    ],
)
def test_values_are_exact_localised_and_bracketed_where_needed(source, value, text):
    assert linear(maths(ES, source, x=value)) == text


@pytest.mark.parametrize("source", [r"\nonsense", r"\frac{a}", "{a", "a}", r"\left( a"])
def test_a_mistaken_source_fails_at_once(source):
    with pytest.raises(ValueError, match="formula"):
        maths(EN, source)


def test_a_fitted_sum_folds_its_signs():
    terms = [(-78.648, None), (0.44, "X1"), (Fraction(-1, 6), "X2"), (Number("-2.0"), "X3")]
    assert linear(linear_combination(EN, terms)) == "-78.65 + 0.44·X1 - 1/6·X2 - 2.0·X3"


def test_numbers_are_typeset_with_commas_and_powers_of_ten():
    assert Tex(str)(maths(ES, "#x", x=-7.382e-05)) == r"{- 7{,}382 \times {10}^{- 5}}"
    assert Tex(str)(maths(ES, "#x", x=float("inf"))) == r"{\infty}"


def test_matrices_stand_side_by_side_with_labels_and_elision():
    left = matrix(EN, [[1, 20.5], ..., [300, 4]], row_labels=["a", ..., "z"], column_labels=["u", "v"])
    lines = display(maths(EN, "y = #a #b", a=left, b=matrix(EN, [[1], [2], [3]])), 80)
    assert [line.rstrip() for line in lines] == [
        "          u     v",
        "    a ⎡   1  20.5 ⎤ ⎡ 1 ⎤",
        "y =   ⎢   ⋮     ⋮ ⎥ ⎢ 2 ⎥",
        "    z ⎣ 300   4   ⎦ ⎣ 3 ⎦",
    ]


def test_a_derivation_lines_up():
    assert display(maths(EN, r"a + b &= c \\ &= d"), 80) == ["a + b = c", "      = d"]


@pytest.mark.parametrize("columns", [40, 70, 100])
@pytest.mark.parametrize("source", ["y = #sum", r"y = \exp\left(#sum\right)", "y = #wide #wide"])
def test_wrapping_fits_and_loses_nothing(source, columns):
    values = range(1001, 1031)
    fitted = linear_combination(EN, [(value, "income") for value in values])
    lines = display(maths(EN, source, sum=fitted, wide=matrix(EN, [values, values])), columns)
    assert max(map(width, lines)) <= columns
    assert all(str(value) in "".join(lines) for value in values)


def test_an_entry_holds_markup_but_its_values_do_not(monkeypatch):
    entry = r"**{name}** in `{name}` costs \$5: $e^{{{b}}} + {name}$, {name}, {rows}."
    monkeypatch.setattr(Language, "template", lambda *_: entry)
    name = "*a* $b$ {c}"
    pieces = sentence(ES, "any", name=name, b=0.5, rows=12)
    assert pieces[:3] == (Strong(name), " in ", Code(name))
    assert plain(pieces) == f"{name} in {name} costs $5: e^(0,5) + {name}, {name}, 12."
    assert sentence(ES, "any", name=name, b=0.5, rows=pieces)[-len(pieces) - 1 : -1] == pieces
