"""Which columns are aliased, and working columns in which the others keep their digits.

Cross-products square the condition number, so they cannot tell a small remainder from none. A
column whose remainder they cannot measure is replaced by that remainder, and a further pass
measures it directly. It is aliased if the remainder is within the rounding of the data it came from.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats, Integers, Mask
from betahat.design.basis import Basis
from betahat.design.design import Design
from betahat.design.encoding import size_error
from betahat.design.schema import Schema
from betahat.engine import algebra
from betahat.engine.state import State

_MOST_AMPLIFICATION = 1e6  # of rounding errors by one solve: ten digits are left
_LEAST_FINAL_PIVOT = 1e-8  # eight digits are left
_PRODUCT_ERROR = 1e-13  # relative, in a sum of cross-products
# A double that went through a text file has 15 digits; a single has no such spare ones to lose.
DOUBLE_NOISE, _SINGLE_NOISE = 2.0**-48, 2.0**-23
_NEGLIGIBLE = 1e-9
_MOST_PASSES = 12


@dataclass(frozen=True)
class Aliasing:
    """Each aliased column, with a vanishing combination of centred columns in which it weighs one."""

    columns: Integers  # (k,)
    null: Floats  # (k, design columns)
    tolerances: Floats  # (k,): how far from zero a row that obeys the dependency may be

    @classmethod
    def none(cls, columns: int) -> "Aliasing":
        return cls(np.empty(0, np.intp), np.empty((0, columns)), np.empty(0))

    def __add__(self, other: "Aliasing") -> "Aliasing":
        order = np.argsort(np.concatenate([self.columns, other.columns]))
        return Aliasing(
            np.concatenate([self.columns, other.columns])[order],
            np.concatenate([self.null, other.null])[order],
            np.concatenate([self.tolerances, other.tolerances])[order],
        )


def uncentred(combinations: Floats, centres: Floats) -> Floats:
    """Combinations (k, design columns) of the centred columns, as combinations of the user's own."""
    own = combinations.copy()
    if len(own) and centres.any():
        constant = own[:, 0] - own @ centres
        own[:, 0] = constant * (np.abs(constant) > 1e-7 * (np.abs(own) @ np.abs(centres)))
    return own


class Ranked(NamedTuple):
    design: Design  # in a basis of full rank
    state: State  # in that basis
    aliasing: Aliasing


class _Scales(NamedTuple):
    """Weighted lengths of the design's columns."""

    centred: Floats
    noise: Floats  # of the rounding in the uncentred data
    weight: float


def find_basis(design: Design, measure: Callable[[Design], State]) -> Ranked:
    """`measure` makes a pass with any positive weights, and a theta that is 0 but for the intercept."""
    state = measure(design)
    scales = _scales(design, state)
    aliasing = Aliasing.none(len(design.schema.names))
    for _ in range(_MOST_PASSES):
        if _is_clean(design.basis, state, scales):
            break
        basis = design.basis
        remainders, aliased, doubtful = _inspect(basis, state.information, scales.noise)
        aliasing += _dependencies(basis, remainders, aliased, scales)
        design = design.in_basis(_rebuilt(basis, remainders, aliased, doubtful))
        if not doubtful.any():
            state = state.of_columns(np.flatnonzero(~aliased))
            break
        state = measure(design)
    return Ranked(design, state, aliasing)


def sharper_basis(basis: Basis, state: State) -> tuple[Basis, Floats] | None:
    """Columns that keep their digits at `state`'s weights, and the matrix that takes a theta to them.

    Columns may differ mainly in a few rows, to which the fit then gives no weight. None if there is no need.
    """
    if state.least_pivot > _LEAST_FINAL_PIVOT:
        return None
    remainders, aliased, doubtful = _inspect(basis, state.information, np.zeros(len(basis.centres)))
    if aliased.any() or not doubtful.any():
        return None
    mixing = np.where(doubtful[:, None], remainders, np.eye(basis.width))
    return _rebuilt(basis, remainders, aliased, doubtful), np.linalg.inv(mixing.T)


def is_clean(design: Design, state: State) -> bool:
    """Whether the design's columns are plainly of full rank, and safe to solve with."""
    return state.is_valid and _is_clean(design.basis, state, _scales(design, state))


def _is_clean(basis: Basis, state: State, scales: _Scales) -> bool:
    if state.absorbed and not len(basis.rebuilt):
        # A bound that needs no root: no weight in a unit remainder exceeds its column's standard error.
        variances = state.covariance.diagonal()
        errors = np.sqrt(basis.to_centred(variances))
        errors[0] += errors @ np.abs(basis.centres)
        if variances @ state.information.diagonal() < _MOST_AMPLIFICATION and errors @ scales.noise < 1:
            return True
    if state.exact_root is None:
        return False
    unit = state.half.T  # each row: a remainder of length one
    amplification = np.einsum("ij,ij,j->i", unit, unit, state.information.diagonal())
    weights = basis.to_coefficients(unit)
    noise = np.abs(weights, out=weights) @ scales.noise
    return bool(amplification.max(initial=0) < _MOST_AMPLIFICATION and noise.max(initial=0) < 1)


