"""Arithmetic, comparisons and R's three-valued logic."""

import math
from collections.abc import Callable
from datetime import UTC, datetime

import numpy as np

from betahat.arrays import Floats
from betahat.design.formula.values import TICKS, Operand, Value, gaps, look_up, positions
from betahat.errors import DataError, FormulaError
from betahat.sources.rows import Factor

MAX_SEQUENCE = 10_000

_COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def power(base: Floats, exponent: Floats) -> Floats:
    """`base` to the `exponent`."""
    return base * base if exponent.shape == (1,) and exponent[0] == 2 else np.power(base, exponent)


_ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}


def prefix(operator: str, operand: Operand) -> Value:
    """The result of a sign or a negation."""
    x = operand.numbers()
    if operator == "!":
        return Factor.logical(x == 0, np.isnan(x))
    return -x if operator == "-" else x


def infix(operator: str, left: Operand, right: Operand) -> Value:
    """The result of an operator between two operands."""
    if left.clock and right.clock and left.clock != right.clock:
        raise DataError("columns.mixed_clocks", left=left.expr.label, right=right.expr.label)
    if operator in _COMPARISONS or operator == "%in%":
        left, right = _on_clock(left, right), _on_clock(right, left)
    if operator == "%in%":
        return _member(left, right)
    if operator == ":":
        return _range(left, right)
    check_lengths(left, right)
    if operator in _COMPARISONS:
        return _compare(operator, left, right)
    a, b = left.numbers(), right.numbers()
    if operator in _ARITHMETIC:
        return _ARITHMETIC[operator](a, b)
    # One side can settle the result even though the other is missing.
    settled = (a == 0) | (b == 0) if operator == "&" else (abs(a) > 0) | (abs(b) > 0)
    return Factor.logical(~settled if operator == "&" else settled, (np.isnan(a) | np.isnan(b)) & ~settled)


def check_lengths(*operands: Operand) -> None:
    """Refuse a list of constants where R would recycle it along the rows."""
    lists = [o for o in operands if not o.expr.rowwise and len(o.column()) != 1]
    if lists and (any(o.expr.rowwise for o in operands) or len({len(o.column()) for o in lists}) > 1):
        raise FormulaError("formula.recycled", term=lists[0].expr.label)


def sequence(start: float, stop: float, step: float, label: str) -> Floats:
    """From `start` by `step`, as far as `stop`."""
    steps = (stop - start) / step if step else math.nan
    if not 0 <= steps < MAX_SEQUENCE:
        raise FormulaError("formula.bad_sequence", term=label, limit=MAX_SEQUENCE)
    values = start + step * np.arange(int(steps + 1e-10) + 1.0)
    return np.minimum(values, stop) if step > 0 else np.maximum(values, stop)


def _on_clock(operand: Operand, other: Operand) -> Operand:
    """Text that is compared with dates or times, as numbers in their unit."""
    if not (other.clock and operand.is_text):
        return operand
    text, seconds = operand.factor(), []
    for label in text.labels:
        try:
            moment = datetime.fromisoformat(label)
        except ValueError:
            raise DataError("columns.not_a_date", name=other.expr.label, value=label) from None
        seconds.append(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    return operand._replace(value=look_up(text, seconds, np.nan) / TICKS[other.clock].total_seconds())


def _range(left: Operand, right: Operand) -> Floats:
    label = f"{left.expr.label}:{right.expr.label}"
    if any(end.expr.rowwise or len(end.numbers()) != 1 for end in (left, right)):
        raise FormulaError("formula.bad_range", term=label)
    start, stop = float(left.numbers()[0]), float(right.numbers()[0])
    return sequence(start, stop, 1.0 if stop >= start else -1.0, label)


def _member(left: Operand, right: Operand) -> Factor:
    if right.expr.rowwise:
        raise FormulaError("formula.not_constant", call="%in%", value=right.expr.label)
    if left.is_text or right.is_text:
        found = positions(left.factor(), right.labels()) >= 0
    else:
        found = np.isin(left.numbers(), right.numbers_like(left))
    # As in R, a missing value is simply not in the list, unless the list holds NA.
    if gaps(right.value).any():
        found |= gaps(left.value)
    return Factor.logical(found, left.invalid)


def _compare(operator: str, left: Operand, right: Operand) -> Factor:
    missing = gaps(left.column()) | gaps(right.column())
    if not (left.is_text or right.is_text):
        return Factor.logical(
            _COMPARISONS[operator](left.numbers_like(right), right.numbers_like(left)), missing
        )
    a, b = left.factor(), right.factor()
    levels = a.labels + b.labels
    if operator not in ("==", "!="):
        ordered = a if a.order == "declared" else b
        if ordered.order != "declared" or not set(levels) <= set(ordered.labels):
            raise DataError("formula.unordered", left=left.expr.label, right=right.expr.label)
        levels = ordered.labels
    return Factor.logical(_COMPARISONS[operator](positions(a, levels), positions(b, levels)), missing)
