"""Tests and intervals from the estimates and their standard errors."""

import numpy as np
import polars as pl

from betahat.arrays import Floats
from betahat.engine.fit import Fit
from betahat.inference.covariance import Covariance
from betahat.inference.result import term_table
from betahat.inference.tails import critical_value, two_sided


def coefficient_table(fit: Fit, covariance: Covariance) -> pl.DataFrame:
    statistic = wald_statistics(fit, covariance)
    return term_table(
        fit.schema.names,
        estimate=fit.estimates.copy(),
        std_error=covariance.std_errors.copy(),
        statistic=statistic,
        p_value=two_sided(statistic, covariance.df),
    )


def wald_statistics(fit: Fit, covariance: Covariance) -> Floats:
    with np.errstate(all="ignore"):
        return fit.estimates / covariance.std_errors


def wald_limits(fit: Fit, covariance: Covariance, level: float) -> tuple[Floats, Floats]:
    margin = critical_value(level, covariance.df) * covariance.std_errors
    return fit.estimates - margin, fit.estimates + margin
