"""Many points of many profiles at once: each pass advances them all, with the fit's own Hessian.

That converges quickly where the likelihood is close to quadratic, as it is on many rows. A point
for which it does not is given back unsolved.
"""

from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.engine.fit import Fit

_TOGETHER = 32
_MOST_PASSES = 16
_CLOSE = 1e-9  # the error left in a deviance, in units of the dispersion
_HOPELESS = 2000  # a rise in deviance at which any p-value is 0


class Points(NamedTuple):
    """Points of profiles; NaN where unsolved."""

    values: Floats  # (k,): of the coefficient
    rises: Floats  # (k,): of the deviance over its least, in units of the dispersion


def solve_together(fit: Fit, contrasts: Floats, values: Floats, cutoff: float | None = None) -> Points:
    """The profile at `values` of the combinations `contrasts` (k, width).

    With `cutoff`, the values are only first guesses, and move until the root of the rise equals it.
    """
    design = fit.design
    groups = (slice(start, start + _TOGETHER) for start in range(0, max(len(values), 1), _TOGETHER))
    with np.errstate(all="ignore"):
        solved = [_solve(fit, design, contrasts[group], values[group], cutoff) for group in groups]
    return Points(*np.concatenate(solved, axis=1))


def _solve(fit: Fit, design: Design, contrasts: Floats, values: Floats, cutoff: float | None) -> Floats:
    family, covariance, dispersion = fit.family, fit.covariance, fit.dispersion
    across = contrasts @ covariance
    across /= np.einsum("ij,ij->i", across, contrasts)[:, None]
    sides = np.sign(values - contrasts @ fit.theta)
    thetas = fit.theta + across * (values - contrasts @ fit.theta)[:, None]
    solved, live, before = (
        np.full((2, len(values)), np.nan),
        np.arange(len(values)),
        np.full(len(values), np.inf),
    )
    for _ in range(_MOST_PASSES):
        if not len(live):
            break

        def task(block: Block, thetas: Floats = thetas) -> tuple[Floats, Floats]:
            deviance, score, _ = family.working(block.eta(thetas), block.y, block.weights)
            return deviance.sum(axis=1), block.transpose_dot(score)

        deviances, scores = design.reduce(task, outputs=8 * len(live))
        newton = scores @ covariance
        tangent = newton - across[live] * np.einsum("ij,ij->i", newton, contrasts[live])[:, None]
        gains = np.einsum("ij,ij->i", scores, tangent) / dispersion
        rises = (deviances - fit.deviance) / dispersion - gains
        moves, errors = np.zeros(len(live)), gains
        if cutoff is not None:
            roots, slopes = np.sqrt(rises), -2 * np.einsum("ij,ij->i", scores, across[live]) / dispersion
            moves = np.where(slopes * sides[live] > 0, (cutoff - roots) * 2 * roots / slopes, np.nan)
            errors = gains + (cutoff - roots) ** 2 + 0 * moves
        values = values + moves
        # What is left after this step is the error times the rate at which it has been shrinking.
        left = errors * np.where(np.isfinite(before), np.minimum(np.sqrt(errors / before), 1), 1)
        done = (left < _CLOSE) | (rises - 10 * gains > _HOPELESS) & (cutoff is None)
        solved[:, live[done]] = values[done], rises[done]
        going = ~done & (errors < 0.4 * before)
        thetas = (thetas + tangent + across[live] * moves[:, None])[going]
        live, values, before = live[going], values[going], errors[going]
    return solved
