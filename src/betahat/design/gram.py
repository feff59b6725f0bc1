"""X' W X. It is summed over blocks in compact pieces, and laid out as a matrix only once."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.design.block import Block, roomy
from betahat.design.encoding import copy_centred
from betahat.sources.threads import even_runs

_LONG = 2048


@dataclass(slots=True)
class Gram:
    """Pieces (row slots, column slots, sums) of a symmetric matrix. Flat sums lie along a diagonal."""

    width: int
    pieces: list[tuple[Integers, Integers, Floats]]
    straight: bool = False  # the one piece is the matrix

    def __add__(self, other: "Gram") -> "Gram":
        """Merge in place: a large factor's table is too big to copy for every block."""
        for (_, _, sums), (_, _, more) in zip(self.pieces, other.pieces, strict=True):
            sums += more
        return self

    @property
    def lone(self) -> Integers | None:
        """The columns of the largest strip, if there is one: their block is diagonal."""
        flat = [rows for rows, columns, sums in self.pieces if rows is columns and sums.ndim == 1]
        return max((slots[slots < self.width] for slots in flat), key=len, default=None)

    def matrix(self) -> Floats:
        if self.straight:
            return self.pieces[0][2]
        matrix = np.zeros((self.width + 1, self.width + 1))
        for rows, columns, sums in self.pieces:
            index = rows if sums.ndim == 1 else rows[:, None]
            matrix[index, columns] = sums
            if rows is not columns:
                matrix[columns, index] = sums
        return matrix[:-1, :-1]


def gram(block: Block, weights: Floats | None, spend: bool = False) -> Gram:
    """X' W X for weights that are not negative. `spend` lets it ruin the block to save a copy."""
    pieces = _strip_pieces(block, weights) if block.strips else []
    table, count = block.table if spend or weights is None else None, len(block.dense)
    if weights is not None:
        table = roomy(count, block.size, block.dense.dtype) if table is None else table
        np.multiply(block.dense, np.sqrt(weights), out=table[:count])
    dense = square(block.dense if table is None else table, count)
    return Gram(block.width, [*pieces, (block.dense_slots, block.dense_slots, dense)], block.straight)


def _strip_pieces(block: Block, weights: Floats | None) -> list[tuple[Integers, Integers, Floats]]:
    pieces, by_row = [], np.ascontiguousarray(block.dense.T, np.float64)
    common = np.ones(block.size) if weights is None else weights.astype(np.float64, copy=False)
    for place, strip in enumerate(block.strips):
        scale = strip.times(common)
        pieces.append((strip.slots, block.dense_slots, strip._replace(values=scale).sums(by_row)))
        for other in block.strips[: place + 1]:
            if other.factors == strip.factors:
                pieces.append((other.slots, strip.slots, other.sums(scale)))
            else:
                shape = len(other.slots), len(strip.slots)
                sums = np.bincount(
                    other.cells * shape[1] + strip.cells, other.times(scale), shape[0] * shape[1]
                )
                pieces.append((other.slots, strip.slots, sums.astype(np.float64, copy=False).reshape(shape)))
    return pieces


def tiled_square(columns: list[Any], centres: Floats, most: int) -> Floats:
    """The products of columns less their centres, copying `most` rows at a time."""
    count, tiles = len(columns), even_runs(len(columns[0]), most, 1)
    room = roomy(count, max(stop - start for start, stop in tiles), np.float64)
    room[count:] = 0  # arbitrary bits could be subnormal numbers, which are slow
    total, cells = np.zeros((count, count)), room.reshape(-1)
    for start, stop in tiles:
        table = cells[: len(room) * (stop - start)].reshape(len(room), stop - start)
        copy_centred([column[start:stop] for column in columns], centres, table)
        total += square(table, count, clear=False)
    return total


def square(table: Floats, count: int, clear: bool = True) -> Floats:
    """The products of the first `count` rows with each other. It may `clear` any further rows.

    BLAS works four rows at a time, and is slow over leftovers: one is better taken apart, and more
    are better made up to four with zeros. Unlike `@`, `np.dot` always frees the interpreter lock.
    """
    odd = count % 4 if table.shape[1] >= _LONG else 0
    if odd == 1 or 0 < odd == count:
        products = np.empty((count, count))
        products[odd:, odd:] = np.dot(table[odd:count], table[odd:count].T)
        for k in range(odd):
            products[k, k:] = products[k:, k] = np.dot(table[k:count], table[k])
        return products
    rows = table[: count + -odd % 4]
    if clear and len(rows) > count:
        rows[count:] = 0
    return np.dot(rows, rows.T)[:count, :count].astype(np.float64, copy=False)
