"""The test of one model against a larger one that contains it, as R's anova(smaller, larger)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from betahat.engine.fit import Fit
from betahat.errors import ModelError
from betahat.inference.anova import choose_test, deviance_test, warn_unconverged
from betahat.inference.nesting import checked_sketches, is_plainly_nested
from betahat.inference.result import Spoken
from betahat.inference.submodels import penalised_rise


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
    is_penalised = larger.settings.method == "firth"
    if is_penalised or not is_plainly_nested(smaller, larger):
        inner, outer = checked_sketches(smaller, larger)
    warn_unconverged(smaller, larger)
    fall = smaller.deviance - larger.deviance
    if is_penalised:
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
        is_penalised=is_penalised,
    )


def _check_alike(one: Fit, other: Fit) -> None:
    if one.family != other.family:
        first, second = (f"{fit.family.name} ({fit.family.link.name})" for fit in (one, other))
        raise ModelError("testing.families_differ", first=first, second=second)
    if one.settings.method != other.settings.method:
        raise ModelError("testing.methods_differ")
    if one.totals.rows != other.totals.rows:
        raise ModelError("testing.counts_differ", first=one.totals.rows, second=other.totals.rows)
