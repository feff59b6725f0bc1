"""Small systems of equations in exact arithmetic, where no step loses a digit."""

from decimal import Decimal, localcontext
from fractions import Fraction
from math import lcm
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.basis import Basis
from betahat.explain.numbers.digits import DOUBLE, Figures, Numbers, agrees, to_decimal

MOST_COLUMNS = 8  # a wider matrix is elided, so nobody can redo it by hand
_TYPED = 12  # digits that a person might type
_NOISE = 1e-14


class Inverted(NamedTuple):
    determinant: Fraction
    inverse: Numbers  # all zero if the determinant is


def is_typed(values: Floats) -> bool:
    """Whether all `values` are short decimals, or products of them such as 1.1² = 1.2100000000000002."""
    return all(_short(float(value)) is not None for value in values.flat)


def fractions(values: Floats) -> Numbers:
    """`values` as the decimals that they stand for: 0.1 is one tenth."""
    return _each(Fraction, _decimals(values))


def cross_products(x: Floats, weights: Floats | None) -> Numbers:
    """X' W X of the decimals in `x` (rows, columns), exactly."""
    columns = _decimals(x).T
    with localcontext(prec=1000):
        return _each(Fraction, (columns if weights is None else columns * _decimals(weights)) @ columns.T)


def invert(matrix: Numbers) -> Inverted:
    """Gauss-Jordan elimination on Fractions."""
    size, determinant = len(matrix), Fraction(1)
    work = np.hstack([matrix, fractions(np.eye(size))])
    for column in range(size):
        row = next((row for row in range(column, size) if work[row, column]), None)
        if row is None:
            return Inverted(Fraction(0), matrix * 0)
        if row != column:
            work[[row, column]], determinant = work[[column, row]], -determinant
        determinant *= work[column, column]
        pivot = work[column] / work[column, column]
        work -= np.outer(work[:, column], pivot)
        work[column] = pivot
    return Inverted(determinant, work[:, size:])


def common_denominator(values: Numbers) -> int:
    return lcm(*(value.denominator for value in values.flat))


def gives(redone: Inverted, determinant: Figures, inverse: Figures) -> bool:
    """Whether an inversion rounds to the figures shown."""
    return agrees(redone.determinant, determinant) and agrees(redone.inverse, inverse)


def to_user_columns(basis: Basis) -> Floats:
    """(width, width): the A with beta = A' theta, over the columns that have an estimate."""
    return basis.to_coefficients(np.eye(basis.width))[:, basis.columns]


def in_user_columns(basis: Basis, information: Floats, right: Floats) -> tuple[Numbers, Numbers]:
    """A system in the working columns, as the same system in the user's own.

    It is exact if it is narrow: in doubles, undoing the centring would lose what the centring saved.
    """
    forward = to_user_columns(basis)
    if basis.width > MOST_COLUMNS:
        back = np.linalg.inv(forward)
        return back @ information @ back.T, back @ right
    back = invert(_each(Fraction, forward)).inverse
    return without_noise(back @ _each(Fraction, information) @ back.T), back @ _each(Fraction, right)


def without_noise(gram: Numbers) -> Numbers:
    """Cross-products with a plain 0 where two columns are orthogonal but for rounding."""
    lengths = np.sqrt(gram.diagonal().astype(float))
    return zeroed(gram, np.abs(gram.astype(float)), np.outer(lengths, lengths))


def solution_without_noise(solution: Numbers, gram: Numbers) -> Numbers:
    """Coefficients with a plain 0 for any whose column adds only rounding to the fitted values."""
    parts = np.abs(solution.astype(float)) * np.sqrt(gram.diagonal().astype(float))
    return zeroed(solution, parts, parts.max())


def zeroed(values: Numbers, sizes: Floats, scale: Floats | float) -> Numbers:
    """`values` with a plain 0 wherever the size is mere rounding on this `scale`."""
    noise, plain = sizes < _NOISE * scale, values.copy()
    plain[noise] *= 0
    return plain


def _short(value: float) -> Decimal | None:
    near = to_decimal(value, 15)
    return near if len(near.as_tuple().digits) <= _TYPED or (value.is_integer() and near == value) else None


def _decimals(values: Floats) -> Numbers:
    return np.vectorize(lambda v: _short(float(v)) or to_decimal(v, DOUBLE), otypes=[object])(values)


def _each(kind: type, values: Numbers) -> Numbers:
    return np.vectorize(kind, otypes=[object])(values)
