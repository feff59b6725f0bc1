"""The covariance of a fit's estimates."""

from dataclasses import dataclass

import numpy as np

from betahat.arrays import Floats
from betahat.engine.fit import Fit


@dataclass(frozen=True)
class Covariance:
    kind: str  # "classical", or the robust estimator's name
    working: Floats  # of `Fit.theta`, dispersion included
    std_errors: Floats  # of the estimates; NaN where there is none
    df: float  # of t statistics; infinite for z


def classical(fit: Fit) -> Covariance:
    """The inverse of the information, times the dispersion."""
    working = fit.covariance if fit.dispersion == 1 else fit.covariance * fit.dispersion
    return Covariance("classical", working, np.sqrt(fit.variances * fit.dispersion), fit.df_test)


def coefficient_matrix(fit: Fit, covariance: Covariance) -> Floats:
    """The estimates' covariance matrix, with NaN in the row and column of any that is not finite."""
    matrix = fit.basis.to_coefficients(fit.basis.to_coefficients(covariance.working).T)
    matrix = (matrix + matrix.T) / 2
    np.fill_diagonal(matrix, covariance.std_errors**2)
    unknown = np.isnan(covariance.std_errors)
    matrix[unknown] = matrix[:, unknown] = np.nan
    return matrix
