"""Average marginal effects."""

import polars as pl

from betahat.document import Group, Table
from betahat.engine.fit import Fit
from betahat.inference.covariance import Covariance
from betahat.language import Language
from betahat.report.digits import alike
from betahat.report.estimates import interval_group
from betahat.report.summary import event_of
from betahat.report.tested import p_cells

_FIGURES = ("estimate", "std_error", "lower", "upper")


def effects_table(
    effects: pl.DataFrame, fit: Fit, covariance: Covariance, level: float, language: Language
) -> Table:
    """`effects` is what `marginal_effects` gives. Each row has its own scale, so its own digits."""
    p_values = p_cells(language, effects["p_value"])
    rows = [
        [term, contrast, *alike(language, figures, 3), p_value]
        for (term, contrast, *figures), p_value in zip(
            effects.select("term", "contrast", *_FIGURES).iter_rows(), p_values, strict=True
        )
    ]
    if fit.family.is_binomial:
        scale = language("handout.effects_on_probability", event=event_of(fit))
    else:
        scale = language("handout.effects_on_mean", outcome=fit.schema.outcome.label)
    notes = [f"{scale} {language('handout.effects_note')}"]
    notes += [language.word(covariance.wording)] * (covariance.kind != "classical")
    headers = [language("testing.term"), language("handout.contrast")]
    headers += [language(f"testing.{name}") for name in (*_FIGURES, "p_value")]
    interval = interval_group(level, language)
    return Table(headers, rows, notes=notes, groups=[Group("", 4), interval, Group("")], align="llrrrrr")
