"""The link of a binomial model: how the linear predictor becomes a probability."""

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.evaluation.fitted import classes_of
from betahat.report.plots.observed import outcome_label
from betahat.report.plots.request import Request
from betahat.report.plots.sampling import sampled
from betahat.report.plots.sheet import Sheet
from betahat.report.plots.style import BLUE, GREY, GUIDE_LINE, RED, dots

_MOST_POINTS = 400  # they all lie on one line
_SPANS = {"logit": (-6, 6), "probit": (-3.5, 3.5), "cloglog": (-5, 2.5), "log": (-5, 0), "identity": (0, 1)}


def draw(request: Request, sheet: Sheet) -> None:
    """The inverse link, with the rows on it if there are any."""
    fit, words, name = request.fit, request.words, request.fit.family.link.name
    has_rows = fit.training is not None or request.data is not None
    eta, y, rows, infinite = _rows(request) if has_rows else (np.empty(0), np.empty(0), 0, 0)
    low, high = _SPANS[name]
    grid = np.union1d(
        np.linspace(low, high, 201), np.linspace(eta.min(initial=low), eta.max(initial=high), 201)
    )
    panel = sheet.panel()
    panel.ax.plot(grid, fit.family.mu(grid), color=GREY, linewidth=1.5)
    for height in (0, 0.5, 1):
        panel.ax.axhline(height, **GUIDE_LINE)
    panel.ax.axvline(0, **GUIDE_LINE)
    mu, outcome = fit.family.mu(eta), fit.schema.outcome
    if outcome.classes is None:
        dots(panel.ax, eta, mu, zorder=3)
    elif len(eta):
        classes = classes_of(fit)
        for value, label, colour, marker in ((0, classes.other, BLUE, "o"), (1, classes.event, RED, "^")):
            own, named = y == value, f"{outcome.label} = {label}"
            dots(panel.ax, eta[own], mu[own], colour, marker=marker, s=36, zorder=3, label=named)
        panel.legend("lower right")
    across = words("plots.log_odds" if name == "logit" else "handout.linear_predictor")
    panel.label(
        words("plots.link_title", link=name), across, outcome_label(fit, words, "plots.probability_of")
    )
    if request.data is not None:
        sheet.footnotes.append(words("plots.rows_held_out"))
    if len(eta) + infinite < rows:
        sheet.footnotes.append(words("plots.sample_and_extremes", shown=len(eta), rows=rows))
    if infinite:
        sheet.footnotes.append(words("plots.infinite_rows", count=infinite))


def _rows(request: Request) -> tuple[Floats, Floats, int, int]:
    """The finite eta and the outcome of some rows, and how many rows there are in all and at infinity."""
    design, predictor = request.design, request.fit.predictor
    share = _MOST_POINTS / max(request.fit.totals.rows if request.data is None else design.tally.complete, 1)

    def thinned(points: Floats) -> Floats:
        keep = points[2] > 0
        if len(keep):
            keep[[points[0].argmin(), points[0].argmax()]] = True
        return points[:, keep]

    def task(block: Block) -> tuple[Floats, int, int]:
        points = np.array([predictor.eta(block), block.y, sampled(block.positions, share)])
        finite = np.isfinite(points[0])
        return thinned(points.compress(finite, axis=1)), block.size, block.size - int(finite.sum())

    points, rows, infinite = design.reduce(
        task, lambda a, b: (thinned(np.hstack([a[0], b[0]])), a[1] + b[1], a[2] + b[2])
    )
    return points[0], points[1], rows, infinite
