"""The outcome against a predictor: as points while they are few, then as means and a density."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.engine.fit import Fit
from betahat.evaluation.fitted import classes_of
from betahat.language import Language
from betahat.report.plots.panel import Panel
from betahat.report.plots.request import Request, choose
from betahat.report.plots.sampling import inner_cuts
from betahat.report.plots.sheet import Sheet
from betahat.report.plots.style import COLOURS, INK, MARKERS, dots, jitter, marks
from betahat.report.plots.survey import Survey, Variate, places, predictor_columns, survey

_USUAL_PANELS, _MOST_PANELS = 6, 24
_CELLS = 90, 60  # of a density, across and up
_ROWS_FOR_MEANS = 100


@dataclass(frozen=True)
class View:
    """How the rows are grouped along `x`, and into series by the levels of `by`."""

    x: Variate
    levels: Sequence[Any]  # those of `x` that are shown
    by: Variate | None = None
    series: Sequence[Any] = (None,)

    def shift(self, series: int) -> float:
        """Series stand side by side at each level."""
        return (series - (len(self.series) - 1) / 2) * 0.6 / len(self.series)


class Sums(NamedTuple):
    means: Floats  # (weight, weighted x, weighted y; series; groups)
    density: Floats | None  # rows in each of `_CELLS`


def draw(request: Request, sheet: Sheet) -> None:
    """The outcome against each of the first few predictors."""
    fit, words, known = request.fit, request.words, predictor_columns(request.fit.schema)
    asked = request.options.get("x")
    names = known[: sheet.room or _USUAL_PANELS] if asked is None else choose("x", asked, known, _MOST_PANELS)
    seen, most = look_at(request, names), 30 if len(names) == 1 else 12
    views = [View(seen.variates[name], seen.variates[name].commonest(most)) for name in names]
    summaries, panels = summarise(seen, views), sheet.panels(len(views), shared=True)
    for panel, view, sums in zip(panels, views, summaries, strict=True):
        show_rows(panel, seen, view, sums, COLOURS[0])
        panel.label("", view.x.name, _axis_label(fit, words, seen))
        sheet.footnotes += left_out(words, view.x, view.levels)
    panels[0].title = words("plots.data_title")
    if asked is None and len(names) < len(known):
        sheet.footnotes.append(words("plots.first_predictors", shown=len(names), total=len(known)))
    sheet.footnotes += row_notes(request, seen, views)


def look_at(request: Request, names: Sequence[str]) -> Survey:
    design = request.design
    return survey(design, names, request.fit.totals.rows if request.data is None else design.tally.complete)


def outcome_label(fit: Fit, words: Language, key: str) -> str:
    """The outcome's name; for a binomial one, the entry `key` about its event."""
    outcome = fit.schema.outcome
    if not fit.family.is_binomial:
        return outcome.label
    if outcome.classes:
        return words(key, event=f"{outcome.label} = {outcome.classes.event}")
    return words(key, event=classes_of(fit).event if len(fit.schema.formula.response) == 2 else outcome.label)


def left_out(words: Language, variate: Variate, shown: Sequence[Any]) -> list[str]:
    """A note if some of the levels are not shown."""
    if len(shown) >= len(variate.levels):
        return []
    return [words("plots.commonest", shown=len(shown), total=len(variate.levels), name=variate.name)]


def row_notes(request: Request, seen: Survey, views: Sequence[View]) -> list[str]:
    """Which rows are drawn, and what the marks stand for."""
    words, notes = request.words, []
    if request.data is not None:
        notes.append(words("plots.rows_held_out"))
    if any(_has_means(seen, view) for view in views):
        notes.append(words("plots.shares_key" if request.fit.family.is_binomial else "plots.means_key"))
    if any(_has_density(seen, view) for view in views):
        notes.append(words("plots.density_key", rows=seen.rows))
    if not seen.is_whole and not request.fit.family.is_binomial and any(view.levels for view in views):
        notes.append(words("plots.sample_key", shown=len(seen.weights), rows=seen.rows))
    return notes


