"""The results in plain words."""

import math

import numpy as np

from betahat.document import Block, Items, Paragraph, Text, sentence
from betahat.document.phrases import level_text
from betahat.engine.fit import Fit
from betahat.errors import quoted
from betahat.evaluation.confusion import Confusion
from betahat.evaluation.hosmer_lemeshow import HosmerLemeshow
from betahat.evaluation.roc import Roc
from betahat.inference.intervals import units_of
from betahat.inference.statistics import model_statistics
from betahat.inference.units import readable_units
from betahat.language import Language, Message
from betahat.report import digits
from betahat.report.analysis import Analysis
from betahat.report.effects import Effect, Effects, classify
from betahat.report.estimates import ratio_and_limits
from betahat.report.summary import event_of

_MOST_READ = 8
_UNREADABLE = ("not_converged", "no_residual_df", "constant_outcome", "perfect_fit")
_RATIO_LINKS = ("logit", "log")


def of_estimates(analysis: Analysis, language: Language) -> list[Block]:
    """What each coefficient that can be read alone says, and why the others cannot be."""
    fit = analysis.fit
    if obstacle := _obstacle(fit):
        return [Paragraph(language(f"reading.{obstacle}"))]
    effects = classify(fit)
    read, blocks = effects.readable[:_MOST_READ], list[Block]()
    if read:
        asked = units_of(fit, analysis.per)
        units = (
            np.where(asked == 1, readable_units(fit), asked)
            if fit.family.link.name in _RATIO_LINKS
            else asked
        )
        if len(fit.schema.formula.terms) > 1 or fit.schema.formula.offsets:
            blocks.append(Paragraph(language("reading.others_equal")))
        blocks.append(Items([_effect(analysis, effect, units[effect.column], language) for effect in read]))
    if limits := _limits(effects):
        blocks.append(Paragraph(" ".join(map(language.word, limits))))
    if fit.schema.formula.terms:
        blocks.append(Paragraph(" ".join(map(language.word, _cautions(analysis, read)))))
    return blocks


def of_r_squared(fit: Fit, language: Language) -> list[Block]:
    """The share of the variation that a linear model accounts for."""
    figures = model_statistics(fit)
    if "f_statistic" not in figures or _obstacle(fit):
        return []
    key = "reading.r_squared" if fit.schema.formula.intercept else "reading.uncentred"
    return [
        Paragraph(
            language(key, share=language.percent(figures["r_squared"]), outcome=fit.schema.outcome.label)
        )
    ]


def of_evaluation(result: Roc | Confusion | HosmerLemeshow, level: float, language: Language) -> list[Block]:
    """What a ROC curve, a confusion matrix or a Hosmer-Lemeshow test says."""
    if isinstance(result, Roc):
        rows = Message("reading.roc_held_out" if result.held_out else "reading.roc_fitted")
        return [Paragraph(language("reading.roc", share=language.percent(result.auc), rows=rows))]
    rows = Message("reading.on_test_rows" if result.held_out else "reading.on_fitted_rows")
    if isinstance(result, Confusion):
        rates, names = result.statistics(), ("sensitivity", "specificity", "accuracy", "no_information_rate")
        shares = {name: language.percent(rates[name]) for name in names}
        return [Paragraph(language("reading.confusion", rows=rows, threshold=result.threshold, **shares))]
    if math.isnan(result.p_value):
        return []
    key = "reading.misfit" if result.p_value < 1 - level else "reading.no_misfit"
    return [Paragraph(language(key, rows=rows, p=language.p_value(result.p_value, 3)))]


def _obstacle(fit: Fit) -> str | None:
    """Why nothing can be read, if so."""
    if fit.separation and fit.separation.rows == fit.totals.rows:
        return "separated"
    return next((notice.code for notice in fit.notices if notice.code in _UNREADABLE), None)


def _effect(analysis: Analysis, effect: Effect, unit: float, language: Language) -> Text:
    fit, intervals, j = analysis.fit, analysis.intervals, effect.column
    link, lower, upper = fit.family.link.name, intervals.lower[j], intervals.upper[j]
    if link in _RATIO_LINKS:
        size, *limits = digits.ratios(language, *ratio_and_limits(intervals, j, unit), digits=3)
        key = "reading.odds" if link == "logit" else "reading.ratio"
    else:
        size, *limits = (language.number(value, 3) for value in (fit.estimates[j], lower, upper))
        rises = (fit.estimates[j] >= 0) != (link == "inverse")
        key = "reading.difference" if link == "identity" else "reading.rises" if rises else "reading.falls"
    interval = Message(
        "reading.limits", level=level_text(language, analysis.level), lower=limits[0], upper=limits[1]
    )
    known = not (math.isnan(lower) or math.isnan(upper))
    return [
        _change(effect, unit, language),
        " ",
        language(
            key, subject=_subject(fit), event=event_of(fit), size=size, limits=interval if known else ""
        ),
        " " + language("reading.compatible") if lower <= 0 <= upper else "",
    ]


def _subject(fit: Fit) -> Message:
    """The mean that the model describes."""
    if fit.family.is_binomial:
        return Message("reading.probability", event=event_of(fit))
    return Message("reading.mean", outcome=fit.schema.outcome.label)


def _change(effect: Effect, unit: float, language: Language) -> Text:
    if effect.variable.levels:
        reference = effect.variable.levels[0]
        return sentence(language, "reading.level", name=effect.name, level=effect.level, reference=reference)
    return sentence(language, "reading.step", name=effect.name, count=unit)


def _limits(effects: Effects) -> list[Message]:
    """What was not read, and why."""
    reasons = {
        "reading.joint": effects.joint,
        "reading.own_levels": effects.own_levels,
        "reading.confounded": effects.confounded,
        "reading.unbounded": effects.unbounded,
    }
    more = len(effects.readable) - _MOST_READ
    left = [Message("reading.more", count=more)] if more > 0 else []
    return left + [Message(key, names=quoted(names)) for key, names in reasons.items() if names]


def _cautions(analysis: Analysis, read: list[Effect]) -> list[Message]:
    cautions = []
    if transformed := [e.name for e in read if e.level is None and not e.variable.expr.name]:
        cautions.append(Message("reading.transformed", names=quoted(transformed)))
    fit = analysis.fit
    if not (fit.family.is_binomial or fit.schema.formula.response[0].name):
        cautions.append(Message("reading.transformed_outcome", outcome=fit.schema.outcome.label))
    if analysis.has_odds:
        cautions.append(Message("reading.not_probabilities"))
    return [*cautions, Message("reading.not_cause")]
