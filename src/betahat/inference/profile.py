"""Profile-likelihood limits and tests. For a Firth fit they are of the penalised likelihood."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from math import nan, sqrt

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.design.basis import Basis
from betahat.engine.firth import penalised
from betahat.engine.fit import Fit
from betahat.engine.rank import find_basis
from betahat.engine.state import Objective, State, evaluate, start
from betahat.inference.profile_batch import solve_together
from betahat.inference.profile_path import Path
from betahat.inference.tails import critical_value, two_sided


class Profile:
    """The profiles of a fit's coefficients. `columns` are places in `Schema.names`; by default, all."""

    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self._is_firth = fit.settings.method == "firth"
        self._std_errors = np.sqrt(fit.variances * fit.dispersion)
        self._finite = np.isfinite(fit.estimates) & (self._std_errors > 0)
        self._limits = np.zeros(len(fit.estimates)) if fit.separation is None else fit.separation.limits

    def limits(self, level: float, columns: Sequence[int] | None = None) -> tuple[Floats, Floats]:
        """The exact limits. An infinite estimate has one finite limit, or none if its sign is open."""
        fit, cutoff, chosen = self.fit, critical_value(level, self.fit.df_test), self._chosen(columns)
        each, sides = np.tile(chosen, 2), np.repeat([-1, 1], len(chosen))
        margins = cutoff * self._std_errors[each]
        guesses = fit.estimates[each] + sides * margins
        found = self._together(each, guesses, cutoff)[0]
        for k in np.flatnonzero(np.isnan(found)):
            j, side = each[k], int(sides[k])
            if self._finite[j]:
                path, estimate = self._path(j), fit.estimates[j]
                stride = path.first_stride(side * margins[k], cutoff**2)
                found[k] = path.limit(self._least, cutoff, side, estimate + stride, abs(stride), estimate)
            elif self._limits[j] * side < 0 and fit.dispersion > 0:
                path = self._path(j)
                unit = sqrt(np.dot(path.contrast, np.linalg.solve(path.anchor.information, path.contrast)))
                first = float(np.dot(path.contrast, path.anchor.theta))
                found[k] = path.limit(self._least, cutoff, side, first, unit, None)
            elif not self._limits[j] * side <= 0:
                found[k] = side * np.inf
        return found[: len(chosen)], found[len(chosen) :]

    def p_values(self, columns: Sequence[int] | None = None) -> Floats:
        """Likelihood-ratio tests that each coefficient is zero: the tests that the limits invert."""
        chosen = self._chosen(columns)
        return two_sided(self.roots(chosen, np.zeros(len(chosen))), self.fit.df_test)

    def roots(self, columns: Integers, values: Floats) -> Floats:
        """The signed root of the rise in scaled deviance, with each of `columns` held at its value."""
        rises = self._together(columns, values)[1]
        near: dict[int, State | None] = {}
        for k in np.flatnonzero(np.isnan(rises)):
            j = int(columns[k])
            if np.isnan(self._limits[j]):
                rises[k] = 0  # some separating direction leaves this coefficient wherever it is put
            elif self._finite[j] or (self._limits[j] and self.fit.dispersion > 0):
                near[j] = state = self._path(j).at(values[k], near.get(j))
                rises[k] = nan if state is None else (state.deviance - self._least) / self.fit.dispersion
        return np.sqrt(np.maximum(rises, 0)) * np.where(values < self.fit.estimates[columns], -1, 1)

    def _chosen(self, columns: Sequence[int] | None) -> Integers:
        return np.arange(len(self.fit.estimates)) if columns is None else np.asarray(columns, np.intp)

    def _together(self, columns: Integers, values: Floats, cutoff: float | None = None) -> Floats:
        found, quick = np.full((2, len(columns)), nan), self._finite[columns] & (not self._is_firth)
        if quick.any():
            contrasts = self.fit.basis.to_working(self._units(columns[quick]))
            found[:, quick] = solve_together(self.fit, contrasts, values[quick], cutoff)
        return found

    def _units(self, columns: Integers | int) -> Floats:
        return (np.arange(len(self.fit.estimates)) == np.asarray(columns)[..., None]).astype(float)

    def _path(self, column: int) -> Path:
        if self._finite[column]:
            contrast = self.fit.basis.to_working(self._units(column))
            return Path(self._objective, contrast, self._top, self.fit.dispersion)
        path, basis = self._all_rows
        return replace(path, contrast=basis.to_working(self._units(column)))

    @cached_property
    def _objective(self) -> Objective:
        return partial(penalised if self._is_firth else evaluate, self.fit.design, self.fit.family)

    @cached_property
    def _top(self) -> State:
        return self._objective(self.fit.theta)

    @cached_property
    def _least(self) -> float:
        return self._top.deviance if self._is_firth else self.fit.deviance

    @cached_property
    def _all_rows(self) -> tuple[Path, Basis]:
        """Holding an infinite coefficient finite brings the separated rows back into play."""
        fit = self.fit
        kept = np.union1d(fit.basis.columns, np.flatnonzero(self._limits))
        design, first, _ = find_basis(fit.rows.restricted(kept), lambda design: start(design, fit.family))
        objective = partial(evaluate, design, fit.family)
        return Path(objective, first.theta, objective(first.step), fit.dispersion), design.basis


def profile_seconds(fit: Fit) -> float:
    """Roughly how long all limits and tests would take on one core of an ordinary machine."""
    width, rows = fit.rank, fit.totals.rows
    together = 3 * width * 4 * rows * (20e-9 + 1e-10 * len(fit.schema.dense_columns))
    one_by_one = width if fit.settings.method == "firth" else np.count_nonzero(~np.isfinite(fit.estimates))
    return float(together + one_by_one * 60 * (2e-4 + rows * (3e-8 + 2e-9 * width) + 1e-11 * width**3))