def summarise(seen: Survey, views: Sequence[View]) -> list[Sums]:
    """Each view's sums over all the rows, in one pass."""
    groups, up = int(np.clip(seen.rows // 25, 4, 20)), _span(seen.outcome)
    plans = [
        (
            (view.x.name, view.levels, view.by.name if view.by else None, view.series),
            None if view.levels else inner_cuts(view.x.sample[np.isfinite(view.x.sample)], groups),
            _span(view.x) if _has_density(seen, view) else None,
        )
        for view in views
    ]

    def task(block: Block) -> tuple[Sums, ...]:
        return tuple(_sums(block, *names, cuts, across, up) for names, cuts, across in plans)

    return list(seen.design.reduce(task))


def show_rows(panel: Panel, seen: Survey, view: View, sums: Sums, colour: str, beside: float = 0) -> None:
    """Draw the observed outcomes. `colour` is for a lone series; levels' means move by `beside`."""
    ax, binomial = panel.ax, seen.design.schema.outcome.is_binomial
    panel.levels = [view.x.label(level, panel.words) for level in view.levels]
    if sums.density is not None:
        _shade(panel, seen, view, sums.density)
    series = places(view.by.sample, view.series) if view.by else np.zeros(len(seen.weights), int)
    x = places(view.x.sample, view.levels) if view.levels else view.x.sample
    binary = seen.design.schema.outcome.classes is not None
    has_points = (seen.is_whole and not (binary and view.levels)) or (bool(view.levels) and not binomial)
    for k in range(len(view.series)):
        tint, rows = COLOURS[k] if view.by else colour, (series == k) & ((x >= 0) | (not view.levels))
        if has_points:
            spread = view.shift(k) + jitter(int(rows.sum())) * 0.35 / len(view.series) if view.levels else 0
            look: dict[str, Any] = {"marker": MARKERS[k]} | ({"alpha": 0.3} if view.levels else {})
            if binomial and np.ptp(seen.weights):
                look["s"] = 6 + 70 * seen.weights[rows] / seen.weights.max()
            dots(ax, x[rows] + spread, seen.outcome.sample[rows], tint, **look)
        if _has_means(seen, view):
            weight, across, up = sums.means[:, k, sums.means[0, k] > 0]
            shift = view.shift(k) + beside / len(view.series) if view.levels else 0
            centres = across / weight + shift
            marks(
                ax,
                centres,
                up / weight,
                tint if view.by else INK,
                marker="D",
                markersize=5 if seen.is_whole else 4,
            )
    if binomial and has_points:
        ax.update_datalim([(0, 0), (0, 1)], updatex=False)
    elif binomial:
        ax.update_datalim([(0, 0)], updatex=False)
    ax.autoscale_view()


def _axis_label(fit: Fit, words: Language, seen: Survey) -> str:
    outcome = fit.schema.outcome
    if outcome.classes and seen.is_whole:
        return outcome.label + ("" if outcome.classes.event == "1" else f" (1 = {outcome.classes.event})")
    return outcome_label(fit, words, "plots.share_of")


def _has_means(seen: Survey, view: View) -> bool:
    binary = seen.design.schema.outcome.classes is not None
    return bool(view.levels) or not seen.is_whole or (binary and seen.rows >= _ROWS_FOR_MEANS)


def _has_density(seen: Survey, view: View) -> bool:
    return not (seen.is_whole or view.levels or seen.design.schema.outcome.is_binomial)


def _span(variate: Variate) -> tuple[float, float]:
    return (variate.low, variate.high) if variate.high > variate.low else (variate.low - 1, variate.low + 1)


def _sums(
    block: Block,
    name: str,
    levels: Sequence[Any],
    by: str | None,
    series: Sequence[Any],
    cuts: Floats | None,
    across: tuple[float, float] | None,
    up: tuple[float, float],
) -> Sums:
    y, weights = block.y, np.ones(block.size) if block.weights is None else block.weights
    if cuts is None:
        group, count = places(block.column(name), levels), len(levels)
        x, shown = group.astype(float), group >= 0
    else:
        x, count = np.asarray(block.column(name), float), len(cuts) + 1
        group, shown = cuts.searchsorted(x), np.isfinite(x)
    if by is not None:
        line = places(block.column(by), series)
        group, shown = group + line * count, shown & (line >= 0)
    if not shown.all():
        x, y, weights, group = x[shown], y[shown], weights[shown], group[shown]
    means = np.array(
        [np.bincount(group, w, count * len(series)) for w in (weights, weights * x, weights * y)], float
    )
    density = None
    if across is not None:
        column, row = (
            np.minimum(((values - low) * (cells / (high - low))).astype(np.intp), cells - 1)
            for values, (low, high), cells in zip((x, y), (across, up), _CELLS, strict=True)
        )
        density = np.bincount(row * _CELLS[0] + column, minlength=_CELLS[0] * _CELLS[1]).astype(float)
    return Sums(means.reshape(3, len(series), count), density)


def _shade(panel: Panel, seen: Survey, view: View, density: Floats) -> None:
    """The scale is logarithmic and starts well off white, so that a lone outlier shows."""
    from matplotlib.colors import LinearSegmentedColormap, LogNorm

    across, up = (np.linspace(*_span(v), n + 1) for v, n in zip((view.x, seen.outcome), _CELLS, strict=True))
    shades = LinearSegmentedColormap.from_list("rows", ["#C9D6E0", "#7C93A6"])
    counts = np.ma.masked_equal(density.reshape(_CELLS[::-1]), 0)
    norm = LogNorm(1, max(density.max(), 2))
    panel.ax.pcolormesh(across, up, counts, cmap=shades, norm=norm, rasterized=True, zorder=1)
    panel.ax.use_sticky_edges = False
