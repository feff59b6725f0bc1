"""How well a binomial model's probabilities sort and match the outcomes."""

import math
from typing import Any

import numpy as np

from betahat.arrays import Floats
from betahat.evaluation.calibration import calibration
from betahat.evaluation.confusion import confusion
from betahat.evaluation.fitted import ModelScores, model_scores, settle_threshold
from betahat.evaluation.gains import gains
from betahat.evaluation.roc import Roc, roc
from betahat.report.plots.observed import outcome_label
from betahat.report.plots.panel import Panel
from betahat.report.plots.request import Request
from betahat.report.plots.sheet import Sheet
from betahat.report.plots.style import BLUE, COLOURS, DASHES, GUIDE_LINE, INK, LABEL, PLAIN, marks, shortened

_SIDE, _WIDTH = 3.9, 4.8  # inches, for square axes
_ROC_STEPS = 2000


def draw_roc(request: Request, sheet: Sheet) -> None:
    """The ROC curve; with a hold-out, those of both sets of rows."""
    words, scale, samples = request.words, _scale(request), [request.model_scores()]
    if request.data is not None and request.fit.training is not None:
        given = request.scores
        samples.insert(0, given if given and not given.held_out else model_scores(request.fit))
    results, threshold = [scores.evaluate(roc) for scores in samples], request.options.get("threshold")
    if threshold is not None:
        threshold = settle_threshold(request.fit, threshold, samples[0])[0]
    cuts = (
        []
        if threshold is None
        else [scores.evaluate(confusion, threshold).statistics() for scores in samples]
    )
    panel = sheet.panel(_SIDE, _WIDTH)
    # Several models may be drawn on one Axes.
    first = sum("AUC" in str(line.get_label()) for line in panel.ax.lines) % (len(COLOURS) - 1)
    for k, (scores, result) in enumerate(zip(samples, results, strict=True), first):
        label = _auc(request, result)
        if len(samples) > 1:
            label = f"{words('plots.held_out' if scores.held_out else 'plots.fitted')}: {label}"
        panel.ax.plot(
            *_thinned(result) * scale, color=COLOURS[k], linestyle=DASHES[k], linewidth=2, label=label
        )
    for k, cut in enumerate(cuts, first):
        marks(
            panel.ax, scale * (1 - cut["specificity"]), scale * cut["sensitivity"], COLOURS[k], markersize=8
        )
    panel.legend("lower right")
    _square(panel, scale)
    names = ("fpr_percent", "tpr_percent") if scale > 1 else ("fpr", "tpr")
    across, up = (words(f"plots.{name}") for name in names)
    panel.label(words("judged.roc"), across, up, _about(request, samples[0], len(samples) == 1))
    if any(result.std_error >= 0 for result in results):
        sheet.footnotes.append(words("plots.auc_key", level=request.level_text))
    if cuts:
        sheet.footnotes.append(words("plots.threshold_key", threshold=threshold))


def draw_confusion(request: Request, sheet: Sheet) -> None:
    """The four counts, shaded by their share of the observed class."""
    from matplotlib.colors import LinearSegmentedColormap

    words, scores, threshold = request.words, request.model_scores(), request.options.get("threshold")
    threshold = settle_threshold(request.fit, 0.5 if threshold is None else threshold, scores)[0]
    result = scores.evaluate(confusion, threshold)
    counts = [[result.tn, result.fp], [result.fn, result.tp]]
    totals = np.sum(counts, axis=1, keepdims=True)
    shares, edges = np.array(counts) / np.where(totals > 0, totals, 1), [-0.5, 0.5, 1.5]
    panel, shades = (
        sheet.panel(2.7, _WIDTH),
        LinearSegmentedColormap.from_list("share", ["#F3F8FB", "#5DAEDB"]),
    )
    panel.ax.pcolormesh(edges, edges, shares, cmap=shades, vmin=0, vmax=1, edgecolors="white", linewidth=2)
    look: dict[str, Any] = {"ha": "center", "color": INK, **PLAIN}
    for place, name in enumerate(("tn", "fp", "fn", "tp")):
        row, column = divmod(place, 2)
        share = f"\n{words.percent(shares[row, column])}" if totals[row, 0] else ""
        panel.ax.text(column, row - 0.04, words.word(counts[row][column]), size=17, weight="bold", **look)
        panel.ax.text(column, row + 0.06, words(f"plots.{name}") + share, size=LABEL - 1, va="top", **look)
    names = [shortened(name, 18) for name in (result.classes.other, result.classes.event)]
    for axis in (panel.ax.xaxis, panel.ax.yaxis):
        panel.name_ticks(axis, names)
    panel.ax.set_ylim(1.5, -0.5)
    panel.ax.spines[:].set_visible(False)
    panel.ax.tick_params(length=0)
    accuracy = words.percent(result.statistics()["accuracy"])
    panel.label(words("judged.confusion"), words("judged.predicted"), words("judged.observed"))
    panel.notes += [
        _about(request, scores),
        words("plots.cut", threshold=result.threshold, accuracy=accuracy),
    ]
    sheet.footnotes.append(words("plots.confusion_key"))


