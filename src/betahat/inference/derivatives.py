"""Exact derivatives of a formula's expressions, by the chain rule. They hold in any units."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from betahat.arrays import Floats
from betahat.design.formula import Expr, Learned, Matrix
from betahat.design.formula.evaluation import prepare
from betahat.design.formula.operators import infix
from betahat.design.formula.transforms import degree_of, poly
from betahat.design.formula.values import Call
from betahat.sources.rows import Rows

_RATES: dict[str, Callable[[Floats], Floats]] = {
    "log2": lambda x: 1 / (x * math.log(2)),
    "log10": lambda x: 1 / (x * math.log(10)),
    "log1p": lambda x: 1 / (1 + x),
    "exp": np.exp,
    "expm1": np.exp,
    "sqrt": lambda x: 0.5 / np.sqrt(x),
    "abs": np.sign,
    "sin": np.cos,
    "cos": lambda x: -np.sin(x),
    "tan": lambda x: np.cos(x) ** -2,
    "asin": lambda x: (1 - x * x) ** -0.5,
    "acos": lambda x: -((1 - x * x) ** -0.5),
    "atan": lambda x: 1 / (1 + x * x),
    "sinh": np.cosh,
    "cosh": np.sinh,
    "tanh": lambda x: np.cosh(x) ** -2,
    "asinh": lambda x: (x * x + 1) ** -0.5,
    "acosh": lambda x: (x * x - 1) ** -0.5,
    "atanh": lambda x: 1 / (1 - x * x),
}
_TRANSPARENT = ("I", "offset", "as.numeric", "as.double")
_SMOOTH = (*_RATES, "log", "scale", "poly", "pmin", "pmax", "ifelse")
# The partial derivatives of "a operator b", by a and by b.
_PARTIALS: dict[str, tuple[Callable[[Floats, Floats], Floats | float], ...]] = {
    "+": (lambda a, b: 1.0, lambda a, b: 1.0),
    "-": (lambda a, b: 1.0, lambda a, b: -1.0),
    "*": (lambda a, b: b, lambda a, b: a),
    "/": (lambda a, b: 1 / b, lambda a, b: -a / b / b),
    "^": (lambda a, b: b * a ** (b - 1), lambda a, b: a**b * np.log(a)),
    "%%": (lambda a, b: 1.0, lambda a, b: -np.floor_divide(a, b)),
}


@dataclass(frozen=True)
class Differentiator:
    """Derivatives by `target`, a column or a whole expression, on some rows. Callers silence NumPy."""

    target: Expr
    rows: Rows
    learned: Learned

    def of(self, expr: Expr) -> Floats | None:
        """(rows,), or (columns, rows) for poly. None if `expr` moves only in steps, or never."""
        if expr == self.target:
            return np.ones(self.rows.size)
        if not (self.target.name and expr.rowwise and self.target.name in expr.columns):
            return None
        if expr.kind == "group" or expr.calls(*_TRANSPARENT):
            return self.of(expr.operands[0])
        if expr.kind == "prefix":
            inner = None if expr.word == "!" else self.of(expr.operands[0])
            return -inner if inner is not None and expr.word == "-" else inner
        if expr.kind != "chain" and not expr.calls(*_SMOOTH):
            return None
        inners = [self.of(operand) for operand in expr.operands]
        if all(inner is None for inner in inners):
            return None
        call = prepare(expr, self.rows, self.learned)
        return _chain(call, inners) if expr.kind == "chain" else _function(call, inners)


def _chain(call: Call, inners: list[Floats | None]) -> Floats | None:
    left, rate = call.x, inners[0]
    for operator, right, inner in zip(call.expr.keys, call.operands[1:], inners[1:], strict=True):
        parts = [
            partial(left.numbers(), right.numbers()) * moved
            for partial, moved in zip(_PARTIALS.get(operator, ()), (rate, inner), strict=False)
            if moved is not None
        ]
        rate = reduce(np.add, parts) if parts else None
        left = (left if left.expr.rowwise else right)._replace(value=infix(operator, left, right))
    return rate


def _function(call: Call, inners: list[Floats | None]) -> Floats | None:
    word, rates = call.expr.word, [np.zeros(1) if inner is None else inner for inner in inners]
    if word == "ifelse":
        if (inners[1] is None and inners[2] is None) or any(o.is_text for o in call.operands):
            return None
        return np.where(call.x.numbers() != 0, rates[1], rates[2])
    if word in ("pmin", "pmax"):
        return _extreme(call, rates)
    x = call.x.numbers()
    if word == "log":
        return rates[0] / (x * math.log(call.number("base", math.e)))
    if word == "scale":
        return rates[0] / call.state["scale"]
    return rates[0] * (_polynomials(call, x) if word == "poly" else _RATES[word](x))


def _extreme(call: Call, rates: list[Floats]) -> Floats:
    """At a kink, the mean of the slopes that meet there."""
    values = [o.numbers() for o, key in zip(call.operands, call.expr.keys, strict=True) if key != "na.rm"]
    best = reduce(np.fmin if call.expr.word == "pmin" else np.fmax, values)
    chosen = [value == best for value in values]
    total = reduce(np.add, (np.where(wins, rate, 0.0) for wins, rate in zip(chosen, rates, strict=False)))
    return total / sum(chosen)


def _polynomials(call: Call, x: Floats) -> Floats:
    """Orthogonal ones by differentiating their three-term recurrence."""
    if call.flag("raw"):
        return np.array([k * x ** (k - 1) for k in range(1, degree_of(call) + 1)])
    state, value = call.state, poly(call)
    unit, u = state["rows"] ** -0.5, (x - state["center"]) / state["scale"]
    values = [unit, *(value.values if isinstance(value, Matrix) else ())]
    rates, norms = np.zeros((len(state["norms"]) + 1, len(x))), state["norms"]
    for k, shift in enumerate(state["shifts"]):
        earlier = norms[k - 1] * rates[k - 1] if k else 0.0
        rates[k + 1] = (values[k] + (u - shift) * rates[k] - earlier) / norms[k]
    return rates[1:] / state["scale"]
