"""The ROC curve and its area. A higher score means the event, and ties count one half."""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
import polars as pl

from betahat.arrays import Floats
from betahat.design.event import Classes
from betahat.errors import Notice, OptionError, check_level
from betahat.evaluation.pairs import count_pairs
from betahat.evaluation.result import Evaluation, approximate, count, weight_notices
from betahat.evaluation.scores import Scores
from betahat.inference.bins import run_edges
from betahat.inference.tails import critical_value
from betahat.language import Message


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Roc(Evaluation):
    """How well scores rank events above the other rows."""

    auc: float
    std_error: float  # DeLong's
    ks: float  # the widest gap between the two classes' distribution functions
    events: float
    others: float
    concordant: float  # pairs in which the event has the higher score
    tied: float
    discordant: float
    auc_error: float  # bounds on what bins may have changed; 0 when exact
    ks_error: float
    scores: Scores

    @property
    def gini(self) -> float:
        """2·AUC − 1, which is Somers' D."""
        return 2 * self.auc - 1

    def auc_interval(self, level: float = 0.95) -> tuple[float, float]:
        """DeLong's lower and upper limits, kept within 0..1."""
        check_level(level)
        if math.isnan(self.std_error):
            return math.nan, math.nan
        margin = critical_value(level) * self.std_error
        return max(self.auc - margin, 0.0), min(self.auc + margin, 1.0)

    @cached_property
    def curve(self) -> pl.DataFrame:
        """`threshold, sensitivity, specificity` at −∞, midway between neighbouring scores, and at ∞."""
        thresholds, missed, rejected = self._operating_points()
        return pl.DataFrame(
            {
                "threshold": thresholds,
                "sensitivity": (missed[-1] - missed) / missed[-1],
                "specificity": rejected / rejected[-1],
            }
        )

    def best_threshold(self, *, cost_fp: float | None = None, cost_fn: float | None = None) -> float:
        """The threshold with the greatest Youden index or, given costs, the least total cost.

        `cost_fp` is the cost of one false positive and `cost_fn` of one false negative; one that is
        left out is 1. Of equally good thresholds it gives the lowest.
        """
        if cost_fp is None and cost_fn is None:
            per_fp, per_fn = self.events, self.others
        else:
            per_fp, per_fn = _cost("cost_fp", cost_fp), _cost("cost_fn", cost_fn)
        thresholds, missed, rejected = self._operating_points()
        cost = per_fn * missed + per_fp * (rejected[-1] - rejected)
        return float(thresholds[(cost <= cost.min() * (1 + 1e-14)).argmax()])

    def _operating_points(self) -> tuple[Floats, Floats, Floats]:
        """The thresholds, and the weight of events and of others at or below each."""
        events, others = self.scores.tallies
        values = np.concatenate((events.values, others.values))
        order = values.argsort(kind="stable")  # a merge of two sorted runs
        values = values.take(order)
        events_passed = np.zeros(len(values) + 1, np.intp)
        np.less(order, len(events.values), out=events_passed[1:])
        events_passed.cumsum(out=events_passed)
        edges = run_edges(values)
        if len(edges) <= len(values):
            values, events_passed = values[edges[:-1]], events_passed[edges]
        others_passed = np.subtract(edges, events_passed, out=edges)
        return _between(values), events.cumulative.take(events_passed), others.cumulative.take(others_passed)


def roc(scores: Scores, classes: Classes, *, held_out: bool | None = None) -> Roc:
    """The ROC analysis of `scores`."""
    scores.check_both_classes(classes)
    events, others = scores.tallies
    pairs, whole = count_pairs(events, others, scores.threads), scores.whole
    notices = weight_notices(whole)
    if whole and math.isnan(pairs.variance):
        notices.append(Notice("no_interval", Message("evaluation.no_interval")))
    auc_error = ks_error = 0.0
    if not scores.exact:
        # The AUC never falls when an event's score rises or another row's drops.
        worst, best = count_pairs(events.lowered, others.raised), count_pairs(events.raised, others.lowered)
        auc_error = max(pairs.auc - worst.auc, best.auc - pairs.auc)
        ks_error = sum(float(t.in_doubt(t.lows, t.lows).max()) / t.total for t in scores.tallies)
        notices.append(approximate("evaluation.roc_bounds", auc=auc_error, ks=ks_error))
    return Roc(
        classes=classes,
        held_out=held_out,
        whole=whole,
        notices=notices,
        auc=pairs.auc,
        std_error=math.sqrt(pairs.variance) if whole else math.nan,
        ks=pairs.ks,
        events=count(events.total, whole),
        others=count(others.total, whole),
        concordant=count(pairs.concordant, whole),
        tied=count(pairs.tied, whole),
        discordant=count(pairs.discordant, whole),
        auc_error=auc_error,
        ks_error=ks_error,
        scores=scores,
    )


def _between(ascending: Floats) -> Floats:
    """−∞, the midpoints of neighbouring values, and ∞."""
    thresholds = np.empty(len(ascending) + 1)
    thresholds[0], thresholds[-1] = -np.inf, np.inf
    halves = ascending / 2
    middles = np.add(halves[:-1], halves[1:], out=thresholds[1:-1])
    # Between neighbouring doubles the midpoint can round up to the higher, which `>` would then miss.
    np.copyto(middles, ascending[:-1], where=middles >= ascending[1:])
    return thresholds


def _cost(option: str, value: object) -> float:
    if value is None:
        return 1.0
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise OptionError("evaluation.bad_cost", option=option, value=repr(value))
    return float(value)
