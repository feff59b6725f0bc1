"""A reader with a 120-digit calculator, who knows only what the page shows."""

import warnings
from decimal import Decimal
from functools import cache
from itertools import groupby, pairwise

import mpmath

from betahat.document import Equation, Shown, Table
from betahat.document.maths.plain import linear
from betahat.document.maths.tree import Fenced, Marked, Math, Matrix, Number, Ratio, Script, Symbol, role
from betahat.explain import worked_solution
from betahat.language import Language

mp = mpmath.mp.clone()
mp.dps = 120
_SIGNS = {"+": "+", "−": "-", "·": "*", "/": "/", "(": "(", ")": ")", "e": "mp.e"}


@cache
def solved(fitting, lang="en", decimal=".", **options):
    """The worked solution of the model that `fitting()` gives."""
    with warnings.catch_warnings(action="ignore"):
        model = fitting()
    return Shown(worked_solution(model._fit, Language.of(lang, decimal), **options))


def prose(shown):
    return " ".join(shown.split())


def chains(shown):
    """Each displayed a = b = c, as the list of its sides. A line that opens with = goes on from the last."""
    found = []
    for block in shown.document.blocks:
        if isinstance(block, Equation):
            items = [item for item in block.math.items if item != Symbol("&", "mark")]
            for gap, line in groupby(
                items, lambda i: isinstance(i, Symbol) and i.text in ("\n", "\u2003\u2003")
            ):
                if not gap:
                    line = list(line)
                    sides = [
                        Math(tuple(s)) for cut, s in groupby(line, lambda i: role(i) == "relation") if not cut
                    ]
                    found.append(found.pop() + sides if role(line[0]) == "relation" else sides)
    return found


def matrices(shown, name):
    """The cells, as text, of each matrix that `name` is said to equal."""
    ends = (chain[-1].items for chain in chains(shown) if linear(chain[0]) == name)
    return [[[linear(c) for c in row] for row in end[0].rows] for end in ends if isinstance(end[0], Matrix)]


def table(shown, header):
    """The columns of the last table that has a column under `header`."""
    tables = (block for block in shown.document.blocks if isinstance(block, Table))
    last = [t for t in tables if header in (linear(h) if isinstance(h, Math) else h for h in t.headers)][-1]
    return list(zip(*last.rows, strict=True))


def rounds_to(value, text):
    """Whether `value` is within half a unit of the last digit of `text`. A bare 0 stands for under 1e-7."""
    number = Decimal(text)
    half = mp.mpf(10) ** min(number.as_tuple().exponent, number.adjusted() - 1) / 2 if number else 1e-7
    return abs(value - mp.mpf(text)) <= half * (1 + mp.mpf("1e-9"))


def all_round_to(matrix, cells):
    return all(rounds_to(matrix[i, j], cell) for i, row in enumerate(cells) for j, cell in enumerate(row))


def sums(shown):
    """(the calculator's result, the result shown, the sum) for each sum written out in numbers."""
    for chain in chains(shown):
        for left, right in pairwise(chain):
            source = _source(left)
            if len(right.items) == 1 and isinstance(right.items[0], Number) and "?" not in source:
                yield eval(source, {"mp": mp}), right.items[0].text, linear(left)


def _source(node):
    """`node` as Python, with ? for whatever is not arithmetic."""
    match node:
        case Number(text):
            return f"mp.mpf('{text}')" if text[-1].isdigit() else "?"
        case Math(items):
            bars = iter(["abs(", ")"] * len(items))
            parts = [next(bars) if item == Symbol("|") else _source(item) for item in items]
            return "(" + "".join(parts) + ")"
        case Script(Symbol(")"), None, above):
            return f")**{_source(above)}"
        case Script(base, None, above):
            return f"{_source(base)}**{_source(above)}"
        case Ratio(top, bottom):
            return f"({_source(top)}/{_source(bottom)})"
        case Fenced(_, body, _):
            return _source(body)
        case Marked("sqrt", body):
            return f"mp.sqrt({_source(body)})"
        case Symbol(text):
            return _SIGNS.get(text, "?")
    return "?"
