"""Writing formulas: LaTeX with placeholders, matrices and fitted sums."""

from collections.abc import Iterable
from fractions import Fraction
from numbers import Integral, Real
from types import EllipsisType
from typing import Any

from betahat.document.characters import visible
from betahat.document.maths.parser import Parser
from betahat.document.maths.symbols import SYMBOLS
from betahat.document.maths.tree import MINUS, Math, Matrix, Node, Number, Ratio, Words
from betahat.language import Language


def maths(language: Language, source: str, /, **values: Any) -> Math:
    r"""The formula `source`, in a subset of LaTeX, with each #placeholder filled from `values`.

    A `str` is upright text and is never parsed. An `int` or a `Fraction` is exact, a `float` gets four
    significant digits, and `Number(language.fixed(x, 6))` keeps the digits given. A `Math` is spliced in.
    A negative value is bracketed after an operator or under a power. Write {#name}_i for a subscript.
    """
    return Parser(source, lambda name: _node(values[name], language), language.decimal).run()


def matrix(
    language: Language,
    rows: Iterable[Iterable[Any] | EllipsisType],
    *,
    digits: int = 4,
    row_labels: Iterable[Any] = (),
    column_labels: Iterable[Any] = (),
) -> Math:
    """A matrix of values such as `maths` takes, floats to `digits` significant digits.

    `...` stands for what is left out: a whole row, a cell in each row, or the label of either.
    """
    given = [None if isinstance(row, EllipsisType) else list(row) for row in rows]
    pattern = next((row for row in given if row is not None), [])
    dots = tuple(SYMBOLS["⋱" if cell is ... else "⋮"] for cell in pattern)
    cells = tuple(dots if row is None else tuple(_node(c, language, digits) for c in row) for row in given)
    beside, above = (
        tuple(Math() if label is ... else _node(label, language) for label in labels)
        for labels in (row_labels, column_labels)
    )
    return Math((Matrix(cells, beside, above),))


def linear_combination(language: Language, terms: Iterable[tuple[Any, Any]], *, digits: int = 4) -> Math:
    """The sum of (coefficient, factor) pairs, as in 3 − 0.5·x. The constant's factor is None."""
    items: list[Node] = []
    for coefficient, factor in terms:
        negative, size = _signed(_node(coefficient, language, digits))
        if items:
            items.append(SYMBOLS["−" if negative else "+"])
        elif negative:
            items.append(MINUS)
        product = "#size" if factor is None else r"#size \cdot #factor"
        items += maths(language, product, size=size, factor=factor).items
    return Math(tuple(items) or (Number("0"),))


def _signed(node: Node) -> tuple[bool, Node]:
    """Whether `node` is negative, and its size."""
    if isinstance(node, Number) and node.text.startswith(("-", "−")):
        return True, Number(node.text[1:])
    if isinstance(node, Math) and node.items[:1] == (MINUS,):
        return True, Math(node.items[1:])
    return False, node


def _node(value: Any, language: Language, digits: int = 4) -> Node:
    if isinstance(value, Math):
        return value.items[0] if len(value.items) == 1 else value
    if isinstance(value, Number):
        return Number(visible(value.text))
    if value is ...:
        return SYMBOLS["⋯"]
    if isinstance(value, Fraction) and value.denominator != 1:
        ratio = Ratio(Number(str(abs(value.numerator))), Number(str(value.denominator)))
        return Math((MINUS, ratio)) if value < 0 else ratio
    if isinstance(value, Integral | Fraction):
        return Number(str(int(value)))
    if isinstance(value, Real):
        return Number(language.number(float(value), digits))
    return Words(visible(language.word(value)))
