"""Estimates with their intervals: odds ratios on a log axis for a logit model, otherwise coefficients."""

import math
import re
from typing import Any

import numpy as np

from betahat.arrays import Floats
from betahat.errors import OptionError
from betahat.inference.covariance import classical
from betahat.inference.intervals import Intervals, intervals, units_of
from betahat.inference.units import readable_units
from betahat.language import Language
from betahat.report.plots.observed import outcome_label
from betahat.report.plots.panel import Panel, wrapped
from betahat.report.plots.request import Request, can_profile
from betahat.report.plots.sheet import WIDTH, Sheet
from betahat.report.plots.style import BLUE, GREY, GRID, GUIDE_LINE, INK, PLAIN, SMALL, marks

_USUAL_TERMS, _MOST_TERMS = 50, 200
_FARTHEST = math.log(1e12)  # a ratio past this runs off the axis
_NAME_WIDTH = 2.5  # inches
_LEVEL_FOLLOWS = re.compile(r"(?:^|(?<=:))`([^`]*)`(?=[^:])")  # as in `mother's schooling`primary


def draw(request: Request, sheet: Sheet) -> None:
    """One row for each coefficient but the intercept."""
    from betahat.report.plots.figure import inches

    fit, words, odds = request.fit, request.words, request.fit.family.link.name == "logit"
    columns, units = _columns(request, sheet), _units(request)
    found = _intervals(request)
    numbers = (np.array([fit.estimates, found.lower, found.upper]) * units)[:, columns]
    names = [_name(request, j, units[j]) for j in columns]
    pitch = 0.32 if len(columns) <= 12 or any("\n" in name for name in names) else 0.21
    width = max(WIDTH, 4.6 + max(inches(name, SMALL) for name in names))
    panel = sheet.panel(pitch * (len(columns) + 0.2) + 0.2, width)
    _show(panel, numbers, odds)
    panel.name_ticks(panel.ax.yaxis, names)
    texts = [_figures(request, j, row, odds) for j, row in zip(columns, numbers.T, strict=True)]
    place: dict[str, Any] = {
        "xycoords": ("axes fraction", "data"),
        "textcoords": "offset points",
        "va": "center",
    }
    for row, text in enumerate(texts):
        colour = GREY if np.isnan(numbers[0, row]) else INK
        panel.ax.annotate(text, (1, row), (8, 0), size=SMALL, color=colour, **place, **PLAIN)
    panel.right = 1.05 * max(inches(text, SMALL) for text in texts)
    title, across = (
        ("handout.odds_ratios", "plots.odds_axis") if odds else ("printout.coefficients", "printout.estimate")
    )
    panel.label(words(title), words(across), "")
    if fit.family.is_binomial:
        panel.notes.append(outcome_label(fit, words, "plots.event"))
    if not np.isnan(numbers[1:]).all():
        method = words(f"plots.method_{found.method}")
        if found.covariance.kind != "classical":
            method += f", {found.covariance.kind}"
        sheet.footnotes.insert(0, words("plots.intervals", level=request.level_text, method=method))
    if (np.abs(numbers) >= (_FARTHEST if odds else np.inf)).any():
        sheet.footnotes.append(words("plots.arrows"))


def _columns(request: Request, sheet: Sheet) -> list[int]:
    schema = request.fit.schema
    if (asked := request.columns()) is not None:
        if len(asked) > _MOST_TERMS:
            raise OptionError("plots.too_many", option="terms", given=len(asked), limit=_MOST_TERMS)
        return asked
    columns = list(range(schema.formula.intercept, len(schema.names))) or [0]
    if len(columns) > _USUAL_TERMS:
        sheet.footnotes.append(request.words("plots.first_terms", shown=_USUAL_TERMS, total=len(columns)))
    return columns[:_USUAL_TERMS]


def _intervals(request: Request) -> Intervals:
    fit, given, method = request.fit, request.intervals, request.options.get("method")
    if given and given.level == request.level and method in (None, given.method):
        return given
    covariance = given.covariance if given else classical(fit)
    if method is None and not (fit.family.is_linear or can_profile(fit)):
        method = "wald"
    return intervals(fit, covariance, request.level, method)


def _units(request: Request) -> Floats:
    """`per=`, and for the other terms a power of ten where the ratio for one unit would read as 1."""
    fit, per = request.fit, request.options.get("per")
    units = units_of(fit, per)
    if fit.family.link.name != "logit":
        return units
    given = [name in (per or ()) or name.strip("`") in (per or ()) for name in fit.schema.names]
    return np.where(given, units, readable_units(fit))


