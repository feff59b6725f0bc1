"""The rows of a table of odds ratios: each term's levels, with their counts, and what needs a footnote."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from math import nan
from typing import Literal, NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.design.formula import Expr
from betahat.design.outcome import Outcome
from betahat.design.schema import Schema, Strand, Variable
from betahat.engine.fit import Fit
from betahat.errors import OptionError, quoted, suggestion
from betahat.inference.changes import binary_numbers, is_grouping


class Line(NamedTuple):
    """One row. A reference level has no column, nor has a curve, whose coefficients are not ratios."""

    levels: tuple[tuple[str, str], ...]  # (variable, level) for each factor
    column: int | None
    n: float = nan
    events: float = nan


@dataclass(frozen=True)
class Section:
    """The rows of one term."""

    names: tuple[str, ...]  # of its variables
    kind: Literal["levels", "number", "curve", "interaction"]
    lines: tuple[Line, ...]
    conditional: bool  # whether it is part of an interaction, and so has its ratios at the others' references
    shared: bool  # whether another variable is made from the same column, as I(x^2) is from x


def find_sections(fit: Fit, units: Floats) -> list[Section]:
    """A section for each term. A 0/1 number has two levels, unless `units` scales it."""
    schema, terms = fit.schema, fit.schema.formula.terms
    binary = binary_numbers(fit.rows)
    counts = fit.rows.uncentred().reduce(_count)
    readers = Counter(name for expr in schema.predictors for name in expr.columns)
    strands: dict[int, list[Strand]] = {}
    for strand in schema.strands:
        strands.setdefault(schema.term_of[max(strand.columns)], []).append(strand)
    sections = []
    for place, term in enumerate(terms):
        variables = [schema.variables[index] for index in term.variables]
        kind, lines = _lines(schema, variables, strands[place], counts, binary, units)
        sections.append(
            Section(
                tuple(_name(variable, readers) for variable in variables),
                kind,
                tuple(line._replace(levels=_named(line, variables, readers)) for line in lines),
                any({*term.variables} < {*other.variables} for other in terms),
                any(readers[name] > 1 for variable in variables for name in variable.expr.columns),
            )
        )
    return sections


def check_labels(labels: Mapping[str, str], sections: list[Section], outcome: Outcome) -> None:
    """Refuse a label for something that the table does not show."""
    if not isinstance(labels, Mapping) or not all(isinstance(text, str) for text in labels.values()):
        raise OptionError("effects.bad_labels")
    names = list(dict.fromkeys((outcome.label, *(name for section in sections for name in section.names))))
    levels = [f"{name}={level}" for s in sections for line in s.lines for name, level in line.levels]
    if outcome.classes:
        levels += [f"{outcome.label}={level}" for level in (outcome.classes.event, outcome.classes.other)]
    for key in labels:
        if key not in names and key not in levels:
            hint = suggestion(str(key), [*names, *levels])
            raise OptionError("effects.unknown_label", name=key, hint=hint, names=quoted(names))


def _count(block: Block) -> Floats:
    """(2, design columns): the rows and the events under each dummy."""
    weights = np.ones(block.size) if block.weights is None else block.weights
    return block.transpose_dot(np.array([weights, weights * block.y]))


def _lines(
    schema: Schema,
    variables: list[Variable],
    strands: list[Strand],
    counts: Floats,
    binary: set[Expr],
    units: Floats,
) -> tuple[Literal["levels", "number", "curve", "interaction"], list[Line]]:
    strand, first = strands[0], variables[0]
    if any(len(variable.suffixes) > 1 for variable in variables):
        return "curve", [Line((), None)]
    if len(variables) > 1:
        return "interaction", _cells(schema, strand, counts)
    column = strand.columns[0]
    if first.levels:
        reference, others = first.levels[0], _cells(schema, strand, counts)
    elif first.expr in binary and units[column] == 1:
        reference, others = "0", [Line(((first.expr.label, "1"),), column, *counts[:, column])]
    else:
        return "number", [Line((), column, *counts[:, 0])]
    rest = counts[:, 0] - np.sum([(line.n, line.events) for line in others], axis=0)
    return "levels", [Line(((first.expr.label, reference),), None, *rest), *others]


def _cells(schema: Schema, strand: Strand, counts: Floats) -> list[Line]:
    factors = [schema.variables[index] for index in strand.factors]
    shape, lines = [len(factor.levels or ()) for factor in factors], []
    for cell, column in enumerate(strand.columns):
        if column >= 0:
            codes = np.unravel_index(cell, shape, order="F")
            levels = tuple((f.expr.label, (f.levels or ())[k]) for f, k in zip(factors, codes, strict=True))
            lines.append(Line(levels, column, *(() if strand.numbers else counts[:, column])))
    return lines


def _name(variable: Variable, readers: Counter[str]) -> str:
    """A column's own name, also where the formula only makes a factor of it."""
    expr = variable.expr
    alone = len(expr.columns) == 1 and readers[expr.columns[0]] == 1
    return expr.columns[0] if expr.name or (alone and variable.levels and is_grouping(expr)) else expr.label


def _named(line: Line, variables: list[Variable], readers: Counter[str]) -> tuple[tuple[str, str], ...]:
    names = {variable.expr.label: _name(variable, readers) for variable in variables}
    return tuple((names[label], level) for label, level in line.levels)
