"""A few sums that tell whether a pass saw the same rows as the fit did."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from betahat.arrays import GOLDEN, Floats
from betahat.design.block import Block
from betahat.design.schema import Schema

MOST_BLOCK_ROWS = 1 << 17
_TOLERANCE = 1e-12  # far above the rounding of a sum, far below any edit that matters


@dataclass(frozen=True)
class Signature:
    """Each row has a multiplier of its own, so rows that change places change the sums too."""

    sums: Floats  # one for each of `_names`; any NaN or infinity in the rows spoils them
    magnitudes: Floats  # the scale of their rounding errors

    @classmethod
    def of(cls, block: Block, centres: Floats) -> "Signature":
        """The signature of a block of the design less `centres`, which do not affect it."""
        probe = _probe()[block.rows.offset % MOST_BLOCK_ROWS :]
        probe = probe[: block.size] if block.kept is None else probe[block.kept]
        dense, shifts = np.dot(block.dense, probe), centres[block.dense_slots]
        if shifts.any():  # then the first column is the intercept's
            dense += shifts * dense[0]
        others = [
            *(strip.times(strip.cells + 1.0) for strip in block.strips),
            block.y,
            block.weights,
            block.offset,
        ]
        sums = np.concatenate([dense, [0.0 if part is None else np.dot(part, probe) for part in others]])
        return cls(sums, np.abs(sums))

    def __add__(self, other: "Signature") -> "Signature":
        return Signature(self.sums + other.sums, self.magnitudes + other.magnitudes)

    def changes(self, later: "Signature", schema: Schema) -> list[str]:
        """What differs in the `later` pass."""
        same = np.abs(self.sums - later.sums) <= _TOLERANCE * self.magnitudes
        return list(dict.fromkeys(name for name, kept in zip(_names(schema), same, strict=True) if not kept))


def _names(schema: Schema) -> list[str]:
    formula, weights = schema.formula, schema.outcome.weights
    columns = [*schema.dense_columns, *(max(strand.columns) for strand in schema.strands if strand.sparse)]
    terms = [
        formula.terms[term].label if (term := schema.term_of[j]) >= 0 else schema.names[j] for j in columns
    ]
    return [*terms, schema.outcome.label, weights.columns[0] if weights else "weights", "offset"]


@cache
def _probe() -> Floats:
    return np.tile(0.5 + np.arange(MOST_BLOCK_ROWS) * GOLDEN % 1, 2)
