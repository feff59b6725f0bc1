"""The page that the steps write on: numbered headings, elided matrices, and sums that can be redone."""

import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from betahat.document import (
    Block,
    Callout,
    Equation,
    Heading,
    Math,
    Number,
    Paragraph,
    Table,
    Text,
    linear_combination,
    maths,
    matrix,
    sentence,
)
from betahat.document.maths.lines import extent
from betahat.document.phrases import callouts, separated
from betahat.errors import Notice
from betahat.explain.numbers.digits import FINAL, USUAL, WHOLE, Figures, Numbers, Value, needed, to_decimal
from betahat.explain.numbers.exact import MOST_COLUMNS
from betahat.language import Language

MOST_TERMS = 40  # rows of a table of coefficients
_ABBREVIATIONS = ("ss", "se", "tp", "fp", "fn", "tn", "odds_ratio", "adjusted", "balanced_accuracy")
_LINE = 72  # digits that fit across a page
_PLAIN_EXPONENTS = range(-4, 22)


def places(count: int, most: int = MOST_COLUMNS) -> list[int | None]:
    """Which of `count` things to show: all, or the first few and the last, with None for the gap."""
    return list(range(count)) if count <= most else [*range(min(most // 2, 10)), None, count - 1]


class Page:
    """Every sentence and formula may use the language's abbreviations, and `mu`, the letter for the mean."""

    def __init__(self, language: Language, mean: str) -> None:
        self.language = language
        self.blocks: list[Block] = []
        self._steps = 0
        self._symbols: dict[str, Any] = {name: language(f"worked.{name}") for name in _ABBREVIATIONS}
        self._symbols["mu"] = maths(language, mean)

    def text(self, key: str, /, **values: Any) -> Text:
        return sentence(self.language, key, **self._symbols | values)

    def maths(self, source: str, /, **values: Any) -> Math:
        return maths(self.language, source, **self._symbols | values)

    def number(self, value: Value, digits: int = USUAL) -> Number:
        """`value` to `digits` significant digits, which may be more than a double has."""
        if not isinstance(value, Fraction | Decimal) and not math.isfinite(value):
            return Number(self.language.number(value))
        near = to_decimal(value, digits) or Decimal(0)
        text = f"{near:f}"
        if near.adjusted() not in _PLAIN_EXPONENTS or near.adjusted() >= max(digits, WHOLE):
            text = f"{near:e}".partition("e")[0] + f"e{near.adjusted():+03d}"
        return Number(text.replace(".", self.language.decimal))

    def p_value(self, value: float) -> Number:
        return Number(self.language.p_value(value))

    def cells(self, values: Iterable[Value], digits: int = USUAL) -> list[str]:
        return [self.number(value, digits).text for value in values]

    def interval(self, lower: float, upper: float, digits: int = USUAL, brackets: str = "()") -> str:
        return brackets[0] + separated(self.language, self.cells((lower, upper), digits)) + brackets[1]

    def matrix(
        self,
        figures: Figures,
        *,
        most: tuple[int, int] = (MOST_COLUMNS, MOST_COLUMNS),
        more: tuple[bool, bool] = (False, False),
        names: Sequence[str] = (),
    ) -> Math:
        """A matrix or column of at most `most` rows and columns. `more` says which go on past those given."""
        values = figures.values.reshape(len(figures.values), -1)
        rows, columns = (
            places(size, limit) + [None] * beyond
            for size, limit, beyond in zip(values.shape, most, more, strict=True)
        )
        cells = [
            ...
            if i is None
            else [... if j is None else self.number(values[i, j], figures.digits) for j in columns]
            for i in rows
        ]
        labels = [... if j is None else names[j] for j in columns] if names else []
        return matrix(self.language, cells, column_labels=labels)

    def combination(self, coefficients: Figures, factors: Sequence[Any], most: int = MOST_COLUMNS) -> Math:
        """The sum of each coefficient times its factor, which is None for a constant."""

        def run(chosen: Iterable[int | None]) -> Math:
            terms = [
                (self.number(coefficients.values[j], coefficients.digits), factors[j])
                for j in chosen
                if j is not None
            ]
            return linear_combination(self.language, terms)

        shown = places(len(factors), most)
        if None not in shown:
            return run(shown)
        sign = "-" if coefficients.values[-1] < 0 else "+"
        last = [(self.number(abs(coefficients.values[-1]), coefficients.digits), factors[-1])]
        tail = linear_combination(self.language, last)
        return self.maths(rf"#head + \cdots {sign} #tail", head=run(shown[:-2]), tail=tail)

    def series(self, terms: Sequence[Math], more: bool = False) -> Math:
        """The sum of `terms`, its middle left out if it is long. With `more` it goes on past them."""
        shown = [*range(min(len(terms), 3)), None] if more else places(len(terms), 5)
        source = " + ".join(r"\cdots" if j is None else f"#t{j}" for j in shown)
        return self.maths(source, **{f"t{j}": terms[j] for j in shown if j is not None})

    def line(
        self, formula: str, filled: str, redo: Callable[..., Any], digits: int = USUAL, /, **operands: Any
    ) -> Math:
        """`formula` = `filled` with the operands = what `redo` makes of them, in their order.

        The operands get the digits that it takes to arrive at the result shown.
        """
        values: list[Numbers] = [np.array(value, float) for value in operands.values()]
        with np.errstate(all="ignore"):
            result = Figures(np.array(redo(*values), float), digits)
        enough = needed(redo, result, *values, least=max(digits, FINAL))
        numbers = {
            name: self.number(float(value), enough) for name, value in zip(operands, values, strict=True)
        }
        return self.maths(
            f"{formula} = {filled} = #result", result=self.number(float(result.values), digits), **numbers
        )

    def step(self, key: str, /, **values: Any) -> None:
        self._steps += 1
        title = self.text(key, **values)
        self.blocks.append(Heading(self.text("worked.step", number=self._steps, title=title)))

    def say(self, key: str, /, **values: Any) -> None:
        self.blocks.append(Paragraph(self.text(key, **values)))

    def paragraph(self, sentences: Sequence[Text]) -> None:
        self.blocks.append(Paragraph([part for text in sentences for part in (" ", text)][1:]))

    def note(self, key: str, /, **values: Any) -> None:
        self.blocks.append(Callout(self.text(key, **values)))

    def notices(self, notices: Iterable[Notice], *codes: str) -> None:
        """Those of `notices` that have one of `codes`, or all of them."""
        self.blocks += callouts((n for n in notices if not codes or n.code in codes), self.language)

    def equation(self, source: str, /, **values: Any) -> None:
        self.blocks.append(Equation(self.maths(source, **values)))

    def beside(self, left: Math, right: Math) -> None:
        """Two equations side by side, if they fit."""
        if extent(left) + extent(right) <= _LINE:
            self.equation(r"#left \qquad #right", left=left, right=right)
        else:
            self.blocks += [Equation(left), Equation(right)]

    def lines(self, *lines: Math) -> None:
        """Equations one under another."""
        named = {f"line{n}": line for n, line in enumerate(lines)}
        self.equation(r" \\ ".join(f"#{name}" for name in named), **named)

    def table(
        self,
        columns: Sequence[tuple[Text, Sequence[Text]]],
        *,
        most: int = MOST_TERMS,
        more: bool = False,
        align: str = "",
    ) -> None:
        """A table of (header, cells) columns, elided like a matrix."""
        shown = places(len(columns[0][1]), most) + [None] * more
        rows = [["⋮" if i is None else cells[i] for _, cells in columns] for i in shown]
        self.blocks.append(Table([header for header, _ in columns], rows, align=align))
