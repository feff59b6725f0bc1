"""A test of each term, as R's anova (sequential) and car::Anova (type II) make it."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from betahat.arrays import Floats, Integers, Mask
from betahat.engine.fit import Fit
from betahat.errors import Notice, OptionError, check_choice, warn
from betahat.inference.orthonormal import Orthonormal
from betahat.inference.result import term_table
from betahat.inference.submodels import revives_aliased, submodels
from betahat.inference.tails import chi_squared_tail, f_tail
from betahat.language import Message

KINDS = ("sequential", "type2")
TESTS = ("F", "LR")


@dataclass(frozen=True)
class TermTests:
    """One entry for each of `Formula.terms`. A term that adds no column has `df` 0, and NaN for its test."""

    fit: Fit
    kind: str
    test: str
    df: Integers
    deviance: Floats  # the fall when the term enters: for a linear model, its sum of squares
    df_residual: Integers  # of the model that the term has just entered
    residual_deviance: Floats
    statistic: Floats
    p_value: Floats

    @property
    def terms(self) -> list[str]:
        return [term.label for term in self.fit.schema.formula.terms]

    def table(self) -> pl.DataFrame:
        if self.fit.family.is_linear:
            sizes = {"sum_sq": self.deviance, "mean_sq": self.deviance / np.where(self.df, self.df, np.nan)}
        else:
            sizes = {"deviance": self.deviance}
        table = term_table(self.terms, **sizes, statistic=self.statistic, p_value=self.p_value)
        table = table.insert_column(1, pl.Series("df", self.df, pl.Int64))
        if self.fit.family.is_linear:
            return table
        return table.with_columns(
            pl.Series("df_residual", self.df_residual, pl.Int64),
            pl.Series("residual_deviance", self.residual_deviance),
        )


def term_tests(fit: Fit, kind: str = "sequential", test: str | None = None) -> TermTests:
    """Each term after those before it ("sequential"), or after all that do not contain it ("type2")."""
    check_choice("kind", kind, KINDS)
    warn_unconverged(fit)
    test, axes, pairs = choose_test(fit, test), Orthonormal(fit), _pairs(fit, kind)
    if fit.family.is_linear and not any(revives_aliased(fit, kept) for pair in pairs for kept in pair):
        numbers = [_projected(axes, kind, *pair) for pair in pairs]
    else:
        fits = submodels(axes, [kept for pair in pairs for kept in pair])
        numbers = [
            (larger.rank - smaller.rank, smaller.rise - larger.rise, larger.rank, larger.rise)
            for smaller, larger in zip(fits[::2], fits[1::2], strict=True)
        ]
    df, fall, rank, rise = np.array(numbers, float).reshape(-1, 4).T
    fall = np.where(df > 0, np.maximum(fall, 0), 0.0)
    if lost := [fit.schema.formula.terms[k].label for k in np.flatnonzero(np.isnan(fall))]:
        warn([Notice("not_converged", Message("testing.no_submodel", terms=lost), serious=True)])
    # Firth's rises are of the penalised deviance, and do not add to the plain one.
    residual = fit.deviance + (rise if fit.settings.method == "ml" else np.where(rise == 0, 0, np.nan))
    df_residual = fit.totals.rows - rank.astype(np.intp)
    return TermTests(
        fit, kind, test, df.astype(np.intp), fall, df_residual, residual, *deviance_test(fit, test, fall, df)
    )


def warn_unconverged(*fits: Fit) -> None:
    """A deviance that is not the least makes every test from it wrong, so the fit's warning is repeated."""
    warn(notice for fit in fits for notice in fit.notices if notice.code == "not_converged")


def choose_test(fit: Fit, test: str | None) -> str:
    """F where the dispersion is estimated, and the likelihood ratio where it is known."""
    if test is None:
        return "F" if fit.family.estimates_dispersion else "LR"
    check_choice("test", test, TESTS)
    if test == "F" and not fit.family.estimates_dispersion:
        raise OptionError("testing.f_needs_dispersion", family=fit.family.name)
    return test


def deviance_test(fit: Fit, test: str, fall: ArrayLike, df: ArrayLike) -> tuple[Floats, Floats]:
    """The statistic and p-value of a `fall` in deviance, at the dispersion of `fit`."""
    count = np.where(np.asarray(df) > 0, df, np.nan)
    with np.errstate(all="ignore"):
        scaled = np.where(count > 0, np.divide(fall, fit.dispersion), np.nan)
    if test == "F":
        return scaled / count, f_tail(scaled / count, count, fit.df_residual)
    return scaled, chi_squared_tail(scaled, count)


def _pairs(fit: Fit, kind: str) -> list[tuple[Mask, Mask]]:
    """The design columns of the model without each term, and with it."""
    term_of = np.array(fit.schema.term_of)
    members = [frozenset(term.variables) for term in fit.schema.formula.terms]
    if kind == "sequential":
        return [(term_of < k, term_of <= k) for k in range(len(members))]
    pairs = []
    for k, own in enumerate(members):
        larger = np.array([*(not own < other for other in members), True])[term_of]
        pairs.append((larger & (term_of != k), larger))
    return pairs


def _projected(axes: Orthonormal, kind: str, smaller: Mask, larger: Mask) -> tuple[int, float, int, float]:
    """A linear model's df and sum of squares between two models, and the larger one's rank and rise."""
    columns = axes.fit.basis.columns
    outside, own = np.flatnonzero(~larger[columns]), np.flatnonzero((larger & ~smaller)[columns])
    order = np.concatenate([outside, own])
    squares = (axes.effects[order] if kind == "sequential" else axes.effects @ axes.lost(order)) ** 2
    return len(own), squares[len(outside) :].sum(), len(columns) - len(outside), squares[: len(outside)].sum()
