"""A few sums that tell whether a pass saw the same rows as the fit did."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from betahat.arrays import GOLDEN, Floats, Mask
from betahat.design.block import Block
from betahat.design.schema import INTERCEPT, Schema

MOST_BLOCK_ROWS = 1 << 17
_TOLERANCE = 1e-12  # far above the rounding of a sum, far below any edit that matters


@dataclass(frozen=True)
class Signature:
    """Each row has a multiplier of its own, so rows that change places change the sums too."""

    sums: Floats  # by column, and then of the outcome, weights and offset; a NaN or infinity spoils them
    magnitudes: Floats  # the scale of their rounding errors
    seen: Mask  # which of them the blocks held

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, block: Block, centres: Floats) -> "Signature":
        """The signature of a block of the design less `centres`, which do not affect it."""
        probe = _probe()[block.rows.offset % MOST_BLOCK_ROWS :]
        probe = probe[: block.size] if block.kept is None else probe[block.kept]
        dense, shifts = np.dot(block.dense, probe), centres[block.dense_slots]
        if shifts.any():  # then the first column is the intercept's
            dense += shifts * dense[0]
        sums, seen = np.zeros(block.width + 3), np.zeros(block.width + 3, bool)
        sums[block.dense_slots], seen[block.dense_slots] = dense, True
        others = {strip.slots[-1]: strip.times(strip.cells + 1.0) for strip in block.strips}
        for place, part in (others | {-3: block.y, -2: block.weights, -1: block.offset}).items():
            if part is not None:
                sums[place], seen[place] = np.dot(part, probe), True
        return cls(sums, np.abs(sums), seen)

    def __add__(self, other: "Signature") -> "Signature":
        return Signature(self.sums + other.sums, self.magnitudes + other.magnitudes, self.seen)

    def changes(self, later: "Signature", schema: Schema) -> list[str]:
        """What differs in the `later` pass."""
        same = (np.abs(self.sums - later.sums) <= _TOLERANCE * self.magnitudes) | ~later.seen
        if same.all():
            return []
        return list(dict.fromkeys(name for name, kept in zip(_names(schema), same, strict=True) if not kept))


def _names(schema: Schema) -> list[str]:
    formula, weights = schema.formula, schema.outcome.weights
    terms = [formula.terms[term].label if term >= 0 else INTERCEPT for term in schema.term_of]
    return [*terms, schema.outcome.label, weights.columns[0] if weights else "weights", "offset"]


@cache
def _probe() -> Floats:
    return np.tile(0.5 + np.arange(MOST_BLOCK_ROWS) * GOLDEN % 1, 2)
