"""What expressions evaluate to, and the conversions between those kinds."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from betahat.arrays import Floats, Integers, Mask
from betahat.design.formula.tree import Expr
from betahat.errors import DataError, FormulaError
from betahat.sources.columns import check_identifiers, label_of
from betahat.sources.rows import Column, Factor, clock_of

MISSING, INVALID = -1, -2  # a factor's codes for them

TICKS = {"dates": timedelta(days=1), "times": timedelta(seconds=1)}

_COUNTED_SPAN = 1 << 16  # whole numbers within such a span are tallied rather than sorted


@dataclass(frozen=True, slots=True)
class Matrix:
    """A variable of several columns."""

    values: Floats  # (columns, rows)
    suffixes: tuple[str, ...]  # what each column's name adds to the variable's label


Value: TypeAlias = Column | Matrix
Learned: TypeAlias = dict[str, Any]  # JSON data, by the label of the transform that learned it


class Operand(NamedTuple):
    """An evaluated expression. A constant has its own length, usually one.

    Missing and invalid entries are both gaps in `value`, as in R; `invalid` marks those that a
    function made from input that was there.
    """

    expr: Expr
    value: Value
    invalid: Mask | None = None

    def column(self) -> Column:
        """The value, which must be one column."""
        if isinstance(self.value, Matrix):
            raise FormulaError("formula.several_columns", term=self.expr.label)
        return self.value

    def numbers(self) -> Floats:
        """The value in float64, true and false as 1 and 0."""
        value = self.column()
        if not isinstance(value, Factor):
            return value.astype(np.float64, copy=False)
        if value.order != "logical":
            raise DataError("formula.not_numbers", term=self.expr.label)
        return look_up(value, [0.0, 1.0], np.nan)

    def numbers_like(self, other: "Operand") -> Floats:
        """`numbers`, with a constant rounded as `other` is: a float32 0.1 is not above 0.1."""
        numbers, like = self.numbers(), other.value
        if self.expr.rowwise or not isinstance(like, np.ndarray) or like.dtype.kind != "f":
            return numbers
        return numbers.astype(like.dtype, copy=False).astype(np.float64, copy=False)

    def factor(self) -> Factor:
        """The value as labels."""
        value = self.column()
        if isinstance(value, Factor):
            return value
        check_identifiers(value, self.expr.label)
        return _number_factor(value)

    @property
    def clock(self) -> str | None:
        """Whether the value is a column of dates, or of times."""
        return clock_of(self.value) if isinstance(self.value, np.ndarray) else None

    def labels(self) -> list[str | None]:
        """A constant's entries as text, None where missing."""
        factor = self.factor()
        return [factor.labels[code] if code >= 0 else None for code in factor.codes]

    @property
    def is_text(self) -> bool:
        """Whether the value is labels other than true and false."""
        return isinstance(self.value, Factor) and self.value.order != "logical"


@dataclass(frozen=True, slots=True)
class Call:
    """A call with its arguments evaluated."""

    expr: Expr
    operands: Sequence[Operand]
    state: Any = None  # what it learned

    @property
    def x(self) -> Operand:
        """The first argument."""
        return self.operands[0]

    def get(self, parameter: str) -> Operand | None:
        """The argument for `parameter`, if it is given."""
        return self.operands[self.expr.keys.index(parameter)] if parameter in self.expr.keys else None

    def number(self, parameter: str, default: float = np.nan) -> float:
        """An option that is one finite number."""
        given = self.get(parameter)
        if given is None:
            return default
        if given.is_text or len(given.numbers()) != 1 or not np.isfinite(given.numbers()[0]):
            raise FormulaError("formula.one_value", call=self.expr.label, name=parameter)
        return float(given.numbers()[0])

    def whole(self, parameter: str, default: int, low: int, high: int) -> int:
        """An option that is a whole number from `low` to `high`."""
        value = float(self.number(parameter, default))
        if not (value.is_integer() and low <= value <= high):
            raise FormulaError("formula.whole", call=self.expr.label, name=parameter, low=low, high=high)
        return int(value)

    def flag(self, parameter: str, default: bool = False) -> bool:
        """An option that is true or false."""
        return bool(self.number(parameter, default))


def gaps(value: Value) -> Mask:
    """The rows that have no value."""
    if isinstance(value, Factor):
        return value.codes < 0
    return np.isnan(value.values[0]) if isinstance(value, Matrix) else np.isnan(value)


def look_up(factor: Factor, by_label: Sequence[Any], missing: Any) -> Any:
    """Each row's entry of `by_label`, and `missing` where it has no label."""
    return np.array([*by_label, missing]).take(factor.codes)  # code -1 takes the last


def positions(factor: Factor, levels: Sequence[str | None]) -> Integers:
    """Where each row's label stands in `levels`, or -1. Accents match however they are stored."""
    index = {_composed(level): position for position, level in enumerate(levels) if level is not None}
    return look_up(factor, [index.get(_composed(label), MISSING) for label in factor.labels], MISSING)


def distinct(factor: Factor) -> Factor:
    """`factor` with its repeated labels merged."""
    labels = tuple(dict.fromkeys(factor.labels))
    if len(labels) == len(factor.labels):
        return factor
    return Factor(positions(factor, labels), labels, factor.order)


def _composed(label: str) -> str:
    return unicodedata.normalize("NFC", label)


def _number_factor(numbers: Any) -> Factor:
    missing = np.isnan(numbers) if numbers.dtype.kind == "f" else None
    if missing is not None and missing.any():
        present = _number_factor(numbers[~missing])
        codes = np.full(len(numbers), MISSING)
        codes[~missing] = present.codes
        return Factor(codes, present.labels, present.order)
    levels, codes = _tally(numbers) or np.unique(numbers, return_inverse=True)
    if clock := clock_of(numbers):  # written year first, they sort as text
        return distinct(Factor(codes, tuple(_moment(float(level), TICKS[clock]) for level in levels)))
    # Through its own shortest digits, a float32 0.1 is labelled 0.1.
    read = float if numbers.dtype.kind == "f" else int
    return distinct(Factor(codes, tuple(label_of(read(str(level))) for level in levels), "number"))


def _moment(ticks: float, tick: timedelta) -> str:
    try:
        return label_of(datetime(1970, 1, 1) + ticks * tick)
    except OverflowError:
        return label_of(ticks)


def _tally(numbers: Any) -> tuple[Any, Any] | None:
    """The distinct values and each row's code, if they are whole numbers close together."""
    if not len(numbers):
        return None
    low, high = float(numbers.min()), float(numbers.max())
    if not (high - low < _COUNTED_SPAN and abs(low) < 2**31 - _COUNTED_SPAN):
        return None
    whole = numbers.astype(np.intp)
    if numbers.dtype.kind == "f" and not np.array_equal(whole, numbers):
        return None
    whole -= int(low)
    used = np.bincount(whole) > 0
    return np.flatnonzero(used) + int(low), whole if used.all() else (np.cumsum(used) - 1).take(whole)
