"""Confidence intervals by any method, each with the p-value of its own method, and odds ratios."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
import polars as pl

from betahat.arrays import Floats
from betahat.design.schema import Schema
from betahat.engine.fit import Fit
from betahat.errors import (
    ModelError,
    Notice,
    OptionError,
    check_choice,
    check_level,
    quoted,
    suggestion,
    warn,
)
from betahat.inference.covariance import Covariance
from betahat.inference.profile import Profile
from betahat.inference.result import term_table
from betahat.inference.spline import spline_limits
from betahat.inference.tails import two_sided
from betahat.inference.wald import wald_limits, wald_statistics
from betahat.language import Message

METHODS = ("profile", "spline", "wald")


@dataclass(frozen=True)
class Intervals:
    """Limits for every coefficient. `method` is one of `METHODS`, or "t" for a linear model."""

    fit: Fit
    covariance: Covariance
    level: float
    method: str
    lower: Floats
    upper: Floats

    @cached_property
    def p_values(self) -> Floats:
        if self.method in ("profile", "spline"):
            return Profile(self.fit).p_values()
        return two_sided(wald_statistics(self.fit, self.covariance), self.covariance.df)

    def table(self) -> pl.DataFrame:
        return term_table(self.fit.schema.names, lower=self.lower.copy(), upper=self.upper.copy())

    def odds_ratios(self, per: Mapping[str, float] | None = None) -> pl.DataFrame:
        """e to each estimate and limit, for a change of `per[term]` units, or of one."""
        names, units = self.fit.schema.names, units_of(self.fit, per)
        with np.errstate(over="ignore"):
            ratio, lower, upper = (np.exp(units * x) for x in (self.fit.estimates, self.lower, self.upper))
        methods = [self.method] * len(names)
        return term_table(
            names, odds_ratio=ratio, lower=lower, upper=upper, p_value=self.p_values.copy(), method=methods
        )


def intervals(fit: Fit, covariance: Covariance, level: float = 0.95, method: str | None = None) -> Intervals:
    """Profile limits by default; t intervals for a linear model; Wald's under a robust covariance."""
    check_level(level)
    method = choose_method(fit, covariance, method)
    if method in ("t", "wald"):
        lower, upper = wald_limits(fit, covariance, level)
    else:
        profile = Profile(fit)
        lower, upper = profile.limits(level) if method == "profile" else spline_limits(profile, level)
        lost = np.flatnonzero(np.isnan(lower) | np.isnan(upper))
        if names := [fit.schema.names[j] for j in lost if covariance.std_errors[j] > 0]:
            warn([Notice("no_limit", Message("inference.no_limit", names=names), serious=True)])
    return Intervals(fit, covariance, level, method, lower, upper)


def check_logit(fit: Fit) -> None:
    """Refuse to speak of odds for a model whose coefficients are not log odds."""
    if fit.family.link.name != "logit":
        raise ModelError("inference.needs_logit", family=fit.family.name, link=fit.family.link.name)


def units_of(fit: Fit, per: Mapping[str, float] | None) -> Floats:
    """The change in each column for which its ratio is given."""
    names, units = fit.schema.names, np.ones(len(fit.schema.names))
    if not isinstance(per, Mapping | None):
        raise OptionError("inference.bad_per", value=repr(per))
    for name, unit in (per or {}).items():
        term = name if name in names else f"`{name}`"
        if term not in names:
            raise unknown_term(fit.schema, str(name))
        if not (isinstance(unit, Real) and 0 < float(unit) < np.inf):
            raise OptionError("inference.bad_per", value=repr(per))
        units[names.index(term)] = unit
    return units


def unknown_term(schema: Schema, name: str) -> OptionError:
    """The refusal of a name that is no coefficient's."""
    names = schema.names
    return OptionError("inference.unknown_term", name=name, hint=suggestion(name, names), terms=quoted(names))


def choose_method(fit: Fit, covariance: Covariance, method: str | None) -> str:
    """The method that `intervals` will use when asked for `method`."""
    if method is not None:
        check_choice("method", method, METHODS)
    if fit.settings.command == "lm":
        return "t"
    if covariance.kind != "classical":
        if method not in (None, "wald"):
            raise OptionError("inference.robust_is_wald", method=method)
        return "wald"
    # A quadratic deviance has its profile limits at the t limits.
    if fit.family.is_linear and method in (None, "profile"):
        return "t"
    if method != "wald" and fit.training is None:
        raise ModelError("robust.needs_wald")
    return method or "profile"
