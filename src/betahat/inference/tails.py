"""Quantiles and tail areas of the normal, t, chi-squared and F distributions, without `scipy.stats`."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from betahat.arrays import Floats


def critical_value(level: float, df: float = np.inf) -> float:
    """The t, or for infinite `df` the z, that leaves 1 - `level` in the two tails."""
    tail = (1 - level) / 2
    return float(-special.ndtri(tail) if df == np.inf else -special.stdtrit(df, tail))


def two_sided(statistic: ArrayLike, df: float = np.inf) -> Floats:
    """The p-value of a t or z statistic."""
    lower = -np.abs(statistic)
    return 2 * (special.ndtr(lower) if df == np.inf else special.stdtr(df, lower))


def chi_squared_tail(statistic: ArrayLike, df: ArrayLike) -> Floats:
    return special.chdtrc(df, statistic)


def f_tail(statistic: ArrayLike, df: ArrayLike, df_residual: float) -> Floats:
    return special.fdtrc(df, df_residual, statistic)
