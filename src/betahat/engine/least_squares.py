"""Least squares: one pass where that keeps the digits, and more where it does not."""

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
from betahat.engine.state import State, Totals, evaluate
from betahat.errors import Notice
from betahat.families import Family
from betahat.language import Message

_LEAST_SHARE_LEFT = 1e-4  # of the sum of squares; under it, subtraction has cost the rest too many digits


def fit_least_squares(design: Design, family: Family, settings: Settings) -> Fit:
    # A first guess at the intercept keeps the sum of squares from being mostly the mean's.
    level = design.ledger.typical_outcome * design.schema.formula.intercept
    working, state, aliasing = find_basis(design, lambda design: _measure(design, level))
    totals, basis = state.totals, working.basis
    check_rows(design.tally, totals.rows)
    if not state.is_valid or 0 < state.deviance < 1e-250:
        raise size_error(design.schema.outcome.label)
    noise = (DOUBLE_NOISE * (sqrt(state.deviance) + abs(level) * sqrt(totals.weight))) ** 2
    if state.deviance - state.decrement**2 < _LEAST_SHARE_LEFT * state.deviance:
        state = evaluate(working, family, state.theta + state.step, reuse=state)
    theta, squares = state.theta + state.step, max(state.deviance - state.decrement**2, 0)
    covariance = state.covariance
    estimates, variances = basis.to_coefficients(theta), coefficient_variances(basis, covariance)
    if needs_polish(basis, state, covariance, estimates, variances, squares):
        estimates, variances, squares = polish(working, state.half, estimates)
    explained = _explained(state, theta, design.schema.formula.intercept)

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


def _measure(design: Design, level: float) -> State:
    """The state with `level` as the intercept and all else 0, by less work than `evaluate` takes."""
    theta = np.zeros(design.basis.width)
    theta[:1] = level
    if design.schema.formula.intercept and (square := design.square(level)) is not None:
        rows = design.tally.complete
        totals = Totals(rows, rows, float(square[0, -1] + level * rows))
        return State(theta, float(square[-1, -1]), square[-1, :-1], square[:-1, :-1], totals)

    def task(block: Block) -> tuple[float, Floats, Gram, Totals]:
        with np.errstate(all="ignore"):
            residuals = block.y - (level if block.offset is None else level + block.offset)
            weighted = residuals if block.weights is None else residuals * block.weights
            squares, score = float(np.dot(weighted, residuals)), block.transpose_dot(weighted)
            return squares, score, gram(block, block.weights, spend=True), Totals.of(block)

    squares, score, information, totals = design.reduce(task)
    return State(theta, squares, score, information.matrix(), totals, lone=information.lone)


def _explained(state: State, theta: Floats, intercept: bool) -> float:
    """The fitted values' sum of squares, about their mean if there is an intercept."""
    about = theta.copy()
    if intercept:
        about[0] = -np.dot(state.information[0, 1:], theta[1:]) / state.information[0, 0]
    return max(float(about @ state.information @ about), 0.0)


def _log_weights(design: Design) -> float:
    """The sum of the weights' logarithms, in a pass that encodes no predictor."""
    if not (design.schema.outcome.weights or design.encoder.reweightings):
        return 0.0
    return design.intercept_only().reduce(
        lambda block: 0.0 if block.weights is None else float(np.log(block.weights).sum())
    )
