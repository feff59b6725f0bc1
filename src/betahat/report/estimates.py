"""Tables of confidence intervals and of odds ratios, each labelled with its method."""

import numpy as np

from betahat.arrays import Floats
from betahat.document import Group, Row, Table
from betahat.document.phrases import level_text
from betahat.inference.intervals import Intervals, units_of
from betahat.inference.units import readable_units
from betahat.language import Language, Message
from betahat.report import digits
from betahat.report.analysis import Analysis

_LIMIT_DIGITS = 5


def interval_table(intervals: Intervals, language: Language) -> Table:
    """Each estimate with its limits."""
    fit = intervals.fit
    numbers = zip(fit.schema.names, fit.estimates, intervals.lower, intervals.upper, strict=True)
    rows = [[name, *digits.alike(language, values, _LIMIT_DIGITS)] for name, *values in numbers]
    return Table(
        ["", language("printout.estimate"), *_limit_headers(language)],
        rows,
        notes=[_method(intervals, language)],
        groups=[Group("", 2), interval_group(intervals.level, language)],
        align="lrrr",
    )


def odds_table(analysis: Analysis, language: Language) -> Table:
    """Each odds ratio in the units asked for, and again in readable ones where those say nothing."""
    intervals, fit = analysis.intervals, analysis.fit
    asked, readable = units_of(fit, analysis.per), readable_units(fit)
    p_values, rows = [language.p_value(p, 3) for p in intervals.p_values], []
    for j, name in enumerate(fit.schema.names):
        label = name if asked[j] == 1 else language("printout.term_per", name=name, unit=asked[j])
        rows.append(
            Row([label, *digits.ratios(language, *ratio_and_limits(intervals, j, asked[j])), p_values[j]])
        )
        if asked[j] == 1 and readable[j] != 1:
            scaled = digits.ratios(language, *ratio_and_limits(intervals, j, readable[j]))
            rows.append(Row([language("printout.per", unit=readable[j]), *scaled], indent=1))
    profiled = intervals.method in ("profile", "spline")
    test = language("printout.ratio_p" if profiled else "printout.wald_p")
    notes = [_method(intervals, language)]
    if profiled:
        notes[0] += " " + language("printout.ratio_p_note")
    if fit.schema.formula.intercept:
        notes.append(language("printout.intercept_is_odds"))
    return Table(
        ["", language("printout.odds_ratio"), *_limit_headers(language), test],
        rows,
        notes=notes,
        groups=[Group("", 2), interval_group(intervals.level, language)],
        align="lrrrr",
    )


def ratio_and_limits(intervals: Intervals, column: int, unit: float) -> Floats:
    """e to the estimate and to its two limits, for a change of `unit`."""
    values = np.array([intervals.fit.estimates[column], intervals.lower[column], intervals.upper[column]])
    with np.errstate(over="ignore"):
        return np.exp(unit * values)


def _limit_headers(language: Language) -> list[str]:
    return [language("printout.lower"), language("printout.upper")]


def interval_group(level: float, language: Language) -> Group:
    return Group(language("printout.interval", level=level_text(language, level)), 2)


def _method(intervals: Intervals, language: Language) -> str:
    penalised = intervals.fit.settings.method == "firth" and intervals.method == "profile"
    method = Message("printout.by_penalised" if penalised else f"printout.by_{intervals.method}")
    robust = (
        "" if intervals.covariance.kind == "classical" else " " + language.word(intervals.covariance.wording)
    )
    return language("printout.limits_by", method=method) + robust
