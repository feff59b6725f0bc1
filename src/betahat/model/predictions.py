"""A model's answers for single rows."""

from typing import Any

import polars as pl

from betahat.arrays import Floats
from betahat.inference import prediction
from betahat.inference.covariance import classical
from betahat.inference.residuals import residuals
from betahat.model.holder import Holder, other_rows, speaks


class Predictions(Holder):
    @speaks
    def predict(self, new: Any = None, scale: str = "response") -> Floats:
        """One value for each row of `new`, or of the fitted input, with NaN where a value is missing.

        `new` is any kind of data, or a dict of single values. `scale` is "response", "link" or "odds".
        A level that the fit never saw is an error; `augment` flags the row instead.
        """
        return prediction.predict(self._fit, other_rows(self._fit, new), scale)

    @speaks
    def predict_interval(
        self,
        new: Any = None,
        kind: str = "confidence",
        level: float = 0.95,
        scale: str = "response",
        weights: Any = None,
    ) -> pl.DataFrame:
        """`estimate, std_error, lower, upper` for each row's mean.

        For a linear model, `kind="prediction"` covers a new outcome instead, of precision `weights`.
        """
        fit = self._fit
        return prediction.predict_interval(
            fit, other_rows(fit, new), classical(fit), kind, level, scale, weights
        )

    @speaks
    def augment(self, new: Any = None) -> pl.DataFrame:
        """Every input row with `link`, `prediction`, `odds` (logit) and `status` ("ok", or why not)."""
        return prediction.augment(self._fit, other_rows(self._fit, new, flagging=True))

    @speaks
    def residuals(self, kind: str | None = None) -> Floats:
        """One for each input row, with NaN where it was dropped.

        `kind` is "deviance", "pearson", "response" or "working". As in R, the default is "response"
        for `lm` and "deviance" otherwise.
        """
        return residuals(
            self._fit, kind or ("response" if self._fit.settings.command == "lm" else "deviance")
        )
