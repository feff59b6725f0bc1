"""The four residual panels. Of many rows they show a sample and the extremes."""

from typing import NamedTuple

import numpy as np
from scipy import special

from betahat.arrays import Floats, Integers, Mask
from betahat.design.block import Block
from betahat.engine.fit import Fit
from betahat.errors import OptionError
from betahat.evaluation.fitted import model_scores
from betahat.evaluation.groups import group_scores
from betahat.inference.distribution import Distribution
from betahat.inference.influence import Influence
from betahat.report.plots.panel import Panel
from betahat.report.plots.request import Request
from betahat.report.plots.sampling import MOST_POINTS, inner_cuts, largest, sampled
from betahat.report.plots.sheet import Sheet
from betahat.report.plots.style import BLUE, GREY, GUIDE_LINE, INK, PLAIN, RED, SMALL, dots

_SAMPLE, _EXTREMES, _NAMED = 3000, 50, 3
_QUANTILE_BYTES = 1 << 26
_ROWS_FOR_TREND = 60


class Points(NamedTuple):
    """Each (rows,)."""

    row: Floats  # from 1
    is_sampled: Floats
    eta: Floats
    residual: Floats  # the deviance residual, which for a linear model is the weighted one
    standardized: Floats
    pearson: Floats  # standardized too
    leverage: Floats
    cook: Floats


def is_binary(fit: Fit) -> bool:
    """Whether each outcome is one of two values, so that a single residual says little."""
    return fit.schema.outcome.classes is not None


def draw(request: Request, sheet: Sheet) -> None:
    """R's four panels; for a binary outcome, binned residuals and Cook's distances replace two."""
    fit, words = request.fit, request.words
    if request.options.get("groups") is not None and not is_binary(fit):
        raise OptionError("plots.groups_need_binary")
    points, spread, rows = _collect(fit)
    binned = _binned(request) if is_binary(fit) else None
    first, second, third, fourth = sheet.panels(4)
    if binned is not None:
        _show_binned(first, *binned)
        _show_residuals(second, fit, points)
        _show_cook(third, points)
        sheet.footnotes.append(words("plots.binned_key"))
    else:
        _show_residuals(first, fit, points)
        _show_normal(second, spread)
        _show_scale(third, fit, points)
        if len(points.row) >= _ROWS_FOR_TREND:
            sheet.footnotes.append(words("plots.trend_key"))
    if _show_leverage(fourth, fit, points):
        sheet.footnotes.append(words("plots.cook_key"))
    sheet.footnotes.append(words("plots.row_numbers"))
    if request.data is not None:
        sheet.footnotes.append(words("plots.rows_fitted"))
    if len(points.row) < rows:
        sheet.footnotes.append(words("plots.sample_and_extremes", shown=len(points.row), rows=rows))
    if fit.separation is not None:
        sheet.footnotes.append(words("plots.infinite_rows", count=fit.separation.rows))
    if exact := int(np.count_nonzero(points.leverage == 1)):
        sheet.footnotes.append(words("plots.leverage_one", count=exact))


def _collect(fit: Fit) -> tuple[Points, Distribution, int]:
    """The rows to draw, the standardized residuals of all, and how many there are."""
    of_block, theta, dispersion = Influence.of(fit), fit.theta, fit.dispersion
    share, binary = 1.0 if fit.totals.rows <= MOST_POINTS else _SAMPLE / fit.totals.rows, is_binary(fit)

    def task(block: Block) -> tuple[Floats, Distribution, int]:
        leverage, cook, standardized, _ = of_block(block)
        known = np.empty(0) if binary else standardized[np.isfinite(standardized)]
        eta, chosen = block.eta(theta), sampled(block.positions, share)
        rows = _kept(chosen, eta, standardized, leverage, cook)
        few, leverage = block.where(rows), leverage[rows]
        parts = of_block.hat.parts(few)
        points = Points(
            row=few.positions + 1.0,
            is_sampled=chosen[rows] * 1.0,
            eta=eta[rows],
            residual=np.copysign(np.sqrt(np.maximum(parts.deviance, 0)), parts.pearson),
            standardized=standardized[rows],
            pearson=parts.pearson / np.sqrt(dispersion * np.where(leverage < 1, 1 - leverage, np.nan)),
            leverage=leverage,
            cook=cook[rows],
        )
        return np.array(points), Distribution.of(known, limit=_QUANTILE_BYTES), block.size

    points, spread, rows = fit.design.reduce(
        task, lambda a, b: (_joined(a[0], b[0]), a[1] + b[1], a[2] + b[2])
    )
    return Points(*points), spread, rows


