"""Sums by cluster, over blocks that each number their clusters in their own way."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from betahat.arrays import Floats, Integers
from betahat.design.block import Block, cell_sums
from betahat.design.design import Design
from betahat.errors import DataError
from betahat.sources.columns import check_identifiers
from betahat.sources.rows import Factor

# From a block, each row's cluster (from 0) and how many there are, to sums (clusters, numbers) and any
# rows to be reported.
Summing: TypeAlias = Callable[[Block, Integers, int], tuple[Floats, list[int]]]

_APART = "(cluster)"
_MOST_NUMBERS = 1 << 25  # 256 MB of sums; more clusters than fit are taken over several passes
_LOOSE_NUMBERS = 1 << 22  # fewer than this are not worth gathering before the end


@dataclass(frozen=True)
class Clusters:
    """A design's rows, with their clusters in the column `name`."""

    design: Design
    name: str
    rows: int

    @classmethod
    def of(cls, design: Design, cluster: Any) -> "Clusters":
        """`cluster` is a column's name, or one label for each input row."""
        rows = design.tally.complete
        if isinstance(cluster, str):
            return cls(design.with_columns([cluster]), cluster, rows)
        return cls(design.with_inputs(design.inputs.with_values(_APART, cluster)), _APART, rows)

    def count(self) -> int:
        """How many clusters there are. It takes a pass."""
        return self._batch(lambda block, index, count: (np.empty((count, 0)), []), 0, 0, 1)[0].shape[0]

    def sums(self, summing: Summing, numbers: int) -> Iterator[tuple[Floats, list[int]]]:
        """Batches (clusters, `numbers`) of whole clusters' sums. Each cluster is in one batch."""
        batches = 1
        if self.rows * numbers > _MOST_NUMBERS:
            count = self.count()
            batches = max(min(ceil(count * numbers / _MOST_NUMBERS), count), 1)
        return (self._batch(summing, numbers, batch, batches) for batch in range(batches))

    def _batch(self, summing: Summing, numbers: int, batch: int, batches: int) -> tuple[Floats, list[int]]:
        name = self.name

        def task(block: Block) -> tuple[_Sums, list[int]]:
            labels, index = _labels(block, name)
            if batches > 1:
                # Whole numbers may be integers in one block and floats in the next.
                hashed = (labels.cast(pl.Float64) if labels.dtype.is_numeric() else labels).hash()
                block = block.where((hashed % batches == batch).to_numpy()[index])
                labels, index = _labels(block, name)
            sums, rows = summing(block, index, len(labels))
            return _Sums([labels], [sums]), rows

        total, rows = self.design.reduce(task, outputs=numbers // 2)
        return total.gathered().sums[0], rows


@dataclass
class _Sums:
    """Pieces of (clusters, numbers), with their labels. A cluster may be in more than one."""

    labels: list[pl.Series]
    sums: list[Floats]

    def __add__(self, other: "_Sums") -> "_Sums":
        self.labels += other.labels
        self.sums += other.sums
        first, count = len(self.labels[0]), sum(map(len, self.labels))
        # Gathering only when the pile has doubled keeps the work in proportion to the rows.
        crowded = count > 2 * first and count * (self.sums[0].shape[1] + 1) > _LOOSE_NUMBERS
        return self.gathered() if crowded else self

    def gathered(self) -> "_Sums":
        filled = [labels.to_frame() for labels in self.labels if len(labels)]
        if len(self.sums) == 1 or not filled:
            return self
        labels = pl.concat(filled, how="vertical_relaxed").to_series()
        if labels.dtype.is_numeric():
            values, index = _numbered(labels.to_numpy())
            labels = pl.Series(values)
        else:
            categories = pl.Categories.random()
            encoded = labels.cast(pl.Categorical(categories))
            codes, index = _numbered(encoded.to_physical().to_numpy())
            labels = categories.to_series().gather(codes).alias("")
        return _Sums([labels], [cell_sums(index, len(labels), np.concatenate(self.sums))])


def column_sums(block: Block, numbers: Floats, index: Integers, count: int) -> Floats:
    """(clusters, width): X' `numbers` within each cluster."""
    dense = cell_sums(index, count, np.ascontiguousarray(block.dense.T), numbers)
    if block.straight:
        return dense
    sums = np.zeros((count, block.width + 1))
    sums[:, block.dense_slots] = dense
    for strip in block.strips:
        np.add.at(sums.reshape(-1), index * sums.shape[1] + strip.slots[strip.cells], strip.times(numbers))
    return sums[:, :-1]


def _labels(block: Block, name: str) -> tuple[pl.Series, Integers]:
    """The block's distinct clusters, and each row's place among them."""
    column = block.column(name)
    missing = column.codes < 0 if isinstance(column, Factor) else np.isnan(column)
    if missing.any():
        row = int(block.positions[missing.argmax()]) + 1
        raise DataError("robust.missing_cluster", name=name.strip("()"), row=str(row))
    if isinstance(column, Factor):
        codes, index = _numbered(column.codes)
        return pl.Series([column.labels[code] for code in codes.tolist()], dtype=pl.String), index
    check_identifiers(column, name.strip("()"))
    values, index = _numbered(column + 0)  # adding zero makes -0.0 and 0.0 one label
    return pl.Series(values), index


def _numbered(values: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    """`np.unique` with its inverse, but without the sort for whole numbers that lie close together."""
    if (
        len(values)
        and abs(float(low := values.min())) < 2**52
        and float(values.max()) - float(low) < 8 * len(values)
    ):
        places = values.astype(np.intp)
        if values.dtype.kind != "f" or (places == values).all():
            places -= int(low)
            seen = np.zeros(places.max() + 1, bool)
            seen[places] = True
            used = np.flatnonzero(seen)
            numbering = np.empty(used[-1] + 1, np.intp)
            numbering[used] = np.arange(len(used))
            return (used + int(low)).astype(values.dtype), numbering.take(places)
    return np.unique(values, return_inverse=True)
