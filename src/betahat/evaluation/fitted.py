"""A model's scores beside the outcomes, on its own rows or on a hold-out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.event import Classes
from betahat.design.learning import check_rows, dropped_notices, held_out_design
from betahat.engine.fit import Fit
from betahat.errors import ModelError, Notice
from betahat.evaluation.result import Evaluation
from betahat.evaluation.scores import Scores
from betahat.sources.source import Table

Result = TypeVar("Result", bound=Evaluation)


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
    design = evaluation_design(fit, data)
    scores = scores_on(fit, design)
    check_rows(design.tally, scores.size)
    notices = [] if data is None else [*data.notices, *dropped_notices(design.tally)]
    return ModelScores(scores, classes_of(fit), data is not None, notices)


def evaluation_design(fit: Fit, data: Table | None) -> Design:
    """The centred design of the training rows, or of `data`."""
    return fit.rows if data is None else held_out_design(fit.schema, fit.basis.centres, data)


def scores_on(fit: Fit, design: Design) -> Scores:
    """The fit's probabilities for a centred design. Weights and trials count as repeated rows."""
    family, predictor, limit = fit.family, fit.predictor, fit.settings.access.budget
    binary = fit.schema.outcome.classes is not None

    def task(block: Block) -> Scores:
        mu = family.mu(predictor.eta(block))
        if binary and block.weights is None:
            return Scores.of(mu, block.y, limit=limit)
        weights = 1.0 if block.weights is None else block.weights
        return Scores.of(mu, weights * block.y, weights * (1 - block.y), limit=limit)

    return design.reduce(task)


def classes_of(fit: Fit) -> Classes:
    """The names of the event and of the other class, also for counts and proportions."""
    response = fit.schema.formula.response
    counted = Classes(response[0].label, response[1].label) if len(response) == 2 else Classes("1", "0")
    return fit.schema.outcome.classes or counted
