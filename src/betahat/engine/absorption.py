"""A large factor's block of the cross-products is diagonal, so solving need cost only the other columns."""

from dataclasses import dataclass

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.engine import algebra

_FEWEST = 60  # columns; fewer are solved as quickly with the rest


@dataclass(frozen=True)
class Absorbed:
    """A positive definite matrix after its `lone` columns have been eliminated from the `rest`."""

    lone: Integers
    rest: Integers
    diagonal: Floats  # (lone,)
    means: Floats  # (lone, rest): each other column's mean in each level
    root: Floats  # of the Schur complement: the others' cross-products about those means

    @classmethod
    def of(cls, matrix: Floats, lone: Integers) -> "Absorbed | None":
        """`lone` are columns with no products between them. None if that is of no help, or it is singular."""
        if len(lone) < _FEWEST or not ((diagonal := matrix.diagonal()[lone]) > 0).all():
            return None
        rest = np.setdiff1d(np.arange(len(matrix)), lone, assume_unique=True)
        border = matrix[rest]
        across = border[:, lone]
        means = across.T / diagonal[:, None]
        root = algebra.cholesky(border[:, rest] - across @ means)
        return None if root is None else cls(lone, rest, diagonal, means, root)

    def solve(self, right: Floats) -> Floats:
        """The inverse times the vector `right`."""
        found, own = np.empty(len(right)), right[self.lone]
        found[self.rest] = algebra.solve(self.root, right[self.rest] - own @ self.means)
        found[self.lone] = own / self.diagonal - self.means @ found[self.rest]
        return found

    def inverse(self) -> Floats:
        half = algebra.invert_root(self.root)
        shared = np.empty((len(self.lone) + len(half), len(half)))
        shared[self.rest], shared[self.lone] = half, -self.means @ half
        inverse = shared @ shared.T.copy()  # without the copy, NumPy mirrors a triangle, slowly
        inverse[self.lone, self.lone] += 1 / self.diagonal
        return inverse
