"""How many digits to show, so that a step redone from the digits shown gives the result shown."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[Any]  # of floats, or of Fractions
Value: TypeAlias = float | Fraction | Decimal

USUAL = 6  # significant digits of a figure that later steps use
FINAL = 4  # and of one that they do not
DOUBLE = 17  # these tell any two doubles apart
MOST = 80
WHOLE = 10  # a whole part of up to this many digits is never cut


@dataclass(frozen=True)
class Figures:
    """Numbers, and the significant digits to which they are shown."""

    values: Numbers
    digits: int = USUAL

    @property
    def shown(self) -> Numbers:
        return rounded(self.values, self.digits)


def to_decimal(value: Value, digits: int) -> Decimal:
    """A finite `value` to `digits` significant digits, without trailing zeros."""
    if not isinstance(value, Fraction | Decimal):
        value = Decimal(repr(float(value)))
    top, bottom = (value.numerator, value.denominator) if isinstance(value, Fraction) else (value, 1)
    context = Context(prec=digits, rounding=ROUND_HALF_UP)
    if digits < (whole := context.divide(top, bottom).adjusted() + 1) <= WHOLE:
        context.prec = whole
    return context.divide(top, bottom).normalize(context)


def rounded(values: Any, digits: int) -> Numbers:
    """`values` as a reader sees them. Fractions stay Fractions."""

    def one(value: Any) -> Any:
        if isinstance(value, Fraction):
            return Fraction(to_decimal(value, digits))
        return float(to_decimal(value, digits)) if math.isfinite(value) else value

    array = np.asarray(values)
    kind = object if array.dtype == object else float
    return np.array([one(value) for value in array.flat], kind).reshape(array.shape)


def agrees(redone: Any, result: Figures) -> bool:
    """Whether `redone` rounds to `result`. A zero has no digits of its own, so it goes by its neighbours'."""
    shown = result.shown.ravel()
    negligible = min((abs(value) for value in shown if abs(value) > 0), default=1) / 10**result.digits
    return all(
        ours == theirs or theirs != theirs or (theirs == 0 and abs(ours) < negligible)
        for ours, theirs in zip(rounded(redone, result.digits).flat, shown, strict=True)
    )


def fewest(suffice: Callable[[int], bool], least: int = USUAL, most: int = DOUBLE) -> int:
    """The fewest digits from `least` up that suffice, or else `most`."""
    with np.errstate(all="ignore"):
        return next(filter(suffice, range(least, most)), most)


def needed(redo: Callable[..., Any], result: Figures, *operands: Any, least: int = USUAL) -> int:
    """The digits that the `operands` need for `redo` to give `result` from them."""
    most = MOST if result.values.dtype == object else DOUBLE
    return fewest(lambda d: agrees(redo(*(rounded(x, d) for x in operands)), result), least, most)
