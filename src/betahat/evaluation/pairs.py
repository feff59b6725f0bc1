"""Every pair of an event and a non-event, counted from the sorted scores in one sweep."""

import math
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.evaluation.scores import in_threads
from betahat.inference.tally import Tally

SWEEP = 1 << 15  # scores at a time: the temporaries stay in the cache


class Pairs(NamedTuple):
    """Weighted counts of pairs, and what else their ranks give."""

    concordant: float  # the event has the higher score
    tied: float
    discordant: float
    variance: float  # of the AUC (DeLong, DeLong and Clarke-Pearson, 1988); NaN for a class of one
    ks: float

    @property
    def auc(self) -> float:
        return (self.concordant + self.tied / 2) / (self.concordant + self.tied + self.discordant)


def count_pairs(events: Tally, others: Tally, threads: int = 1) -> Pairs:
    """Compare two tallies, neither empty. The work grows with the shorter."""
    if len(events.values) > len(others.values):
        mirror = count_pairs(others, events, threads)
        return mirror._replace(concordant=mirror.discordant, discordant=mirror.concordant)
    starts = range(0, len(events.values), SWEEP)
    sweeps = in_threads(lambda start: _sweep(events, others, start), starts, len(events.values), threads)
    *sums, gaps = zip(*sweeps, strict=True)
    concordant, tied, discordant, event_squares, other_squares = map(math.fsum, sums)
    m, n = events.total, others.total
    variance = math.nan
    if m > 1 and n > 1:
        event_spread = m * event_squares - (concordant + tied / 2) ** 2
        other_spread = n * other_squares - (discordant + tied / 2) ** 2
        variance = max(event_spread / (m - 1) + other_spread / (n - 1), 0) / (m * n) ** 2
        if (concordant > 0) + (tied > 0) + (discordant > 0) == 1:
            variance = 0.0  # all pairs are alike, and what is left above is rounding
    return Pairs(concordant, tied, discordant, variance, max(gaps) / (m * n))


def dot(left: Floats, right: Floats) -> float:
    """An inner product that never wakes BLAS's threads, which cost more than they save here."""
    return float(left.dot(right) if len(left) < 8192 else np.einsum("i,i", left, right))


def _sweep(events: Tally, others: Tally, start: int) -> tuple[float, ...]:
    """For a run of events: the pairs, each class's sum of squared placements, and the widest gap.

    A row's placement is the weight of the other class below it, plus half of that tied with it.
    """
    cumulative = events.cumulative[start : start + SWEEP + 1]
    before, through = cumulative[:-1], cumulative[1:]
    below, up_to = others.ranks(events.values[start : start + SWEEP])
    weights = through - before
    tied, above, twice_placed = up_to - below, others.total - up_to, below + up_to
    # Summation by parts: passing an event lifts the squared placement of every other row above it.
    lift = (before + through) * above + (before + weights / 4) * tied
    scaled = cumulative * others.total
    gap = max((scaled[1:] - up_to * events.total).max(), (below * events.total - scaled[:-1]).max())
    return (
        dot(weights, below),
        dot(weights, tied),
        dot(weights, above),
        dot(weights, twice_placed * twice_placed) / 4,
        dot(weights, lift),
        float(gap),
    )
