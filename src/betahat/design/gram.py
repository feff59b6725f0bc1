"""X' W X. It is summed over blocks in compact pieces, and laid out as a matrix only once."""

from dataclasses import dataclass

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.design.block import Block

_LONG, _WIDE = 4096, 64


@dataclass(slots=True)
class Gram:
    """Pieces (row slots, column slots, sums) of a symmetric matrix. Flat sums lie along a diagonal."""

    width: int
    pieces: list[tuple[Integers, Integers, Floats]]

    def __add__(self, other: "Gram") -> "Gram":
        """Merge in place: a large factor's table is too big to copy for every block."""
        for (_, _, sums), (_, _, more) in zip(self.pieces, other.pieces, strict=True):
            sums += more
        return self

    def matrix(self) -> Floats:
        matrix = np.zeros((self.width + 1, self.width + 1))
        for rows, columns, sums in self.pieces:
            index = rows if sums.ndim == 1 else rows[:, None]
            matrix[index, columns] = sums
            if rows is not columns:
                matrix[columns, index] = sums
        return matrix[:-1, :-1]


def gram(block: Block, weights: Floats | None, spend: bool = False) -> Gram:
    """X' W X for weights that are not negative. `spend` lets it ruin the block to save a copy."""
    pieces = []
    by_row = np.ascontiguousarray(block.dense.T, np.float64) if block.strips else block.dense
    for place, strip in enumerate(block.strips):
        scale = strip.times(np.ones(block.size) if weights is None else weights).astype(
            np.float64, copy=False
        )
        pieces.append((strip.slots, block.dense_slots, strip._replace(values=scale).sums(by_row)))
        for other in block.strips[: place + 1]:
            if other.factors == strip.factors:
                pieces.append((other.slots, strip.slots, other.sums(scale)))
            else:
                shape = len(other.slots), len(strip.slots)
                table = np.bincount(
                    other.cells * shape[1] + strip.cells, other.times(scale), shape[0] * shape[1]
                )
                pieces.append((other.slots, strip.slots, table.astype(np.float64, copy=False).reshape(shape)))
    scaled = block.dense
    if weights is not None:
        scaled = np.multiply(
            scaled, np.sqrt(weights), out=scaled if spend and scaled.flags.writeable else None
        )
    return Gram(block.width, [*pieces, (block.dense_slots, block.dense_slots, _square(scaled))])


def _square(rows: Floats) -> Floats:
    """rows @ rows.T. Unlike `@`, `np.dot` always frees the interpreter lock."""
    odd = len(rows) % 4
    if rows.shape[1] < _LONG or len(rows) > _WIDE or (odd != 1 and len(rows) > 3):
        return np.dot(rows, rows.T).astype(np.float64, copy=False)
    # BLAS works four rows at a time, and takes longer over a leftover one than a matrix-vector product does.
    square = np.empty((len(rows), len(rows)))
    square[odd:, odd:] = np.dot(rows[odd:], rows[odd:].T)
    for k in range(odd):
        square[k, k:] = square[k:, k] = np.dot(rows[k:], rows[k])
    return square
