"""A few sums that tell whether a pass saw the same rows as the fit did.

Each row has a multiplier of its own, so rows that change places change the sums too.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from betahat.arrays import Floats, Mask
from betahat.design.block import MOST_BLOCK_ROWS, Block
from betahat.design.hashing import uniform
from betahat.design.schema import INTERCEPT, Layout, Schema

_TOLERANCE = 1e-12  # far above the rounding of a sum, far below any edit that matters


@dataclass(frozen=True, slots=True)
class Multipliers:
    """Those of a block's rows, to be had up to `MOST_BLOCK_ROWS` at a time. They go by place in the input."""

    block: Block

    def __getitem__(self, rows: slice) -> Floats:
        offset, kept = self.block.rows.offset, self.block.kept
        if kept is not None:
            return _probe()[offset % MOST_BLOCK_ROWS :].take(kept[rows])
        return _probe()[(offset + rows.start) % MOST_BLOCK_ROWS :][: rows.stop - rows.start]


def marks(block: Block) -> Floats:
    """(2, parts): a centred block's sums, and the scale of their rounding. They merge by `+`.

    The parts are the dense columns, the strips, the outcome, the weights and the offset.
    """
    probe, count = Multipliers(block)[0 : block.size], len(block.dense)
    parts = [strip.times(strip.cells + 1.0) for strip in block.strips]
    found = np.zeros((2, count + len(parts) + 3))
    stride = block.size // 8 + 1  # a sum may be near 0 by chance, so a few of its terms give its scale too
    found[:, :count] = np.dot(block.dense, probe), np.abs(block.dense[:, ::stride]).sum(axis=1)
    for place, part in enumerate([*parts, block.y, block.weights, block.offset], count):
        if part is not None:
            found[:, place] = np.dot(part, probe), sum(map(abs, part[::stride].tolist()))
    found[1] = found[1] * stride + np.abs(found[0])
    return found


def marks_from(square: Floats, level: float) -> Floats:
    """`marks` from the cross-products of the dense columns, the outcome less `level`, and the multipliers.

    `level` must be 0 unless the first column is the intercept's.
    """
    found, lengths = np.zeros((2, len(square) + 1)), np.sqrt(square.diagonal())
    found[:, :-2] = square[-1, :-1], lengths[:-1] * lengths[-1]
    found[:, -3] += found[0, 0] * np.array([level, abs(level)])
    return found


@dataclass(frozen=True)
class Signature:
    sums: Floats  # by column, and then of the outcome, weights and offset
    magnitudes: Floats  # the scale of their rounding errors
    seen: Mask  # which of them the blocks held

    @classmethod
    def of(cls, found: Floats, layout: Layout, centres: Floats) -> "Signature":
        """From the `marks` of all blocks of the design less `centres`, which do not affect it."""
        strips = (strand.columns[-1] for strand in layout.strands if strand.sparse)
        places = [*layout.dense_columns.tolist(), *strips, -3, -2, -1]
        sums, seen = np.zeros((2, len(centres) + 3)), np.zeros(len(centres) + 3, bool)
        sums[:, places], seen[places] = found, True
        if centres.any():  # then the first column is the intercept's
            sums[:, :-3] += sums[0, 0] * np.array([centres, np.abs(centres)])
        return cls(sums[0], sums[1], seen)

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
    return np.tile(0.5 + uniform(0, np.arange(MOST_BLOCK_ROWS)), 2)
