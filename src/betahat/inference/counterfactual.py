"""The few design columns that some variables enter, rebuilt for other values of those variables."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block, Strip
from betahat.design.encoding import level_codes
from betahat.design.formula import Expr, Matrix, Value
from betahat.design.formula.tree import columns_of
from betahat.design.schema import Schema, Strand
from betahat.design.values import read_values
from betahat.inference.derivatives import Differentiator
from betahat.sources.rows import Column, Factor, Rows


@dataclass(frozen=True)
class Reach:
    """What moves with `target`: a column of the data, or one of the formula's variables taken by itself.

    Its blocks are uncentred, and hold only the columns and offsets that move.
    """

    schema: Schema
    target: Expr
    moving: tuple[Expr, ...]  # variables and offsets
    strands: tuple[Strand, ...]
    needed: tuple[Expr, ...]  # those, and the variables that they interact with

    @classmethod
    def of(cls, schema: Schema, target: Expr) -> Self:
        moving = tuple(e for e in schema.predictors if e == target or target.name in e.columns)
        places = {place for place, variable in enumerate(schema.variables) if variable.expr in moving}
        strands = tuple(strand for strand in schema.strands if not places.isdisjoint(_variables(strand)))
        partners = (schema.variables[place].expr for strand in strands for place in _variables(strand))
        return cls(schema, target, moving, strands, tuple(dict.fromkeys((*moving, *partners))))

    @property
    def lone_strand(self) -> Strand | None:
        """The target's own columns, if it is a main effect and enters nothing else."""
        lone = self.needed == (self.target,) and len(self.strands) == 1
        return self.strands[0] if lone else None

    def observe(self, block: Block) -> tuple[Rows, dict[Expr, Value]]:
        """The block's own rows, and what is `needed` of them."""
        rows = source_rows(block, self.needed)
        return rows, read_values(self.needed, rows, self.schema.learned).parts

    def held_at(self, value: Column, rows: Rows, parts: Mapping[Expr, Value]) -> dict[Expr, Value]:
        """`parts` as they would be if every row had the one `value`."""
        everywhere = value[np.zeros(rows.size, np.intp)]
        if not self.target.name:
            return {**parts, self.target: everywhere}
        changed = Rows({**rows.columns, self.target.name: everywhere}, rows.size)
        return {**parts, **read_values(self.moving, changed, self.schema.learned).parts}

    def encode(self, block: Block, parts: Mapping[Expr, Value]) -> Block:
        """The moving columns for the values `parts`."""
        strips = [self._strip(block, strand, parts, self._numbers(strand, parts)) for strand in self.strands]
        return self._block(block, strips, parts)

    def differentiate(self, block: Block) -> Block:
        """The derivatives of the moving columns by the target."""
        rows, parts = self.observe(block)
        derivative, strips = Differentiator(self.target, rows, self.schema.learned), []
        rates = {expr: rate for expr in self.moving if (rate := derivative.of(expr)) is not None}
        for strand in self.strands:
            numbers = self._numbers(strand, parts)
            products = [
                reduce(np.multiply, numbers[:at] + numbers[at + 1 :], np.atleast_2d(rates[expr])[k])
                for at, (place, k) in enumerate(strand.numbers)
                if (expr := self.schema.variables[place].expr) in rates
            ]
            if products:
                strips.append(self._strip(block, strand, parts, [reduce(np.add, products)]))
        return self._block(block, strips, rates)

    def _numbers(self, strand: Strand, parts: Mapping[Expr, Value]) -> list[Floats]:
        values = ((parts[self.schema.variables[place].expr], k) for place, k in strand.numbers)
        return [value.values[k] if isinstance(value, Matrix) else _floats(value) for value, k in values]

    def _strip(
        self, block: Block, strand: Strand, parts: Mapping[Expr, Value], numbers: list[Floats]
    ) -> Strip:
        cells = np.zeros(block.size, np.intp)
        for variable in (self.schema.variables[place] for place in reversed(strand.factors)):
            factor = parts[variable.expr]
            assert isinstance(factor, Factor)
            codes = level_codes(variable, factor)
            if codes.min(initial=0) < 0:  # a level that the fit never saw has no prediction
                numbers, codes = [*numbers, np.where(codes < 0, np.nan, 1.0)], np.maximum(codes, 0)
            cells = cells * len(variable.levels or ()) + codes
        slots = np.array(strand.columns) % (block.width + 1)
        return Strip(cells, reduce(np.multiply, numbers) if numbers else None, slots, strand.factors)

    def _block(self, block: Block, strips: list[Strip], parts: Mapping[Expr, Value]) -> Block:
        offsets = [_floats(parts[expr]) for expr in self.schema.formula.offsets if expr in parts]
        return replace(
            block,
            dense=block.dense[:0],
            dense_slots=block.dense_slots[:0],
            strips=tuple(strips),
            offset=reduce(np.add, offsets) if offsets else None,
        )


def source_rows(block: Block, exprs: tuple[Expr, ...]) -> Rows:
    """The data that `exprs` read, for the rows of `block` alone."""
    return Rows({name: block.column(name) for name in columns_of(exprs)}, block.size)


def _variables(strand: Strand) -> tuple[int, ...]:
    return (*(place for place, _ in strand.numbers), *strand.factors)


def _floats(value: Value) -> Floats:
    assert isinstance(value, np.ndarray)
    return value
