"""The numbers of a whole analysis, each computed once and only if it is asked for."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

import polars as pl

from betahat.engine.fit import Fit
from betahat.errors import ModelError, Notice, OptionError, check_choice, check_level
from betahat.evaluation.confusion import Confusion, checked_threshold, confusion
from betahat.evaluation.fitted import ModelScores, model_errors, model_scores, settle_threshold
from betahat.evaluation.groups import CUTS
from betahat.evaluation.hosmer_lemeshow import HosmerLemeshow, hosmer_lemeshow
from betahat.evaluation.regression import RegressionErrors
from betahat.evaluation.roc import Roc, roc
from betahat.inference.covariance import Covariance, covariance_of
from betahat.inference.intervals import METHODS, Intervals, check_logit, intervals, units_of
from betahat.inference.profile import profile_seconds
from betahat.language import Message
from betahat.report.asked import Asked
from betahat.report.extras import Extras
from betahat.sources.source import Table

_PATIENCE = 4.0  # seconds on one core, so that the same data gets the same intervals on every machine


@dataclass(frozen=True, eq=False)
class Analysis:
    """A fit and what is asked of it. A result that does not apply, or whose rows are absent, is None.

    `ci` insists on an interval method, and `test` holds the rows behind the `test_` results.
    """

    fit: Fit
    _: KW_ONLY
    level: float = 0.95
    ci: str | None = None
    per: Mapping[str, float] | None = None
    threshold: float | str | None = None  # 0.5; "youden" and the costs choose on the fitted rows
    cost_fp: float | None = None
    cost_fn: float | None = None
    groups: int = 10
    cuts: str = "quantile"
    test: Table | None = None
    vcov: str = "classical"
    cluster: Any = None
    asked: Asked = field(default_factory=Asked)

    def __post_init__(self) -> None:
        check_level(self.level)
        check_choice("cuts", self.cuts, CUTS)
        if self._has_costs:
            self._check_costs()
        if self.threshold is not None and not isinstance(self.threshold, str):
            checked_threshold(self.threshold, 0, 1)
        if self.ci is not None:
            check_choice("ci", self.ci, METHODS)
        if self.per:
            check_logit(self.fit)
            units_of(self.fit, self.per)

    @property
    def has_rows(self) -> bool:
        """Whether the model still has the rows that it was fitted on."""
        return self.fit.training is not None

    @property
    def has_odds(self) -> bool:
        return self.fit.family.link.name == "logit"

    @property
    def classifies(self) -> bool:
        """Whether the outcome is events and non-events, which a ROC curve and its kin can judge."""
        return self.fit.family.name == "binomial" or self.fit.schema.outcome.classes is not None

    @cached_property
    def extras(self) -> Extras:
        return Extras(self)

    @cached_property
    def covariance(self) -> Covariance:
        return covariance_of(self.fit, self.vcov, self.cluster)

    @cached_property
    def wald_notice(self) -> Notice | None:
        """Why the intervals are Wald's, where profile limits would be the default."""
        if self.ci or self.fit.family.is_linear or self.covariance.kind != "classical":
            return None
        if not self.has_rows:
            return Notice("wald_intervals", Message("printout.wald_without_rows"))
        if profile_seconds(self.fit) > _PATIENCE:
            return Notice("wald_intervals", Message("printout.wald_for_speed"))
        return None

    @cached_property
    def intervals(self) -> Intervals:
        return intervals(self.fit, self.covariance, self.level, "wald" if self.wald_notice else self.ci)

    @cached_property
    def odds_ratios(self) -> pl.DataFrame | None:
        return self.intervals.odds_ratios(self.per) if self.has_odds else None

    @cached_property
    def scores(self) -> ModelScores | None:
        return model_scores(self.fit) if self.classifies and self.has_rows else None

    @cached_property
    def roc(self) -> Roc | None:
        return self.scores.evaluate(roc) if self.scores else None

    @cached_property
    def confusion(self) -> Confusion | None:
        return self._confusion(self.scores) if self.scores else None

    @cached_property
    def hosmer_lemeshow(self) -> HosmerLemeshow | None:
        return self.scores.evaluate(hosmer_lemeshow, self.groups, self.cuts) if self.scores else None

    @cached_property
    def test_scores(self) -> ModelScores | None:
        return model_scores(self.fit, self.test) if self.classifies and self.test is not None else None

    @cached_property
    def test_roc(self) -> Roc | None:
        return self.test_scores.evaluate(roc) if self.test_scores else None

    @cached_property
    def test_confusion(self) -> Confusion | None:
        return self._confusion(self.test_scores) if self.test_scores else None

    @cached_property
    def test_hosmer_lemeshow(self) -> HosmerLemeshow | None:
        return (
            self.test_scores.evaluate(hosmer_lemeshow, self.groups, self.cuts) if self.test_scores else None
        )

    @cached_property
    def errors(self) -> RegressionErrors | None:
        return model_errors(self.fit) if self.has_rows and not self.fit.family.is_binomial else None

    @cached_property
    def test_errors(self) -> RegressionErrors | None:
        return None if self.test is None or self.fit.family.is_binomial else model_errors(self.fit, self.test)

    @cached_property
    def notices(self) -> list[Notice]:
        """Those of the fit, its covariance and its intervals. Each evaluation carries its own."""
        return [*self.fit.notices, *self.covariance.notices, *filter(None, [self.wald_notice])]

    @property
    def all_notices(self) -> list[Notice]:
        """Those of the fit and of every result, each once."""
        results = (
            *(self.roc, self.confusion, self.hosmer_lemeshow),
            *(self.test_roc, self.test_confusion, self.test_hosmer_lemeshow, self.test_errors),
        )
        theirs = [notice for result in results if result for notice in result.notices]
        return list(dict.fromkeys(self.notices + theirs + self.extras.notices))

    def _confusion(self, scores: ModelScores) -> Confusion:
        if not self._has_costs:
            cut, scores = settle_threshold(
                self.fit, 0.5 if self.threshold is None else self.threshold, scores
            )
            return scores.evaluate(confusion, cut)
        assert self.roc is not None
        cut = self.roc.best_threshold(cost_fp=self.cost_fp, cost_fn=self.cost_fn)
        wording = Message("handout.least_cost", threshold=cut, fp=self.cost_fp or 1, fn=self.cost_fn or 1)
        scores = replace(scores, notices=[*scores.notices, Notice("threshold_chosen", wording)])
        return scores.evaluate(confusion, cut)

    @property
    def _has_costs(self) -> bool:
        return self.cost_fp is not None or self.cost_fn is not None

    def _check_costs(self) -> None:
        if self.threshold is not None:
            raise OptionError("handout.threshold_or_costs")
        if not self.classifies:
            raise ModelError("inference.needs_binomial", family=self.fit.family.name)
        if not self.has_rows:
            raise ModelError("validation.threshold_needs_rows")
