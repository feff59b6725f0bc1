"""The functions that need only the row at hand."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from betahat.arrays import Floats, Integers, Mask
from betahat.design.formula.operators import MAX_SEQUENCE, check_lengths, sequence
from betahat.design.formula.signatures import DOTS, MATHS
from betahat.design.formula.values import MISSING, Call, Operand, Value, distinct, gaps, look_up
from betahat.errors import FormulaError
from betahat.sources.rows import Column, Factor


def _maths(call: Call) -> Floats:
    return getattr(np, call.expr.word.replace("ceiling", "ceil"))(call.x.numbers())


def _log(call: Call) -> Floats:
    x, base = call.x.numbers(), call.number("base", np.e)
    exact = {np.e: np.log, 2.0: np.log2, 10.0: np.log10}
    return exact[base](x) if base in exact else np.log(x) / np.log(base)


def _round(call: Call) -> Floats:
    """The nearer of the two neighbours as doubles, the even one on a tie: see R's help on `round`."""
    x, digits = call.x.numbers(), call.whole("digits", 0, -300, 300)
    if digits == 0:
        return np.rint(x)
    unit = 10.0**digits
    scaled = x * unit
    floor = np.floor(scaled)
    down, up = floor / unit, np.ceil(scaled) / unit
    nearer = np.where((x - down < up - x) | ((x - down == up - x) & (floor % 2 == 0)), down, up)
    return np.where(abs(scaled) < 1e15, nearer, x)


def _extreme(call: Call) -> Floats:
    operands = call.operands[: call.expr.keys.count(DOTS)]
    check_lengths(*operands)
    least, most = (np.fmin, np.fmax) if call.flag("na.rm") else (np.minimum, np.maximum)
    return reduce(least if call.expr.word == "pmin" else most, (operand.numbers() for operand in operands))


def _ifelse(call: Call) -> Column:
    check_lengths(*call.operands)
    test, yes, no = call.operands
    chosen, unknown = test.numbers() != 0, gaps(test.value)
    if not (yes.is_text or no.is_text):
        values = np.where(unknown, np.nan, np.where(chosen, yes.numbers(), no.numbers()))
        if isinstance(yes.value, Factor) and isinstance(no.value, Factor):
            return Factor.logical(values == 1, np.isnan(values))
        return values
    labels, (first, second) = _pool([yes, no])
    return distinct(Factor(np.where(unknown, MISSING, np.where(chosen, first, second)), labels))


def ifelse_invalid(call: Call) -> Mask:
    """The rows whose test, or the branch that it chose, is invalid."""
    test, yes, no = (np.False_ if operand.invalid is None else operand.invalid for operand in call.operands)
    return test | (np.where(call.x.numbers() != 0, yes, no) & ~gaps(call.x.value))


def _combine(call: Call) -> Column:
    if any(operand.is_text for operand in call.operands):
        labels, codes = _pool(list(call.operands))
        return distinct(Factor(np.concatenate(codes), labels))
    values = np.concatenate([operand.numbers() for operand in call.operands])
    if all(isinstance(operand.value, Factor) for operand in call.operands):
        return Factor.logical(values == 1, np.isnan(values))
    return values


def _pool(operands: list[Operand]) -> tuple[tuple[str, ...], list[Integers]]:
    """The labels of all `operands`, and each one's codes among them."""
    labels: list[str] = []
    codes = []
    for factor in (operand.factor() for operand in operands):
        codes.append(look_up(factor, range(len(labels), len(labels) + len(factor.labels)), MISSING))
        labels.extend(factor.labels)
    return tuple(labels), codes


def _seq(call: Call) -> Floats:
    start, stop = call.number("from"), call.number("to")
    if call.get("length.out") is None:
        return sequence(start, stop, call.number("by", 1.0 if stop >= start else -1.0), call.expr.label)
    if call.get("by") is not None:
        raise FormulaError("formula.bad_sequence", term=call.expr.label, limit=MAX_SEQUENCE)
    return np.linspace(start, stop, call.whole("length.out", 1, 1, MAX_SEQUENCE))


FUNCTIONS: dict[str, Callable[[Call], Value]] = {
    **dict.fromkeys(MATHS, _maths),
    "log": _log,
    "round": _round,
    "pmin": _extreme,
    "pmax": _extreme,
    "ifelse": _ifelse,
    "is.na": lambda call: Factor.logical(gaps(call.x.value)),
    "offset": lambda call: call.x.numbers(),
    "c": _combine,
    "seq": _seq,
}
