"""A fit as the entries of a model's file, and back. docs/saved-models.md describes them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.design.basis import Basis
from betahat.engine.fit import Fit, Separation, Settings, blank_dropped
from betahat.engine.rank import Aliasing
from betahat.engine.state import Totals
from betahat.errors import Notice, OptionError
from betahat.families import Family, choose_family
from betahat.language import LANGUAGES, Language, Message
from betahat.sources.files.options import Missing, ReadOptions
from betahat.sources.opening import Access
from betahat.storage.entries import Entry
from betahat.storage.schemas import read_schema, schema_entries

# The notices of these areas name only terms, levels and counts. Those of reading may quote cells and paths.
_ABOUT_THE_MODEL = ("design", "fit", "formula", "storage")
_FIGURES = ("deviance", "null_deviance", "explained", "dispersion", "log_likelihood")
# Polished estimates differ from theta's by rounding, which grows with the estimate and with its variance.
_AGREEMENT = 1e-6


def fit_entries(fit: Fit) -> dict[str, Any]:
    """All that a loaded model needs, and nothing of the rows."""
    names, settings = fit.schema.names, fit.settings
    return {
        "formula": fit.schema.formula.text,
        "family": fit.family.name,
        "link": fit.family.link.name,
        "estimates": dict(zip(names, fit.estimates, strict=True)),
        "statistics": {
            "nobs": fit.totals.rows,
            "rank": fit.rank,
            "total_weight": float(fit.totals.weight),
            "total_outcome": fit.totals.outcome,
            **{name: getattr(fit, name) for name in _FIGURES},
        },
        "fitting": {
            "function": settings.command,
            "method": settings.method,
            "tol": settings.tol,
            "max_iter": settings.max_iter,
            "iterations": fit.iterations,
            "converged": bool(fit.converged),
            "missing": missing_codes(fit),
        },
        "notices": [_notice_entries(notice) for notice in fit.notices],
        "schema": schema_entries(fit.schema),
        "working": _working_entries(fit),
    }


def read_fit(root: Entry) -> Fit:
    """The fit that `fit_entries` describes, with no training rows."""
    family, figures, working = _family(root), root["statistics"], root["working"]
    schema = read_schema(root["formula"], root["schema"], family.domain)
    places = {name: place for place, name in enumerate(schema.names)}
    root["estimates"].require(set(root["estimates"].names()) == places.keys(), "storage.not_the_formulas")
    basis, rows = _basis(working, places), figures["nobs"].count(1)
    fit = Fit(
        schema=schema,
        family=family,
        settings=_settings(root["fitting"], family),
        basis=basis,
        theta=working["theta"].vector(basis.width),
        covariance=_symmetric(working["covariance"], basis.width),
        estimates=np.array([root["estimates"][name].number(finite=False) for name in places]),
        variances=working["variances"].vector(len(places), finite=False),
        aliasing=_aliasing(working["aliased"], places),
        separation=_separation(working["separation"], len(places)),
        totals=Totals(rows, figures["total_weight"].number(0), figures["total_outcome"].number()),
        rank=figures["rank"].count(basis.width, len(places)),
        deviance=figures["deviance"].number(0, finite=False),
        null_deviance=figures["null_deviance"].number(finite=False),
        explained=figures["explained"].number(finite=False),
        dispersion=figures["dispersion"].number(0, finite=False),
        log_likelihood=figures["log_likelihood"].number(finite=False),
        converged=root["fitting"]["converged"].flag(),
        iterations=root["fitting"]["iterations"].count(),
        notices=tuple(map(_notice, root["notices"].items())),
    )
    root["estimates"].require(_agrees_with_theta(fit), "storage.not_thetas")
    return fit


def missing_codes(fit: Fit, more: Missing = None) -> list[str]:
    """What the user declared missing at the fit, and `more`. In a new file, -99 is still no quantity."""
    given = (
        ReadOptions(missing=codes).missing for codes in (fit.settings.access.reading.get("missing"), more)
    )
    return list(dict.fromkeys(str(code) for codes in given if isinstance(codes, tuple) for code in codes))


def _working_entries(fit: Fit) -> dict[str, Any]:
    names, basis, aliasing, separation = fit.schema.names, fit.basis, fit.aliasing, fit.separation
    return {
        "centres": basis.centres,
        "terms": [names[j] for j in basis.columns],
        "combinations": {
            names[j]: recipe for j, recipe in zip(basis.columns[basis.rebuilt], basis.recipes, strict=True)
        },
        "theta": fit.theta,
        "covariance": [row[: n + 1] for n, row in enumerate(fit.covariance)],
        "variances": fit.variances,
        "aliased": {
            names[j]: {"dependency": null, "tolerance": tolerance}
            for j, null, tolerance in zip(aliasing.columns, aliasing.null, aliasing.tolerances, strict=True)
        },
        "separation": separation
        and {
            "direction": separation.direction,
            "tolerance": separation.tolerance,
            "limits": separation.limits,
            "rows": separation.rows,
        },
    }


def _notice_entries(notice: Notice) -> dict[str, Any]:
    """The finished sentences, since a later release's catalogue may have other keys."""
    wording = notice.wording
    if wording.key.partition(".")[0] not in _ABOUT_THE_MODEL:
        wording = Message("storage.withheld", code=notice.code)
    texts = {code: Language(code).word(wording) for code in LANGUAGES}
    return {"code": notice.code, "serious": bool(notice.serious), "text": texts}


