"""The frozen schema: everything learned from the training rows that is needed to encode any row."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from betahat.arrays import Integers
from betahat.design.formula import Expr, Formula, Learned, full_coding
from betahat.design.outcome import Outcome
from betahat.errors import DataError

INTERCEPT = "(Intercept)"
MOST_COLUMNS = 5000
_MOST_DENSE_DUMMIES = 6  # up to here dummies are quicker than codes

Kind: TypeAlias = Literal["number", "dates", "times", "text", "logical"]


@dataclass(frozen=True)
class Variable:
    """A predictor as the formula names it: a factor if it has `levels`, the first being the reference."""

    expr: Expr
    levels: tuple[str, ...] | None = None
    suffixes: tuple[str, ...] = ("",)  # one for each column of a number, such as poly()'s
    single: bool = False  # whether it was computed from single-precision data


@dataclass(frozen=True, slots=True)
class Strand:
    """Columns of one term that share their numbers, and differ in the cell of its factors that they pick."""

    numbers: tuple[tuple[int, int], ...]  # (variable, its column) to multiply; none for plain dummies
    factors: tuple[int, ...]  # variables; a cell counts through their levels, the first fastest
    columns: tuple[int, ...]  # for each cell, its column of the design, or -1 if it has none
    sparse: bool = False  # kept as codes, never as dummies
    plain: Expr | None = None  # if the strand is just one variable's one number


class Layout(NamedTuple):
    """What goes into a block."""

    strands: tuple[Strand, ...]
    exprs: tuple[Expr, ...]  # that they and the outcome need
    computed: tuple[Expr, ...]  # the same, less the table's own columns that are needed only as they are
    dense_columns: Integers  # the columns that it holds as rows of numbers, in that order
    straight: bool  # whether those are all the design's, in the design's order

    @property
    def numbers_per_row(self) -> int:
        return len(self.dense_columns) + sum(strand.sparse for strand in self.strands)


@dataclass(frozen=True)
class Schema:
    """`names[j]` is column j of the design, and `term_of[j]` its place in `formula.terms` (-1: intercept)."""

    formula: Formula
    outcome: Outcome
    variables: tuple[Variable, ...]
    learned: Learned
    kinds: dict[str, Kind]  # of the data's own columns, so that new data can be read alike
    names: tuple[str, ...] = field(init=False)
    term_of: tuple[int, ...] = field(init=False)
    strands: tuple[Strand, ...] = field(init=False)

    def __post_init__(self) -> None:
        names, term_of = [INTERCEPT] * self.formula.intercept, [-1] * self.formula.intercept
        strands = [Strand((), (), (0,))] * self.formula.intercept
        coding = full_coding(self.formula, tuple(v.levels is not None for v in self.variables))
        for index, (term, full) in enumerate(zip(self.formula.terms, coding, strict=True)):
            first = self.variables[term.variables[0]]
            if len(full) == 1 and first.levels is None and first.suffixes == ("",):  # the usual term, quickly
                strands.append(Strand(((term.variables[0], 0),), (), (len(names),), plain=first.expr))
                names.append(first.expr.label)
            else:
                strands += self._lay_out(term.label, dict(zip(term.variables, full, strict=True)), names)
            term_of += [index] * (len(names) - len(term_of))
        _check_width(len(names), self.formula.text)
        for name, value in (("names", _distinct(names)), ("term_of", term_of), ("strands", strands)):
            object.__setattr__(self, name, tuple(value))

    @cached_property
    def predictors(self) -> tuple[Expr, ...]:
        """The expressions that a prediction needs."""
        return tuple(variable.expr for variable in self.variables) + self.formula.offsets

    @cached_property
    def exprs(self) -> tuple[Expr, ...]:
        """The expressions that a fit needs, each once."""
        return tuple(dict.fromkeys(self.predictors + self.outcome.exprs))

    @cached_property
    def layout(self) -> "Layout":
        """How to encode every column."""
        return self._layout(self.strands)

    @property
    def dense_columns(self) -> Integers:
        return self.layout.dense_columns

    def layout_of(self, columns: Integers) -> "Layout":
        """How to encode some columns, and as few others as can be."""
        wanted = set(columns.tolist())
        return self._layout(tuple(s for s in self.strands if not wanted.isdisjoint(s.columns)))

    def columns_of(self, term: int) -> Integers:
        """The columns of `formula.terms[term]`."""
        return np.flatnonzero(np.array(self.term_of) == term)

    def _layout(self, strands: tuple[Strand, ...]) -> Layout:
        def needs(some: Iterable[Strand]) -> tuple[Expr, ...]:
            used = (index for s in some for index in (*s.factors, *(v for v, _ in s.numbers)))
            exprs = (*(self.variables[i].expr for i in used), *self.formula.offsets, *self.outcome.exprs)
            return tuple(dict.fromkeys(exprs))

        dense = [j for strand in strands if not strand.sparse for j in strand.columns if j >= 0]
        return Layout(
            strands,
            self.exprs if strands is self.strands else needs(strands),
            needs(strand for strand in strands if not (strand.plain and strand.plain.name)),
            np.array(dense, np.intp),
            dense == list(range(len(self.names))),
        )

    def _lay_out(self, label: str, full: dict[int, bool], names: list[str]) -> list[Strand]:
        """Add one term's columns to `names`, its first variable changing fastest as in R."""
        variables = {index: self.variables[index] for index in full}
        sizes = {index: len(v.levels or v.suffixes) for index, v in variables.items()}
        skipped = {index: int(v.levels is not None and not full[index]) for index, v in variables.items()}
        _check_width(len(names) + prod(sizes[index] - skipped[index] for index in full), label)
        factors = tuple(index for index, v in variables.items() if v.levels)
        strides = {index: prod(sizes[f] for f in factors[:place]) for place, index in enumerate(factors)}
        made: list[tuple[str, tuple[tuple[int, int], ...], int]] = [("", (), 0)]
        for index, variable in variables.items():
            made = [
                (
                    f"{name}:{variable.expr.label}{suffix}",
                    numbers if variable.levels else (*numbers, (index, k)),
                    cell + k * strides.get(index, 0),
                )
                for k, suffix in list(enumerate(variable.levels or variable.suffixes))[skipped[index] :]
                for name, numbers, cell in made
            ]
        tables: dict[tuple[tuple[int, int], ...], list[int]] = {}
        cells = prod(sizes[index] for index in factors)
        for name, numbers, cell in made:
            if numbers not in tables:
                tables[numbers] = [-1] * cells
            tables[numbers][cell] = len(names)
            names.append(name[1:])
        sparse = len(made) > _MOST_DENSE_DUMMIES * len(tables)
        return [Strand(numbers, factors, tuple(table), sparse) for numbers, table in tables.items()]


def _check_width(columns: int, term: str) -> None:
    if columns > MOST_COLUMNS:
        raise DataError("design.too_many_columns", term=term[:80], count=columns, limit=MOST_COLUMNS)


def _distinct(names: list[str]) -> list[str]:
    """Level 1 of `x` and a column `x1` are both "x1" in R. Here a name must pick out one coefficient."""
    if len(taken := set(names)) == len(names):
        return names
    seen, distinct = set(), []
    for name in names:
        new, repeat = name, 0
        while new in seen or (repeat and new in taken):
            repeat += 1
            new = f"{name}.{repeat}"
        seen.add(new)
        distinct.append(new)
    return distinct
