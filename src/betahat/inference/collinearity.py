"""Generalised variance inflation factors (Fox and Monette 1992), as car::vif."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from betahat.arrays import Floats, Integers
from betahat.engine import algebra
from betahat.engine.fit import Fit
from betahat.inference.orthonormal import Orthonormal
from betahat.inference.result import term_table


def vif_table(fit: Fit) -> pl.DataFrame:
    """`term, df, gvif, adjusted`, where `adjusted` is gvif^(1/(2 df)): how much wider the intervals are."""
    terms = fit.schema.formula.terms
    df, gvif = inflation(fit, [[k] for k in range(len(terms))])
    table = term_table([term.label for term in terms], gvif=gvif, adjusted=gvif ** (0.5 / np.maximum(df, 1)))
    return table.insert_column(1, pl.Series("df", df, pl.Int64))


def inflation(fit: Fit, groups: Sequence[Sequence[int]]) -> tuple[Integers, Floats]:
    """The df and GVIF of each group of terms against the other groups. Terms in no group are ignored.

    A group that is wholly aliased has an infinite GVIF, and one with an infinite estimate has NaN.
    """
    term_of, start = np.array(fit.schema.term_of, np.intp), int(fit.schema.formula.intercept)
    group_of = np.full(len(fit.schema.formula.terms) + 1, -1)
    for place, terms in enumerate(groups):
        group_of[list(terms)] = place
    owners = group_of[term_of[fit.basis.columns]][start:]
    # The predictors as vectors in orthonormal columns, without their part along the intercept.
    vectors = algebra.invert_root(Orthonormal(fit).loadings[start:, start:])
    if (owners < 0).any():
        vectors, owners = _triangle(vectors[:, owners >= 0]), owners[owners >= 0]
    duals = algebra.invert_root(vectors).T
    logs = [
        _log_volume(vectors[:, owners == k]) + _log_volume(duals[:, owners == k]) for k in range(len(groups))
    ]
    with np.errstate(over="ignore"):
        gvif = np.exp(2 * np.array(logs, float))
    estimated = np.ones(len(term_of), bool)
    estimated[fit.aliasing.columns] = False
    counted = group_of[term_of]
    df = np.bincount(counted[estimated & (counted >= 0)], minlength=len(groups))
    gvif[df == 0] = np.inf
    gvif[counted[estimated & (counted >= 0) & ~np.isfinite(fit.estimates)]] = np.nan
    return df, gvif


def _log_volume(vectors: Floats) -> float:
    """Half the log-determinant of the vectors' cross-products."""
    return float(np.log(np.abs(_triangle(vectors).diagonal())).sum())


def _triangle(vectors: Floats) -> Floats:
    """The R of their QR decomposition."""
    return np.asarray(np.linalg.qr(vectors, mode="r"))
