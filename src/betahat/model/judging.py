"""How well a model predicts, on its own rows or on a hold-out `data`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from betahat.engine.fit import Fit
from betahat.evaluation.confusion import Confusion, confusion
from betahat.evaluation.fitted import Result, model_scores
from betahat.evaluation.hosmer_lemeshow import HosmerLemeshow, hosmer_lemeshow
from betahat.evaluation.roc import Roc, roc
from betahat.model.holder import other_rows, speaks


class Judging:
    _fit: Fit
    _lang: str | None

    @speaks
    def roc(self, data: Any = None) -> Roc:
        """The ROC curve, with `auc`, `auc_interval()`, `gini`, `ks`, `curve` and `best_threshold()`."""
        return self._judge(data, roc)

    @speaks
    def confusion(self, data: Any = None, threshold: float = 0.5) -> Confusion:
        """The confusion matrix, predicting the event where its probability is above `threshold`."""
        return self._judge(data, confusion, threshold)

    @speaks
    def hosmer_lemeshow(self, data: Any = None, groups: int = 10, cuts: str = "quantile") -> HosmerLemeshow:
        """The Hosmer-Lemeshow test. `cuts="fixed"` cuts at equal steps of probability."""
        return self._judge(data, hosmer_lemeshow, groups, cuts)

    def _judge(self, data: Any, compute: Callable[..., Result], *arguments: object) -> Result:
        result = model_scores(self._fit, other_rows(self._fit, data)).evaluate(compute, *arguments)
        return replace(result, lang=self._lang) if self._lang else result
