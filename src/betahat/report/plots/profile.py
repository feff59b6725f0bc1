"""Each coefficient's profile: the signed root of the rise in deviance, beside Wald's straight line."""

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.errors import ModelError, OptionError
from betahat.inference.profile import Profile
from betahat.inference.tails import critical_value, two_sided
from betahat.report.plots.request import Request, can_profile
from betahat.report.plots.sheet import Sheet
from betahat.report.plots.style import BLUE, GUIDE_LINE, RED, marks

_USUAL_PANELS, _PANELS_WHEN_SLOW, _MOST_PANELS = 6, 2, 24
_POINTS = 20
_REACH = 1.3  # how far past the limits the curves go, in signed roots


def draw(request: Request, sheet: Sheet) -> None:
    """One panel for each of the first few coefficients."""
    fit, words = request.fit, request.words
    if fit.training is None:
        raise ModelError("fit.no_rows")
    profile, quick, cutoff = Profile(fit), can_profile(fit), critical_value(request.level, fit.df_test)
    columns = _columns(request, sheet, sheet.room or (_USUAL_PANELS if quick else _PANELS_WHEN_SLOW))
    estimates, errors = fit.estimates[columns], np.sqrt(fit.variances[columns] * fit.dispersion)
    # Each point costs several passes, and with many rows a profile is all but straight.
    exact = quick or fit.separation is not None
    if exact:
        grids = _grids(profile, columns, cutoff, _POINTS if quick else 6)
    else:
        grids = estimates[:, None] + np.outer(errors, [-_REACH * cutoff, _REACH * cutoff])
    known, roots = np.isfinite(grids), np.full(grids.shape, np.nan)
    roots[known] = profile.roots(np.broadcast_to(columns[:, None], grids.shape)[known], grids[known])
    limits = np.array(profile.limits(request.level, columns.tolist())) if exact else None
    for k, panel in enumerate(sheet.panels(len(columns), shared=True)):
        ax, x, y = panel.ax, grids[k], roots[k]
        if np.isfinite(estimates[k]):
            place = int(np.searchsorted(x, estimates[k]))
            x, y = np.insert(x, place, estimates[k]), np.insert(y, place, 0)
        ax.plot(x, y, color=BLUE, linewidth=2)
        ax.plot(x, (x - estimates[k]) / errors[k], color=RED, linestyle=":", linewidth=1.4)
        for height in (-cutoff, cutoff):
            ax.axhline(height, **GUIDE_LINE)
        if limits is not None:
            marks(ax, limits[:, k], [-cutoff, cutoff])
        ax.set_ylim(-1.1 * _REACH * cutoff, 1.1 * _REACH * cutoff)
        title = words("plots.profile_title") if k == 0 else ""
        name = fit.schema.names[columns[k]].replace("`", "")
        across = words("plots.infinite_estimate", name=name) if np.isinf(estimates[k]) else name
        panel.label(title, across, words("plots.signed_root"))
    sheet.footnotes.insert(0, words("plots.profile_key", level=request.level_text))


def _columns(request: Request, sheet: Sheet, most: int) -> Integers:
    fit = request.fit
    if (asked := request.columns()) is not None:
        if len(asked) > _MOST_PANELS:
            raise OptionError("plots.too_many", option="terms", given=len(asked), limit=_MOST_PANELS)
        if lacking := [fit.schema.names[j] for j in asked if np.isnan(fit.estimates[j])]:
            raise ModelError("plots.no_profile", names=lacking)
        return np.array(asked)
    columns = np.flatnonzero(~np.isnan(fit.estimates))
    if len(columns) <= most:
        return columns
    sheet.footnotes.append(request.words("plots.first_terms", shown=most, total=len(columns)))
    return columns[columns >= fit.schema.formula.intercept][:most]


def _grids(profile: Profile, columns: Integers, cutoff: float, points: int) -> Floats:
    """(columns, points): values that reach past each limit, or well on the way to an infinite one."""

    def limits_at(root: float) -> Floats:
        level = 1 - float(two_sided(np.array([root]), profile.fit.df_test)[0])
        return np.array(profile.limits(min(level, 1 - 1e-15), columns.tolist()))

    fit, ends = profile.fit, limits_at(_REACH * cutoff)
    if np.isinf(ends).any():
        ends = np.where(np.isinf(ends), limits_at(0.1 * cutoff)[::-1], ends)
    margins = _REACH * cutoff * np.sqrt(fit.variances[columns] * fit.dispersion)
    ends = np.where(np.isfinite(ends), ends, fit.estimates[columns] + np.outer([-1, 1], margins))
    return np.linspace(ends[0], ends[1], points, axis=1)
