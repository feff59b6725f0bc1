"""A model's coefficients and how sure they are.

`vcov` is "classical" or "HC0" to "HC3"; `cluster` is a column's name, or one label for each input row.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from betahat.arrays import Floats
from betahat.errors import check_level
from betahat.inference.covariance import coefficient_matrix, covariance_of
from betahat.inference.intervals import Intervals, check_logit, choose_method, intervals, units_of
from betahat.inference.statistics import model_statistics
from betahat.inference.wald import coefficient_table
from betahat.model.holder import Holder, speaks


class Estimates(Holder):
    @speaks
    def coefficients(self, vcov: str = "classical", cluster: Any = None) -> pl.DataFrame:
        """`term, estimate, std_error, statistic, p_value`: R's coefficient table.

        `vcov` is also "HC0" to "HC3". `cluster` is a column's name, or one label for each input row.
        """
        return coefficient_table(self._fit, covariance_of(self._fit, vcov, cluster))

    @speaks
    def vcov(self, vcov: str = "classical", cluster: Any = None) -> Floats:
        """The covariance matrix of the estimates, in the order of `coef`. See `coefficients`."""
        return coefficient_matrix(self._fit, covariance_of(self._fit, vcov, cluster))

    def statistics(self) -> dict[str, float]:
        """The figures of the whole model, such as `deviance`, `aic` and `r_squared`: those that apply."""
        return model_statistics(self._fit)

    @speaks
    def confint(
        self, level: float = 0.95, method: str | None = None, vcov: str = "classical", cluster: Any = None
    ) -> pl.DataFrame:
        """`term, lower, upper`.

        `method` is "profile" (exact profile limits, the default), "spline" (R's digits) or "wald".
        A linear model always gives t intervals, and a robust `vcov` or a `cluster` Wald's.
        """
        return self._intervals(level, method, vcov, cluster).table()

    @speaks
    def odds_ratios(
        self,
        level: float = 0.95,
        per: Mapping[str, float] | None = None,
        method: str | None = None,
        vcov: str = "classical",
        cluster: Any = None,
    ) -> pl.DataFrame:
        """`term, odds_ratio, lower, upper, p_value, method`; the p-value is of the interval's own method.

        `per={"income": 1000}` gives that term's ratio for a change of 1000 units. See `confint`.
        """
        check_logit(self._fit)
        units_of(self._fit, per)
        return self._intervals(level, method, vcov, cluster).odds_ratios(per)

    def _intervals(
        self, level: float = 0.95, method: str | None = None, vcov: str = "classical", cluster: Any = None
    ) -> Intervals:
        """Profiling takes many passes, so its limits are kept for the next table that asks."""
        check_level(level)
        covariance = covariance_of(self._fit, vcov, cluster)
        key = (float(level), choose_method(self._fit, covariance, method))
        if key in self._profiled:
            return self._profiled[key]
        found = intervals(self._fit, covariance, level, method)
        # Limits that were not found are sought afresh, so that their warning is given each time.
        lost = (np.isnan(found.lower) | np.isnan(found.upper)) & (covariance.std_errors > 0)
        if found.method in ("profile", "spline") and not lost.any():
            self._profiled[key] = found
        return found

    @cached_property
    def _profiled(self) -> dict[tuple[float, str], Intervals]:
        return {}
