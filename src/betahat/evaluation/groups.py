"""Rows grouped by score. Groups are closed on the right, ties stay together, and empty groups go."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from betahat.arrays import Floats
from betahat.errors import Notice, OptionError, check_choice
from betahat.evaluation.result import approximate, count, weight_notices
from betahat.evaluation.scores import Scores
from betahat.inference.tally import Tally, quantile_limits, quantiles

CUTS = ("quantile", "fixed")
MOST_GROUPS = 100_000


@dataclass(frozen=True, eq=False)
class Groups:
    """The occupied groups, from the lowest scores up; each array is (groups,)."""

    lower: Floats  # a group holds lower < score <= upper, and the first its lower limit too
    upper: Floats
    events: Floats
    others: Floats
    expected_events: Floats  # the sum of the scores
    expected_others: Floats  # the sum of 1 − score
    cuts: str  # one of CUTS
    asked: int  # the number of groups before ties and gaps took some away
    whole: bool
    cut_error: float  # bins may have moved a cut by this much,
    count_error: float  # and put this many rows on the wrong side of one

    def __len__(self) -> int:
        return len(self.lower)

    @property
    def sizes(self) -> Floats:
        return self.events + self.others

    def counts(self, weights: Floats) -> NDArray[Any]:
        """`weights` as integers, if they count rows."""
        return weights.astype(np.int64) if self.whole else weights

    def columns(self) -> dict[str, NDArray[Any]]:
        """The columns that every table of groups starts with."""
        number = np.arange(1, len(self) + 1)
        return {"group": number, "lower": self.lower, "upper": self.upper, "n": self.counts(self.sizes)}

    def notices(self) -> list[Notice]:
        """What the weights and the bins mean for any result from these groups."""
        notices = weight_notices(self.whole)
        if self.cut_error or self.count_error:
            notices.append(approximate("evaluation.group_bounds", cut=self.cut_error, rows=self.count_error))
        return notices


def group_scores(scores: Scores, groups: int, cuts: str, *, distinct_cuts: bool = False) -> Groups:
    """Cut `scores` at their quantiles, or at equal steps from 0 to 1.

    When a quantile equals the least score, the rows tied there are a group of their own; with
    `distinct_cuts` that quantile is no cut, and they join the next group.
    """
    check_choice("cuts", cuts, CUTS)
    if not (isinstance(groups, Integral) and 2 <= int(groups) <= MOST_GROUPS):
        raise OptionError("evaluation.bad_groups", value=repr(groups), most=MOST_GROUPS)
    shares = np.arange(groups + 1) / groups
    size = None if scores.whole else scores.size
    limits = shares if cuts == "fixed" else quantiles(scores.tallies, shares, size)
    cut_error = doubt = 0.0
    if not scores.exact:
        inner = shares[1:-1]
        least, most = (inner, inner) if cuts == "fixed" else quantile_limits(scores.tallies, inner, size)
        cut_error = float((most - least).max())
        doubt = sum(float(tally.in_doubt(least, most).sum()) for tally in scores.tallies)
    if distinct_cuts and limits[0] == limits[1] < limits[-1]:
        limits = limits[limits.searchsorted(limits[0], side="right") - 1 :]
    events, others = (_sums(tally, limits) for tally in scores.tallies)
    both = events + others
    kept = both[0] > 0
    return Groups(
        lower=limits[:-1][kept],
        upper=limits[1:][kept],
        events=events[0][kept],
        others=others[0][kept],
        expected_events=both[1][kept],
        expected_others=both[2][kept],
        cuts=cuts,
        asked=int(groups),
        whole=scores.whole,
        cut_error=cut_error,
        count_error=count(doubt, scores.whole),
    )


def _sums(tally: Tally, limits: Floats) -> Floats:
    """One class's weight, sum of scores and sum of 1 − score in each group: (3, groups)."""
    edges = tally.values.searchsorted(limits, side="right")
    edges[0] = 0
    filled = (edges[1:] > edges[:-1]).nonzero()[0]
    starts, weights = edges[filled], tally.weights
    sums = np.zeros((3, len(limits) - 1))
    sums[0][filled] = np.add.reduceat(weights, starts)
    terms = weights * tally.values
    sums[1][filled] = np.add.reduceat(terms, starts)
    # Taken row by row: the difference of the two sums would lose the digits of probabilities near 1.
    sums[2][filled] = np.add.reduceat(np.subtract(weights, terms, out=terms), starts)
    return sums
