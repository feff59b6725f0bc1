"""A cheap way to the neighbourhood of the maximum on many rows. It affects only speed, never the answer."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.design import Design
from betahat.design.sampling import sample
from betahat.engine.leash import Leash
from betahat.engine.newton import descend
from betahat.engine.rank import Aliasing, find_basis, is_clean
from betahat.engine.state import State, evaluate, reach_of, start
from betahat.families import Family

# Information serves for standard errors while no eta has moved this far: they change by half as much at most.
FRESH = 2e-5
_ROWS_PER_COLUMN, _ROWS_PER_SAMPLED, _SAMPLE_ROWS, _SAMPLE_CELLS = 50, 32, (4000, 200_000), 2_000_000
_THINNING = 7  # a sample is itself started from one row in this many
_SAMPLE_ITERATIONS, _MOST_PASSES = 8, 8
_SINGLE_RANGE, _SINGLE_AMPLIFICATION = 1e8, 1e3
_GOOD_SAMPLE = 1000  # rows per column, for the sample's Hessian to serve for the first step
_CURVATURE = 0.1  # a first guess at how much of a step is left to do, per unit of its Hessian's staleness


class WarmStart(NamedTuple):
    design: Design
    aliasing: Aliasing
    theta: Floats | None = None  # None if it came to nothing
    reach: Floats | None = None
    passes: int = 0


def warm_start(design: Design, family: Family) -> WarmStart | None:
    """Fit a sample, then take cheap steps on all the rows. None if a sample would not be small."""
    rows, width = design.tally.complete, design.basis.width
    most = min(_SAMPLE_ROWS[1], _SAMPLE_CELLS // (len(design.schema.dense_columns) + 1))
    size = max(min(max(rows // _ROWS_PER_SAMPLED, _SAMPLE_ROWS[0]), most), _ROWS_PER_COLUMN * width)
    if 3 * size > rows or not width:
        return None
    few = sample(design, size)
    aliasing, guess = Aliasing.none(len(design.schema.names)), _fit_sample(few, family)
    if guess is None:
        return None
    if not is_clean(few, guess.plain):
        design, _, aliasing = find_basis(design, lambda design: start(design, family))
        if design.basis.width < width or len(design.basis.rebuilt):
            guess = _fit_sample(few.in_basis(design.basis), family)
    if guess is None:
        return WarmStart(design, aliasing)
    return WarmStart(design, aliasing, *_approach(design, family, guess.pulled, guess.reach))


class _Guess(NamedTuple):
    plain: State
    pulled: State
    reach: Floats


def _fit_sample(few: Design, family: Family) -> _Guess | None:
    """Each coefficient is pulled to 0 with the force of half a row, as a sample is easily separated."""
    block, width, intercept = few.ledger.resident, few.basis.width, few.schema.formula.intercept
    if block is None or block.size < 2 * width or not width:
        return None
    rough = None
    if block.size > _THINNING * _ROWS_PER_COLUMN * width:
        rough = _fit_sample(few.holding(block.where(slice(None, None, _THINNING))), family)
    plain, reach = (
        start(few, family)
        if rough is None
        else evaluate(few, family, rough.pulled.theta + rough.pulled.step),
        reach_of(few),
    )
    if not plain.is_valid:
        return None
    squares = np.where(reach > 0, reach, 1) ** 2
    weight = plain.information[0, 0] if intercept else (plain.information.diagonal() / squares).max()
    ridge = squares * (0.5 * weight / block.size)
    ridge[:intercept] = 0

    def pulled(state: State) -> State:
        theta, information = state.theta, state.information + np.diag(ridge)
        deviance = state.deviance + np.dot(ridge * theta, theta)
        return replace(state, deviance=deviance, score=state.score - ridge * theta, information=information)

    def objective(theta: Floats) -> State:
        nonlocal plain
        return pulled(plain := evaluate(few, family, theta))

    state = pulled(plain) if rough else objective(pulled(plain).step)
    if not state.is_valid:
        return None
    # A step no longer than the sample's own error is not worth a look at where it leads.
    steps = islice(descend(objective, state, Leash(few, family, reach)), _SAMPLE_ITERATIONS)
    noise = (state.deviance if family.estimates_dispersion else state.totals.weight) / block.size * width
    while state.decrement**2 > 2 * noise and (step := next(steps, None)):
        state = step[0]
    return _Guess(plain, state, reach)


def _approach(
    design: Design, family: Family, guess: State, reach: Floats
) -> tuple[Floats | None, Floats | None, int]:
    """Steps in single precision where that is safe, each with a kept Hessian if that will do.

    Gives the theta that they lead to, the reach of all the rows if it was measured, and the passes made.
    """
    single, known = _allows_single(guess, reach), None
    reach, curvature = np.where(reach > 0, reach, 1), _CURVATURE
    kept = guess if guess.totals.rows > _GOOD_SAMPLE * len(reach) else None

    def objective(theta: Floats) -> State:
        return evaluate(
            design, family, theta, reuse=kept, single=single, reach=known is None and kept is None
        )

    def forecast(state: State) -> float:
        """The travel of the step after this state's own, for a curvature of one."""
        return _travel(state, reach) * state.staleness(state.theta + state.step / 2, reach)

    state, passes = objective(guess.theta + guess.step), 1
    if not (state.is_valid and state.deviance < 2 * guess.deviance):  # some wild row was not in the sample
        return None, None, passes
    leash = Leash(design, family, reach)
    steps = descend(objective, state, leash, rounding=1e-6)
    while passes < _MOST_PASSES:
        if state.reach is not None:
            known = reach = state.reach
        left = curvature * forecast(state)
        if known is not None and left < FRESH / 2:
            break
        # A pass without a Hessian costs half as much, and is enough if the step after it will be the last.
        enough = (
            known is not None
            and curvature * left * state.staleness(state.theta + state.step, reach) < FRESH / 4
        )
        kept = state if enough else None
        following, halvings = next(steps, (None, 0))
        if following is None:
            break
        before, state, passes = state, following, passes + 1 + halvings
        if known is not None:
            curvature = max(_travel(state, reach) / forecast(before), _CURVATURE / 4)
            if _travel(state, reach) > 0.7 * _travel(before, reach) and (
                passes > 3 or _travel(state, reach) < 1e-3
            ):
                break  # running away, or down to rounding: either is for the exact passes to judge
    step = leash(state)
    return (
        state.theta + step * (np.abs(step * reach).max() < 1.5),
        state.reach if known is None else known,
        passes,
    )


def _travel(state: State, reach: Floats) -> float:
    return max(float(np.linalg.norm(state.step * reach)), 1e-30)


def _allows_single(guess: State, reach: Floats) -> bool:
    pivots = guess.root.diagonal() ** 2 / guess.information.diagonal()
    in_range = np.abs(np.log(reach[reach > 0])).max(initial=0) < np.log(_SINGLE_RANGE)
    return bool(in_range and pivots.min() * _SINGLE_AMPLIFICATION > 1)
