"""Wald tests of linear combinations of the coefficients, as car::linearHypothesis."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from betahat.arrays import Floats
from betahat.engine.fit import Fit
from betahat.errors import ModelError, Notice, OptionError, check_choice, check_level, quoted
from betahat.inference.combinations import Combinations
from betahat.inference.covariance import Covariance
from betahat.inference.result import Spoken, term_table
from betahat.inference.tails import chi_squared_tail, critical_value, f_tail, two_sided
from betahat.language import Language, Message

TESTS = ("F", "Chisq")

_DEPENDENT = 1e-12  # the share of a combination's variance that is its own, at which it is only rounding


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class WaldTest(Spoken):
    """The joint test, and in `table` each combination on its own.

    `table` has `term, value, estimate, std_error, lower, upper, statistic, p_value`, where `term` is the
    combination and `value` what the hypothesis says it is.
    """

    statistic: float
    df: int
    df_residual: float  # infinite for the chi-squared test
    p_value: float
    test: str
    table: pl.DataFrame
    level: float
    names: tuple[str, ...]
    weights: Floats  # (df, names)
    errors: Message  # what kind of standard errors
    notices: list[Notice]


def wald_test(
    fit: Fit, covariance: Covariance, combinations: Combinations, level: float = 0.95, test: str | None = None
) -> WaldTest:
    """By default F for `lm`, and chi-squared for any other model."""
    check_level(level)
    test = ("F" if fit.settings.command == "lm" else "Chisq") if test is None else test
    check_choice("test", test, TESTS)
    (weights, values), names = combinations, fit.schema.names
    labels = [written(row, names, Language("en")) for row in weights]
    if not weights.any(axis=1).all():
        raise OptionError("testing.empty_combination")
    used = weights.any(axis=0)
    if unknown := [names[j] for j in np.flatnonzero(used & ~np.isfinite(fit.estimates))]:
        raise ModelError("testing.no_estimate", names=quoted(unknown))
    working, count = fit.basis.to_working(weights), len(weights)
    if not _is_regular(working @ fit.covariance @ working.T):
        raise OptionError("testing.dependent", terms=quoted(labels))
    estimates, spread = weights[:, used] @ fit.estimates[used], working @ covariance.working @ working.T
    std_errors, df = np.sqrt(np.maximum(spread.diagonal(), 0)), fit.df_residual if test == "F" else np.inf
    with np.errstate(all="ignore"):
        each, squares = (estimates - values) / std_errors, np.nan
    if _is_regular(spread):
        squares = float(each @ np.linalg.solve(spread / np.outer(std_errors, std_errors), each))
    elif covariance.kind != "classical":
        raise ModelError("testing.singular_robust", count=count)
    statistic, margin = squares / count if test == "F" else squares, critical_value(level, df) * std_errors
    return WaldTest(
        statistic=statistic,
        df=count,
        df_residual=df,
        p_value=float(f_tail(statistic, count, df) if test == "F" else chi_squared_tail(statistic, count)),
        test=test,
        table=term_table(
            labels,
            value=values,
            estimate=estimates,
            std_error=std_errors,
            lower=estimates - margin,
            upper=estimates + margin,
            statistic=each,
            p_value=two_sided(each, df),
        ),
        level=level,
        names=names,
        weights=weights,
        errors=covariance.wording,
        notices=list(covariance.notices),
    )


def written(weights: Floats, names: tuple[str, ...], language: Language) -> str:
    """A combination as text, such as "2*x1 - x2"."""
    text = ""
    for j in np.flatnonzero(weights):
        size = "" if abs(weights[j]) == 1 else language.format(abs(weights[j]), ".10g") + "*"
        text += f" {'-' if weights[j] < 0 else '+'} {size}{names[j]}"
    return text[3:] if text.startswith(" +") else "-" + text[3:]


def _is_regular(covariance: Floats) -> bool:
    if not (covariance.diagonal() > 0).all():
        return False
    scale = np.sqrt(covariance.diagonal())
    return bool(np.linalg.eigvalsh(covariance / np.outer(scale, scale))[0] > _DEPENDENT)
