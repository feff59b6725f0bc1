"""Whether predicted probabilities match observed frequencies: Brier score, curve, slope and intercept."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from betahat.design.event import Classes
from betahat.errors import Notice, check_level
from betahat.evaluation.groups import Groups, group_scores
from betahat.evaluation.line import fit_intercept, fit_line
from betahat.evaluation.pairs import dot
from betahat.evaluation.result import Evaluation, approximate, count, exact_interval
from betahat.evaluation.scores import Scores
from betahat.inference.tally import Tally
from betahat.language import Message


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Calibration(Evaluation):
    """How close probabilities are to the outcomes. The logistic fits run when first asked for."""

    brier: float
    brier_error: float  # a bound on what bins may have changed; 0 when exact
    observed_rate: float
    mean_prediction: float
    groups: Groups
    level: float  # of the table's intervals
    scores: Scores

    @property
    def intercept(self) -> float:
        """Of the logistic regression of the outcome on the predicted logit; ideally 0."""
        return self._line[0]

    @property
    def slope(self) -> float:
        """Of that regression; ideally 1, and under 1 when the predictions are too extreme."""
        return self._line[1]

    @cached_property
    def in_the_large(self) -> float:
        """The intercept with the slope held at 1; above 0 when the predictions are too low."""
        events, others = map(_uncertain, self.scores.tallies)
        return (
            fit_intercept(events, others, self.scores.threads) if events.total and others.total else math.nan
        )

    @property
    def table(self) -> pl.DataFrame:
        """The curve: each group's mean `predicted` and `observed` rate, with Clopper-Pearson limits."""
        groups = self.groups
        limits = exact_interval(groups.events, groups.others, self.level)
        return pl.DataFrame(
            groups.columns()
            | {
                "events": groups.counts(groups.events),
                "predicted": groups.expected_events / groups.sizes,
                "observed": groups.events / groups.sizes,
                "observed_lower": np.where(self.whole, limits[0], np.nan),
                "observed_upper": np.where(self.whole, limits[1], np.nan),
            }
        )

    @cached_property
    def _line(self) -> tuple[float, float]:
        events, others = map(_uncertain, self.scores.tallies)
        slope = _limiting_slope(events, others)
        return fit_line(events, others, self.scores.threads) if slope is None else (math.nan, slope)


def calibration(
    scores: Scores,
    classes: Classes,
    groups: int = 10,
    cuts: str = "quantile",
    *,
    level: float = 0.95,
    held_out: bool | None = None,
) -> Calibration:
    """The calibration of probabilities."""
    check_level(level)
    scores.check_probabilities()
    grouped = group_scores(scores, groups, cuts)
    events, others = scores.tallies
    total, brier, brier_error = events.total + others.total, _brier(events, others), 0.0
    notices = grouped.notices()
    inner_events, inner_others = _uncertain(events), _uncertain(others)
    if certain := (events.total - inner_events.total) + (others.total - inner_others.total):
        notices.append(Notice("certain", Message("evaluation.certain", count=count(certain, scores.whole))))
    if _limiting_slope(inner_events, inner_others) is not None:
        notices.append(Notice("no_line", Message("evaluation.no_line")))
    if not scores.exact:
        best, worst = _brier(events.raised, others.lowered), _brier(events.lowered, others.raised)
        brier_error = max(brier - best, worst - brier)
        notices.append(approximate("evaluation.brier_bound", brier=brier_error))
    return Calibration(
        classes=classes,
        held_out=held_out,
        whole=scores.whole,
        notices=notices,
        brier=brier,
        brier_error=brier_error,
        observed_rate=events.total / total,
        mean_prediction=float(grouped.expected_events.sum()) / total,
        groups=grouped,
        level=level,
        scores=scores,
    )


def _brier(events: Tally, others: Tally) -> float:
    squares = dot(events.weights, (1 - events.values) ** 2) + dot(others.weights, others.values**2)
    return squares / (events.total + others.total)


def _uncertain(tally: Tally) -> Tally:
    """`tally` without probabilities of 0 and 1, which have no logit."""
    if not len(tally.values) or (tally.values[0] > 0 and tally.values[-1] < 1):
        return tally
    start, stop = int(tally.values[0] == 0), len(tally.values) - int(tally.values[-1] == 1)
    values = tally.values[start:stop]
    return Tally(values, tally.cumulative[start : stop + 1] - tally.cumulative[start], values, values)


def _limiting_slope(events: Tally, others: Tally) -> float | None:
    """±∞ if the scores separate the classes, NaN if they say nothing of a slope, and else None."""
    if not (len(events.values) and len(others.values)):
        return math.nan
    above, below = events.values[0] >= others.values[-1], events.values[-1] <= others.values[0]
    if above and below:
        return math.nan
    return math.inf if above else -math.inf if below else None
