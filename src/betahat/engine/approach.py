"""Cheap passes over all the rows, from a sample's estimate to where one exact pass will finish the fit."""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.design import Design
from betahat.engine.leash import Leash
from betahat.engine.newton import descend
from betahat.engine.reach import Reach
from betahat.engine.state import State, evaluate
from betahat.families import Family

# Information serves for standard errors while no eta has moved this far: they change by half as much at most.
FRESH = 2e-5
_NEAR = 0.75 * FRESH
_MOST_PASSES = 9
_CURVATURE = 0.3  # about how much of a step is left to do, per unit that eta has moved since its Hessian
_SAMPLING = 1.0  # the same for a sample's Hessian, per root of its columns over its rows
_DENSE_COST, _STRIP_COST = 0.014, 0.3  # of a Hessian, in passes without one; any Hessian costs half a pass


class Approached(NamedTuple):
    theta: Floats | None = None  # None if it came to nothing
    reach: Reach | None = None
    passes: int = 0


def approach(design: Design, family: Family, guess: State, single: bool) -> Approached:
    """Each pass finds a new Hessian only if that is forecast to save more than it costs.

    `guess` is the sample's state. `single` says that single precision is safe.
    """
    schema, step = design.schema, guess.step
    price = (
        0.5 + _DENSE_COST * len(schema.dense_columns) + _STRIP_COST * sum(s.sparse for s in schema.strands)
    )
    # Before the first pass, the step to come is the sample's own error.
    noise = sqrt(len(step) / guess.totals.rows)
    spread = noise * sqrt(guess.totals.weight / _total_weight(guess, schema.formula.intercept))
    kept: State | None = guess
    if _best(4 * spread, 0, _SAMPLING * noise, _CURVATURE / 4, price, first=True)[1]:
        kept = None
    reach: Reach | None = None

    def objective(theta: Floats) -> State:
        return evaluate(design, family, theta, reuse=kept, single=single, reach=reach is None)

    state, passes = objective(guess.theta + step), 1
    reach, floor = state.reach, 0 if kept is None else _SAMPLING * noise
    if reach is None or not (state.is_valid and state.deviance < 2 * guess.deviance):
        return Approached(passes=passes)  # some wild row was not in the sample
    # With any link but the canonical one, even all the rows' information is not quite their Hessian.
    least = 0 if family.canonical else _SAMPLING * sqrt(len(step) / state.totals.rows)
    floor = max(floor, least)
    leash = Leash(design, family, reach)
    steps, travel = descend(objective, state, leash, rounding=1e-6), reach.travel(state.step)
    typical = state.decrement / sqrt(_total_weight(state, schema.formula.intercept))
    curvature = _CURVATURE * min(typical / travel, 1) if travel else 0.0
    while passes < _MOST_PASSES:
        stale = reach.travel(state.theta - state.weighed_at)
        cost, fresh = _best(travel, stale, floor, curvature, price)
        if not cost:
            break
        kept = None if fresh else state
        following, halvings = next(steps, (None, 0))
        if following is None:
            break
        state, passes, before = following, passes + 1 + halvings, travel
        travel = reach.travel(state.step)
        if not floor:
            curvature = max(travel / (before * (stale + before / 2)), curvature / 2)
        floor = least if fresh else floor
        if travel > 0.7 * before and (passes > 3 or travel < 1e-3):
            break  # running away, or down to rounding: either is for the exact passes to judge
    step = leash(state)
    return Approached(state.theta + step * (np.abs(step * reach.sizes).max() < 1.5), reach, passes)


def _best(
    travel: float,
    stale: float,
    floor: float,
    curvature: float,
    price: float,
    depth: int = 5,
    first: bool = False,
) -> tuple[float, bool]:
    """The least cost of the passes still needed, and whether the next one should find a Hessian.

    The step in hand has this `travel`, and a Hessian that is `stale` and has a relative error of `floor`.
    If `first`, the step is still to be found by that next pass.
    """
    left = travel if first else travel * (floor + curvature * (stale + travel / 2))
    if left < _NEAR:
        return 0, False
    if not depth:
        return inf, True
    keeping = 1 + _best(left, stale + travel * (not first), floor, curvature, price, depth - 1)[0]
    renewing = 1 + price + _best(left, 0, 0, curvature, price, depth - 1)[0]
    return min(keeping, renewing), renewing <= keeping


def _total_weight(state: State, intercept: bool) -> float:
    """The sum of the working weights, or a rough stand-in."""
    return float(state.information[0, 0]) if intercept else state.totals.weight / 4
