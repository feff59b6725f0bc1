"""The kinds of plot: which apply to a model, what each takes, and what each shows."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Unpack

import numpy as np

from betahat.engine.fit import Fit
from betahat.errors import ModelError, check_choice
from betahat.evaluation.fitted import ModelScores
from betahat.inference.intervals import Intervals
from betahat.language import Language, using
from betahat.report.plots import classification, curve, forest, link, observed, profile, residuals
from betahat.report.plots.request import Options, Request, can_profile, check_options
from betahat.report.plots.sheet import Sheet
from betahat.report.plots.survey import predictor_columns
from betahat.sources.source import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Kind(NamedTuple):
    draw: Callable[[Request, Sheet], None]
    options: tuple[str, ...] = ()


_KINDS = {
    "data": Kind(observed.draw, ("x",)),
    "curve": Kind(curve.draw, ("x", "by", "at", "xlim", "level")),
    "logit": Kind(link.draw),
    "forest": Kind(forest.draw, ("terms", "per", "level", "method")),
    "profile": Kind(profile.draw, ("terms", "level")),
    "roc": Kind(classification.draw_roc, ("percent", "level", "threshold")),
    "confusion": Kind(classification.draw_confusion, ("threshold",)),
    "calibration": Kind(classification.draw_calibration, ("groups", "level", "percent")),
    "gains": Kind(classification.draw_gains, ("groups", "percent")),
    "residuals": Kind(residuals.draw, ("groups",)),
}
KINDS = tuple(_KINDS)
_BINOMIAL = ("logit", "roc", "confusion", "calibration", "gains")


def plot(
    fit: Fit,
    kind: str,
    language: Language,
    *,
    ax: "Axes | Sequence[Axes] | None" = None,
    data: Table | None = None,
    scores: ModelScores | None = None,
    intervals: Intervals | None = None,
    **options: Unpack[Options],
) -> "Figure":
    """One plot, on a new figure or on `ax`. `data` is a hold-out; `scores` and `intervals` save work."""
    with using(language.code):
        check_choice("kind", kind, KINDS)
        check_options(kind, options, _KINDS[kind].options)
        if reason := _obstacle(fit, kind):
            raise ModelError(reason, kind=kind, family=fit.family.name, kinds=", ".join(kinds_for(fit)))
        sheet = Sheet(language, ax)
        _KINDS[kind].draw(Request(fit, language, options, data, scores, intervals), sheet)
        return sheet.finish()


def kinds_for(fit: Fit) -> tuple[str, ...]:
    """The kinds that apply to `fit` and are quick to draw, in a report's order."""
    kinds = [kind for kind in KINDS if not _obstacle(fit, kind)]
    if fit.training is None:
        return tuple(kind for kind in kinds if kind in ("logit", "forest"))
    # A linear model's profiles are straight lines.
    return tuple(
        kind for kind in kinds if kind != "profile" or (not fit.family.is_linear and can_profile(fit))
    )


def caption(fit: Fit, kind: str, language: Language) -> str:
    """What the plot shows and how to read it."""
    with using(language.code):
        check_choice("kind", kind, KINDS)
    variant = {
        "data": fit.family.is_binomial and "_binomial",
        "curve": len(predictor_columns(fit.schema, offsets=True)) > 1 and "_held",
        "forest": fit.family.link.name == "logit" and "_odds",
        "residuals": residuals.is_binary(fit) and "_binary",
    }.get(kind)
    return language(f"plots.caption_{kind}{variant or ''}", outcome=fit.schema.outcome.label)


def _obstacle(fit: Fit, kind: str) -> str | None:
    """The catalogue's key for why `kind` does not apply."""
    if kind in _BINOMIAL and not fit.family.is_binomial:
        return "plots.needs_binomial"
    if kind in ("data", "curve") and not predictor_columns(fit.schema):
        return "plots.needs_predictor"
    if kind == "forest" and not fit.schema.names:
        return "plots.needs_predictor"
    spared = fit.totals.rows - (fit.separation.rows if fit.separation else 0)
    if kind == "residuals" and not (spared > fit.basis.width and fit.dispersion > 0):
        return "plots.needs_residuals"
    if kind == "profile" and not (fit.dispersion > 0 and (~np.isnan(fit.estimates)).any()):
        return "plots.needs_estimates"
    return None
