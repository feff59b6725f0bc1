"""The fit's own iterations, in the user's coefficients, and any one of them in full."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.engine.fit import Fit, Iteration
from betahat.engine.maximum import AS_R_ROWS
from betahat.engine.state import State, evaluate, start
from betahat.explain.numbers import exact
from betahat.explain.numbers.digits import MOST, USUAL, Figures, agrees, fewest
from betahat.explain.numbers.estimates import (
    coefficients,
    linear_predictor,
    predicting_digits,
    unit_covariance,
)
from betahat.explain.numbers.rows import FirstRows

ESTIMATE_DIGITS = 7
_CHANGE_DIGITS = 2
_SAME = 1e-8
# How the fit got from a system's solution to its next coefficients.
Move: TypeAlias = Literal["full", "halved", "restarted", "adjusted"]


@dataclass(frozen=True)
class Course:
    """Where the fit began, then where each iteration arrived."""

    points: tuple[Iteration, ...]
    as_r: bool  # whether it took R's steps and used R's stopping rule
    digits: int  # of the deviances: a few more than the stopping rule looks at

    @property
    def last(self) -> int:
        return len(self.points) - 1

    @property
    def from_sample(self) -> bool:
        return self.points[0].theta is not None

    @property
    def deviances(self) -> Figures:
        return Figures(np.array([point.deviance for point in self.points]), self.digits)

    @property
    def changes(self) -> Figures:
        """What R's stopping rule compares with `tol`, from the deviances as they are shown."""
        shown = exact.fractions(self.deviances.shown)
        return Figures(np.abs(np.diff(shown)) / (np.abs(shown[1:]) + Fraction(1, 10)), _CHANGE_DIGITS)


@dataclass(frozen=True)
class Solve:
    """One iteration. The first five arrays have an entry for each listed row."""

    eta: Floats
    mu: Floats
    slope: Floats  # d mu / d eta
    weight: Floats
    response: Floats  # the working one, z
    information: Figures
    right: Figures
    solution: Figures
    move: Move

    @property
    def example(self) -> int:
        """The first listed row that is not so extreme that its weight all but vanishes."""
        weights = np.nan_to_num(self.weight, posinf=0)
        return int(np.argmax(weights > _SAME * weights.max()))


def course(fit: Fit) -> Course:
    """On many rows the fit ends with a tiny step that its trace does not hold."""
    points, reached = fit.trace, fit.trace[-1].theta
    if reached is None or not np.array_equal(reached, fit.theta):
        points += (Iteration(fit.theta, fit.deviance),)
    digits = int(np.clip(4 - round(np.log10(fit.settings.tol)), 12, 15))
    return Course(points, fit.rows.tally.complete <= AS_R_ROWS, digits)


def solve(fit: Fit, rows: FirstRows, path: Course, number: int) -> Solve:
    """Iteration `number`, counted from 1, in one pass."""
    family, theta = fit.family, path.points[number - 1].theta
    state = start(fit.design, family) if theta is None else evaluate(fit.design, family, theta)
    with np.errstate(all="ignore"):
        eta = (
            _starting_eta(fit, rows)
            if theta is None
            else linear_predictor(fit, rows, coefficients(fit, theta))
        )
        mu, slope = family.mu(eta), family.link.slope(eta)
        # y - mu would lose a probability that rounds to 1.
        working = family.working(eta, rows.y, rows.weights)
        response = (eta if rows.offset is None else eta - rows.offset) + working.score / working.weight
    information, right = exact.in_user_columns(
        fit.basis, state.information, state.information @ state.theta + state.score
    )
    lengths = np.sqrt(information.diagonal().astype(float))
    right = exact.zeroed(right, np.abs(right.astype(float)), lengths * np.sqrt(fit.null_deviance))
    beta = coefficients(fit, state.theta + state.step)
    solution = Figures(beta, predicting_digits(fit, rows, beta, ESTIMATE_DIGITS))
    digits = USUAL
    if information.dtype == object:
        inverse = Figures(unit_covariance(fit)) if number == path.last and path.as_r else None
        digits = _system_digits(Figures(information), Figures(right), solution, inverse)
    return Solve(
        eta,
        mu,
        slope,
        working.weight,
        response,
        Figures(information, digits),
        Figures(right, digits),
        solution,
        _move(state, theta is None, path.points[number]),
    )


def logit_sums(fit: Fit) -> tuple[float, float]:
    """Σ y·eta and Σ ln(1 + e^eta) at the estimates, prior weights included, in one pass."""
    predictor = fit.predictor

    def task(block: Block) -> tuple[float, float]:
        eta, weights = predictor.eta(block), 1.0 if block.weights is None else block.weights
        return float((weights * block.y * eta).sum()), float((weights * np.logaddexp(0, eta)).sum())

    events, total = fit.rows.reduce(task)
    return float(exact.zeroed(np.array(events), np.abs(events), total)), total


def _starting_eta(fit: Fit, rows: FirstRows) -> Floats:
    trials = rows.weights if rows.trials is None else rows.trials
    return fit.family.link.eta(fit.family.distribution.start(rows.y, 1.0 if trials is None else trials))


def _move(state: State, first: bool, reached: Iteration) -> Move:
    assert reached.theta is not None
    lengths = np.sqrt(state.information.diagonal())
    gap = (state.theta + state.step * 0.5**reached.halvings - reached.theta) * lengths
    if np.abs(gap).max() <= _SAME * (np.abs(reached.theta * lengths).max() + np.sqrt(abs(state.deviance))):
        return "halved" if reached.halvings else "full"
    return "restarted" if first else "adjusted"


def _system_digits(information: Figures, right: Figures, solution: Figures, inverse: Figures | None) -> int:
    """Enough to solve the system again, and to invert it if its inverse is shown."""

    def suffice(digits: int) -> bool:
        redone = exact.invert(Figures(information.values, digits).shown).inverse
        solved = redone @ Figures(right.values, digits).shown
        return agrees(solved.astype(float), solution) and (
            inverse is None or agrees(redone.astype(float), inverse)
        )

    digits = fewest(suffice, ESTIMATE_DIGITS, MOST // 2)
    return digits if digits < MOST // 2 else 2 * ESTIMATE_DIGITS
