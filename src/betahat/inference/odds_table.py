"""Crude and adjusted odds ratios on the same rows, with one test for each term."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import nan
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from betahat.arrays import Floats
from betahat.engine.fit import Fit
from betahat.engine.fitting import fit_design
from betahat.errors import ModelError, OptionError, check_level
from betahat.inference.anova import choose_test, deviance_test, term_tests
from betahat.inference.combinations import Combinations
from betahat.inference.covariance import Covariance, covariance_of
from betahat.inference.hypothesis import wald_test
from betahat.inference.intervals import Intervals, check_logit, intervals, units_of
from betahat.inference.odds_rows import Section, check_labels, find_sections
from betahat.inference.orthonormal import Orthonormal
from betahat.inference.result import Savable
from betahat.inference.submodels import submodels
from betahat.inference.tails import chi_squared_tail
from betahat.language import Message
from betahat.progress import progress

MODELS = ("crude", "adjusted")

_FIGURES = ("odds_ratio", "lower", "upper", "p_value")
_SCHEMA = {
    **dict.fromkeys(("variable", "level", "term"), pl.String),
    "reference": pl.Boolean,
    **dict.fromkeys(("per", "n", "events"), pl.Float64),
    **{f"{model}_{figure}": pl.Float64 for model in MODELS for figure in _FIGURES},
}


class Request(NamedTuple):
    """The keywords of `Model.odds_ratio_table`."""

    level: float
    per: Mapping[str, float] | None
    method: str | None
    labels: Mapping[str, str]
    vcov: str
    cluster: Any


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class OddsRatioTable(Savable):
    """`table` has a row for each line of `sections`, and a variable's p-values on every one of its rows."""

    table: pl.DataFrame
    sections: list[Section]
    flaws: dict[tuple[str, int], str]  # by model and design column: "aliased", "separated" or "not_converged"
    labels: dict[str, str]
    level: float
    outcome: str
    event: str | None  # None for counts and proportions
    rows: int
    dropped: int
    n: float
    events: float
    methods: list[Message]


class _Estimates(NamedTuple):
    """One model's figures for a term."""

    limits: Intervals
    p_value: float

    def figures(self, column: int | None, unit: float) -> list[float]:
        if column is None:
            return [nan, nan, nan, self.p_value]
        logs = [x[column] for x in (self.limits.fit.estimates, self.limits.lower, self.limits.upper)]
        with np.errstate(over="ignore"):
            return [*np.exp(unit * np.array(logs)), self.p_value]

    def flaw(self, column: int) -> str | None:
        fit = self.limits.fit
        if np.isfinite(fit.estimates[column]):
            return None if fit.converged else "not_converged"
        return "aliased" if column in fit.aliasing.columns else "separated"


def odds_ratio_table(fit: Fit, request: Request) -> OddsRatioTable:
    """Fit each main effect alone, and set its ratios beside those of `fit`."""
    units, schema = _checked_units(fit, request), fit.schema
    sections = find_sections(fit, units)
    check_labels(request.labels, sections, schema.outcome)
    rows = []
    flaws: dict[tuple[str, int], str] = {}
    with progress(Message("effects.progress"), 2 * len(sections)) as advance:
        limits = _limits(fit, request)
        p_values = _adjusted_p_values(fit, limits.covariance)
        advance(len(sections))
        for term, section in enumerate(sections):
            crude = _crude(fit, term, request) if len(section.names) == 1 else None
            both = dict(zip(MODELS, (crude, _Estimates(limits, p_values[term])), strict=True))
            rows += _rows(section, schema.names, units, both)
            for column in (line.column for line in section.lines if line.column is not None):
                flaws |= {
                    (m, column): flaw for m, found in both.items() if found and (flaw := found.flaw(column))
                }
            advance(1)
    tally, classes = fit.rows.tally, schema.outcome.classes
    return OddsRatioTable(
        table=pl.DataFrame(rows, _SCHEMA, orient="row"),
        sections=sections,
        flaws=flaws,
        labels=dict(request.labels),
        level=request.level,
        outcome=schema.outcome.label,
        event=classes.event if classes else None,
        rows=fit.totals.rows,
        dropped=tally.rows - tally.complete,
        n=fit.totals.weight,
        events=fit.totals.outcome,
        methods=_methods(limits),
    )


