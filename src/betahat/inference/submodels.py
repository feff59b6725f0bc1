"""How much worse a fit is with only some of its columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from math import nan
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats, Mask
from betahat.engine.firth import penalised
from betahat.engine.fit import Fit
from betahat.engine.fitting import fit_design
from betahat.engine.newton import descend
from betahat.engine.state import State
from betahat.errors import DataError
from betahat.inference.orthonormal import Orthonormal
from betahat.inference.profile_batch import rises_at_zero

_NEAR = 0.05  # up to this share of the deviance, a rise leaves the weights close to the full fit's
_MOST_HELD = 1 << 23  # numbers in the constraints of all the fits that advance together
_FIRTH_STEPS, _FIRTH_SETTLED = 500, 1e-6


class Submodel(NamedTuple):
    rank: int
    rise: float  # in deviance, over the full fit's; NaN if no maximum was found


def submodels(axes: Orthonormal, kept: Sequence[Mask]) -> list[Submodel]:
    """The best fit with each set of design columns. Each set keeps the intercept, if there is one."""
    fit = axes.fit
    distinct = {columns.tobytes(): columns for columns in kept}
    found: dict[bytes, Submodel] = {}
    near: dict[bytes, Floats] = {}
    for key, columns in distinct.items():
        left_out = np.flatnonzero(~columns[fit.basis.columns])
        if columns.all():
            found[key] = Submodel(fit.rank, 0.0)
        elif columns.sum() == fit.schema.formula.intercept and fit.settings.method == "ml":
            found[key] = Submodel(int(columns.sum()), fit.explained)
        elif fit.settings.method == "firth":
            found[key] = _firth_submodel(axes, columns)
        elif fit.separation is not None or revives_aliased(fit, columns):
            continue
        elif not len(left_out):
            found[key] = Submodel(fit.rank, 0.0)
        elif fit.family.is_linear or len(left_out) * fit.rank * len(distinct) <= _MOST_HELD:
            lost = axes.lost(left_out)
            rise = float(np.square(axes.effects @ lost).sum())
            if fit.family.is_linear:
                found[key] = Submodel(fit.rank - len(left_out), rise)
            elif rise < _NEAR * fit.deviance:
                near[key] = lost.T @ axes.root
    for (key, held), rise in zip(near.items(), rises_at_zero(fit, list(near.values())), strict=True):
        if np.isfinite(rise):
            found[key] = Submodel(fit.rank - len(held), float(rise * fit.dispersion))
    found |= {key: _refitted(fit, columns) for key, columns in distinct.items() if key not in found}
    return [found[columns.tobytes()] for columns in kept]


def revives_aliased(fit: Fit, kept: Mask) -> bool:
    """Whether a column that the fit dropped may count again, once those that it depends on are left out."""
    aliasing = fit.aliasing
    return bool(aliasing.null[kept[aliasing.columns]][:, ~kept].any())


def penalised_rise(fit: Fit, span: Floats, origin: Floats | None = None) -> float:
    """The least rise in a Firth fit's penalised deviance among the thetas `origin + span @ anything`.

    The penalty stays that of the whole model, or the two deviances could not be compared (Heinze and
    Schemper 2002).
    """
    design, base = fit.design, np.zeros(len(span)) if origin is None else origin

    def objective(free: Floats) -> State:
        state = penalised(design, fit.family, base + span @ free)
        return replace(
            state,
            theta=free,
            score=state.score @ span,
            information=span.T @ state.information @ span,
            lone=None,
        )

    state = objective(np.zeros(span.shape[1]))
    for state, _ in islice(descend(objective, state), _FIRTH_STEPS):  # noqa: B020
        if state.decrement < _FIRTH_SETTLED:
            return state.deviance - penalised(design, fit.family, fit.theta).deviance
    return nan


def _firth_submodel(axes: Orthonormal, kept: Mask) -> Submodel:
    fit = axes.fit
    # Each design column in the orthonormal ones. An aliased one is minus the rest of its dependency.
    columns = np.zeros((fit.rank, len(kept)))
    columns[:, fit.basis.columns] = np.linalg.inv(axes.loadings)
    columns[:, fit.aliasing.columns] = -columns @ fit.aliasing.null.T
    span = column_space(columns[:, kept])
    return Submodel(span.shape[1], penalised_rise(fit, axes.half @ span))


def column_space(columns: Floats) -> Floats:
    """Orthonormal columns with the span of `columns`, whatever their units."""
    lengths = np.linalg.norm(columns, axis=0)
    directions, sizes, _ = np.linalg.svd(columns / np.where(lengths > 0, lengths, 1), full_matrices=False)
    return directions[:, sizes > 1e-11]


def _refitted(fit: Fit, kept: Mask) -> Submodel:
    settings = replace(fit.settings, max_iter=max(fit.settings.max_iter, 100))
    try:
        smaller = fit_design(fit.rows.restricted(np.flatnonzero(kept)), fit.family, settings)
    except DataError as error:
        if error.wording.key != "fit.no_start":
            raise
        return Submodel(int(kept[fit.basis.columns].sum()), nan)
    return Submodel(smaller.rank, smaller.deviance - fit.deviance if smaller.converged else nan)