def draw_calibration(request: Request, sheet: Sheet) -> None:
    """Each group's observed rate against its mean prediction."""
    words, scale, scores = request.words, _scale(request), request.model_scores()
    result = scores.evaluate(calibration, _groups(request), level=request.level)
    table, names = result.table, ("predicted", "observed", "observed_lower", "observed_upper")
    predicted, observed, lower, upper = (scale * table[name].to_numpy() for name in names)
    panel = sheet.panel(_SIDE, _WIDTH)
    marks(panel.ax, predicted, observed, markersize=7)
    panel.ax.vlines(predicted, lower, upper, color=BLUE, linewidth=1.2, alpha=0.6)
    # Rare events would otherwise crowd into one corner.
    _square(panel, min(scale, 1.1 * np.nanmax([predicted, observed, upper])) or scale)
    across, up = (_with_unit(request, key) for key in ("validation.mean_prediction", "plots.observed_share"))
    brier = words("plots.brier", brier=words.number(result.brier, 3), count=len(table))
    panel.label(words("validation.calibration_title"), across, up, _about(request, scores), brier)
    if result.whole:
        sheet.footnotes.append(words("plots.bars", level=request.level_text))


def draw_gains(request: Request, sheet: Sheet) -> None:
    """The share of the events captured, going down from the highest probabilities."""
    words, scale, scores = request.words, _scale(request), request.model_scores()
    result = scores.evaluate(gains, _groups(request))
    table, rate = result.table, result.groups.events.sum() / result.groups.sizes.sum()
    share, captured = (
        scale * np.append(0, table[name]) for name in ("cumulative_share", "cumulative_capture")
    )
    panel, marker = sheet.panel(_SIDE, _WIDTH), "o" if len(table) <= 25 else ""
    marks(panel.ax, share, captured, linestyle="-", linewidth=2, marker=marker, label=words("handout.model"))
    best = scale * np.array([[0, rate, 1], [0, 1, 1]])
    panel.ax.plot(*best, color=INK, linestyle=":", linewidth=1, label=words("plots.perfect"))
    _square(panel, scale, label=words("plots.chance"))
    panel.legend("lower right")
    across, up = (_with_unit(request, key) for key in ("plots.rows_taken", "plots.events_captured"))
    panel.label(words("plots.gains_title"), across, up, _about(request, scores))


def _scale(request: Request) -> float:
    return 100.0 if request.options.get("percent") else 1.0


def _groups(request: Request) -> int:
    groups = request.options.get("groups")
    return 10 if groups is None else groups


def _with_unit(request: Request, key: str) -> str:
    return request.words(key) + (" (%)" if request.options.get("percent") else "")


def _square(panel: Panel, top: float, **named: Any) -> None:
    panel.ax.plot([0, top], [0, top], **GUIDE_LINE, **named)
    panel.ax.set(xlim=(-0.02 * top, 1.02 * top), ylim=(-0.02 * top, 1.02 * top))


def _about(request: Request, scores: ModelScores, with_rows: bool = True) -> str:
    """The event, and which rows were scored."""
    words = request.words
    event = outcome_label(request.fit, words, "plots.event")
    rows = words("plots.rows_held_out" if scores.held_out else "plots.rows_fitted")
    return f"{event} {rows}" if with_rows else event


def _auc(request: Request, result: Roc) -> str:
    words = request.words
    values = (result.auc, *result.auc_interval(request.level))
    auc, low, high = (
        words.percent(v) if request.options.get("percent") else words.fixed(v, 3) for v in values
    )
    return f"AUC = {auc}" if math.isnan(values[1]) else f"AUC = {auc} [{low}; {high}]"


def _thinned(result: Roc) -> Floats:
    """(2, points): false and true positive rates. No point left out is 1/`_ROC_STEPS` from the line."""
    tallies, shares = result.scores.tallies, np.linspace(0, 1, _ROC_STEPS + 1)
    cuts = [np.array([-np.inf])]
    for tally in tallies:
        if len(tally.values) <= _ROC_STEPS:
            kept = tally.values
        else:
            kept = tally.values.take(tally.cumulative[1:].searchsorted(shares * tally.total), mode="clip")
        cuts += [kept, np.nextafter(kept, -np.inf)]  # both ends of each step
    thresholds = np.unique(np.concatenate(cuts))[::-1]
    rates = np.array([1 - tally.up_to(thresholds) / tally.total for tally in tallies[::-1]])
    return rates[:, np.append(True, np.diff(rates).any(axis=0))]