def _checked_units(fit: Fit, request: Request) -> Floats:
    check_logit(fit)
    check_level(request.level)
    schema, units = fit.schema, units_of(fit, request.per)
    if not schema.formula.intercept:
        raise ModelError("effects.needs_intercept")
    if not schema.formula.terms:
        raise ModelError("effects.needs_terms")
    numbers = {
        column
        for strand in schema.strands
        if strand.numbers and all(len(schema.variables[place].suffixes) == 1 for place, _ in strand.numbers)
        for column in strand.columns
    }
    for column in np.flatnonzero(units != 1):
        if column not in numbers:
            raise OptionError("effects.per_needs_number", name=schema.names[column])
    return units


def _rows(
    section: Section, names: tuple[str, ...], units: Floats, both: Mapping[str, _Estimates | None]
) -> list[list[Any]]:
    rows = []
    for levels, column, n, events in section.lines:
        reference, unit = column is None and bool(levels), 1.0 if column is None else units[column]
        term, level = None if column is None else names[column], ":".join(level for _, level in levels)
        row = [":".join(section.names), level if levels else None, term, reference, unit, n, events]
        for found in both.values():
            figures = found.figures(column, unit) if found else [nan] * len(_FIGURES)
            row += [1.0, *figures[1:]] if reference else figures
        rows.append(row)
    return rows


def _limits(fit: Fit, request: Request) -> Intervals:
    return intervals(fit, covariance_of(fit, request.vcov, request.cluster), request.level, request.method)


def _crude(fit: Fit, term: int, request: Request) -> _Estimates:
    columns = np.concatenate([[0], fit.schema.columns_of(term)])
    alone = fit_design(fit.rows.restricted(columns), fit.family, fit.settings)
    limits = _limits(alone, request)
    if limits.covariance.kind != "classical":
        return _Estimates(limits, _wald_p_value(alone, limits.covariance, term, []))
    (null,) = submodels(Orthonormal(alone), [np.arange(len(fit.estimates)) == 0])
    _, p_value = deviance_test(alone, choose_test(alone, None), max(null.rise, 0), alone.rank - null.rank)
    return _Estimates(limits, float(p_value))


def _adjusted_p_values(fit: Fit, covariance: Covariance) -> list[float]:
    if covariance.kind == "classical":
        return term_tests(fit, "type2").p_value.tolist()
    members = [set(term.variables) for term in fit.schema.formula.terms]
    return [
        _wald_p_value(fit, covariance, term, [k for k, other in enumerate(members) if own < other])
        for term, own in enumerate(members)
    ]


def _wald_p_value(fit: Fit, covariance: Covariance, term: int, containing: list[int]) -> float:
    """The type II test: what the term adds to the chi-squared of the interactions that contain it."""

    def chi_squared(terms: list[int]) -> Floats:
        columns = np.setdiff1d(np.flatnonzero(np.isin(fit.schema.term_of, terms)), fit.aliasing.columns)
        if not len(columns):
            return np.zeros(2)
        weights = (columns[:, None] == np.arange(len(fit.estimates))).astype(float)
        test = wald_test(fit, covariance, Combinations(weights, np.zeros(len(columns))), test="Chisq")
        return np.array([test.statistic, test.df])

    try:
        statistic, df = chi_squared([term, *containing]) - chi_squared(containing)
    except ModelError:  # an infinite estimate, or too few clusters for so many coefficients
        return nan
    return float(chi_squared_tail(max(statistic, 0), df)) if df else nan


def _methods(limits: Intervals) -> list[Message]:
    fit, robust = limits.fit, limits.covariance.kind != "classical"
    tests = "wald" if robust else "f" if fit.family.estimates_dispersion else "likelihood"
    keys = [
        "models",
        *["offset"] * bool(fit.schema.formula.offsets),
        *["firth"] * (fit.settings.method == "firth"),
    ]
    sentences = [Message(f"effects.{key}") for key in (*keys, limits.method, f"{tests}_tests")]
    covariance = limits.covariance
    return sentences + [covariance.wording, *(notice.wording for notice in covariance.notices)] * robust
