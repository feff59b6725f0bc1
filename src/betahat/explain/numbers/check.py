"""Two more solutions of a least-squares problem, neither of which shares the engine's algebra."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.design.design import Design

DOUBLE_DIGITS = 16
_ENOUGH_DIGITS = 9
_ALWAYS_COLUMNS = 40  # up to here QR costs no more than a few passes
_MOST_WORK = 4e9  # rows times columns squared: about two seconds
_RUN = 2048  # rows factorised at once: taller runs leave the cache


@dataclass(frozen=True)
class Check:
    """`estimates` beside the same by QR, and by the textbook formula in double precision."""

    estimates: Floats
    qr: Floats | None  # None where it would take too long
    textbook: Floats  # NaN if X'X is singular in double precision
    condition: float  # of X'X, its columns scaled to length one
    scales: Floats  # what each coefficient's error is measured against

    def digits(self, solution: Floats) -> int:
        """The significant digits that the worst coefficient of `solution` shares with the estimates."""
        with np.errstate(all="ignore"):
            error = (np.abs(solution - self.estimates) / self.scales).max()
            return int(np.clip(-np.log10(error), 0, DOUBLE_DIGITS)) if np.isfinite(error) else 0

    @property
    def loses_digits(self) -> bool:
        return self.digits(self.textbook) < _ENOUGH_DIGITS and self.condition > 1e4


def check(
    design: Design, rows: int, doubles: tuple[Floats, Floats], estimates: Floats, inverse: Floats
) -> Check:
    """`design` has the user's columns, `doubles` its X'X and X'y, and `inverse` is an accurate (X'X)⁻¹."""
    products, right = doubles
    lengths = np.sqrt(products.diagonal())
    scale = np.outer(lengths, lengths)
    condition = np.linalg.norm(products / scale, 1) * np.linalg.norm(inverse * scale, 1)
    try:
        textbook = np.linalg.inv(products) @ right
    except np.linalg.LinAlgError:
        textbook = np.full(len(right), np.nan)
    # A coefficient of zero has no digits to lose, so it is judged by its part in the fitted values.
    scales = np.maximum(np.abs(estimates), 1e-4 * (np.abs(estimates * lengths).max() or 1) / lengths)
    affordable = len(right) <= _ALWAYS_COLUMNS or rows * len(right) ** 2 <= _MOST_WORK
    return Check(estimates, solve_by_qr(design) if affordable else None, textbook, float(condition), scales)


def solve_by_qr(design: Design) -> Floats:
    """Householder QR of [X y], block by block (Demmel, Grigori, Hoemmen and Langou 2012)."""
    width = design.basis.width
    triangle = design.reduce(_triangle, _merged, outputs=width)
    if not triangle.diagonal()[:width].all():
        return np.full(width, np.nan)
    return linalg.solve_triangular(triangle[:width, :width], triangle[:width, width])


def _triangle(block: Block) -> Floats:
    rows = np.vstack([block.matrix().T, block.y if block.offset is None else block.y - block.offset])
    if block.weights is not None:
        rows *= np.sqrt(block.weights)
    runs = np.array_split(rows.T, block.size // max(_RUN, 8 * len(rows)) + 1)
    return _merged(*map(_upper, runs))


def _merged(*triangles: Floats) -> Floats:
    return triangles[0] if len(triangles) == 1 else _upper(np.vstack(triangles))


def _upper(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"))
