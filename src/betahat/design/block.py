"""A block of the design matrix, behind the few products that statistics need.

Numbers are held one column to a row of `dense`. A large factor stays as codes. Every column has a
slot, its place in the vectors and matrices of those products; slot `width` is a bin for columns and
cells that the model leaves out.
"""

from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from betahat.arrays import Floats, Integers, Mask
from betahat.sources.rows import Column, Rows

MOST_BLOCK_ROWS = 1 << 17


class Strip(NamedTuple):
    """Columns of which each row has one: `values` (or 1) in the slot of its cell."""

    cells: Integers  # (rows,)
    values: Floats | None  # (rows,)
    slots: Integers  # (cells,)
    factors: tuple[int, ...]  # strips of the same factors have the same cells

    def times(self, numbers: Floats) -> Floats:
        return numbers if self.values is None else numbers * self.values

    def sums(self, numbers: Floats) -> Floats:
        """The sum over each cell's rows of the values times `numbers`: (rows, ...) gives (cells, ...)."""
        return cell_sums(self.cells, len(self.slots), numbers, self.values)


def cell_sums(cells: Integers, count: int, numbers: Floats, values: Floats | None = None) -> Floats:
    """The sums of `numbers` (rows, ...), times any `values` (rows,), in each of `count` cells."""
    rows = len(cells)
    matrix = copy(_kept_sparse(count, rows)) if rows <= MOST_BLOCK_ROWS else _sparse(count, rows)
    matrix.indices = np.ascontiguousarray(cells, matrix.indptr.dtype)
    if values is not None:
        matrix.data = np.ascontiguousarray(values, np.float64)
    return matrix @ numbers


def _sparse(cells: int, rows: int) -> Any:
    """A matrix with one entry in each column, still without the places of those entries."""
    from scipy.sparse import csc_array

    ones, counting = (np.ones(rows), np.arange(rows + 1)) if rows > MOST_BLOCK_ROWS else _filler()
    ones, counting = ones[:rows], counting[: rows + 1]
    matrix = csc_array((ones, np.zeros(rows, np.intp), counting), shape=(cells, rows))
    matrix.data, matrix.indices, matrix.indptr = ones, None, counting  # so that it holds no arrays of its own
    return matrix


_kept_sparse = lru_cache(maxsize=64)(_sparse)  # copying one spares the checks that making one takes


@cache
def _filler() -> tuple[Floats, Integers]:
    return np.ones(MOST_BLOCK_ROWS), np.arange(MOST_BLOCK_ROWS + 1)


def roomy(count: int, size: int, dtype: DTypeLike) -> Floats:
    """An empty table for `count` columns of `size` rows, with the spare ones that `gram.square` may want."""
    return np.empty((count + -count % 4, size), dtype)


