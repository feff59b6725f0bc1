"""How far a change of theta can move the rows' linear predictors."""

from dataclasses import dataclass
from math import hypot

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.design.block import Block
from betahat.design.design import Design


@dataclass(frozen=True)
class Reach:
    """It is found in a pass, and merges by `+`."""

    sizes: Floats  # (width,): a bound on the size of each working column's entries
    strips: tuple[Integers, ...]  # groups of columns of which a row has only one

    @classmethod
    def of(cls, block: Block) -> "Reach":
        sizes, dense = np.zeros(block.width + 1), block.dense
        sizes[block.dense_slots] = np.maximum(dense.max(axis=1, initial=0), -dense.min(axis=1, initial=0))
        for strip in block.strips:
            sizes[strip.slots] = 1 if strip.values is None else np.abs(strip.values).max(initial=0)
        return cls(sizes[:-1], tuple(strip.slots[strip.slots < block.width] for strip in block.strips))

    def __add__(self, other: "Reach") -> "Reach":
        return Reach(np.maximum(self.sizes, other.sizes), self.strips)

    def bound(self, step: Floats) -> float:
        """The most that `step` could move any row's eta."""
        return float(self._moves(step).sum())

    def travel(self, step: Floats) -> float:
        """About the most that it does, since no row is extreme in every column."""
        return hypot(*self._moves(step).tolist())

    def _moves(self, step: Floats) -> Floats:
        moves = np.abs(step) * self.sizes
        for columns in self.strips:
            largest, moves[columns] = moves[columns].max(), 0
            moves[columns[0]] = largest
        return moves


def reach_of(design: Design) -> Reach:
    return design.reduce(Reach.of)
