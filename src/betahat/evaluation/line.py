"""The calibration line: a logistic regression of the outcome on the logit of its predicted probability."""

import math
from functools import partial, reduce
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from scipy import special

from betahat.arrays import Floats
from betahat.engine.newton import descend
from betahat.engine.state import State, Totals
from betahat.evaluation.pairs import dot
from betahat.evaluation.scores import in_threads
from betahat.families import choose_family
from betahat.inference.tally import Tally
from betahat.sources.source import add

_RUN = 1 << 15
_ROUGH_ROWS = 8192
_MOST_STEPS = 200
_LAST_STEP = 1e-6  # Newton's method squares the error, so taking a step this short leaves about 1e-12


class _Rows(NamedTuple):
    """Rows of one class."""

    x: Floats  # the centred logit, ascending
    y: float
    weights: Floats

    def runs(self) -> list["_Rows"]:
        starts = range(0, len(self.x), _RUN)
        return [_Rows(self.x[i : i + _RUN], self.y, self.weights[i : i + _RUN]) for i in starts]

    def averaged(self) -> "_Rows":
        """Neighbours replaced by their mean, which hardly moves the line."""
        starts = np.arange(0, len(self.x), len(self.x) // _ROUGH_ROWS + 1)
        weights = np.add.reduceat(self.weights, starts)
        return _Rows(np.add.reduceat(self.weights * self.x, starts) / weights, self.y, weights)


def fit_line(events: Tally, others: Tally, threads: int) -> tuple[float, float]:
    """The intercept and slope, for probabilities inside (0, 1) that do not separate the classes."""
    classes, centre = _centred(events, others, threads)
    level, slope = _maximum(classes, np.array([math.log(events.total / others.total), 0.0]), threads)
    return float(level - slope * centre), float(slope)


def fit_intercept(events: Tally, others: Tally, threads: int) -> float:
    """The intercept when the slope is held at 1."""
    classes, centre = _centred(events, others, threads)
    odds = math.log(events.total / others.total)
    level = _maximum(classes, np.array([odds]), threads)[0]
    return float((_bracketed(classes, odds) if np.isnan(level) else level) - centre)


def _bracketed(classes: list[_Rows], odds: float) -> float:
    """The level where the probabilities are so extreme that Newton's method finds no curvature."""
    from scipy.optimize import brentq

    events, others = classes

    def imbalance(level: float) -> float:
        missed = special.logsumexp(special.log_expit(-level - events.x), b=events.weights)
        return float(missed - special.logsumexp(special.log_expit(level + others.x), b=others.weights))

    reach = max(np.abs(rows.x).max() for rows in classes) + 1
    return float(brentq(imbalance, odds - reach, odds + reach))


def _centred(events: Tally, others: Tally, threads: int) -> tuple[list[_Rows], float]:
    """Both classes with weights that add up to 1, and the mean logit that was taken off them."""
    total = events.total + others.total
    classes = in_threads(
        lambda side: _Rows(np.log(side[0].values / (1 - side[0].values)), side[1], side[0].weights / total),
        [(events, 1.0), (others, 0.0)],
        len(events.values) + len(others.values),
        threads,
    )
    centre = sum(dot(rows.weights, rows.x) for rows in classes)
    return [rows._replace(x=rows.x - centre) for rows in classes], centre


def _maximum(classes: list[_Rows], start: Floats, threads: int) -> Floats:
    """The level, and the slope if `start` has one; NaN if they do not converge."""
    size, free = sum(len(rows.x) for rows in classes), len(start)
    if size > 4 * _ROUGH_ROWS:
        rough = _maximum([rows.averaged() for rows in classes], start, threads)
        start = rough if np.isfinite(rough).all() else start
    runs = [run for rows in classes for run in rows.runs()]
    totals = Totals(size, 1.0, float(classes[0].weights.sum()))

    def objective(theta: Floats) -> State:
        sums = in_threads(partial(_sums, theta[0], theta[1] if free > 1 else 1.0), runs, size, threads)
        deviance, score, information = reduce(add, sums)
        return State(theta, deviance, score[:free], information[:free, :free], totals)

    first = objective(start)
    for state, _ in islice(chain([(first, 0)], descend(objective, first)), _MOST_STEPS):
        if state.is_sound and (np.abs(state.step) < _LAST_STEP * (1 + np.abs(state.theta))).all():
            return state.theta + state.step
    return np.full(free, np.nan)


def _sums(level: float, slope: float, rows: _Rows) -> tuple[float, Floats, Floats]:
    """The deviance, score and information of a line."""
    x, y, weights = rows
    tails = choose_family("binomial").link.tails(level + slope * x)
    deviance = -2 * dot(weights, tails.log_mu if y else tails.log_rest)
    score, weight = weights * (tails.up if y else -tails.down), weights * tails.up * tails.down
    cross = dot(weight, x)
    information = np.array([[weight.sum(), cross], [cross, dot(weight, x * x)]])
    return deviance, np.array([score.sum(), dot(score, x)]), information
