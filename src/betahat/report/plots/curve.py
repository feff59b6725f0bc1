"""The fitted mean along one column of the data, with the others held fixed."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.errors import ModelError, OptionError, quoted, suggestion
from betahat.inference.covariance import classical
from betahat.inference.scoring import Scorer
from betahat.inference.tails import critical_value
from betahat.report.plots.observed import (
    View,
    left_out,
    look_at,
    outcome_label,
    row_notes,
    show_rows,
    summarise,
)
from betahat.report.plots.panel import Panel
from betahat.report.plots.request import Request, choose
from betahat.report.plots.sheet import Sheet
from betahat.report.plots.style import COLOURS, DASHES, GREY, MARKERS, marks, shortened
from betahat.report.plots.survey import Survey, Variate, predictor_columns
from betahat.sources.columns import label_of
from betahat.sources.rows import Rows

_POINTS, _MOST_LEVELS = 201, 30
_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"


class Curve(NamedTuple):
    """NaN where the model has no answer."""

    mean: Floats
    lower: Floats
    upper: Floats
    arbitrary: bool  # whether it depends on which aliased column was dropped


def draw(request: Request, sheet: Sheet) -> None:
    """The fitted line or curve with its confidence band, over the data."""
    fit, words = request.fit, request.words
    seen = look_at(request, predictor_columns(fit.schema, offsets=True))
    view = _view(request, seen)
    held = _held(request, seen, view)
    grid = _grid(request, view)
    series = [{view.by.name: level} if view.by else {} for level in view.series]
    curves = [_curve(request, seen, view.x.name, grid, held | own) for own in series]
    if all(np.isnan(curve.mean).all() for curve in curves):
        raise ModelError("plots.no_curve", values=_listed(request, seen, held))
    panel = sheet.panel()
    show_rows(panel, seen, view, summarise(seen, [view])[0], GREY, beside=0.22)
    for k, curve in enumerate(curves):
        _show(panel, view, k, grid, curve)
    _rein_in(panel, seen, curves)
    panel.label(words("plots.curve_title"), view.x.name, outcome_label(fit, words, "plots.probability_of"))
    if any(np.isfinite(curve.lower).any() for curve in curves):
        panel.notes.append(words("plots.bars" if view.levels else "plots.band", level=request.level_text))
    if held:
        panel.notes.append(words("plots.held", values=_listed(request, seen, held)))
    if fit.separation is not None:
        panel.notes.append(words("plots.curve_separated"))
    if any(curve.arbitrary for curve in curves):
        panel.notes.append(words("plots.curve_aliased"))
    sheet.footnotes += row_notes(request, seen, [view]) + left_out(words, view.x, view.levels)
    if view.by:
        panel.legend(title=view.by.name)
        sheet.footnotes += left_out(words, view.by, view.series)


def _view(request: Request, seen: Survey) -> View:
    """By default along the first number, and by a factor that interacts with it, if one does."""
    schema, asked, by = request.fit.schema, request.options.get("x"), request.options.get("by")
    taken = {*(request.options.get("at") or ()), *([by] if isinstance(by, str) else [])}
    if asked is None:
        known = [seen.variates[name] for name in predictor_columns(schema)]
        x = min(known, key=lambda v: (v.name in taken, v.low == v.high and len(v.levels) < 2, bool(v.levels)))
    else:
        x = seen.variates[choose("x", asked, seen.variates, 1)[0]]
    factors = [name for name, variate in seen.variates.items() if variate.levels and name != x.name]
    if by is None:
        terms = (
            {n for v in term.variables for n in schema.variables[v].expr.columns}
            for term in schema.formula.terms
        )
        partners = {name for names in terms if x.name in names for name in names} - taken
        by = next((n for n in factors if n in partners and len(seen.variates[n].levels) <= 4), None)
    elif isinstance(by, str) and by in seen.variates and by not in factors:
        raise OptionError("plots.bad_by", name=by)
    if by is None:
        return View(x, x.commonest(_MOST_LEVELS))
    groups = seen.variates[choose("by", by, factors or seen.variates, 1)[0]]
    return View(x, x.commonest(_MOST_LEVELS), groups, groups.commonest(len(COLOURS)))


def _grid(request: Request, view: View) -> Any:
    if (limits := request.options.get("xlim")) is None:
        return np.array(view.levels, object) if view.levels else np.linspace(view.x.low, view.x.high, _POINTS)
    numbers = isinstance(limits, list | tuple) and [float(end) for end in limits if isinstance(end, Real)]
    if view.levels or not (
        numbers and len(numbers) == len(limits) == 2 and 0 < numbers[1] - numbers[0] < np.inf
    ):
        raise OptionError("plots.bad_xlim", value=repr(limits))
    return np.linspace(numbers[0], numbers[1], _POINTS)


def _rein_in(panel: Panel, seen: Survey, curves: list[Curve]) -> None:
    """Under a log or inverse link a band can be so wide that it flattens everything else."""
    means = np.concatenate([[seen.outcome.low, seen.outcome.high], *(curve.mean for curve in curves)])
    low, high = np.sort(means[np.isfinite(means)])[[0, -1]]
    bottom, top = panel.ax.get_ylim()
    if 0 < 4 * (high - low) < top - bottom:
        panel.ax.set_ylim(max(bottom, low - (high - low) / 2), min(top, high + (high - low)))


def _held(request: Request, seen: Survey, view: View) -> dict[str, Any]:
    """The value of each column that does not vary; those that the user gave come first."""
    others = {name: v for name, v in seen.variates.items() if v is not view.x and v is not view.by}
    held = {}
    for name, value in (request.options.get("at") or {}).items():
        if name in seen.variates and name not in others:
            raise OptionError("plots.at_varies", name=name)
        held[name] = _checked(others[choose("at", name, others or seen.variates)[0]], value)
    return held | {name: variate.typical for name, variate in others.items() if name not in held}


def _checked(variate: Variate, value: object) -> Any:
    """The level that `value` names, or else the number that it is."""
    label = label_of(value.item() if isinstance(value, np.generic) else value)
    for level, known in variate.labels.items():
        if known == label:
            return level
    if variate.sample.dtype != object:
        if isinstance(value, Real) and np.isfinite(float(value)):
            return float(value)
        raise OptionError("plots.at_not_number", name=variate.name, value=repr(value))
    if label not in variate.levels:
        hint, levels = suggestion(label, variate.levels), quoted(variate.levels)
        raise OptionError("plots.at_not_level", name=variate.name, value=label, hint=hint, levels=levels)
    return label


def _listed(request: Request, seen: Survey, held: Mapping[str, Any]) -> str:
    words, pairs = request.words, []
    for name, value in held.items():
        is_level = isinstance(value, str) or value in seen.variates[name].labels
        text = shortened(seen.variates[name].label(value, words), 20) if is_level else words.number(value)
        pairs.append(shortened(name, 24) + _EQUALS + text)
    fitting = int(np.searchsorted(np.cumsum([len(pair) + 2 for pair in pairs]), 200))
    more = [words("common.more", count=len(pairs) - fitting)] if fitting < len(pairs) else []
    return "; ".join(pairs[:fitting] + more)


def _curve(request: Request, seen: Survey, name: str, grid: Any, held: Mapping[str, Any]) -> Curve:
    values = {other: [value] * len(grid) for other, value in held.items()} | {name: list(grid)}
    columns = {other: seen.variates[other].column(own) for other, own in values.items()}
    fit, level = request.fit, request.level
    covariance = request.intervals.covariance if request.intervals else classical(fit)
    scorer = Scorer.of(fit, covariance.working)
    ((eta, variance),), _, arbitrary = scorer.run(Rows(columns, len(grid)), fit.schema.predictors)
    margin = critical_value(level, covariance.df) * np.sqrt(variance)
    if fit.family.link.name in ("inverse", "sqrt"):
        margin[np.abs(eta) <= margin] = np.nan  # these links do not reach across zero
    mean, one, other = (fit.family.mu(eta + side * margin if side else eta) for side in (0, -1, 1))
    return Curve(mean, np.minimum(one, other), np.maximum(one, other), arbitrary > 0)


def _show(panel: Panel, view: View, k: int, grid: Any, curve: Curve) -> None:
    ax, colour = panel.ax, COLOURS[k]
    named: dict[str, Any] = {"label": view.by.label(view.series[k], panel.words)} if view.by else {}
    if view.levels:
        x = np.arange(len(grid)) + view.shift(k)
        marks(ax, x, curve.mean, colour, marker=MARKERS[k], markersize=7.5, **named)
        ax.vlines(x, curve.lower, curve.upper, color=colour, linewidth=1.8, zorder=3)
    else:
        ax.plot(grid, curve.mean, color=colour, linestyle=DASHES[k], linewidth=2, zorder=3, **named)
        ax.fill_between(grid, curve.lower, curve.upper, color=colour, alpha=0.16, linewidth=0, zorder=1.5)
