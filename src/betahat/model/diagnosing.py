"""Tests of a model's terms, and checks of its assumptions."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import polars as pl

from betahat.inference.covariance import covariance_of
from betahat.model.holder import Holder, speaks

if TYPE_CHECKING:
    from betahat.inference.assumptions import BreuschPagan, Normality
    from betahat.inference.autocorrelation import DurbinWatson
    from betahat.inference.diagnosis import Diagnosis
    from betahat.inference.hypothesis import WaldTest


class Diagnosing(Holder):
    @speaks
    def anova(self, kind: str = "sequential", test: str | None = None) -> pl.DataFrame:
        """One test for each term: `term, df, statistic, p_value`, with sums of squares or deviances.

        `kind` is "sequential" (each term after those before it) or "type2" (after all that do not
        contain it). `test` is "F" (the default where the dispersion is estimated) or "LR". There is no
        row for the residuals: see `statistics()`.
        """
        from betahat.inference.anova import term_tests

        return term_tests(self._fit, kind, test).table()

    @speaks
    def wald_test(
        self,
        hypothesis: Any,
        values: Any = None,
        *,
        level: float = 0.95,
        test: str | None = None,
        vcov: str = "classical",
        cluster: Any = None,
    ) -> "WaldTest":
        """Test linear combinations of the coefficients jointly, and estimate each.

        `hypothesis` is an equation such as "2*x1 + raceblack = 1", a term such as "race", a dict of
        weights by name or a row of weights; or a list of those. `values` are the right-hand sides of
        dicts and rows. `test` is "F" (the default for `lm`) or "Chisq".
        """
        from betahat.inference.combinations import read_combinations
        from betahat.inference.hypothesis import wald_test

        combinations = read_combinations(self._fit.schema, hypothesis, values)
        covariance = covariance_of(self._fit, vcov, cluster)
        return replace(wald_test(self._fit, covariance, combinations, level, test), lang=self._lang)

    linear_hypothesis = wald_test

    @speaks
    def vif(self) -> pl.DataFrame:
        """`term, df, gvif, adjusted`: generalised variance inflation factors, and gvif^(1/(2 df))."""
        from betahat.inference.collinearity import vif_table

        return vif_table(self._fit)

    @speaks
    def influence(self) -> pl.DataFrame:
        """`leverage, cooks_distance, standardized, studentized` for each input row; NaN if dropped."""
        from betahat.inference.influence import influence_table

        return influence_table(self._fit)

    @speaks
    def breusch_pagan(self) -> "BreuschPagan":
        """Test whether a linear model's residual variance changes with its predictors."""
        from betahat.inference.assumptions import breusch_pagan

        return replace(breusch_pagan(self._fit), lang=self._lang)

    @speaks
    def durbin_watson(self, alternative: str = "greater") -> "DurbinWatson":
        """Test whether a linear model's neighbouring residuals are correlated.

        `alternative` is "greater" (positively, as in R), "two-sided" or "less".
        """
        from betahat.inference.autocorrelation import durbin_watson

        return replace(durbin_watson(self._fit, alternative, lazy=True), lang=self._lang)

    @speaks
    def normality(self) -> "Normality":
        """Test a linear model's residuals for normality: Shapiro-Wilk to 5000 rows, then Jarque-Bera."""
        from betahat.inference.assumptions import normality

        return replace(normality(self._fit), lang=self._lang)

    @speaks
    def diagnose(self, *, lang: str | None = None) -> "Diagnosis":
        """Run the checks that apply, and say in plain words which need attention and what to do."""
        from betahat.inference.diagnosis import diagnose

        return replace(diagnose(self._fit), lang=lang or self._lang)