def _name(request: Request, column: int, unit: float) -> str:
    name = _LEVEL_FOLLOWS.sub(r"\1: ", request.fit.schema.names[column]).replace("`", "")
    if unit != 1:
        name = request.words("printout.term_per", name=name, unit=int(unit) if unit % 1 == 0 else float(unit))
    return wrapped(name, _NAME_WIDTH, SMALL, 2)


def _figures(request: Request, column: int, numbers: Floats, odds: bool) -> str:
    if np.isnan(numbers[0]):
        aliased = column in request.fit.aliasing.columns
        return request.words("plots.aliased" if aliased else "plots.undetermined")
    with np.errstate(over="ignore"):
        shown = np.exp(numbers) if odds else numbers
    # One number of decimals for the row: two digits of the interval's width, and of a ratio's least figure.
    finite = shown[np.isfinite(shown) & (shown != 0)]
    sizes = [np.ptp(finite) or abs(finite[0]), finite.min() if odds else np.inf] if len(finite) else [1]
    decimals = max(1 - math.floor(math.log10(min(sizes))), 2 * (odds or max(sizes[0], 1) < 10))
    estimate, lower, upper = (_figure(request.words, x, decimals, odds) for x in shown)
    return estimate if np.isnan(numbers[1:]).all() else f"{estimate} [{lower}; {upper}]"


def _figure(words: Language, value: float, decimals: int, odds: bool) -> str:
    if value == 0 or math.isinf(value):
        text = "0" if value == 0 else "∞" if value > 0 else "-∞"
    elif abs(value) >= 1e7 or (decimals > 4 and not (odds and abs(value - 1) < 0.01)):
        text = words.format(value, ".3g")
    else:
        text = words.fixed(value, 0 if odds and value >= 1000 else decimals)
    return text.replace("-", "−")


def _show(panel: Panel, numbers: Floats, odds: bool) -> None:
    """`numbers` is (estimate, lower, upper; terms), as coefficients."""
    ax, rows = panel.ax, np.arange(numbers.shape[1])
    within = np.append(numbers[np.abs(numbers) < (_FARTHEST if odds else np.inf)], 0)
    span = np.ptp(within) or 2.0
    outside = ((numbers < within.min()).any(), (numbers > within.max()).any())
    left, right = within.min() - 0.2 * span * outside[0], within.max() + 0.2 * span * outside[1]
    if left == right:
        left, right = -1, 1
    placed = np.exp if odds else np.asarray
    estimates, lower, upper = placed(np.clip(numbers, left, right))
    limits = placed([left - 0.05 * span, right + 0.05 * span])
    if odds:
        _log_axis(panel, *limits)
    marks(ax, np.where((numbers[0] >= left) & (numbers[0] <= right), estimates, np.nan), rows, markersize=7)
    ax.hlines(rows, lower, upper, color=BLUE, linewidth=1.7, zorder=3)
    for beyond, end, marker in ((numbers < left, left, "<"), (numbers > right, right, ">")):
        if len(which := rows[beyond.any(axis=0)]):
            marks(ax, placed(np.full(len(which), end)), which, marker=marker, markersize=8)
    ax.axvline(1 if odds else 0, **GUIDE_LINE).set_color(GREY)
    for row in rows[1::2] if len(rows) > 4 else ():
        ax.axhspan(row - 0.5, row + 0.5, color=GRID, alpha=0.5, linewidth=0, zorder=0)
    ax.set(xlim=limits, ylim=(len(rows) - 0.4, -0.6))
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)


def _log_axis(panel: Panel, low: float, high: float) -> None:
    from matplotlib.ticker import MaxNLocator

    from betahat.report.plots.figure import Ticks

    decades, powers = math.log10(high / low), np.arange(-20, 21)
    if decades < 0.8:
        ticks = np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high))
    elif decades < 3:
        ticks = np.outer(10.0**powers, [1, 2, 5] if decades < 1.8 else [1, 3]).ravel()
    else:
        ticks = 10.0 ** powers[powers % math.ceil(decades / 5) == 0]
    panel.ax.set_xscale("log")
    panel.ax.set_xticks(ticks[(ticks >= low) & (ticks <= high)])
    panel.ax.minorticks_off()
    panel.ax.xaxis.set_major_formatter(Ticks(panel.words))
