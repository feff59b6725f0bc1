"""The functions that make factors, and those that turn them back into numbers."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from betahat.arrays import Floats
from betahat.design.formula.operators import MAX_SEQUENCE
from betahat.design.formula.tree import Expr
from betahat.design.formula.values import MISSING, Call, Operand, distinct, look_up, positions
from betahat.errors import DataError, FormulaError, quoted
from betahat.sources.rows import Column, Factor, sort_labels

_NUMBER = re.compile(r"\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\s*")
_MOST_DIGITS = 12  # R adds digits to the labels of `cut` up to here, until they differ


def is_explicit_factor(expr: Expr) -> bool:
    """Whether the formula itself asks for a factor."""
    expr = _unwrapped(expr)
    return expr.calls("factor", "as.factor", "relevel") or (expr.calls("cut") and not _wants_codes(expr))


def reference_of(expr: Expr) -> str | None:
    """The level that `relevel` names. One given by position is already first in the evaluated factor."""
    expr = _unwrapped(expr)
    if expr.calls("factor", "as.factor") and len(expr.operands) == 1:
        return reference_of(expr.operands[0])
    return expr.operands[1].word if expr.calls("relevel") and expr.operands[1].kind == "text" else None


def factor(call: Call) -> Factor:
    """`factor`, `as.factor` and `relevel`."""
    x, given = call.x.factor(), call.get("levels")
    if given is None and call.state is None:
        return x
    levels = call.state if given is None else [level for level in given.labels() if level is not None]
    if len(set(levels)) < len(levels):
        raise FormulaError("formula.repeated_values", call=call.expr.label, name="levels")
    return distinct(Factor(positions(x, levels), _labels(call, levels), "declared"))


def cut(call: Call) -> Column:
    """The interval that each number falls in."""
    x = call.x.numbers()
    breaks = np.sort(call.operands[1].numbers()) if call.state is None else np.array(call.state)
    if len(breaks) < 2 or not (breaks[1:] > breaks[:-1]).all():
        raise FormulaError("formula.repeated_values", call=call.expr.label, name="breaks")
    right, closed = call.flag("right", True), call.flag("include.lowest")
    edges = np.sort(call.operands[1].numbers_like(call.x)) if call.state is None else breaks
    codes = np.searchsorted(edges, x, side="left" if right else "right") - 1
    if closed:
        codes[x == edges[0 if right else -1]] = 0 if right else len(breaks) - 2
    codes[codes == len(breaks) - 1] = MISSING  # NaN sorts last, so it lands here too
    if _wants_codes(call.expr):
        return np.where(codes < 0, np.nan, codes + 1.0)
    intervals = _intervals(breaks, call.whole("dig.lab", 3, 1, 22), right, closed)
    return distinct(Factor(codes, _labels(call, intervals), "declared"))


def even_breaks(call: Call, low: float, high: float) -> list[float]:
    """Breaks for a number of equal intervals, the outer two moved out by a thousandth of the range."""
    count = call.whole("breaks", 2, 2, MAX_SEQUENCE)
    margin = (high - low or abs(low) or 1.0) / 1000
    if low == high:
        return np.linspace(low - margin, high + margin, count + 1).tolist()
    return [low - margin, *np.linspace(low, high, count + 1)[1:-1].tolist(), high + margin]


def as_number(call: Call) -> Floats:
    """A factor's level numbers, the numbers that text spells, or 1 and 0 for true and false."""
    if call.state is not None:
        codes = positions(call.x.factor(), call.state)
        return np.where(codes < 0, np.nan, codes + 1.0)
    if call.x.is_text:
        text = call.x.factor()
        x = look_up(text, [float(t) if _NUMBER.fullmatch(t) else np.nan for t in text.labels], np.nan)
    else:
        x = call.x.numbers()
    return np.trunc(x) if call.expr.word == "as.integer" else x


def levels_seen(x: Operand, keep_unused: bool) -> dict[str, bool]:
    """The labels in this run of rows, and whether each counts as a level."""
    value = x.factor()
    inner = _unwrapped(x.expr)
    keep_unused &= value.order == "declared" and not (inner.calls("factor") and len(inner.operands) == 1)
    used = np.bincount(value.codes[value.codes >= 0], minlength=len(value.labels)) > 0
    return {label: keep_unused or bool(seen) for label, seen in zip(value.labels, used, strict=True)}


def settle_levels(call: Call, labels: Sequence[str]) -> list[str] | None:
    """The levels that `call` works with, from those in the data; None if they are read as numbers."""
    order = call.x.factor().order
    levels = sort_labels(labels, order)
    reference = reference_of(call.x.expr)
    if reference is not None:
        if reference not in levels:
            raise DataError("formula.no_level", call=call.x.expr.label, name=reference, known=quoted(levels))
        levels.insert(0, levels.pop(levels.index(reference)))
    if call.expr.word == "relevel":
        levels.insert(0, levels.pop(_reference_position(call, levels)))
    elif call.expr.word != "factor" and order == "text" and not is_explicit_factor(call.x.expr):
        words = [level for level in levels if not _NUMBER.fullmatch(level)]
        if not words:
            return None
        if any(re.match(r"\s*[-+]?[0-9][0-9.,]*\s*$", level) for level in levels):
            raise DataError("formula.mixed_text", call=call.expr.label, values=quoted(words))
    return levels


def _reference_position(call: Call, levels: list[str]) -> int:
    position = call.number("ref")
    if position not in range(1, len(levels) + 1):
        raise DataError("formula.bad_position", call=call.expr.label, known=quoted(levels))
    return int(position) - 1


def _labels(call: Call, levels: Sequence[str]) -> tuple[str, ...]:
    """The names that `labels=` gives to `levels`."""
    given = call.get("labels")
    if given is None:
        return tuple(levels)
    labels = tuple(label for label in given.labels() if label is not None)
    if len(labels) == 1 < len(levels) and call.expr.word == "factor":
        return tuple(f"{labels[0]}{number}" for number in range(1, len(levels) + 1))
    if len(labels) != len(levels):
        raise DataError("formula.label_count", call=call.expr.label, given=len(labels), levels=quoted(levels))
    return labels


def _intervals(breaks: Floats, digits: int, right: bool, closed: bool) -> list[str]:
    for precision in range(digits, max(digits, _MOST_DIGITS) + 1):
        ends = [f"{end:z.{precision}g}".replace("inf", "Inf") for end in breaks]
        if len(set(ends)) == len(ends):
            break
    else:
        return [f"Range_{number}" for number in range(1, len(breaks))]
    if (ends[0], ends[-1]) == ("-Inf", "Inf"):
        ends[-1] = " Inf"  # R pads the two to one width
    labels = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in pairwise(ends)]
    if closed:
        end = 0 if right else -1
        labels[end] = f"[{labels[end][1:-1]}]"
    return labels


def _wants_codes(expr: Expr) -> bool:
    labels = expr.argument("labels")
    return labels is not None and labels.kind == "logical" and labels.value == 0


def _unwrapped(expr: Expr) -> Expr:
    while expr.kind == "group" or expr.calls("I"):
        expr = expr.operands[0]
    return expr
