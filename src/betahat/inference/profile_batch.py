"""Many points of many profiles at once: each pass advances them all, with the fit's own Hessian.

That converges quickly where the likelihood is close to quadratic, as it is on many rows. A point
for which it does not is given back unsolved.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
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
    groups = (slice(start, start + _TOGETHER) for start in range(0, max(len(values), 1), _TOGETHER))
    hopeless = _HOPELESS if cutoff is None else np.inf
    with np.errstate(all="ignore"):
        solved = [_solve(fit, contrasts[group, None], values[group], cutoff, hopeless) for group in groups]
    return Points(*np.concatenate(solved, axis=1))


def rises_at_zero(fit: Fit, held: Sequence[Floats]) -> Floats:
    """The rises of the best fits that each hold some combinations (any number, width) at zero.

    One fit's combinations must be uncorrelated under `fit.covariance`.
    """
    rises = np.empty(len(held))
    for start in range(0, len(held), _TOGETHER):
        group = held[start : start + _TOGETHER]
        padded = np.zeros((len(group), max(map(len, group)), fit.basis.width))
        for room, contrasts in zip(padded, group, strict=True):
            room[: len(contrasts)] = contrasts
        with np.errstate(all="ignore"):
            rises[start : start + _TOGETHER] = _solve(fit, padded, np.zeros(len(group)), None, np.inf)[1]
    return rises


def _solve(fit: Fit, held: Floats, values: Floats, cutoff: float | None, hopeless: float) -> Floats:
    """Each point holds its combinations in `held` (k, most, width) at its value. Zero rows are padding."""
    design, family, covariance, dispersion = fit.design, fit.family, fit.covariance, fit.dispersion
    duals = np.tensordot(held, covariance, 1)
    duals /= np.maximum(np.einsum("idj,idj->id", duals, held), np.finfo(float).tiny)[..., None]
    gaps = values[:, None] - held @ fit.theta
    across, sides = duals[:, 0], np.sign(gaps[:, 0])
    thetas = fit.theta + np.einsum("id,idj->ij", gaps, duals)
    solved, live, before = (
        np.full((2, len(values)), np.nan),
        np.arange(len(values)),
        np.full(len(values), np.inf),
    )
    for _ in range(_MOST_PASSES):
        if not len(live):
            break

        def task(block: Block, thetas: Floats = thetas) -> tuple[Floats, Floats]:
            deviance, score, _ = family.working(block.eta(thetas), block.y, block.weights, pooled=True)
            return deviance.sum(axis=1), block.transpose_dot(score)

        deviances, scores = design.reduce(task, outputs=8 * len(live))
        newton = scores @ covariance
        tangent = newton - np.einsum("id,idj->ij", np.einsum("ij,idj->id", newton, held[live]), duals[live])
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
        done = (left < _CLOSE) | (rises - 10 * gains > hopeless)
        solved[:, live[done]] = values[done], rises[done]
        going = ~done & (errors < 0.4 * before)
        thetas = (thetas + tangent + across[live] * moves[:, None])[going]
        live, values, before = live[going], values[going], errors[going]
    return solved
