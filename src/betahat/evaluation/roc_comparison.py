"""DeLong's test of the difference between two areas under the ROC curve."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from betahat.arrays import Floats, Mask
from betahat.errors import DataError, Notice, OptionError, check_level
from betahat.evaluation.pairs import dot
from betahat.evaluation.result import Evaluation, approximate, ratio, weight_notices
from betahat.evaluation.roc import Roc
from betahat.evaluation.scores import EVENT, OTHER, Scores, in_threads
from betahat.inference.distribution import Part, Tally
from betahat.language import Message, using


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RocComparison(Evaluation):
    """A two-sided test that two AUCs are equal."""

    aucs: tuple[float, float]
    difference: float  # the first less the second
    std_error: float
    statistic: float
    df: float  # Welch's when unpaired; infinite when paired, where the statistic is normal
    p_value: float
    paired: bool
    difference_error: float  # a bound on what bins may have changed; 0 when exact

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The lower and upper limits of the difference."""
        check_level(level)
        margin = float(special.stdtrit(self.df, (1 + level) / 2)) * self.std_error
        return self.difference - margin, self.difference + margin


class _Rows(NamedTuple):
    """One set of scores on the rows that both share."""

    events: Part
    others: Part


def compare_roc(a: Roc, b: Roc, *, paired: bool | None = None, lang: str | None = None) -> RocComparison:
    """Test whether two ROC results have the same area.

    The test is paired when both have the same outcomes and weights row by row, and otherwise takes
    them as independent samples. `paired` insists on one or the other.
    """
    with using(lang):
        for result in (a, b):
            if not isinstance(result, Roc):
                raise OptionError("evaluation.not_roc", kind=type(result).__name__)
        whole = a.whole and b.whole
        notices = weight_notices(whole)
        shared = _pairing(a, b, paired)
        if shared:
            aucs, variance = _paired(*shared, min(a.scores.threads, b.scores.threads))
            df = math.inf
            if sum(len(part.values) for part in shared[0]) < max(a.scores.size, b.scores.size):
                notices.append(Notice("rows_dropped", Message("evaluation.shared_rows")))
        else:
            aucs, variance = (a.auc, b.auc), a.std_error**2 + b.std_error**2
            spread = sum(ratio(r.std_error**4, r.events + r.others - 1) for r in (a, b))
            df = variance**2 / spread if spread else math.inf
            if paired is None:
                notices.append(Notice("unpaired", Message("evaluation.unpaired")))
        if whole and math.isnan(variance):
            notices.append(Notice("no_interval", Message("evaluation.no_interval")))
        if error := a.auc_error + b.auc_error:
            notices.append(approximate("evaluation.difference_bound", difference=error))
    difference, std_error = aucs[0] - aucs[1], math.sqrt(variance) if whole else math.nan
    statistic = difference / std_error if std_error else difference and math.copysign(math.inf, difference)
    return RocComparison(
        classes=a.classes,
        held_out=a.held_out if a.held_out == b.held_out else None,
        whole=whole,
        notices=notices,
        lang=lang or a.lang,
        aucs=aucs,
        difference=difference,
        std_error=std_error,
        statistic=statistic,
        df=df,
        p_value=float(2 * special.stdtr(df, -abs(statistic))),
        paired=bool(shared),
        difference_error=error,
    )


def _pairing(a: Roc, b: Roc, paired: bool | None) -> tuple[_Rows, _Rows] | None:
    if paired is not None and not paired:
        return None
    if a.scores.outcomes is None or b.scores.outcomes is None:
        if paired or (a.events, a.others) == (b.events, b.others):
            raise DataError("evaluation.binned_pairs")
        return None
    shared = _shared_rows(a.scores, b.scores)
    if paired and not shared:
        raise DataError("evaluation.not_paired")
    return shared


def _shared_rows(a: Scores, b: Scores) -> tuple[_Rows, _Rows] | None:
    """Both sets of scores where neither left the row out, if their outcomes and weights agree there."""
    if a.rows != b.rows:
        return None
    outcomes = [np.concatenate(scores.outcomes or ()) for scores in (a, b)]
    kept = (outcomes[0] > 0) & (outcomes[1] > 0)
    if (kept & (outcomes[0] != outcomes[1])).any():
        return None
    first, second = (
        _Rows(
            _select(s.events.joined(), kept[rows & EVENT > 0]),
            _select(s.others.joined(), kept[rows & OTHER > 0]),
        )
        for s, rows in zip((a, b), outcomes, strict=True)
    )
    agree = all(
        len(x.values) and np.array_equal(_weights(x), _weights(y)) for x, y in zip(first, second, strict=True)
    )
    return (first, second) if agree else None


def _select(part: Part, rows: Mask) -> Part:
    return Part(part.values[rows], None if part.weights is None else part.weights[rows])


def _weights(part: Part) -> Floats:
    return np.ones(len(part.values)) if part.weights is None else part.weights


def _paired(a: _Rows, b: _Rows, threads: int) -> tuple[tuple[float, float], float]:
    """Both areas, and the variance of their difference."""
    sides = [(a.events, a.others), (b.events, b.others), (a.others, a.events), (b.others, b.events)]
    placed = in_threads(
        lambda side: _placements(*side), sides, len(a.events.values) + len(a.others.values), threads
    )
    weights = _weights(a.events)
    first, second = (dot(weights, placements) / float(weights.sum()) for placements in placed[:2])
    variance = _variance_of_mean(placed[0] - placed[1], weights)
    return (first, second), variance + _variance_of_mean(placed[2] - placed[3], _weights(a.others))


def _placements(rows: Part, rivals: Part) -> Floats:
    """For each row, the share of `rivals` below it, with half of those tied."""
    tally, order = Tally.of(*rivals), rows.values.argsort()
    below, up_to = tally.ranks(rows.values[order])
    placements = np.empty(len(order))
    placements[order] = (below + up_to) / (2 * tally.total)
    return placements


def _variance_of_mean(values: Floats, weights: Floats) -> float:
    total = float(weights.sum())
    centred = values - dot(weights, values) / total
    return ratio(dot(weights, centred * centred), total * (total - 1))
