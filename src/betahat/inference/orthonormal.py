"""A fit in orthonormal columns, where leaving columns out is a projection and nothing cancels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.engine import algebra
from betahat.engine.fit import Fit


@dataclass(frozen=True)
class Orthonormal:
    """Column k is what is left of working column k after those before it, under the fit's weights."""

    fit: Fit

    @cached_property
    def half(self) -> Floats:
        """The upper triangle U with U U' = `Fit.covariance`. Theta is U times the effects."""
        return algebra.forced_cholesky(self.fit.covariance[::-1, ::-1]).T[::-1, ::-1].copy()

    @cached_property
    def root(self) -> Floats:
        """U⁻¹, the Cholesky factor of the information."""
        return algebra.invert_root(self.half)

    @cached_property
    def effects(self) -> Floats:
        """(width,): the orthonormal columns' coefficients, whose squares are sequential sums of squares."""
        return self.root @ self.fit.theta

    @cached_property
    def loadings(self) -> Floats:
        """An upper triangle: row k times the effects is the coefficient of `basis.columns[k]`."""
        basis = self.fit.basis
        return basis.to_centred(self.half.T)[:, basis.columns].T

    def lost(self, places: Integers) -> Floats:
        """(width, places): the orthonormal directions that go as these columns are left out in turn."""
        return np.linalg.qr(self.loadings[places].T)[0]