def _notice(entry: Entry) -> Notice:
    wording = Message("storage.notice", en=entry["text"]["en"].text(), es=entry["text"]["es"].text())
    return Notice(entry["code"].text(), wording, entry["serious"].flag())


def _family(root: Entry) -> Family:
    name, link = root["family"].text(), root["link"].text()
    try:
        return choose_family(name, link)
    except OptionError as error:
        raise root["family"].damaged("storage.refused", reason=error.wording) from error


def _settings(entry: Entry, family: Family) -> Settings:
    command = entry["function"].choice(("lm", "glm") if family.is_linear else ("glm",))
    tol = entry["tol"].number(math.ulp(0))
    method, missing = entry["method"].choice(("ml", "firth")), entry["missing"].labels()
    access = Access(reading={"missing": missing} if missing else {})
    return Settings(command, method, tol, entry["max_iter"].count(1), access)


def _basis(working: Entry, places: dict[str, int]) -> Basis:
    columns, combinations = working["terms"].places(places), working["combinations"]
    slots = {name: slot for slot, name in enumerate(working["terms"].labels())}
    rebuilt, entries = _by_term(combinations, slots)
    return Basis(working["centres"].vector(len(places)), columns, rebuilt, _matrix(entries, len(places)))


def _aliasing(entry: Entry, places: dict[str, int]) -> Aliasing:
    columns, entries = _by_term(entry, places)
    null = _matrix([item["dependency"] for item in entries], len(places))
    return Aliasing(columns, null, np.array([item["tolerance"].number(0) for item in entries]))


def _separation(entry: Entry, size: int) -> Separation | None:
    if entry.value is None:
        return None
    limits = entry["limits"].vector(size, finite=False)
    return Separation(
        entry["direction"].vector(size), entry["tolerance"].number(0), limits, entry["rows"].count()
    )


def _by_term(entry: Entry, places: dict[str, int]) -> tuple[Integers, list[Entry]]:
    """The places of an object's names, and its values, in the order of the terms."""
    entry.require(places.keys() >= set(entry.names()), "storage.not_the_formulas")
    names = sorted(entry.names(), key=places.__getitem__)
    return np.array([places[name] for name in names], np.intp), [entry[name] for name in names]


def _matrix(rows: Sequence[Entry], size: int) -> Floats:
    return np.array([row.vector(size) for row in rows]).reshape(len(rows), size)


def _symmetric(lower: Entry, size: int) -> Floats:
    matrix = np.empty((size, size))
    for n, row in enumerate(lower.items(size)):
        matrix[n, : n + 1] = matrix[: n + 1, n] = row.vector(n + 1, finite=False)
    return matrix


def _agrees_with_theta(fit: Fit) -> bool:
    """Whether the estimates that a person reads are those that the predictions use."""
    with np.errstate(all="ignore"):
        expected = blank_dropped(fit.basis, fit.basis.to_coefficients(fit.theta))
        if fit.separation is not None:
            expected = np.where(fit.separation.limits == 0, expected, fit.separation.limits)
        squares = fit.null_deviance + np.square(fit.totals.outcome) / fit.totals.weight
        slack = np.nan_to_num(np.sqrt(fit.variances * squares)) if fit.family.is_linear else 0.0
        return bool(np.isclose(fit.estimates, expected, _AGREEMENT, _AGREEMENT * slack, equal_nan=True).all())
