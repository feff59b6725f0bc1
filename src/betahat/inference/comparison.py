"""The test of one model against a larger one that contains it, as R's anova(smaller, larger)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.engine.fit import Fit
from betahat.errors import ModelError, quoted
from betahat.inference.anova import choose_test, deviance_test, warn_unconverged
from betahat.inference.result import Spoken
from betahat.inference.sketch import Sketch, sketch
from betahat.inference.submodels import column_space, penalised_rise

_FEWEST_BUCKETS = 2039
_SAME = 1e-12  # relative: the rounding of sums taken in another order
_INSIDE = 1e-6  # relative: above the rounding of single-precision data


class Compared(NamedTuple):
    """One of the two models."""

    formula: str
    df_residual: int
    deviance: float  # for a linear model, the residual sum of squares


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(Spoken):
    """Whether the larger model fits better than chance would have it. `test` is "F" or "LR"."""

    statistic: float
    df: int
    p_value: float
    test: str
    deviance: float  # the fall from the smaller model to the larger; penalised, between Firth fits
    smaller: Compared
    larger: Compared
    is_linear: bool
    is_penalised: bool


def comparison(one: Fit, other: Fit, test: str | None = None) -> Comparison:
    """The two fits may come in either order."""
    smaller, larger = sorted((one, other), key=lambda fit: fit.rank)
    _check_alike(smaller, larger)
    test = choose_test(larger, test)
    buckets = max(_FEWEST_BUCKETS, 2 * len(larger.schema.names) + 1)
    renumber = smaller.rows.tally.rows != larger.rows.tally.rows
    inner, outer = (sketch(fit, buckets, renumber) for fit in (smaller, larger))
    _check_same_rows(smaller, larger, inner, outer)
    _check_nested(smaller, larger, inner, outer)
    warn_unconverged(smaller, larger)
    fall = smaller.deviance - larger.deviance
    if larger.settings.method == "firth":
        wanted = np.vstack([inner.columns, inner.offset - outer.offset]).T
        lengths = np.linalg.norm(outer.columns, axis=1)
        thetas = np.linalg.lstsq(outer.columns.T / lengths, wanted, rcond=None)[0] / lengths[:, None]
        fall = penalised_rise(larger, thetas[:, :-1], thetas[:, -1])
    df, fall = larger.rank - smaller.rank, float(np.maximum(fall, 0))
    statistic, p_value = deviance_test(larger, test, fall, df)
    return Comparison(
        statistic=float(statistic),
        df=df,
        p_value=float(p_value),
        test=test,
        deviance=fall,
        smaller=Compared(smaller.schema.formula.text, smaller.df_residual, smaller.deviance),
        larger=Compared(larger.schema.formula.text, larger.df_residual, larger.deviance),
        is_linear=larger.family.is_linear,
        is_penalised=larger.settings.method == "firth",
    )


def _check_alike(one: Fit, other: Fit) -> None:
    if one.family != other.family:
        first, second = (f"{fit.family.name} ({fit.family.link.name})" for fit in (one, other))
        raise ModelError("testing.families_differ", first=first, second=second)
    if one.settings.method != other.settings.method:
        raise ModelError("testing.methods_differ")
    if one.totals.rows != other.totals.rows:
        raise ModelError("testing.counts_differ", first=one.totals.rows, second=other.totals.rows)


def _check_same_rows(one: Fit, other: Fit, ours: Sketch, theirs: Sketch) -> None:
    if not _same(ours.presence, theirs.presence):
        raise ModelError("testing.rows_differ", count=one.totals.rows)
    if not _same(ours.outcome, theirs.outcome):
        first, second = one.schema.outcome, other.schema.outcome
        if first.label != second.label:
            raise ModelError("testing.outcomes_differ", first=first.label, second=second.label)
        if first.classes and second.classes and first.classes.event != second.classes.event:
            raise ModelError("testing.events_differ", first=first.classes.event, second=second.classes.event)
        raise ModelError("testing.rows_differ", count=one.totals.rows)
    if not _same(ours.weights, theirs.weights):
        raise ModelError("testing.weights_differ")


def _check_nested(smaller: Fit, larger: Fit, inner: Sketch, outer: Sketch) -> None:
    span = column_space(outer.columns.T)

    def beyond(vectors: Floats) -> Floats:
        return np.linalg.norm(vectors - vectors @ span @ span.T, axis=-1)

    outside = beyond(inner.columns) > _INSIDE * np.linalg.norm(inner.columns, axis=1)
    if outside.any():
        columns = (smaller.basis if smaller.separation is None else smaller.rows.basis).columns[outside]
        names = [smaller.schema.names[j] for j in columns]
        if set(names) <= set(larger.schema.names):
            raise ModelError("testing.values_differ", names=quoted(names))
        names = [name for name in names if name not in larger.schema.names]
        first, second = smaller.schema.formula.text, larger.schema.formula.text
        raise ModelError("testing.not_nested", names=quoted(names), first=first, second=second)
    if beyond(inner.offset - outer.offset) > _INSIDE * np.linalg.norm([inner.offset, outer.offset]):
        raise ModelError("testing.offsets_differ")
    if smaller.rank == larger.rank:
        raise ModelError("testing.same_model")


def _same(ours: Floats, theirs: Floats) -> bool:
    return bool(np.abs(ours - theirs).max() <= _SAME * np.abs(ours).max())