def _scales(design: Design, state: State) -> _Scales:
    schema, basis = design.schema, design.basis
    centred = np.zeros(len(schema.names))
    centred[basis.columns] = np.sqrt(state.information.diagonal())
    if not np.isfinite(centred.sum()):
        raise size_error(schema.names[int(np.isfinite(centred).argmin())])
    uncentred = centred + np.abs(basis.centres) * centred[:1]
    weight = centred[0] ** 2 if schema.formula.intercept else state.totals.weight
    return _Scales(centred, uncentred * _precision(schema), weight)


def _precision(schema: Schema) -> Floats | float:
    if not any(variable.single for variable in schema.variables):
        return DOUBLE_NOISE
    single = [any(schema.variables[v].single for v in term.variables) for term in schema.formula.terms]
    return np.where(np.array([*single, False])[list(schema.term_of)], _SINGLE_NOISE, DOUBLE_NOISE)


def _inspect(basis: Basis, gram: Floats, noise: Floats) -> tuple[Floats, Mask, Mask]:
    """Each column's remainder after earlier ones (a row of weights), and which are aliased or in doubt."""
    diagonal, width = gram.diagonal(), len(gram)
    own_noise = np.abs(basis.to_coefficients(np.eye(width))) @ noise
    floors = np.maximum(diagonal / _MOST_AMPLIFICATION, own_noise**2)
    while True:
        trusted, half = _sift(gram, floors)
        parts = (gram[:, trusted] @ half) * (trusted < np.arange(width)[:, None])
        remainders = np.eye(width)
        remainders[:, trusted] -= parts @ half.T
        spread = (remainders * remainders) @ diagonal
        left = np.maximum(diagonal - (parts * parts).sum(axis=1), 0) + _PRODUCT_ERROR * spread
        aliased = np.sqrt(left) <= np.abs(basis.to_coefficients(remainders)) @ noise
        if not aliased[trusted].any():
            doubtful = np.ones(width, bool)
            doubtful[trusted] = (spread > _MOST_AMPLIFICATION * left)[trusted]
            return remainders, aliased, doubtful & ~aliased
        floors[trusted[aliased[trusted].argmax()]] = np.inf  # noise must not help to explain later columns


def _sift(gram: Floats, floors: Floats) -> tuple[Integers, Floats]:
    """Cholesky in the columns' own order, passing over any whose pivot is under its floor.

    Gives the columns taken, and the inverse of their root. It halves the matrix around each failure.
    """
    root = algebra.cholesky(gram)
    if root is not None and (root.diagonal() ** 2 > floors).all():
        return np.arange(len(gram)), algebra.invert_root(root)
    if len(gram) == 1:
        return np.empty(0, np.intp), np.empty((0, 0))
    middle = len(gram) // 2
    first, first_half = _sift(gram[:middle, :middle], floors[:middle])
    parts = first_half.T @ gram[first, middle:]
    second, second_half = _sift(gram[middle:, middle:] - parts.T @ parts, floors[middle:])
    corner = -first_half @ parts[:, second] @ second_half
    half = np.block([[first_half, corner], [np.zeros(corner.T.shape), second_half]])
    return np.concatenate([first, second + middle]), half


def _dependencies(basis: Basis, remainders: Floats, aliased: Mask, scales: _Scales) -> Aliasing:
    columns, null = basis.columns[aliased], basis.to_centred(remainders[aliased])
    noise = np.abs(basis.to_coefficients(remainders[aliased])) @ scales.noise
    shares = np.abs(null) * scales.centred
    largest = shares.max(axis=1, initial=0)
    null[shares <= np.maximum(_NEGLIGIBLE * largest, noise)[:, None]] = 0
    # A weight that the noise cannot tell from a round one is stated as that.
    snaps = np.abs(null - null.round(3)) * scales.centred < noise[:, None]
    null[snaps] = null.round(3)[snaps]
    null[np.arange(len(columns)), columns] = 1
    return Aliasing(columns, null, np.maximum(1e-6 * largest, 100 * noise) / np.sqrt(scales.weight or 1))


def _rebuilt(basis: Basis, remainders: Floats, aliased: Mask, doubtful: Mask) -> Basis:
    """`basis` without its aliased columns, and with each doubtful one replaced by its remainder."""
    combined = doubtful.copy()
    combined[basis.rebuilt] = True
    combined &= ~aliased
    recipes = np.where(doubtful[combined, None], remainders[combined], np.eye(basis.width)[combined])
    rebuilt = np.flatnonzero(combined[~aliased])
    return replace(basis, columns=basis.columns[~aliased], rebuilt=rebuilt, recipes=basis.to_centred(recipes))
