"""Which changes marginal effects describe: a slope, or a move from a reference to each other value."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.formula import Expr, column
from betahat.design.formula.tree import columns_of
from betahat.design.formula.values import Operand
from betahat.design.schema import MOST_COLUMNS, Schema, Variable
from betahat.design.values import read_values
from betahat.errors import ModelError
from betahat.inference.counterfactual import Reach, source_rows
from betahat.inference.derivatives import Differentiator
from betahat.sources.rows import Column, Factor, Order, sort_labels

_RELABELLING = ("factor", "as.factor", "relevel")
_BINARY = {"0": np.zeros(1), "1": np.ones(1)}


@dataclass(frozen=True)
class Change:
    term: str
    reach: Reach
    values: dict[str, Column]  # each of one row, by label, the reference first; none for a slope

    @property
    def contrasts(self) -> list[str]:
        """The names of its effects, as R's marginaleffects writes them."""
        labels = list(self.values)
        return [f"{label} - {labels[0]}" for label in labels[1:]] if labels else ["dY/dX"]


def find_changes(design: Design) -> list[Change]:
    """One for each column of the data, and for each variable that moves only in steps, such as `I(x > 3)`."""
    schema, head = design.schema, design.head()
    names = columns_of([variable.expr for variable in schema.variables])
    binary = binary_numbers(design, [column(name) for name in names if schema.kinds[name] == "number"])
    changes = (change for name in names for change in _of_column(design, head, column(name), binary))
    return list({change.reach.target: change for change in changes}.values())


def binary_numbers(design: Design, further: Iterable[Expr] = ()) -> set[Expr]:
    """Those of the model's numbers, and of any `further` ones, that are 0 or 1 in every row."""
    numbers = [v.expr for v in design.schema.variables if not v.levels and len(v.suffixes) == 1]
    learned = design.schema.learned

    def survivors(block: Block, exprs: tuple[Expr, ...]) -> set[Expr]:
        parts = read_values(exprs, source_rows(block, exprs), learned).parts
        return {expr for expr, part in parts.items() if np.all((part == 0) | (part == 1))}

    left = tuple(survivors(design.head(), (*further, *numbers)))
    return design.reduce(lambda block: survivors(block, left), set.intersection) if left else set()


def _of_column(design: Design, head: Block, source: Expr, binary: set[Expr]) -> Iterator[Change]:
    schema, name = design.schema, source.word
    reach = Reach.of(schema, source)
    readers = [variable for variable in schema.variables if variable.expr in reach.moving]
    factors = [v for v in readers if v.levels and v.expr.columns == (name,)]
    if len(reach.moving) == 1 and factors and is_grouping(factors[0].expr):
        yield _of_variable(schema, factors[0], name, binary)
    elif schema.kinds[name] in ("text", "logical") or any(_relabels(v.expr, source) for v in factors):
        yield Change(name, reach, _distinct_values(design, source, factors))
    elif source in binary:
        yield Change(name, reach, {**_BINARY})
    else:
        derivative = Differentiator(source, source_rows(head, reach.moving), schema.learned)
        with np.errstate(all="ignore"):
            steps = [variable for variable in readers if derivative.of(variable.expr) is None]
        if len(steps) < len(readers):
            yield Change(name, reach, {})
        yield from (_of_variable(schema, variable, variable.expr.label, binary) for variable in steps)


def _of_variable(schema: Schema, variable: Variable, term: str, binary: set[Expr]) -> Change:
    if len(variable.suffixes) > 1:
        raise ModelError("effects.stepped_polynomial", term=variable.expr.label)
    levels = {level: Factor(np.zeros(1, np.intp), (level,)) for level in variable.levels or ()}
    return Change(term, Reach.of(schema, variable.expr), {**(_BINARY if variable.expr in binary else levels)})


def is_grouping(expr: Expr) -> bool:
    """Whether `expr` is a column, or only makes levels or bands of one, so that it can go by its name."""
    return is_grouping(expr.operands[0]) if expr.calls(*_RELABELLING, "cut") else bool(expr.name)


def _relabels(expr: Expr, source: Expr) -> bool:
    """Whether `expr` makes a level of each value of `source`."""
    while expr.calls(*_RELABELLING):
        expr = expr.operands[0]
    return expr == source


def _distinct_values(design: Design, source: Expr, factors: list[Variable]) -> dict[str, Column]:
    name = source.word

    def task(block: Block) -> dict[str, Column]:
        values = block.column(name)
        factor = Operand(source, values).factor()
        codes, first = np.unique(factor.codes, return_index=True)
        return {
            factor.labels[c]: values[np.array([at])] for c, at in zip(codes, first, strict=True) if c >= 0
        }

    def merge(left: dict[str, Column], right: dict[str, Column]) -> dict[str, Column]:
        if len(left := left | right) > MOST_COLUMNS:
            raise ModelError("effects.too_many_values", name=name, most=MOST_COLUMNS)
        return left

    found = design.reduce(task, merge)
    sample = next(iter(found.values()))
    order: Order = sample.order if isinstance(sample, Factor) else "number"
    declared = sample.labels if isinstance(sample, Factor) and order != "text" else ()
    levels = next((v.levels for v in factors if _relabels(v.expr, source)), None) or declared
    labels = (*levels, *sort_labels(found, order))
    return {label: found[label] for label in labels if label in found}
