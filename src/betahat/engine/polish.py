"""The last digits of a least-squares fit: one Newton step on the raw data, in extended precision.

It costs about ten ordinary passes, so the error that it is allowed to leave grows with the data:
the last digit or two on a textbook's table, and about 1e-9 on a hundred million cells.
"""

from math import fsum, sqrt

import numpy as np

from betahat.arrays import Floats
from betahat.design.basis import Basis
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.engine import algebra
from betahat.engine.state import State

_EPSILON = 2.0**-53
_LEAST_ERROR, _ERROR_PER_CELL = 1e-14, 1e-16
_WIDEST = 100
_TEXTBOOK_ROWS = 100  # up to here, even an estimate far below its standard error keeps all its digits


def needs_polish(
    basis: Basis, state: State, covariance: Floats, estimates: Floats, variances: Floats, squares: float
) -> bool:
    """Whether a first-order bound on the estimates' relative error is more than this much data warrants."""
    rows, width = state.totals.rows, basis.width
    if not 0 < width <= _WIDEST or len(estimates) > 2 * _WIDEST:
        return False
    if rows <= _TEXTBOOK_ROWS:
        return True
    lengths = np.sqrt(state.information.diagonal())
    sensitivity = basis.to_coefficients(covariance)  # of each estimate to each entry of X'y
    # A rebuilt column was rounded at the size of the columns that it was made from.
    reach = (
        np.abs(basis.to_centred(np.eye(width)))[:, basis.columns] @ _design_lengths(basis, state)
        if len(basis.rebuilt)
        else lengths
    )
    errors = _EPSILON * (sqrt(state.deviance) + np.abs(state.step) @ lengths) * (reach @ np.abs(sensitivity))
    errors[0] += _EPSILON * (np.abs(estimates) @ np.abs(basis.centres))
    std_errors = np.sqrt(np.abs(variances) * (squares / rows))
    allowed = max(_LEAST_ERROR, _ERROR_PER_CELL * rows * width)
    return bool((errors > allowed * np.maximum(np.abs(estimates), std_errors)).any())


def _design_lengths(basis: Basis, state: State) -> Floats:
    """The lengths of the centred columns that the working ones stand for."""
    made_of = basis.to_centred(np.eye(basis.width))[:, basis.columns]
    return np.linalg.norm(np.linalg.solve(made_of, state.root.T), axis=1)


def polish(design: Design, half: Floats, estimates: Floats) -> tuple[Floats, Floats, float]:
    """Better estimates, their variances for a dispersion of one, and the residual sum of squares.

    `half` is the inverse root of the information.
    """
    basis = design.basis
    orthonormal = basis.to_coefficients(half.T)  # (width, design columns)
    mixing = np.zeros((basis.width + 1, len(estimates) + 1))
    mixing[:-1, :-1], mixing[-1, :-1], mixing[-1, -1] = orthonormal, -estimates, 1

    def task(block: Block) -> tuple[Floats, list[Floats]]:
        columns = np.vstack([block.matrix().T, block.y if block.offset is None else block.y - block.offset])
        # Powers of two bring the columns to one size without rounding.
        sizes = np.ldexp(1.0, np.frexp(np.abs(columns).max(axis=1, initial=0))[1])
        high, low = algebra.exact_product(mixing * sizes, columns / sizes[:, None])
        weighted, weighted_low = (
            (high, low) if block.weights is None else (high * block.weights, low * block.weights)
        )
        pull, pull_low = algebra.exact_product(weighted, high[-1:].T)
        return weighted @ high.T, [pull[:, 0], pull_low[:, 0], weighted @ low[-1] + weighted_low @ high[-1]]

    products, parts = design.uncentred().reduce(task, outputs=8 * len(estimates))
    pull = np.array([fsum(entries) for entries in np.transpose(parts).tolist()])
    half = algebra.invert_root(algebra.forced_cholesky(products[:-1, :-1]))
    effects, orthonormal = pull[:-1] @ half, half.T @ orthonormal
    squares = max(pull[-1] - np.dot(effects, effects), 0)
    return estimates + effects @ orthonormal, (orthonormal * orthonormal).sum(axis=0), float(squares)
