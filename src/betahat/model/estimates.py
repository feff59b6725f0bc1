"""A model's coefficients and how sure they are."""

from collections.abc import Mapping

import polars as pl

from betahat.arrays import Floats
from betahat.engine.fit import Fit
from betahat.inference.covariance import classical, coefficient_matrix
from betahat.inference.intervals import check_logit, intervals, units_of
from betahat.inference.statistics import model_statistics
from betahat.inference.wald import coefficient_table
from betahat.model.holder import speaks


class Estimates:
    _fit: Fit
    _lang: str | None

    @speaks
    def coefficients(self) -> pl.DataFrame:
        """`term, estimate, std_error, statistic, p_value`: R's coefficient table."""
        return coefficient_table(self._fit, classical(self._fit))

    @speaks
    def vcov(self) -> Floats:
        """The covariance matrix of the estimates, in the order of `coef`."""
        return coefficient_matrix(self._fit, classical(self._fit))

    def statistics(self) -> dict[str, float]:
        """The figures of the whole model, such as `deviance`, `aic` and `r_squared`: those that apply."""
        return model_statistics(self._fit)

    @speaks
    def confint(self, level: float = 0.95, method: str | None = None) -> pl.DataFrame:
        """`term, lower, upper`.

        `method` is "profile" (exact profile limits, the default), "spline" (R's digits) or "wald".
        A linear model always gives t intervals.
        """
        return intervals(self._fit, classical(self._fit), level, method).table()

    @speaks
    def odds_ratios(
        self, level: float = 0.95, per: Mapping[str, float] | None = None, method: str | None = None
    ) -> pl.DataFrame:
        """`term, odds_ratio, lower, upper, p_value, method`; the p-value is of the interval's own method.

        `per={"income": 1000}` gives that term's ratio for a change of 1000 units.
        """
        check_logit(self._fit)
        units_of(self._fit, per)
        return intervals(self._fit, classical(self._fit), level, method).odds_ratios(per)
