"""Fitted values and residuals of the listed rows, rounded so that they add up by hand."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from betahat.engine.fit import Fit
from betahat.explain.numbers import exact
from betahat.explain.numbers.digits import MOST, USUAL, WHOLE, Figures, Numbers, agrees, fewest, to_decimal
from betahat.explain.numbers.rows import MOST_SUMMED, FirstRows

_EXTRA_DECIMALS = 6
_FINEST = Fraction(1, 10**8)  # of the outcome: a smaller residual is not worth more decimals


@dataclass(frozen=True)
class Residuals:
    """`observed`, `fitted` and `residuals` are Fractions, already rounded to the same decimals."""

    observed: Numbers
    fitted: Numbers
    residuals: Numbers
    add_up: bool  # whether these are all the rows, and their squares give the sum of squares shown
    operand_digits: int  # that the estimates and the rows need to give `fitted`


def residuals(fit: Fit, rows: FirstRows, estimates: Numbers) -> Residuals:
    """`estimates` are those of the columns that have one, as floats or Fractions."""
    beta = estimates if estimates.dtype == object else exact.fractions(estimates)
    x, y = exact.fractions(rows.x[:, fit.basis.columns]), exact.fractions(rows.y)
    offset = y * 0 if rows.offset is None else exact.fractions(rows.offset)
    weights = 1 if rows.weights is None else exact.fractions(rows.weights)
    fitted = x @ beta + offset
    size = max(np.abs(y - fitted).max(), np.abs(y).max() * _FINEST)
    magnitude = to_decimal(size, 1).adjusted()
    least = max(USUAL - 2 - magnitude, min(0, WHOLE - magnitude))

    def adds_up(decimals: int) -> bool:
        squares = (weights * (_to(y, decimals) - _to(fitted, decimals)) ** 2).sum()
        return rows.complete and agrees(float(squares), Figures(np.array(fit.deviance)))

    decimals = next(filter(adds_up, range(least, least + _EXTRA_DECIMALS)), least)
    observed, shown = _to(y, decimals), _to(fitted, decimals)

    def gives_fitted(digits: int) -> bool:
        rows_x, rows_offset, coefficients = (Figures(part, digits).shown for part in (x, offset, beta))
        return bool((_to(rows_x @ coefficients + rows_offset, decimals) == shown).all())

    digits = fewest(gives_fitted, USUAL, MOST) if len(beta) <= MOST_SUMMED else USUAL
    return Residuals(observed, shown, observed - shown, adds_up(decimals), digits)


def _to(values: Numbers, decimals: int) -> Numbers:
    return np.array([round(value, decimals) for value in values], object)
