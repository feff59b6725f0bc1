"""The confusion matrix and its statistics. A row is called an event when its score is above the threshold."""

import math
from dataclasses import dataclass
from numbers import Real

import polars as pl
from scipy import special

from betahat.design.event import Classes
from betahat.errors import OptionError, check_level
from betahat.evaluation.result import Evaluation, approximate, count, exact_interval, weight_notices
from betahat.evaluation.scores import Scores
from betahat.inference.result import ratio
from betahat.inference.tails import chi_squared_tail


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Confusion(Evaluation):
    """Observed against predicted classes. The counts are ints unless the weights are fractional."""

    tp: float
    fp: float
    fn: float
    tn: float
    threshold: float | None  # None when the predictions were class labels
    count_error: float = 0  # at most this many rows are in the wrong cell because of bins

    @property
    def total(self) -> float:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def table(self) -> pl.DataFrame:
        """`observed, predicted_other, predicted_event`: the other class's row, then the event's."""
        return pl.DataFrame(
            {
                "observed": [self.classes.other, self.classes.event],
                "predicted_other": [self.tn, self.fn],
                "predicted_event": [self.fp, self.tp],
            }
        )

    def statistics(self, level: float = 0.95) -> dict[str, float]:
        """The usual rates and tests; NaN where a rate has no rows to divide by."""
        check_level(level)
        tp, fp, fn, tn, total = self.tp, self.fp, self.fn, self.tn, self.total
        sensitivity, specificity = ratio(tp, tp + fn), ratio(tn, tn + fp)
        no_information_rate = max(tp + fn, tn + fp) / total
        lower = upper = accuracy_p_value = mcnemar_p_value = math.nan
        if self.whole:
            right, wrong = tp + tn, fp + fn
            lower, upper = map(float, exact_interval(right, wrong, level))
            accuracy_p_value = float(special.betainc(right, wrong + 1, no_information_rate)) if right else 1.0
            mcnemar_p_value = float(chi_squared_tail((abs(fp - fn) - 1) ** 2 / wrong, 1)) if fp != fn else 1.0
        return {
            "accuracy": (tp + tn) / total,
            "accuracy_lower": lower,
            "accuracy_upper": upper,
            "no_information_rate": no_information_rate,
            "accuracy_p_value": accuracy_p_value,
            "kappa": ratio(2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
            "mcnemar_p_value": mcnemar_p_value,
            "sensitivity": sensitivity,
            "specificity": specificity,
            "ppv": ratio(tp, tp + fp),
            "npv": ratio(tn, tn + fn),
            "prevalence": (tp + fn) / total,
            "detection_rate": tp / total,
            "detection_prevalence": (tp + fp) / total,
            "balanced_accuracy": (sensitivity + specificity) / 2,
            "f1": ratio(2 * tp, 2 * tp + fp + fn),
        }


def confusion(
    scores: Scores, classes: Classes, threshold: float = 0.5, *, held_out: bool | None = None
) -> Confusion:
    """The confusion matrix of `scores` at `threshold`."""
    threshold = checked_threshold(threshold, *scores.range)
    whole = scores.whole
    fn, tp, events_in_doubt = scores.events.split(threshold)
    tn, fp, others_in_doubt = scores.others.split(threshold)
    notices = weight_notices(whole)
    if doubt := count(events_in_doubt + others_in_doubt, whole):
        notices.append(approximate("evaluation.count_bound", rows=doubt))
    return Confusion(
        classes=classes,
        held_out=held_out,
        whole=whole,
        notices=notices,
        tp=count(tp, whole),
        fp=count(fp, whole),
        fn=count(fn, whole),
        tn=count(tn, whole),
        threshold=threshold,
        count_error=doubt,
    )


def checked_threshold(threshold: object, low: float, high: float) -> float:
    """`threshold` as a float, if it suits scores from `low` to `high`. The ROC curve's ±∞ always do."""
    if not isinstance(threshold, Real) or math.isnan(threshold):
        raise OptionError("evaluation.bad_threshold", value=repr(threshold))
    value = float(threshold)
    if low >= 0 and high <= 1 and math.isfinite(value) and not 0 <= value <= 1:
        raise OptionError("evaluation.threshold_not_probability", value=value)
    return value
