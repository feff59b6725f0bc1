"""The fit's own iterations, in the user's coefficients, and any one of them in full."""

from dataclasses import dataclass

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.engine.fit import Fit, Iteration
from betahat.engine.maximum import AS_R_ROWS
from betahat.engine.state import evaluate, start
from betahat.explain.numbers import exact
from betahat.explain.numbers.digits import MOST, USUAL, Figures, agrees, fewest
from betahat.explain.numbers.normal_equations import unit_covariance
from betahat.explain.numbers.rows import FirstRows

ESTIMATE_DIGITS = 7


@dataclass(frozen=True)
class Course:
    """Where the fit began, then where each iteration arrived."""

    points: tuple[Iteration, ...]
    as_r: bool  # whether it took R's steps and used R's stopping rule

    @property
    def last(self) -> int:
        return len(self.points) - 1

    @property
    def from_sample(self) -> bool:
        return self.points[0].theta is not None

    @property
    def deviances(self) -> Floats:
        return np.array([point.deviance for point in self.points])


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
    taken: bool  # whether the fit moved to `solution` itself


def course(fit: Fit) -> Course:
    """On many rows the fit ends with a tiny step that its trace does not hold."""
    points, reached = fit.trace, fit.trace[-1].theta
    if reached is None or not np.array_equal(reached, fit.theta):
        points += (Iteration(fit.theta, fit.deviance),)
    return Course(points, fit.rows.tally.complete <= AS_R_ROWS)


def coefficients(fit: Fit, theta: Floats) -> Floats:
    """The user's coefficients at `theta`, for the columns that have one."""
    return fit.basis.to_coefficients(theta)[fit.basis.columns]


def relative_change(before: Floats, after: Floats) -> Floats:
    """What R's stopping rule compares with `tol`."""
    return np.abs(after - before) / (np.abs(after) + 0.1)


def solve(fit: Fit, rows: FirstRows, path: Course, number: int) -> Solve:
    """Iteration `number`, counted from 1, in one pass."""
    family, theta, reached = fit.family, path.points[number - 1].theta, path.points[number].theta
    assert reached is not None
    offset = 0.0 if rows.offset is None else rows.offset
    state = start(fit.design, family) if theta is None else evaluate(fit.design, family, theta)
    with np.errstate(all="ignore"):
        if theta is None:
            eta = family.link.eta(
                family.distribution.start(rows.y, 1.0 if rows.weights is None else rows.weights)
            )
        else:
            eta = rows.x[:, fit.basis.columns] @ coefficients(fit, theta) + offset
        mu, slope = family.mu(eta), family.link.slope(eta)
        response = eta - offset + (rows.y - mu) / slope
    information, right = exact.in_user_columns(
        fit.basis, state.information, state.information @ state.theta + state.score
    )
    proposed = state.theta + state.step
    solution = Figures(
        exact.solution_without_noise(coefficients(fit, proposed), information), ESTIMATE_DIGITS
    )
    digits = USUAL
    if information.dtype == object:
        inverse = Figures(unit_covariance(fit)) if number == path.last and fit.converged else None
        digits = _system_digits(Figures(information), Figures(right), solution, inverse)
    return Solve(
        eta,
        mu,
        slope,
        family.working(eta, rows.y, rows.weights).weight,
        response,
        Figures(information, digits),
        Figures(right, digits),
        solution,
        not path.points[number].halvings
        and np.allclose(proposed, reached, 1e-6, 1e-6 * np.abs(reached).max()),
    )


def logit_sums(fit: Fit) -> tuple[float, float]:
    """Σ y·eta and Σ ln(1 + e^eta) at the estimates, prior weights included, in one pass."""
    predictor = fit.predictor

    def task(block: Block) -> tuple[float, float]:
        eta, weights = predictor.eta(block), 1.0 if block.weights is None else block.weights
        return float((weights * block.y * eta).sum()), float((weights * np.logaddexp(0, eta)).sum())

    return fit.rows.reduce(task)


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
