"""A cheap way to the neighbourhood of the maximum on many rows. It affects only speed, never the answer."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.sampling import sample
from betahat.engine.approach import Approached, approach
from betahat.engine.leash import Leash
from betahat.engine.newton import descend
from betahat.engine.rank import Aliasing, find_basis, is_clean
from betahat.engine.reach import Reach
from betahat.engine.state import State, evaluate, start
from betahat.families import Family

_ROWS_PER_COLUMN, _ROWS_PER_SAMPLED = 30, 32
_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 4000, 200_000, 2_000_000
_MOST_ITERATIONS = 8
_SINGLE_RANGE = 1e8
_SINGLE_AMPLIFICATION, _LEAST_DRIFT = 10, 0.01  # beyond their ratio, rounding stops the steps short


class WarmStart(NamedTuple):
    design: Design
    aliasing: Aliasing
    approached: Approached


def warm_start(design: Design, family: Family, threads: int) -> WarmStart | None:
    """Fit a sample, then take cheap steps on all the rows. None if a sample would not be small."""
    rows, width = design.tally.complete, design.basis.width
    most = min(_MOST_ROWS, _MOST_CELLS // (len(design.schema.dense_columns) + 1))
    size = max(min(max(rows // _ROWS_PER_SAMPLED, _FEWEST_ROWS), most), _ROWS_PER_COLUMN * width)
    if 3 * size > rows or not width:
        return None
    few = sample(design, size, threads)
    first, aliasing = start(few, family), Aliasing.none(len(design.schema.names))
    if first.totals.rows < 2 * width:
        return None
    if not is_clean(few, first):
        design, _, aliasing = find_basis(design, lambda design: start(design, family))
        if design.basis.width < width or len(design.basis.rebuilt):
            few = few.in_basis(design.basis)
            first = start(few, family)
    guess, single = (
        _fit_sample(few, family, first) if first.is_valid and design.basis.width else (None, False)
    )
    del few
    return WarmStart(design, aliasing, approach(design, family, guess, single) if guess else Approached())


def _fit_sample(few: Design, family: Family, first: State) -> tuple[State | None, bool]:
    """The sample's state, and whether single precision is safe.

    Each coefficient is pulled to 0 with the force of half a row, as a sample is easily separated.
    """
    reach, intercept, rows = Reach.of(few.head()), few.schema.formula.intercept, first.totals.rows
    squares = np.where(reach.sizes > 0, reach.sizes, 1) ** 2
    weight = first.information[0, 0] if intercept else (first.information.diagonal() / squares).max()
    ridge = squares * (0.5 * weight / rows)
    ridge[:intercept] = 0

    def pulled(state: State) -> State:
        theta = state.theta
        deviance = state.deviance + np.dot(ridge * theta, theta)
        return replace(state.with_ridge(ridge), deviance=deviance, score=state.score - ridge * theta)

    first = pulled(first)
    single = _allows_single(first, reach, few.head())

    def objective(theta: Floats) -> State:
        return pulled(evaluate(few, family, theta, single=single))

    state = objective(first.step)
    if not state.is_valid:
        return None, False
    # A step no longer than the sample's own error is not worth a look at where it leads.
    steps = islice(descend(objective, state, Leash(few, family, reach), rounding=1e-6), _MOST_ITERATIONS)
    noise = (state.deviance if family.estimates_dispersion else state.totals.weight) / rows * len(ridge)
    while state.decrement**2 > 2 * noise and (step := next(steps, None)):
        state = step[0]
    return state, single


def _allows_single(state: State, reach: Reach, few: Block) -> bool:
    in_range = np.abs(np.log(reach.sizes[reach.sizes > 0])).max(initial=0) < np.log(_SINGLE_RANGE)
    return bool(in_range and state.least_pivot * _SINGLE_AMPLIFICATION > max(_drift(few), _LEAST_DRIFT))


def _drift(few: Block) -> float:
    """Up to a half if the rows are sorted by outcome: a score's partial sums then round badly."""
    weights = np.ones(few.size) if few.weights is None else few.weights
    deviations = weights * (few.y - np.average(few.y, weights=weights))
    deviations = deviations[np.argsort(few.positions, kind="stable")]
    return float(np.abs(deviations.cumsum()).max() / (np.abs(deviations).sum() or 1))