def _joined(left: Floats, right: Floats) -> Floats:
    both = np.hstack([left, right])
    points = Points(*both)
    return both[
        :, _kept(points.is_sampled > 0, points.eta, points.standardized, points.leverage, points.cook)
    ]


def _kept(chosen: Mask, eta: Floats, *measures: Floats) -> Integers:
    """The sample, the ends of eta, and the rows that stand out in any of `measures`."""
    keep = chosen.copy()
    if not keep.all():
        for measure in measures:
            keep[largest(np.abs(measure), _EXTREMES)] = True
        keep[[eta.argmin(), eta.argmax()]] = True
    return np.flatnonzero(keep)


def _binned(request: Request) -> tuple[Floats, Floats, Floats]:
    """Each group's mean probability, mean residual and its standard error (Gelman and Hill 2007, 5.6)."""
    given, count = request.scores, request.options.get("groups")
    scores = (given if given and not given.held_out else model_scores(request.fit)).scores
    if count is None:
        count = int(np.clip(np.sqrt(sum(tally.total for tally in scores.tallies)), 2, 40))
    groups = group_scores(scores, count, "quantile")
    sizes = groups.sizes
    errors = np.sqrt(groups.expected_events * groups.expected_others / sizes) / sizes
    return groups.expected_events / sizes, (groups.events - groups.expected_events) / sizes, errors


def _show_binned(panel: Panel, fitted: Floats, residuals: Floats, errors: Floats) -> None:
    panel.ax.fill_between(fitted, -2 * errors, 2 * errors, color=GREY, alpha=0.18, linewidth=0)
    dots(panel.ax, fitted, residuals, s=22, alpha=1, zorder=3)
    panel.ax.axhline(0, **GUIDE_LINE)
    _label(panel, "binned_title", "fitted_probability", "mean_residual")


def _show_residuals(panel: Panel, fit: Fit, points: Points) -> None:
    _scatter(panel, points, points.eta, points.residual, np.abs(points.residual))
    panel.ax.axhline(0, **GUIDE_LINE)
    if not is_binary(fit):
        _trend(panel, points, points.residual)
    plain = "residual" if fit.schema.outcome.weights is None else "weighted_residual"
    _label(panel, "residuals_title", _across(fit), plain if fit.family.is_linear else "deviance_residual")


def _show_normal(panel: Panel, spread: Distribution) -> None:
    """Exact order statistics at R's `ppoints`, thinned evenly along the normal axis."""
    _label(panel, "normal_title", "normal_quantile", "standardized")
    if (count := spread.size) < 2:
        return
    shift, ranks = 3 / 8 if count <= 10 else 1 / 2, np.arange(min(count, MOST_POINTS), dtype=float)
    if count > MOST_POINTS:
        reach = special.ndtri(0.5 / count)
        ranks = np.unique(np.round(special.ndtr(np.linspace(reach, -reach, 600)) * count - 0.5))
    normal = special.ndtri((ranks + 1 - shift) / (count + 1 - 2 * shift))
    dots(panel.ax, normal, spread.quantile(ranks / (count - 1)))
    ends = normal[[0, -1]]
    low, high = spread.quantile([0.25, 0.75])
    panel.ax.plot(ends, (low + high) / 2 + ends * (high - low) / (2 * special.ndtri(0.75)), **GUIDE_LINE)


