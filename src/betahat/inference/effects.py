"""Average marginal effects on the outcome's own scale, with delta-method errors, in one pass."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from betahat.arrays import Floats, Integers
from betahat.design.block import Block
from betahat.engine.fit import FAR, Fit, Predictor
from betahat.errors import Notice, check_level, quoted, warn
from betahat.families.links import Link
from betahat.inference.changes import Change, find_changes
from betahat.inference.covariance import Covariance
from betahat.inference.result import term_table
from betahat.inference.scoring import dependency_of
from betahat.inference.tails import critical_value, two_sided
from betahat.language import Message

# mu'' / mu' for each link, as a function of eta.
_BENDS: dict[str, Callable[[Floats], Floats]] = {
    "identity": np.zeros_like,
    "log": np.ones_like,
    "inverse": lambda eta: -2 / eta,
    "sqrt": lambda eta: 1 / eta,
    "logit": lambda eta: -np.tanh(eta / 2),
    "probit": np.negative,
    "cloglog": lambda eta: -np.expm1(np.minimum(eta, FAR)),
}
# How far from the real line each inverse link stays tame, which sets how quickly interpolants converge.
_TAME = {"identity": 1e9, "log": 3.0, "logit": 2.8, "probit": 1.5, "cloglog": 1.0}
_DIGITS = 30.0  # an interpolant's error is about e to minus this


class _Sums(NamedTuple):
    """Weighted sums over rows for some effects. They merge by `add`."""

    values: Floats  # (effects,): NaN where there is no estimate
    gradients: Floats  # (effects, design columns), by the centred coefficients


@dataclass(frozen=True)
class _Model:
    """What a worker needs of the fit."""

    link: Link
    predictor: Predictor
    centres: Floats
    # Unequal positive numbers at the columns whose estimates are infinite, and aliased; 0 elsewhere.
    infinite: Floats
    aliased: Floats
    dependency: Floats | None  # see `dependency_of`
    repeats_rows: bool

    def knows(self, columns: Integers) -> bool:
        return not (self.infinite[columns].any() or self.aliased[columns].any())

    def determines(self, moved: Block, reference: Block | None = None) -> bool:
        """Whether the fit says what follows from a change in the columns, from `reference` or from zero."""

        def along(direction: Floats) -> Floats:
            return np.abs(moved.dot(direction) - (reference.dot(direction) if reference else 0))

        if self.infinite.any() and along(self.infinite).any():
            return False
        # A change that keeps to the dependency has one effect, whichever column was dropped.
        return self.dependency is None or not ((along(self.aliased) > 0) & (along(self.dependency) > 2)).any()


@dataclass(frozen=True)
class _Averager:
    """The sums of one block of the centred design."""

    model: _Model
    block: Block

    def sums(self, change: Change) -> _Sums:
        strand = change.reach.lone_strand
        if strand is not None:
            # The design column of each value, or -1: a 0/1 number is a factor with one dummy.
            columns = np.array((-1, *strand.columns) if change.values and strand.numbers else strand.columns)
            if self.model.knows(columns[columns >= 0]):
                if not change.values:
                    return self._main_slope(columns[0])
                if self.model.predictor.separation is None:
                    return self._main_contrasts(columns)
        return self._contrasts(change) if change.values else self._slope(change)

    @cached_property
    def weights(self) -> Floats:
        weights = self.block.weights if self.model.repeats_rows else None
        return np.ones(self.block.size) if weights is None else weights

    @cached_property
    def _rates(self) -> tuple[Floats, Floats]:
        """Each row's weight times mu', and times mu''."""
        eta = self.model.predictor.eta(self.block, FAR)
        slopes = self.weights * self.model.link.slope(eta)
        return slopes, slopes * _BENDS[self.model.link.name](eta)

    @cached_property
    def _unit_slope(self) -> tuple[float, Floats]:
        slopes, bends = self._rates
        return float(slopes.sum()), self.block.transpose_dot(bends)

    def _main_slope(self, column: int) -> _Sums:
        coefficient, (total, pull) = self.model.predictor.coefficients[column], self._unit_slope
        gradient = coefficient * pull
        gradient[column] += total
        return _Sums(np.array([coefficient * total]), gradient[None])

    def _slope(self, change: Change) -> _Sums:
        derivatives, (slopes, bends) = change.reach.differentiate(self.block), self._rates
        rates = derivatives.eta(self.model.predictor.coefficients)
        gradient = self.block.transpose_dot(bends * rates) + derivatives.transpose_dot(slopes)
        known = self.model.determines(derivatives)
        return _Sums(np.array([np.dot(slopes, rates) if known else np.nan]), gradient[None])

    def _main_contrasts(self, columns: Integers) -> _Sums:
        """Here a level only shifts every row's eta, so a few shifts can stand for hundreds of levels."""
        model, own = self.model, columns[columns >= 0]
        others = model.predictor.coefficients.copy()
        shifts = np.where(columns >= 0, others[columns], 0.0) - np.dot(others[own], model.centres[own])
        others[own] = 0
        nodes, mix = _interpolation(shifts, model.link)
        base, means, slopes = self.block.eta(others), [], np.empty((len(nodes), self.block.size))
        for node, out in zip(nodes, slopes, strict=True):
            means.append(np.dot(model.link.mu(eta := base + node), self.weights))
            np.multiply(model.link.slope(eta), self.weights, out=out)
        gradients = mix @ self.block.transpose_dot(slopes)
        gradients[:, own] = ((columns[:, None] == own) - model.centres[own]) * (mix @ slopes.sum(1))[:, None]
        return _against_first(mix @ means, gradients)

    def _contrasts(self, change: Change) -> _Sums:
        block, model, reach = self.block, self.model, change.reach
        coefficients, separation = model.predictor.coefficients, model.predictor.separation
        rows, parts = reach.observe(block)
        observed = reach.encode(block, parts)
        base = block.eta(coefficients) - observed.eta(coefficients)
        means, gradients, reference = [], [], None
        for value in change.values.values():
            moved = reach.encode(block, reach.held_at(value, rows, parts))
            eta, reference = base + moved.eta(coefficients), reference or moved
            if separation is not None:
                direction = separation.direction
                along = block.dot(direction) + (moved.dot(direction) - observed.dot(direction))
                eta = np.where(np.abs(along) > separation.tolerance, np.copysign(FAR, along), eta)
            slopes = model.link.slope(eta) * self.weights
            known = model.determines(moved, reference)
            means.append(np.dot(model.link.mu(eta), self.weights) if known else np.nan)
            pull = block.transpose_dot(slopes) - observed.transpose_dot(slopes)
            gradients.append(pull + moved.transpose_dot(slopes))
        return _against_first(np.array(means), np.array(gradients))


