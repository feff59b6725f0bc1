"""The part of a design that goes to where the rows are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from betahat.arrays import Mask
from betahat.design.basis import Basis
from betahat.design.block import Block
from betahat.design.conforming import read_new
from betahat.design.encoding import Loose, gather
from betahat.design.formula import Expr
from betahat.design.schema import Layout, Schema
from betahat.design.values import Tally, Values, read_values
from betahat.sources.rows import Rows

# Given a block of the centred design: which rows to keep, or the block with other weights and outcomes.
Reweighting: TypeAlias = Callable[[Block], Mask | Block]


@dataclass(frozen=True)
class Encoder:
    schema: Schema
    basis: Basis
    reweightings: tuple[Reweighting, ...] = ()
    foreign: bool = False  # whether the rows are other than the training ones, and may be typed otherwise
    zero_weights: bool = False  # whether to keep rows of zero weight

    def values(self, rows: Rows, exprs: Sequence[Expr] | None = None) -> Values:
        """Some of the schema's expressions, by default all, on a run of rows."""
        exprs = self.schema.exprs if exprs is None else exprs
        return (
            read_new(self.schema, exprs, rows)
            if self.foreign
            else read_values(exprs, rows, self.schema.learned)
        )

    def centred(self, values: Values) -> Block:
        """Complete rows as a block of the centred design."""
        return self._gather(values, self.schema.layout).stacked()

    def read(self, rows: Rows, layout: Layout, screen: bool) -> tuple[Loose, Tally | None]:
        """A run's columns. Without `screen`, all its rows are taken to be complete, and have no tally."""
        if screen:
            values, tally = self.values(rows).complete(layout.exprs)
            return self._gather(values, layout), tally
        bare = not self.foreign
        return self._gather(self.values(rows, layout.computed if bare else layout.exprs), layout, bare), None

    def working(self, block: Block) -> Block:
        """A centred block as tasks see it."""
        return self.basis.apply(self.weighted(block))

    def weighted(self, block: Block) -> Block:
        """A centred block without the rows that do not count."""
        if not self.zero_weights:
            block = _without_zero_weights(block)
        for reweighting in self.reweightings:
            found = reweighting(block)
            if isinstance(found, Block):
                block = _without_zero_weights(found)
            elif not found.all():
                block = block.where(found)
        return block

    def _gather(self, values: Values, layout: Layout, bare: bool = False) -> Loose:
        response = self.schema.outcome.read(values, surveyed=not self.foreign)
        return gather(self.schema, self.basis.centres, values, response, layout, bare)


def _without_zero_weights(block: Block) -> Block:
    return block if block.weights is None or block.weights.all() else block.where(block.weights > 0)