@dataclass(slots=True)
class Block:
    """Complete rows of positive weight, encoded. Never write to its arrays: they may be shared."""

    dense: Floats  # (dense columns, rows)
    dense_slots: Integers
    strips: tuple[Strip, ...]
    width: int
    y: Floats  # empty if the rows were read without their outcome
    weights: Floats | None  # prior weights
    trials: Floats | None
    offset: Floats | None
    rows: Rows  # the run that it came from
    kept: Integers | None  # which of that run's rows it holds; None for all
    # Shortcuts, which `replace` drops:
    table: Floats | None = field(default=None, init=False)  # from `roomy`, if `dense` is its top and unshared
    straight: bool = field(default=False, init=False)  # `dense` has every column, each in its own slot

    @property
    def size(self) -> int:
        return self.dense.shape[1]

    @property
    def positions(self) -> Integers:
        """Each row's place in the whole input, from 0."""
        return self.rows.offset + (np.arange(self.size) if self.kept is None else self.kept)

    def column(self, name: str) -> Column:
        """These rows of one of the source's own columns."""
        column = self.rows.columns[name]
        return column if self.kept is None else column[self.kept]

    def spread(self, numbers: Floats) -> Floats:
        """`numbers` (..., rows) set out over the whole run that the block came from, with NaN between."""
        if self.kept is None:
            return numbers
        spread = np.full((*numbers.shape[:-1], self.rows.size), np.nan)
        spread[..., self.kept] = numbers
        return spread

    def where(self, keep: Mask | Integers) -> "Block":
        """Only the rows that `keep` marks or lists."""
        index = np.flatnonzero(keep) if keep.dtype == bool else keep.astype(np.intp, copy=False)
        return replace(self, dense=self.dense.take(index, axis=1))._rest(index, self.size)

    def piece(self, start: int, stop: int, dtype: DTypeLike) -> "Block":
        """Some neighbouring rows, with numbers of their own in this precision."""
        block = replace(self, dense=self.dense[:, start:stop])._rest(slice(start, stop), self.size)
        block.make_room(len(self.dense), dtype)
        block.dense[:], block.straight = self.dense[:, start:stop], self.straight
        return block

    def make_room(self, count: int, dtype: DTypeLike) -> None:
        """Take this precision, with a `dense` of `count` columns that is the block's own, and still empty."""
        self.table = roomy(count, self.size, dtype)
        self.dense, self.y = self.table[:count], self.y.astype(dtype, copy=False)
        self.weights = None if self.weights is None else self.weights.astype(dtype, copy=False)

    def _rest(self, index: Integers | slice, size: int) -> "Block":
        """The block with all but `dense` cut down to the rows `index` of the `size` that it had."""

        def take(numbers: Floats | None) -> Floats | None:
            return None if numbers is None else numbers[index]

        return replace(
            self,
            strips=tuple(s._replace(cells=s.cells[index], values=take(s.values)) for s in self.strips),
            y=self.y[index] if len(self.y) else self.y,
            weights=take(self.weights),
            trials=take(self.trials),
            offset=take(self.offset),
            kept=(np.arange(size) if self.kept is None else self.kept)[index],
        )

    def eta(self, theta: Floats, ties: bool = False) -> Floats:
        """The linear predictor, offset included."""
        eta = self.dot(theta, ties)
        if self.offset is not None:
            eta += self.offset
        return eta

    def dot(self, theta: Floats, ties: bool = False) -> Floats:
        """X theta: (width,) gives (rows,), and (k, width) gives (k, rows).

        BLAS rounds a block's last rows its own way. With `ties`, equal rows give equal results.
        """
        if self.straight:
            weights = theta.astype(self.dense.dtype, copy=False)
        else:
            padded = np.zeros((*theta.shape[:-1], self.width + 1), self.dense.dtype)
            padded[..., :-1] = theta
            weights = padded.take(self.dense_slots, axis=-1)
        product = _in_order(weights, self.dense) if ties else np.dot(weights, self.dense)
        for strip in self.strips:
            product += strip.times(padded.take(strip.slots, axis=-1).take(strip.cells, axis=-1))
        return product

    def transpose_dot(self, numbers: Floats) -> Floats:
        """X' v: (rows,) gives (width,), and (k, rows) gives (k, width)."""
        if self.straight:
            return np.dot(self.dense, numbers.T).T.astype(np.float64, copy=False)
        product = np.zeros((*numbers.shape[:-1], self.width + 1))
        product.T[self.dense_slots] = np.dot(self.dense, numbers.T)
        by_row = np.ascontiguousarray(numbers.T, np.float64) if self.strips else numbers
        for strip in self.strips:
            product.T[strip.slots] = strip.sums(by_row)
        return product[..., :-1]

    def quadratic(self, matrix: Floats) -> Floats:
        """x' M x for each row x, with M symmetric and (width, width)."""

        def entries(rows: Integers, columns: Integers) -> Floats:
            inside = (rows < self.width) & (columns < self.width)
            return matrix[rows * inside, columns * inside] * inside if self.width else inside * 0.0

        slots = self.dense_slots[:, None]
        inner = matrix if self.straight else entries(slots, self.dense_slots)
        total = np.einsum("ij,ij->j", np.dot(inner, self.dense), self.dense)
        for place, strip in enumerate(self.strips):
            cross = np.einsum("ij,ij->j", entries(slots, strip.slots).take(strip.cells, axis=1), self.dense)
            own = strip.slots[strip.cells]
            for other in self.strips[:place]:
                cross += other.times(entries(own, other.slots[other.cells]))
            total += strip.times(2 * cross + strip.times(entries(strip.slots, strip.slots)[strip.cells]))
        return total

    def is_finite(self) -> bool:
        """Whether no value is missing or infinite; also false for some whose sum overflows."""
        parts = [self.y, self.weights, self.offset, *(strip.values for strip in self.strips)]
        total = sum(np.vdot(part, part) for part in parts if part is not None)
        return bool(np.isfinite(total + np.vdot(self.dense, self.dense)))

    def spreads(self) -> Floats:
        """(width,): a typical size of each column's entries, zeros apart, that no wild row can change."""

        def typical(numbers: Floats) -> float:
            sizes = np.sort(np.abs(numbers[numbers != 0]))
            return float(sizes[len(sizes) // 2]) if len(sizes) else 1.0

        spreads = np.ones(self.width + 1)
        spreads[self.dense_slots] = [typical(column) for column in self.dense]
        for strip in self.strips:
            spreads[strip.slots] = 1.0 if strip.values is None else typical(strip.values)
        return spreads[:-1]

    def matrix(self) -> Floats:
        """(rows, width), with dummies written out: for a few rows only."""
        matrix = np.zeros((self.width + 1, self.size))
        matrix[self.dense_slots] = self.dense
        for strip in self.strips:
            matrix[strip.slots[strip.cells], np.arange(self.size)] = (
                1 if strip.values is None else strip.values
            )
        return matrix[:-1].T


def _in_order(weights: Floats, dense: Floats) -> Floats:
    """The weighted sum of the rows of `dense`, added one after another."""
    if dense.shape[1] == 1:  # einsum would take this for a dot product, and add in another order
        return _in_order(weights, np.repeat(dense, 2, axis=1))[:1]
    return np.einsum("i,ij->j", weights, dense)


def stack(blocks: list[Block]) -> Block:
    """Blocks of one design, end to end. The result has no source rows."""

    def join(arrays: list[Floats | None]) -> Floats | None:
        return None if arrays[0] is None else np.concatenate([a for a in arrays if a is not None])

    strips = tuple(
        same[0]._replace(cells=np.concatenate([s.cells for s in same]), values=join([s.values for s in same]))
        for same in zip(*(block.strips for block in blocks), strict=True)
    )
    whole = replace(
        blocks[0],
        dense=np.concatenate([block.dense for block in blocks], axis=1),
        strips=strips,
        y=np.concatenate([block.y for block in blocks]),
        weights=join([block.weights for block in blocks]),
        trials=join([block.trials for block in blocks]),
        offset=join([block.offset for block in blocks]),
        rows=Rows({}, 0),
        kept=np.concatenate([block.positions for block in blocks]),
    )
    whole.straight = blocks[0].straight
    return whole
