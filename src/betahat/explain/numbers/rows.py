"""The rows that a worked solution writes out, in the user's own columns."""

from dataclasses import dataclass

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.design.block import stack
from betahat.engine.fit import Fit
from betahat.explain.numbers.exact import MOST_COLUMNS

MOST_LISTED = 20  # up to here every row is written out
MOST_SUMMED = 12  # terms of a fitted equation that is written out whole
_FIRST = 6
_MOST_EXACT = 1000


@dataclass(frozen=True)
class FirstRows:
    """The first of the rows that count, or all of them."""

    x: Floats  # (rows, design columns)
    y: Floats
    weights: Floats | None
    trials: Floats | None  # where they differ from the weights
    offset: Floats | None
    positions: Integers  # in the input, from 0
    total: int

    @property
    def complete(self) -> bool:
        return len(self.y) == self.total

    @property
    def target(self) -> Floats:
        """The outcome less any offset."""
        return self.y if self.offset is None else self.y - self.offset

    def listed(self) -> "FirstRows":
        """Those that are written out."""
        keep = slice(self.total if self.total <= MOST_LISTED else _FIRST)
        parts = self.weights, self.trials, self.offset
        weights, trials, offset = (None if part is None else part[keep] for part in parts)
        return FirstRows(
            self.x[keep], self.y[keep], weights, trials, offset, self.positions[keep], self.total
        )


def first_rows(fit: Fit) -> FirstRows:
    """All the rows if they are few enough to list or to multiply exactly; else the first, without a pass."""
    design, total = fit.rows.uncentred(), fit.totals.rows
    if total <= (_MOST_EXACT if fit.basis.width <= MOST_COLUMNS else MOST_LISTED):
        block = stack(design.reduce(lambda block: [block]))
    else:
        block = design.head()
        block = block.where(np.arange(min(block.size, _FIRST)))
    return FirstRows(
        block.matrix(), block.y, block.weights, block.trials, block.offset, block.positions, total
    )
