"""The errors of numeric predictions, built per block and merged."""

import math
from dataclasses import dataclass, field

import numpy as np

from betahat.arrays import Floats
from betahat.errors import Notice
from betahat.evaluation.pairs import dot
from betahat.inference.result import ratio
from betahat.printable import Printable


@dataclass(frozen=True, repr=False)
class RegressionErrors(Printable):
    """Weighted sums of the errors. Build one per block with `of`, and join them with `+`."""

    nobs: int  # rows of positive weight
    weight: float
    mean: float  # of the observed values
    total_squares: float  # about that mean
    squared_errors: float
    absolute_errors: float
    held_out: bool | None = None
    notices: list[Notice] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        observed: Floats,
        predicted: Floats,
        weights: Floats | None = None,
        *,
        held_out: bool | None = None,
    ) -> "RegressionErrors":
        """The errors of some complete rows; each array is (rows,)."""
        nobs = len(observed) if weights is None else int(np.count_nonzero(weights))
        if not nobs:
            return cls(0, 0.0, 0.0, 0.0, 0.0, 0.0, held_out)

        def total(values: Floats) -> float:
            return float(values.sum()) if weights is None else dot(weights, values)

        weight = float(nobs if weights is None else weights.sum(dtype=float))
        # Measured from one of its own values, a constant outcome has a spread of exactly zero.
        origin = float(observed[0 if weights is None else weights.argmax()])
        work = np.subtract(observed, origin, dtype=float)
        offset = total(work) / weight
        work -= offset
        spread = total(np.square(work, out=work))
        absolute = total(np.abs(np.subtract(observed, predicted, out=work, dtype=float), out=work))
        return cls(
            nobs, weight, origin + offset, spread, total(np.square(work, out=work)), absolute, held_out
        )

    def __add__(self, other: "RegressionErrors") -> "RegressionErrors":
        if not (self.nobs and other.nobs):
            return self if self.nobs else other
        # Chan, Golub and LeVeque's (1979) update, which keeps its digits when the mean is large.
        weight, gap = self.weight + other.weight, other.mean - self.mean
        return RegressionErrors(
            self.nobs + other.nobs,
            weight,
            self.mean + gap * other.weight / weight,
            self.total_squares + other.total_squares + gap**2 * self.weight * other.weight / weight,
            self.squared_errors + other.squared_errors,
            self.absolute_errors + other.absolute_errors,
            self.held_out,
        )

    @property
    def rmse(self) -> float:
        return math.sqrt(ratio(self.squared_errors, self.weight))

    @property
    def mae(self) -> float:
        return ratio(self.absolute_errors, self.weight)

    @property
    def r_squared(self) -> float:
        """1 − SSE/SST about these rows' own mean: negative when that mean predicts better."""
        return 1 - ratio(self.squared_errors, self.total_squares)
