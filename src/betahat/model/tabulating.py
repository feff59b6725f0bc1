"""A model's effects, as tables to publish."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import polars as pl

from betahat.inference.covariance import covariance_of
from betahat.model.holder import Holder, speaks

if TYPE_CHECKING:
    from betahat.inference.odds_table import OddsRatioTable


class Tabulating(Holder):
    @speaks
    def marginal_effects(
        self, level: float = 0.95, vcov: str = "classical", cluster: Any = None
    ) -> pl.DataFrame:
        """`term, contrast, estimate, std_error, statistic, p_value, lower, upper`, on the outcome's scale.

        Each number gets its average slope, and each factor or 0/1 column its average change from the
        reference level. Binomial weights count as repeated rows; otherwise every row counts once.
        """
        from betahat.inference.effects import marginal_effects

        return marginal_effects(self._fit, covariance_of(self._fit, vcov, cluster), level)

    @speaks
    def odds_ratio_table(
        self,
        level: float = 0.95,
        per: Mapping[str, float] | None = None,
        method: str | None = None,
        labels: Mapping[str, str] | None = None,
        vcov: str = "classical",
        cluster: Any = None,
    ) -> "OddsRatioTable":
        """Crude and adjusted odds ratios as a journal prints them, with `table` and `save(path)`.

        `per={"income": 1000}` gives a ratio for 1000 units. `labels` renames columns and levels:
        `{"race": "Raza", "race=black": "Negra"}`.
        """
        from betahat.inference.odds_table import Request, odds_ratio_table

        request = Request(level, per, method, labels or {}, vcov, cluster)
        return replace(odds_ratio_table(self._fit, request), lang=self._lang)
