"""A model's predictions beside the outcomes, on its own rows or on a hold-out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.event import Classes
from betahat.design.learning import check_rows, dropped_notices, held_out_design
from betahat.engine.fit import Fit, Predictor
from betahat.errors import DataError, ModelError, Notice, check_choice, warn
from betahat.evaluation.regression import RegressionErrors
from betahat.evaluation.result import Evaluation
from betahat.evaluation.roc import roc
from betahat.evaluation.scores import Scores
from betahat.families import Family
from betahat.inference.scoring import arbitrary_rows, dependency_of, not_estimable
from betahat.language import Message
from betahat.sources.source import Table

Result = TypeVar("Result", bound=Evaluation)


@dataclass(frozen=True)
class Judge:
    """What a worker needs to set a fit's predictions beside the outcomes of centred blocks."""

    family: Family
    predictor: Predictor
    dependency: Floats | None  # see `dependency_of`
    limit: int | None  # bytes of scores to hold
    threads: int  # that may work on them afterwards

    @classmethod
    def of(cls, fit: Fit) -> "Judge":
        access = fit.settings.access
        threads = access.thread_count
        return cls(fit.family, fit.predictor, dependency_of(fit), access.order_budget, threads)

    def means(self, block: Block) -> Floats:
        """The predictions; not finite where the link gives none."""
        mu = self.family.mu(self.predictor.eta(block))
        # The log and identity links can carry a new row's probability out of range.
        return mu.clip(0, 1) if self.family.is_binomial and not all(self.family.link.open_ends) else mu

    def summarise(self, block: Block, mu: Floats) -> Scores | RegressionErrors:
        """Binomial weights and trials count as repeated rows."""
        y, weights = block.y, block.weights
        if not self.family.is_binomial:
            return RegressionErrors.of(y, mu, weights)
        if weights is None and np.array_equal(y, y > 0):
            scores = Scores.of(mu, y, limit=self.limit)
        else:
            each = 1.0 if weights is None else weights
            scores = Scores.of(mu, each * y, each * (1 - y), limit=self.limit)
        return replace(scores, threads=self.threads)


@dataclass(frozen=True)
class ModelScores:
    """One pass's worth of scores, from which any number of results can be had."""

    scores: Scores
    classes: Classes
    held_out: bool
    notices: list[Notice]

    def evaluate(self, compute: Callable[..., Result], *arguments: object, **keywords: object) -> Result:
        """One of this package's results, such as `roc.roc`, with the notices of reading the rows."""
        result = compute(self.scores, self.classes, *arguments, held_out=self.held_out, **keywords)
        return replace(result, notices=self.notices + result.notices) if self.notices else result


def model_scores(fit: Fit, data: Table | None = None) -> ModelScores:
    """The fitted probabilities of the training rows, or those predicted for `data`."""
    if not fit.family.is_binomial:
        raise ModelError("inference.needs_binomial", family=fit.family.name)
    scores, notices = _judged(fit, data)
    return ModelScores(scores, classes_of(fit), data is not None, notices)


def model_errors(fit: Fit, data: Table | None = None) -> RegressionErrors:
    """The errors of the fitted values, or of those predicted for `data`, on the outcome's own scale."""
    if fit.family.is_binomial:
        raise ModelError("validation.errors_need_numbers")
    errors, notices = _judged(fit, data)
    return replace(errors, held_out=data is not None, notices=notices)


def settle_threshold(fit: Fit, threshold: float | str, scores: ModelScores) -> tuple[float, ModelScores]:
    """The threshold as a number, and `scores` with a notice of any choice. A hold-out has no say in it."""
    if not isinstance(threshold, str):
        return threshold, scores
    check_choice("threshold", threshold, ("youden",))
    if fit.training is None:
        raise ModelError("validation.threshold_needs_rows")
    best = (model_scores(fit) if scores.held_out else scores).evaluate(roc).best_threshold()
    notice = Notice("threshold_chosen", Message("validation.youden", threshold=best))
    return best, replace(scores, notices=[*scores.notices, notice])


def classes_of(fit: Fit) -> Classes:
    """The names of the event and of the other class, also for counts and proportions."""
    response = fit.schema.formula.response
    counted = Classes(response[0].label, response[1].label) if len(response) == 2 else Classes("1", "0")
    return fit.schema.outcome.classes or counted


def _judged(fit: Fit, data: Table | None) -> tuple[Any, list[Notice]]:
    design = fit.rows if data is None else held_out_design(fit.schema, fit.basis.centres, data)
    summary, rows, arbitrary = _summarise(Judge.of(fit), design)
    check_rows(design.tally, rows)
    if data is None:
        return summary, []
    notices = dropped_notices(design.tally)
    if fit.schema.outcome.weights and not design.schema.outcome.weights:
        notices.append(Notice("unweighted", Message("validation.unweighted")))
    notices += not_estimable(fit, arbitrary)
    warn(notices)
    return summary, [*data.notices, *notices]


def _summarise(judge: Judge, design: Design) -> tuple[Any, int, int]:
    def task(block: Block) -> tuple[Any, int, int]:
        mu = judge.means(block)
        if not (finite := np.isfinite(mu)).all():
            row = str(block.positions[finite.argmin()] + 1)
            raise DataError("validation.no_prediction", row=row, link=judge.family.link.name)
        return (
            judge.summarise(block, mu),
            block.size,
            int(np.count_nonzero(arbitrary_rows(block, judge.dependency))),
        )

    return design.reduce(task)
