"""Tests of a linear model's residuals for unequal variance and for non-normality.

A weighted model assumes that its residuals are alike once each is multiplied by the root of its weight,
so those are the ones tested.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.design.gram import Gram, gram
from betahat.engine import algebra
from betahat.engine.fit import Fit
from betahat.errors import ModelError
from betahat.inference.result import Spoken
from betahat.inference.shapiro import shapiro_wilk
from betahat.inference.tails import chi_squared_tail

SHAPIRO_ROWS = 5000

_FEWEST_DF = 2


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BreuschPagan(Spoken):
    """Koenker's (1981) studentised form of the test, as lmtest::bptest."""

    statistic: float
    df: int
    p_value: float
    spread: float  # the standard deviation of the fitted variances, as a share of their mean


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Normality(Spoken):
    """`method` is "shapiro_wilk" up to `SHAPIRO_ROWS` rows, and "jarque_bera" beyond."""

    statistic: float
    p_value: float
    method: str
    skewness: float
    excess_kurtosis: float


def has_residuals(fit: Fit) -> bool:
    """Whether the residuals are more than rounding, and free to take more than one shape."""
    exact = any(notice.code == "perfect_fit" for notice in fit.notices)
    return fit.df_residual >= _FEWEST_DF and fit.deviance > 0 and not exact


def unit_residuals(fit: Fit, test: str) -> Callable[[Block], Floats]:
    """Gives weighted residuals of mean square one, for blocks of `Fit.design`. `test` is who asks."""
    if not fit.family.is_linear:
        raise ModelError(
            "diagnosis.needs_linear", test=test, family=fit.family.name, link=fit.family.link.name
        )
    if not has_residuals(fit):
        raise ModelError("diagnosis.no_residuals", test=test)
    theta, scale = fit.theta, sqrt(fit.totals.rows / fit.deviance)

    def of_block(block: Block) -> Floats:
        residuals = block.y - block.eta(theta)
        residuals *= scale if block.weights is None else scale * np.sqrt(block.weights)
        return residuals

    return of_block


def breusch_pagan(fit: Fit) -> BreuschPagan:
    """The rows times the R² of the squared residuals on the model's columns and a constant."""
    of_block, rows = unit_residuals(fit, "breusch_pagan()"), fit.totals.rows
    weighted, intercept = fit.schema.outcome.weights is not None, fit.schema.formula.intercept

    def task(block: Block) -> tuple[float, Floats, Floats | None, Gram | None]:
        excess = of_block(block) ** 2 - 1
        sums = None if intercept else block.transpose_dot(np.ones(block.size))
        return (
            np.dot(excess, excess),
            block.transpose_dot(excess),
            sums,
            gram(block, None) if weighted else None,
        )

    total, products, sums, plain = fit.design.reduce(task)
    inverse = fit.covariance if plain is None else algebra.inverse(algebra.forced_cholesky(plain.matrix()))
    explained, df = float(products @ inverse @ products), fit.rank - 1
    if sums is not None and (left := rows - sums @ inverse @ sums) > 1e-9 * rows:
        explained, df = explained + float((sums @ inverse @ products) ** 2 / left), df + 1
    if df < 1:
        raise ModelError("diagnosis.needs_predictor")
    # Residuals all of one size leave nothing to explain but rounding.
    statistic = float(rows * explained / total) if total > 1e-20 * rows else 0.0
    p_value, spread = float(chi_squared_tail(statistic, df)), sqrt(max(explained, 0) / rows)
    return BreuschPagan(statistic=statistic, df=df, p_value=p_value, spread=spread)


def normality(fit: Fit) -> Normality:
    """Royston's (1995) Shapiro-Wilk test as in R, and past its limit Jarque and Bera's (1987)."""
    of_block, rows = unit_residuals(fit, "normality()"), fit.totals.rows
    few = rows <= SHAPIRO_ROWS

    def task(block: Block) -> tuple[Floats, list[Floats]]:
        residuals = of_block(block)
        squares = residuals * residuals
        powers = [residuals.sum(), squares.sum(), np.dot(squares, residuals), np.dot(squares, squares)]
        return np.array(powers), [residuals] * few

    sums, pieces = fit.design.reduce(task)
    mean, second, third, fourth = sums / rows
    variance = second - mean**2
    if rows < 3 or variance < 1e-12:
        raise ModelError("diagnosis.no_residuals", test="normality()")
    skewness = (third - 3 * mean * second + 2 * mean**3) / variance**1.5
    kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2 - 3
    if few:
        statistic, p_value = shapiro_wilk(np.concatenate(pieces))
    else:
        statistic = rows * (skewness**2 / 6 + kurtosis**2 / 24)
        p_value = float(chi_squared_tail(statistic, 2))
    return Normality(
        statistic=float(statistic),
        p_value=p_value,
        method="shapiro_wilk" if few else "jarque_bera",
        skewness=float(skewness),
        excess_kurtosis=float(kurtosis),
    )
