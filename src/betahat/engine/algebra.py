"""Small dense algebra on symmetric matrices, by LAPACK directly: SciPy's wrappers cost more than the work."""

import numpy as np
from scipy.linalg import lapack

from betahat.arrays import Floats

_WIDE = 300


def cholesky(matrix: Floats) -> Floats | None:
    """The upper triangle R with R'R = matrix, or None if it is not positive definite."""
    if not len(matrix):
        return matrix
    root, failed = lapack.dpotrf(matrix.T)  # symmetric, and so in LAPACK's order as it stands
    return None if failed or not np.isfinite(root[-1, -1]) else root


def forced_cholesky(matrix: Floats) -> Floats:
    """The root of a matrix that may be singular, after adding as little to its diagonal as will do."""
    if (root := cholesky(matrix)) is not None:
        return root
    diagonal = np.diag(np.where(matrix.diagonal() > 0, matrix.diagonal(), 1.0))
    for jitter in (1e-13, 1e-10, 1e-7, 1e-4, 1.0):
        if (root := cholesky(matrix + jitter * diagonal)) is not None:
            return root
    return np.sqrt(diagonal)


def solve(root: Floats, right: Floats) -> Floats:
    """(R'R)⁻¹ right."""
    return lapack.dpotrs(root, right)[0] if len(root) else right


def invert_root(root: Floats) -> Floats:
    """R⁻¹. Its columns combine the design's columns into orthonormal ones."""
    return lapack.dtrtri(root)[0] if len(root) else root


def inverse(root: Floats, half: Floats | None = None) -> Floats:
    """(R'R)⁻¹. Give `half` = R⁻¹ if it is at hand."""
    half = invert_root(root) if half is None else half
    if len(half) < _WIDE:
        return np.dot(half, half.T)
    upper = lapack.dlauum(half)[0]  # a third of the work, as it skips the zeros
    full = upper + upper.T
    np.fill_diagonal(full, upper.diagonal())
    return full


def exact_product(left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """left @ right as a high and a low part, good to about 2⁻⁷⁰ of the largest term of each sum.

    The leading bits of each factor multiply and add without rounding (Ozaki, Ogita, Oishi and
    Rump 2012), so only the far smaller rest is rounded.
    """
    bits = (53 - left.shape[1].bit_length()) // 2
    left_top, right_top = _leading(left, bits, axis=1), _leading(right, bits, axis=0)
    exact = left_top @ right_top
    rest = left_top @ (right - right_top) + (left - left_top) @ right
    high = exact + rest
    taken = high - exact
    return high, (exact - (high - taken)) + (rest - taken)


def _leading(matrix: Floats, bits: int, axis: int) -> Floats:
    exponent = np.frexp(np.abs(matrix).max(axis=axis, keepdims=True, initial=0))[1]
    lever = np.ldexp(0.75, exponent + (54 - bits))
    return (matrix + lever) - lever
