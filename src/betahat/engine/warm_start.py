"""A cheap way to the neighbourhood of the maximum on many rows. It affects only speed, never the answer."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.sampling import sample
from betahat.engine.newton import descend
from betahat.engine.rank import Aliasing, find_basis, is_clean
from betahat.engine.state import State, evaluate, start
from betahat.families import Family

_ROWS_PER_COLUMN = 40
_SAMPLE_ROWS, _SAMPLE_CELLS = (4000, 100_000), 2_000_000
_SAMPLE_ITERATIONS, _MOST_PASSES = 8, 8
_SINGLE_RANGE, _SINGLE_AMPLIFICATION = 1e8, 1e3
_SLOW = 0.1  # a step that shrinks by less than this calls for a fresh Hessian
_NEAR = 5e-6  # a predicted change in eta that leaves only the last, exact pass to do


class WarmStart(NamedTuple):
    design: Design
    aliasing: Aliasing
    theta: Floats | None  # None if it came to nothing
    passes: int = 0


def warm_start(design: Design, family: Family) -> WarmStart | None:
    """Fit a sample, then take cheap steps on all the rows. None if a sample would not be small."""
    rows, width = design.tally.complete, design.basis.width
    most = min(_SAMPLE_ROWS[1], _SAMPLE_CELLS // (len(design.schema.dense_columns) + 1))
    size = max(min(max(rows // 64, _SAMPLE_ROWS[0]), most), _ROWS_PER_COLUMN * width)
    if 3 * size > rows or not width:
        return None
    few = sample(design, size)
    first, aliasing = start(few, family), Aliasing.none(len(design.schema.names))
    if first.totals.rows < 2 * width:
        return None
    if not is_clean(few, first):
        design, _, aliasing = find_basis(design, lambda design: start(design, family))
        few = few.in_basis(design.basis)
        first = start(few, family)
    reach = few.reduce(Block.reach, np.maximum)
    guess = _fit_sample(few, family, first, reach)
    if guess is None:
        return WarmStart(design, aliasing, None)
    return WarmStart(design, aliasing, *_approach(design, family, guess, reach))


def _fit_sample(few: Design, family: Family, first: State, reach: Floats) -> State | None:
    """Each coefficient is pulled to 0 with the force of half a row, as a sample is easily separated."""
    squares = np.where(reach > 0, reach, 1) ** 2
    typical = np.median(first.information.diagonal()[reach > 0] / squares[reach > 0]) if reach.any() else 1
    weight = first.information[0, 0] if few.schema.formula.intercept else typical
    ridge = squares * (0.5 * weight / first.totals.rows)
    ridge[: few.schema.formula.intercept] = 0

    def pulled(state: State) -> State:
        theta, information = state.theta, state.information + np.diag(ridge)
        deviance = state.deviance + np.dot(ridge * theta, theta)
        return replace(state, deviance=deviance, score=state.score - ridge * theta, information=information)

    def objective(theta: Floats) -> State:
        return pulled(evaluate(few, family, theta))

    state = objective(pulled(first).step)
    if not state.is_valid:
        return None
    steps = islice(descend(objective, state), _SAMPLE_ITERATIONS)
    while state.decrement**2 > 4 * state.deviance / state.totals.rows * len(ridge) and (
        step := next(steps, None)
    ):
        state = step[0]
    return state


def _approach(design: Design, family: Family, guess: State, reach: Floats) -> tuple[Floats | None, int]:
    """Steps in single precision where that is safe, with a Hessian kept for as long as it serves."""
    seen = reach[reach > 0]
    pivots = guess.root.diagonal() ** 2 / guess.information.diagonal()
    single = bool(
        np.abs(np.log(seen)).max(initial=0) < np.log(_SINGLE_RANGE)
        and pivots.min() * _SINGLE_AMPLIFICATION > 1
    )
    reach = np.where(reach > 0, reach, 1)
    kept = guess if len(reach) / guess.totals.rows < _SLOW**2 / 4 else None

    def objective(theta: Floats) -> State:
        return evaluate(design, family, theta, reuse=kept, single=single)

    state = objective(guess.theta + guess.step)
    if not state.is_valid:
        return None, 1
    passes, kept = 1, kept and state
    for following, halvings in islice(descend(objective, state, rounding=1e-6), _MOST_PASSES - 1):
        before, travel = (float(np.linalg.norm(s.step * reach)) for s in (state, following))
        rate = travel / before if before else 0.0
        fresh, state, passes = kept is None, following, passes + 1 + halvings
        if travel * min(rate**2 if fresh else rate, 1) < _NEAR:
            break
        if fresh and rate > 0.5 and (passes > 3 or travel < 1e-3):
            break  # running away, or down to rounding: either is for the exact passes to judge
        kept = state if rate < _SLOW else None
    return state.theta + state.step * (np.abs(state.step) @ reach < 1), passes
