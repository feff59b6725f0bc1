"""DeLong's test of the difference between two areas under the ROC curve."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from betahat.arrays import Floats, Mask
from betahat.errors import DataError, Notice, OptionError, check_level
from betahat.evaluation.pairs import SWEEP, dot
from betahat.evaluation.result import Evaluation, approximate, weight_notices
from betahat.evaluation.roc import Roc
from betahat.evaluation.scores import EVENT, OTHER, Scores, in_threads
from betahat.inference.distribution import Part
from betahat.inference.result import ratio
from betahat.inference.tails import critical_value, two_sided
from betahat.inference.tally import Tally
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
        margin = critical_value(level, self.df) * self.std_error
        return self.difference - margin, self.difference + margin


class _Rows(NamedTuple):
    """One set of scores on the rows that both share."""

    parts: tuple[Part, Part]  # of the events, and of the others
    tallies: tuple[Tally, Tally]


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
            if sum(len(part.values) for part in shared[0].parts) < max(a.scores.size, b.scores.size):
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
        p_value=float(two_sided(statistic, df)),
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
    first, second = (_kept_rows(scores, rows, kept) for scores, rows in zip((a, b), outcomes, strict=True))
    agree = all(
        len(x.values) and (x.weights is y.weights or np.array_equal(_weights(x), _weights(y)))
        for x, y in zip(first.parts, second.parts, strict=True)
    )
    return (first, second) if agree else None


def _kept_rows(scores: Scores, outcomes: NDArray[np.uint8], kept: Mask) -> _Rows:
    events, others = scores.events.joined(), scores.others.joined()
    if np.count_nonzero(kept) == np.count_nonzero(outcomes):
        return _Rows((events, others), scores.tallies)
    events, others = _select(events, kept[outcomes & EVENT > 0]), _select(others, kept[outcomes & OTHER > 0])
    return _Rows((events, others), (Tally.of(*events), Tally.of(*others)))


def _select(part: Part, rows: Mask) -> Part:
    return Part(part.values[rows], None if part.weights is None else part.weights[rows])


def _weights(part: Part) -> Floats:
    return np.ones(len(part.values)) if part.weights is None else part.weights


def _paired(a: _Rows, b: _Rows, threads: int) -> tuple[tuple[float, float], float]:
    """Both areas, and the variance of their difference."""
    size = sum(len(part.values) for part in a.parts)
    ours, theirs = in_threads(
        lambda rows: list(map(_placements, rows.parts, rows.tallies[::-1])), (a, b), size, threads
    )
    weights = [_weights(part) for part in a.parts]
    first, second = (dot(weights[0], placed[0]) / float(weights[0].sum()) for placed in (ours, theirs))
    return (first, second), sum(_variance_of_mean(ours[k] - theirs[k], weights[k]) for k in range(2))


def _placements(rows: Part, rivals: Tally) -> Floats:
    """For each row, the share of `rivals` below it, with half of those tied."""
    order, placements = rows.values.argsort(), np.empty(len(rows.values))
    for start in range(0, len(order), SWEEP):
        run = order[start : start + SWEEP]
        below, up_to = rivals.ranks(rows.values.take(run))
        placements[run] = (below + up_to) / (2 * rivals.total)
    return placements


def _variance_of_mean(values: Floats, weights: Floats) -> float:
    total = float(weights.sum())
    centred = values - dot(weights, values) / total
    return ratio(dot(weights, centred * centred), total * (total - 1))
