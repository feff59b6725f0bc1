"""Evaluation of any model's predictions. Arguments are keywords, so that they cannot be swapped.

`observed`, `predicted` and `weights` are lists, arrays or series, matched by position. `observed` has
two classes; `event` names the positive one unless they are 0/1, booleans or yes/no words.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from betahat.design.event import Classes
from betahat.errors import OptionError
from betahat.evaluation import calibration as calibrations
from betahat.evaluation import confusion as confusions
from betahat.evaluation import gains as gains_tables
from betahat.evaluation import hosmer_lemeshow as hosmer_lemeshows
from betahat.evaluation import roc as rocs
from betahat.evaluation.inputs import Inputs
from betahat.evaluation.result import Evaluation
from betahat.evaluation.scores import Scores
from betahat.language import using
from betahat.sources.rows import Factor

Result = TypeVar("Result", bound=Evaluation)


def roc(
    *,
    observed: object,
    predicted: object,
    event: object = None,
    weights: object = None,
    lang: str | None = None,
) -> rocs.Roc:
    """The ROC curve and its area, for scores on any scale where higher means the event."""
    return _evaluate(rocs.roc, observed, predicted, event, weights, lang, allow_single=False)


def confusion(
    *,
    observed: object,
    predicted: object,
    threshold: float | None = None,
    event: object = None,
    weights: object = None,
    lang: str | None = None,
) -> confusions.Confusion:
    """The confusion matrix of class labels, or of scores: the event when above `threshold`.

    The threshold is 0.5 for probabilities, and must be given for scores on any other scale.
    """
    with using(lang):
        inputs = Inputs.of(observed, predicted, weights)
        classes = inputs.classes(event, allow_single=True)
        # Numbers that match the classes are labels, unless a threshold of their own says otherwise.
        as_scores = threshold not in (None, 0.5) and not isinstance(inputs.predicted, Factor)
        labels = None if as_scores else inputs.predicted_classes(classes)
        if labels is not None and threshold not in (None, 0.5):
            raise OptionError("evaluation.threshold_for_labels")
        scores, notices = inputs.scores(classes, inputs.predicted_scores() if labels is None else labels)
        low, high = scores.range
        if threshold is None and (low < 0 or high > 1):
            raise OptionError("evaluation.threshold_needed", low=low, high=high)
        result = confusions.confusion(scores, classes, 0.5 if threshold is None else threshold)
    cut = result.threshold if labels is None else None
    return replace(result, notices=notices + result.notices, lang=lang, threshold=cut)


def hosmer_lemeshow(
    *,
    observed: object,
    predicted: object,
    groups: int = 10,
    cuts: str = "quantile",
    held_out: bool | None = None,
    event: object = None,
    weights: object = None,
    lang: str | None = None,
) -> hosmer_lemeshows.HosmerLemeshow:
    """The Hosmer-Lemeshow test. Pass `held_out=True` if the model was not fitted on these rows."""
    compute = partial(hosmer_lemeshows.hosmer_lemeshow, groups=groups, cuts=cuts, held_out=held_out)
    return _evaluate(compute, observed, predicted, event, weights, lang, allow_single=bool(held_out))


def calibration(
    *,
    observed: object,
    predicted: object,
    groups: int = 10,
    cuts: str = "quantile",
    level: float = 0.95,
    event: object = None,
    weights: object = None,
    lang: str | None = None,
) -> calibrations.Calibration:
    """The Brier score, and the calibration curve, slope and intercept, of predicted probabilities."""
    compute = partial(calibrations.calibration, groups=groups, cuts=cuts, level=level)
    return _evaluate(compute, observed, predicted, event, weights, lang, allow_single=True)


def gains(
    *,
    observed: object,
    predicted: object,
    groups: int = 10,
    event: object = None,
    weights: object = None,
    lang: str | None = None,
) -> gains_tables.Gains:
    """Events, capture and lift by quantile group of the score, the highest first."""
    compute = partial(gains_tables.gains, groups=groups)
    return _evaluate(compute, observed, predicted, event, weights, lang, allow_single=False)


def _evaluate(
    compute: Callable[[Scores, Classes], Result],
    observed: object,
    predicted: object,
    event: object,
    weights: object,
    lang: str | None,
    *,
    allow_single: bool,
) -> Result:
    with using(lang):
        inputs = Inputs.of(observed, predicted, weights)
        classes = inputs.classes(event, allow_single=allow_single)
        scores, notices = inputs.scores(classes, inputs.predicted_scores())
        result = compute(scores, classes)
    return replace(result, notices=notices + result.notices, lang=lang) if notices or lang else result