def marginal_effects(fit: Fit, covariance: Covariance, level: float = 0.95) -> pl.DataFrame:
    """`term, contrast, estimate, std_error, statistic, p_value, lower, upper`, by the normal law."""
    check_level(level)
    changes = find_changes(fit.rows)
    terms = [change.term for change in changes for _ in change.contrasts]
    estimates, gradients = _averages(fit, changes)
    with np.errstate(all="ignore"):
        # The gradients are already by centred coefficients, so no centres are left to take off.
        working = replace(fit.basis, centres=np.zeros_like(fit.basis.centres)).to_working(gradients)
        variances = np.einsum("ij,ij->i", working @ covariance.working, working)
        lost = ~np.isfinite(estimates)
        estimates, errors = (
            np.where(lost, np.nan, x) for x in (estimates, np.sqrt(np.maximum(variances, 0)))
        )
        statistics = estimates / errors
    if names := list(dict.fromkeys(terms[k] for k in np.flatnonzero(lost))):
        warn([Notice("no_effect", Message("effects.no_effect", names=quoted(names)), serious=True)])
    margins = critical_value(level) * errors
    return term_table(
        terms,
        contrast=[contrast for change in changes for contrast in change.contrasts],
        estimate=estimates,
        std_error=errors,
        statistic=statistics,
        p_value=two_sided(statistics),
        lower=estimates - margins,
        upper=estimates + margins,
    ).cast({"contrast": pl.String})


def _averages(fit: Fit, changes: list[Change]) -> _Sums:
    width = len(fit.estimates)
    marks, aliased = np.sqrt(np.arange(width) + np.pi), np.isin(np.arange(width), fit.aliasing.columns)
    model = _Model(
        link=fit.family.link,
        predictor=fit.predictor,
        centres=fit.basis.centres,
        infinite=marks * (~np.isfinite(fit.estimates) & ~aliased),
        aliased=marks * aliased,
        dependency=dependency_of(fit),
        repeats_rows=fit.family.is_binomial,
    )

    def task(block: Block) -> tuple[float, Floats, Floats]:
        averager = _Averager(model, block)
        with np.errstate(all="ignore"):
            sums = [_Sums(np.empty(0), np.empty((0, width))), *map(averager.sums, changes)]
        values, gradients = map(np.concatenate, zip(*sums, strict=True))
        return float(averager.weights.sum()), values, gradients

    nodes = max((len(change.values) for change in changes), default=0)
    with np.errstate(all="ignore"):
        weight, values, gradients = fit.rows.reduce(task, outputs=min(nodes, 32))
    return _Sums(values / weight, gradients / weight)


def _against_first(means: Floats, gradients: Floats) -> _Sums:
    return _Sums(means[1:] - means[0], gradients[1:] - gradients[0])


def _interpolation(shifts: Floats, link: Link) -> tuple[Floats, Floats]:
    """Nodes, and the matrix (shifts, nodes) that carries a smooth function's values from them to `shifts`.

    Chebyshev interpolation converges geometrically, at a rate set by the ellipse in which the function
    is analytic (Trefethen, Approximation Theory and Approximation Practice, ch. 8).
    """
    middle, radius = (shifts.max() + shifts.min()) / 2, (shifts.max() - shifts.min()) / 2
    if link.name in _TAME and 0 < radius < _DIGITS / 5:
        count = 1 + math.ceil(_DIGITS / math.asinh(_TAME[link.name] / radius))
        if count < len(shifts):
            nodes, vander = np.polynomial.chebyshev.chebpts1(count), np.polynomial.chebyshev.chebvander
            mix = vander((shifts - middle) / radius, count - 1) @ np.linalg.inv(vander(nodes, count - 1))
            return middle + radius * nodes, mix
    return shifts, np.eye(len(shifts))
