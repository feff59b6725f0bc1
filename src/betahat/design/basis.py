"""The working columns in which a model is computed, and the way back to the user's coefficients.

Working columns are the design's own, but centred, without the aliased ones, and with any that nearly
depends on earlier ones replaced by what is left of it. They span the same space, so fitted values
are the same, yet their cross-products keep their digits. Their coefficients are called theta.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.design.block import Block


@dataclass(frozen=True)
class Basis:
    centres: Floats  # (design columns,): all zero without an intercept, which is column 0
    columns: Integers  # (width,), ascending: the design column that each working column stands for
    rebuilt: Integers  # (k,): the working columns that are combinations
    recipes: Floats  # (k, design columns): those combinations, of centred columns

    @classmethod
    def centred(cls, centres: Floats, columns: Integers | None = None) -> "Basis":
        """The plain basis of some design columns, by default all."""
        columns = np.arange(len(centres)) if columns is None else columns
        return cls(centres, columns, np.empty(0, np.intp), np.empty((0, len(centres))))

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def is_plain(self) -> bool:
        """Whether the working columns are just the centred design."""
        return self.width == len(self.centres) and not len(self.rebuilt)

    def to_centred(self, theta: Floats) -> Floats:
        """Coefficients of the centred design, along the last axis. Columns left out get 0."""
        if self.is_plain:
            return theta.copy()
        centred = np.zeros((*theta.shape[:-1], len(self.centres)))
        centred[..., self.columns] = theta
        centred[..., self.columns[self.rebuilt]] = 0
        centred += theta[..., self.rebuilt] @ self.recipes
        return centred

    def to_coefficients(self, theta: Floats) -> Floats:
        """The user's coefficients, along the last axis. Columns left out get 0."""
        beta = self.to_centred(theta)
        beta[..., :1] -= (beta @ self.centres)[..., None]
        return beta

    def to_working(self, contrasts: Floats) -> Floats:
        """For combinations c of the user's coefficients, along the last axis, the m with m theta = c beta."""
        centred = contrasts - contrasts[..., :1] * self.centres
        working = centred[..., self.columns]
        working[..., self.rebuilt] = centred @ self.recipes.T
        return working

    def apply(self, block: Block) -> Block:
        """A block of the centred design, in the working columns."""
        if self.is_plain:
            return block
        slots = self._slots
        dense, dense_slots = block.dense, slots[block.dense_slots]
        if len(self.rebuilt):
            used = dense_slots < self.width
            dense = np.empty((np.count_nonzero(used) + len(self.rebuilt), block.size), dense.dtype)
            # Any other mode would copy through a buffer.
            block.dense.take(np.flatnonzero(used), axis=0, out=dense[: -len(self.rebuilt)], mode="clip")
            dense[-len(self.rebuilt) :] = block.dot(self.recipes)
            dense_slots = np.concatenate([dense_slots[used], self.rebuilt])
        elif 2 * np.count_nonzero(used := dense_slots < self.width) <= len(used):
            dense, dense_slots = dense[used], dense_slots[used]
        strips = [strip._replace(slots=slots[strip.slots]) for strip in block.strips]
        used_strips = tuple(strip for strip in strips if strip.slots.min() < self.width)
        return replace(block, dense=dense, dense_slots=dense_slots, strips=used_strips, width=self.width)

    @cached_property
    def _slots(self) -> Integers:
        """The working slot of each design slot."""
        slots = np.full(len(self.centres) + 1, self.width)
        slots[self.columns] = np.arange(self.width)
        slots[self.columns[self.rebuilt]] = self.width
        return slots
