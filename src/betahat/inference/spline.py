"""R's `confint` for a GLM, which interpolates a few points of the profile."""

import numpy as np

from betahat.arrays import Floats
from betahat.inference.profile import Profile
from betahat.inference.tails import critical_value

_STEPS_TO_END, _MOST_STEPS = 5, 9


def spline_limits(profile: Profile, level: float) -> tuple[Floats, Floats]:
    """R's digits. An infinite estimate, which has no standard error to step by, gets its exact limits."""
    fit = profile.fit
    end, cutoff = critical_value(1 - (1 - level) / 4, fit.df_test), critical_value(level)
    strides = np.sqrt(fit.variances * fit.dispersion) * end / _STEPS_TO_END
    finite = np.flatnonzero(strides > 0)
    points = {int(j): {0: 0.0} for j in finite}
    columns, sides = np.tile(finite, 2), np.repeat([-1, 1], len(finite))
    for step in range(1, _MOST_STEPS + 1):
        roots = profile.roots(columns, fit.estimates[columns] + sides * step * strides[columns])
        for j, side, root in zip(columns, sides, roots, strict=True):
            if np.isfinite(root):
                points[j][side * step] = root
        columns, sides = columns[np.abs(roots) < end], sides[np.abs(roots) < end]
    limits = np.full((2, len(strides)), np.nan)
    for j, known in points.items():
        limits[:, j] = fit.estimates[j] + strides[j] * _interpolate(known, cutoff)
    if fit.separation is not None:
        infinite = np.flatnonzero(fit.separation.limits)
        limits[:, infinite] = profile.limits(level, infinite.tolist())
    return limits[0], limits[1]


def _interpolate(points: dict[int, float], cutoff: float) -> Floats:
    """The steps at which Forsythe, Malcolm and Moler's spline through the points reaches ±`cutoff`."""
    from scipy.interpolate import make_interp_spline

    steps, roots = np.array(sorted(points.items())).T
    grid = np.linspace(steps[0], steps[-1], 3 * len(steps))
    if len(steps) < 4:
        curve = np.polyval(np.polyfit(steps, roots, len(steps) - 1), grid)
    else:
        ends = [[(3, np.diff(four, 3)[0])] for four in (roots[:4], roots[-4:])]
        curve = make_interp_spline(steps, roots, bc_type=ends)(grid)
    order = np.argsort(curve)
    return np.interp([-cutoff, cutoff], curve[order], grid[order], left=np.nan, right=np.nan)
