"""Least squares: one pass where that keeps the digits, and more where it does not."""

from dataclasses import replace
from math import log, nan, pi, sqrt

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.encoding import size_error
from betahat.design.gram import Gram, gram
from betahat.design.learning import check_rows
from betahat.engine.fit import Fit, Settings, blank_dropped, coefficient_variances
from betahat.engine.polish import needs_polish, polish
from betahat.engine.rank import DOUBLE_NOISE, find_basis
from betahat.engine.state import State, Totals
from betahat.errors import Notice
from betahat.families import Family
from betahat.language import Message

_LEAST_SHARE_LEFT = 1e-4  # of the sum of squares; under it, subtraction has cost the rest too many digits


def fit_least_squares(design: Design, family: Family, settings: Settings) -> Fit:
    level = _typical_outcome(design)

    def measure(design: Design) -> State:
        theta = np.zeros(design.basis.width)
        theta[:1] = level
        return _evaluate(design, theta)

    working, state, aliasing = find_basis(design, measure)
    totals, basis = state.totals, working.basis
    check_rows(design.tally, totals.rows)
    if not state.is_valid or 0 < state.deviance < 1e-250:
        raise size_error(design.schema.outcome.label)
    noise = (DOUBLE_NOISE * (sqrt(state.deviance) + abs(level) * sqrt(totals.weight))) ** 2
    if state.deviance - state.decrement**2 < _LEAST_SHARE_LEFT * state.deviance:
        state = _evaluate(working, state.theta + state.step, state)
    theta, squares = state.theta + state.step, max(state.deviance - state.decrement**2, 0)
    covariance = state.covariance
    estimates, variances = basis.to_coefficients(theta), coefficient_variances(basis, covariance)
    if needs_polish(basis, state, covariance, estimates, variances, squares):
        estimates, variances, squares = polish(working, state.half, estimates)
    # Each effect is the part of the outcome along one more orthonormal column.
    effects = (state.root @ theta)[design.schema.formula.intercept :]
    explained = float(np.dot(effects, effects))

    rows, df = totals.rows, totals.rows - basis.width
    notices, dispersion = [], squares / df if df else nan
    if squares + explained <= noise:
        notices.append(
            Notice(
                "constant_outcome", Message("fit.constant_outcome", name=design.schema.outcome.label), True
            )
        )
        squares, explained, dispersion = 0.0, 0.0, nan
    elif df and squares <= noise:
        notices.append(Notice("perfect_fit", Message("fit.perfect_fit"), serious=True))
    squares = squares if df else 0.0
    log_weights = _log_weights(design)
    log_likelihood = 0.5 * (log_weights - rows * (1 + log(2 * pi * squares / rows))) if squares else np.inf
    return Fit(
        schema=design.schema,
        family=family,
        settings=settings,
        basis=basis,
        theta=theta,
        covariance=covariance,
        estimates=blank_dropped(basis, estimates),
        variances=blank_dropped(basis, variances),
        aliasing=aliasing,
        separation=None,
        totals=totals,
        rank=basis.width,
        deviance=squares,
        null_deviance=squares + explained,
        explained=explained,
        dispersion=dispersion,
        log_likelihood=log_likelihood,
        notices=tuple(notices),
    )


def _typical_outcome(design: Design) -> float:
    """A first guess at the intercept, which keeps the sum of squares from being mostly the mean's."""
    if not design.schema.formula.intercept or not (head := design.head()).size:
        return 0.0
    y = (head.y if head.offset is None else head.y - head.offset)[:: -(-head.size // 256)]
    return float(np.sort(y)[len(y) // 2])


def _evaluate(design: Design, theta: Floats, reuse: State | None = None) -> State:
    """Like `state.evaluate`, without the work that a unit link and variance make needless."""
    fresh, level = reuse is None, None if theta[1:].any() or not design.schema.formula.intercept else theta[0]

    def task(block: Block) -> tuple[float, Floats, Gram | None, Totals]:
        with np.errstate(all="ignore"):
            residuals = block.y - (block.eta(theta) if level is None or block.offset is not None else level)
            weighted = residuals if block.weights is None else residuals * block.weights
            squares, score = float(np.dot(weighted, residuals)), block.transpose_dot(weighted)
            return squares, score, gram(block, block.weights, spend=True) if fresh else None, Totals.of(block)

    squares, score, information, totals = design.reduce(task)
    if reuse is not None:
        return replace(reuse, theta=theta, deviance=squares, score=score).with_information_of(reuse)
    assert information is not None
    return State(theta, squares, score, information.matrix(), totals)


def _log_weights(design: Design) -> float:
    """The sum of the weights' logarithms, in a pass that encodes no predictor."""
    if not (design.schema.outcome.weights or design.encoder.reweightings):
        return 0.0
    return design.intercept_only().reduce(
        lambda block: 0.0 if block.weights is None else float(np.log(block.weights).sum())
    )