def _show_scale(panel: Panel, fit: Fit, points: Points) -> None:
    root = np.sqrt(np.abs(points.standardized))
    _scatter(panel, points, points.eta, root, root)
    _trend(panel, points, root)
    panel.ax.set_ylim(bottom=0)
    _label(panel, "scale_title", _across(fit), "root_standardized")


def _show_cook(panel: Panel, points: Points) -> None:
    panel.ax.vlines(points.row, 0, points.cook, color=BLUE, linewidth=1.4 if len(points.row) < 100 else 0.7)
    _name_rows(panel, points, points.row, points.cook, points.cook)
    panel.ax.set_ylim(bottom=0)
    _label(panel, "cook_title", "row", "cook_title")


def _show_leverage(panel: Panel, fit: Fit, points: Points) -> bool:
    """Gives whether a contour of Cook's distance is in view."""
    ax, visible = panel.ax, False
    _scatter(panel, points, points.leverage, points.pearson, points.cook)
    ax.axhline(0, **GUIDE_LINE)
    ax.update_datalim([(0, 0)])
    ax.autoscale_view()
    right, (bottom, top) = ax.get_xlim()[1], ax.get_ylim()
    ax.set(xlim=(0, right), ylim=(bottom, top))
    leverage = np.linspace(0, min(right, 1), 80)[1:]
    for distance in (0.5, 1):
        contour = np.sqrt(distance * fit.rank * (1 - leverage) / leverage)
        if 0 < contour[-1] < max(top, -bottom) or right >= 1:
            ax.plot(leverage, np.outer(contour, [1, -1]), color=RED, linestyle=":", linewidth=1)
            visible = True
    _label(panel, "leverage_title", "leverage", "standardized" if fit.family.is_linear else "pearson")
    return visible


def _across(fit: Fit) -> str:
    return "fitted_value" if fit.family.link.name == "identity" else "linear_predictor"


def _label(panel: Panel, title: str, across: str, up: str) -> None:
    panel.label(*(panel.words(f"plots.{name}") for name in (title, across, up)))


def _scatter(panel: Panel, points: Points, x: Floats, y: Floats, size: Floats) -> None:
    dots(panel.ax, x[points.is_sampled > 0], y[points.is_sampled > 0])
    if (extreme := points.is_sampled == 0).any():
        dots(panel.ax, x[extreme], y[extreme], s=9, alpha=0.8)
    _name_rows(panel, points, x, y, size)


def _name_rows(panel: Panel, points: Points, x: Floats, y: Floats, size: Floats) -> None:
    """Number the rows of the largest `size`, but never one label on top of another."""
    known = np.isfinite(x + y)
    if not known.any():
        return
    panel.ax.margins(0.06, 0.1)
    across, up = ((v - v[known].min()) / (np.ptp(v[known]) or 1) for v in (x, y))
    named: list[int] = []
    for k in sorted(largest(np.where(known, size, np.nan), _NAMED).tolist(), key=lambda k: -size[k]):
        text, side = str(int(points.row[k])), -1 if across[k] > 0.6 else 1
        if all(
            abs(across[k] - across[j]) > 0.05 + 0.06 * len(text) or abs(up[k] - up[j]) > 0.08 for j in named
        ):
            look = {"ha": "left" if side > 0 else "right", "size": SMALL - 1, "color": INK, **PLAIN}
            panel.ax.annotate(text, (x[k], y[k]), (3 * side, 1), textcoords="offset points", **look)
            named.append(k)


def _trend(panel: Panel, points: Points, y: Floats) -> None:
    """Means by group, of the sample alone: the extremes would bend them."""
    rows = (points.is_sampled > 0) & np.isfinite(y)
    if len(points.row) < _ROWS_FOR_TREND or not rows.any():
        return
    x = points.eta[rows]
    group = inner_cuts(x, int(np.clip(len(x) // 20, 4, 12))).searchsorted(x)
    sums = np.array([np.bincount(group, weights) for weights in (None, x, y[rows])])
    sizes, across, up = sums[:, sums[0] > 0]
    panel.ax.plot(across / sizes, up / sizes, color=RED, linewidth=1.6)
