"""The value of an expression on a run of rows."""

from collections.abc import Callable, Sequence

import numpy as np

from betahat.arrays import Mask
from betahat.design.formula import factors, operators, transforms
from betahat.design.formula.functions import FUNCTIONS, ifelse_invalid
from betahat.design.formula.signatures import AGGREGATES, CASTS
from betahat.design.formula.tree import Expr
from betahat.design.formula.values import INVALID, Call, Learned, Matrix, Operand, Value, gaps
from betahat.errors import FormulaError
from betahat.sources.rows import Factor, Rows

_FUNCTIONS: dict[str, Callable[[Call], Value]] = {
    **FUNCTIONS,
    **dict.fromkeys(("factor", "as.factor", "relevel"), factors.factor),
    **dict.fromkeys(CASTS, factors.as_number),
    "cut": factors.cut,
    "scale": transforms.scale,
    "poly": transforms.poly,
}


def evaluate(expr: Expr, rows: Rows, learned: Learned) -> Value:
    """One value per row. A bare column comes as it is.

    Missing is NaN, or code -1. Where a function has no answer for input that is there (the log of
    a negative, a level that was not learned) the value is infinite, or the code is -2.
    """
    if expr.kind == "column":
        return rows.columns[expr.word]
    with np.errstate(all="ignore"):
        result = _operand(expr, rows, learned)
        if not expr.rowwise:  # a constant offset
            if len(result.numbers()) != 1:
                raise FormulaError("formula.recycled", term=expr.label)
            return np.full(rows.size, np.nan_to_num(result.numbers()[0], nan=np.inf, posinf=np.inf))
    _, value, invalid = result
    if invalid is None:
        return value
    if isinstance(value, Factor):
        return Factor(np.where(invalid, INVALID, value.codes), value.labels, value.order)
    if isinstance(value, Matrix):
        return Matrix(np.where(invalid, np.inf, value.values), value.suffixes)
    return np.where(invalid, np.inf, value)


def prepare(expr: Expr, rows: Rows, learned: Learned) -> Call:
    """A call with its arguments evaluated."""
    return Call(expr, [_operand(part, rows, learned) for part in expr.operands], learned.get(expr.label))


def _operand(expr: Expr, rows: Rows, learned: Learned) -> Operand:
    if not expr.operands:
        return Operand(expr, _leaf(expr, rows))
    if expr.calls(*AGGREGATES):  # frozen at the fit
        return Operand(expr, np.array(learned[expr.label], dtype=float, ndmin=1))
    call = prepare(expr, rows, learned)
    if expr.kind == "group" or expr.calls("I"):
        return call.x
    if expr.kind == "prefix":
        return Operand(expr, operators.prefix(expr.word, call.x), call.x.invalid)
    if expr.kind == "chain":
        left = call.x
        for operator, right in zip(expr.keys, call.operands[1:], strict=True):
            value = operators.infix(operator, left, right)
            invalid = _unexplained(value, (left,) if operator == "%in%" else (left, right))
            left = Operand(left.expr if left.expr.rowwise else right.expr, value, invalid)
        return left._replace(expr=expr)
    value = _FUNCTIONS[expr.word](call)
    if expr.word == "ifelse":
        return Operand(expr, value, ifelse_invalid(call))
    if expr.word == "cut" or "levels" in expr.keys:  # as in R, what they leave out is missing
        return Operand(expr, value, call.x.invalid)
    return Operand(expr, value, None if expr.word in ("c", "seq") else _unexplained(value, call.operands))


def _leaf(expr: Expr, rows: Rows) -> Value:
    if expr.kind == "column":
        return rows.columns[expr.word]
    if expr.kind == "text":
        return Factor(np.zeros(1, np.int8), (expr.word,))
    number = np.array([expr.value])
    return Factor.logical(number == 1, np.isnan(number)) if expr.kind == "logical" else number


def _unexplained(value: Value, inputs: Sequence[Operand]) -> Mask | None:
    """The gaps in `value` that no missing input accounts for."""
    invalid = gaps(value)
    if not invalid.any():
        return None
    for _, given, made in inputs:
        invalid = invalid & (~gaps(given) if made is None else ~gaps(given) | made)
    return invalid if invalid.any() else None
