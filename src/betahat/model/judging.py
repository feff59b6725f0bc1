"""How well a model predicts, on its own rows or on a hold-out `data`."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from betahat.evaluation.calibration import Calibration, calibration
from betahat.evaluation.confusion import Confusion, confusion
from betahat.evaluation.fitted import ModelScores, Result, model_errors, model_scores, settle_threshold
from betahat.evaluation.gains import Gains, gains
from betahat.evaluation.hosmer_lemeshow import HosmerLemeshow, hosmer_lemeshow
from betahat.evaluation.roc import Roc, roc
from betahat.model.holder import Holder, other_rows, speaks

if TYPE_CHECKING:
    from betahat.evaluation.assessment import Assessment, ModelErrors
    from betahat.evaluation.validation import Validation


class Judging(Holder):
    @speaks
    def roc(self, data: Any = None) -> Roc:
        """The ROC curve, with `auc`, `auc_interval()`, `gini`, `ks`, `curve` and `best_threshold()`."""
        return self._judge(self._scores(data), roc)

    @speaks
    def confusion(self, data: Any = None, threshold: float | str = 0.5) -> Confusion:
        """The confusion matrix, predicting the event where its probability is above `threshold`.

        `threshold="youden"` chooses it on the training rows, never on `data`.
        """
        cut, scores = settle_threshold(self._fit, threshold, self._scores(data))
        return self._judge(scores, confusion, cut)

    @speaks
    def best_threshold(self, *, cost_fp: float | None = None, cost_fn: float | None = None) -> float:
        """The threshold with the greatest Youden index on the training rows or, given costs, the least cost.

        `cost_fp` is the cost of one false positive and `cost_fn` of one false negative; one left out is 1.
        """
        return self.roc().best_threshold(cost_fp=cost_fp, cost_fn=cost_fn)

    @speaks
    def hosmer_lemeshow(self, data: Any = None, groups: int = 10, cuts: str = "quantile") -> HosmerLemeshow:
        """The Hosmer-Lemeshow test. `cuts="fixed"` cuts at equal steps of probability."""
        return self._judge(self._scores(data), hosmer_lemeshow, groups, cuts)

    @speaks
    def calibration(
        self, data: Any = None, groups: int = 10, cuts: str = "quantile", level: float = 0.95
    ) -> Calibration:
        """`brier`, the calibration `slope` and `intercept`, and the curve as `table`."""
        return self._judge(self._scores(data), calibration, groups, cuts, level=level)

    @speaks
    def gains(self, data: Any = None, groups: int = 10) -> Gains:
        """Events, capture and lift by decile of the probability, the highest first, as `table`."""
        return self._judge(self._scores(data), gains, groups)

    @speaks
    def errors(self, data: Any = None) -> "ModelErrors":
        """`rmse`, `mae` and `r_squared`, for any model that is not binomial."""
        from betahat.evaluation.assessment import ModelErrors

        return ModelErrors(**vars(model_errors(self._fit, other_rows(self._fit, data))), lang=self._lang)

    @speaks
    def evaluate(
        self, data: Any = None, threshold: float | str = 0.5, groups: int = 10, level: float = 0.95
    ) -> "Assessment | ModelErrors":
        """All that applies, from one pass, with every figure in `statistics()`.

        A binomial model gets `roc`, `calibration`, `gains`, `confusion` and `hosmer_lemeshow`; any
        other gets its `errors`.
        """
        from betahat.evaluation.assessment import assess

        if not self._fit.family.is_binomial:
            return self.errors(data)
        cut, scores = settle_threshold(self._fit, threshold, self._scores(data))
        return assess(scores, cut, groups, level, self._lang)

    @speaks
    def validate(
        self, method: str = "kfold", folds: int = 10, repeats: int | None = None, seed: int = 0
    ) -> "Validation":
        """Performance to expect on new rows, as `table`: `metric, apparent, validated, optimism, repeats`.

        `method` is "kfold" (1 repeat unless told) or "bootstrap" (Harrell's correction, 200 repeats).
        """
        from betahat.evaluation.validation import validate

        return replace(validate(self._fit, method, folds, repeats, seed), lang=self._lang)

    def _scores(self, data: Any) -> ModelScores:
        return model_scores(self._fit, other_rows(self._fit, data))

    def _judge(
        self, scores: ModelScores, compute: Callable[..., Result], *arguments: object, **keywords: object
    ) -> Result:
        result = scores.evaluate(compute, *arguments, **keywords)
        return replace(result, lang=self._lang) if self._lang else result
