"""Coefficients as a reader should see them."""

import numpy as np

from betahat.arrays import Floats
from betahat.engine.fit import Fit
from betahat.explain.numbers.digits import USUAL, fewest, rounded
from betahat.explain.numbers.exact import without_noise, zeroed
from betahat.explain.numbers.rows import FirstRows

_PREDICTION_ERROR = 1e-4  # relative


def plain(fit: Fit, beta: Floats) -> Floats:
    """`beta` (design columns,) with 0 for a coefficient such as 7e-17, which balanced data leave behind."""
    return zeroed(beta, np.abs(beta), np.sqrt(fit.variances * fit.null_deviance))


def coefficients(fit: Fit, theta: Floats) -> Floats:
    """The user's coefficients at `theta`, for the columns that have one."""
    return plain(fit, fit.basis.to_coefficients(theta))[fit.basis.columns]


def unit_covariance(fit: Fit) -> Floats:
    """(X' W X)⁻¹ as the fit has it, over the columns that have an estimate."""
    back, columns = fit.basis.to_coefficients, fit.basis.columns
    return without_noise(back(back(fit.covariance).T)[np.ix_(columns, columns)])


def linear_predictor(fit: Fit, rows: FirstRows, beta: Floats) -> Floats:
    """The rows' eta, offset included, for coefficients of the columns that have one."""
    return rows.x[:, fit.basis.columns] @ beta + (0.0 if rows.offset is None else rows.offset)


def predicting_digits(fit: Fit, rows: FirstRows, beta: Floats, least: int = USUAL) -> int:
    """Digits with which `beta` still predicts the `rows`: large terms that cancel take many."""
    x = rows.x[:, fit.basis.columns]
    allowed = _PREDICTION_ERROR * np.abs(x @ beta).max()
    return fewest(lambda digits: np.abs(x @ (rounded(beta, digits) - beta)).max() <= allowed, least)
