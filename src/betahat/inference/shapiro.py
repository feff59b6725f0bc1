"""The Shapiro-Wilk test by Royston's (1992, 1995) approximations. Polynomials start at their constant."""

from math import asin, exp, log, pi, sqrt

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from betahat.arrays import Floats

# What the largest coefficient and the next one have beyond their normal scores, in 1/√n.
_CORRECTIONS = (
    (0.0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
    (0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)
# The mean and the log standard deviation of the transformed statistic: in n up to `_FEW`, then in log n.
_MOMENTS_OF_FEW = (0.5440, -0.39978, 0.025054, -0.0006714), (1.3822, -0.77857, 0.062767, -0.0020322)
_MOMENTS = (-1.5861, -0.31082, -0.083751, 0.0038915), (-0.4803, -0.082676, 0.0030302)
_FEW = 11


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    """W and its p-value, for 3 to 5000 values that are not all alike."""
    centred, coefficients = np.sort(values) - values.mean(), _coefficients(len(values))
    # 1 - W as a sum of squares, which keeps its digits when W is close to 1.
    rest = centred - np.dot(coefficients, centred) * coefficients
    shortfall = float(np.dot(rest, rest) / np.dot(centred, centred))
    return 1 - shortfall, _p_value(shortfall, len(values))


def _coefficients(size: int) -> Floats:
    """(size,): ascending, symmetric about zero, and of length one."""
    scores = -special.ndtri((np.arange(1, size // 2 + 1) - 0.375) / (size + 0.25))  # the largest first
    half = scores / sqrt(2 * np.dot(scores, scores))
    if size > 3:
        ends = 1 if size <= 5 else 2
        half[:ends] += [polyval(size**-0.5, terms) for terms in _CORRECTIONS[:ends]]
        half[ends:] *= sqrt((0.5 - np.dot(half[:ends], half[:ends])) / np.dot(half[ends:], half[ends:]))
    return np.concatenate([-half, np.zeros(size % 2), half[::-1]])


def _p_value(shortfall: float, size: int) -> float:
    if size == 3:  # the exact distribution
        return max(1 - 6 / pi * asin(sqrt(shortfall)), 0.0)
    if not shortfall:
        return 1.0
    if size <= _FEW:
        normal = -log(0.459 * size - 2.273 - log(shortfall))
        mean, log_spread = (polyval(size, terms) for terms in _MOMENTS_OF_FEW)
    else:
        normal = log(shortfall)
        mean, log_spread = (polyval(log(size), terms) for terms in _MOMENTS)
    return float(special.ndtr((mean - normal) / exp(log_spread)))
