"""A run of rows evaluated through a formula, and screened for missing and impossible values."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from math import isfinite
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats, Integers, Mask
from betahat.design.formula import Expr, Learned, Matrix, Value, column, evaluate
from betahat.errors import DataError
from betahat.sources.rows import Factor, Rows


class Tally(NamedTuple):
    """What a pass saw of the rows. It merges by `add`."""

    rows: int
    complete: int
    missing: Counter[str]  # by column


class Flaws(NamedTuple):
    """The rows in which one expression has no usable value."""

    expr: Expr
    missing: Mask
    invalid: Mask  # infinite, or outside a function's domain


@dataclass(slots=True)
class Values:
    """The values of some expressions on the rows `kept` of a run."""

    rows: Rows
    parts: dict[Expr, Value]  # numbers are float64
    kept: Integers | None = None  # None for all

    unreadable: Sequence[Flaws] = ()  # cells of new data that a formula must not give a value to

    @property
    def size(self) -> int:
        return self.rows.size if self.kept is None else len(self.kept)

    def row_number(self, index: int) -> int:
        """The place in the input, counting from 1, of one of these rows."""
        return self.rows.offset + int(index if self.kept is None else self.kept[index]) + 1

    def where(self, keep: Mask, exprs: Sequence[Expr] | None = None) -> "Values":
        """Only the rows marked in `keep`, of `exprs` or of all."""
        index = np.flatnonzero(keep)
        parts = {expr: _take(self.parts[expr], index) for expr in (self.parts if exprs is None else exprs)}
        return Values(self.rows, parts, index if self.kept is None else self.kept[index])

    def screen(self) -> list[Flaws]:
        """Find the unusable values."""
        flaws = list(self.unreadable)
        for expr, part in self.parts.items():
            if isinstance(part, Factor):
                if part.codes.min(initial=0) < 0:
                    flaws.append(Flaws(expr, part.codes == -1, part.codes < -1))
            elif isinstance(part, Matrix):
                if not _is_finite(part.values):
                    invalid = any_of(np.isinf(part.values))
                    flaws.append(Flaws(expr, any_of(np.isnan(part.values)) & ~invalid, invalid))
            elif not _is_finite(part):
                flaws.append(Flaws(expr, np.isnan(part), np.isinf(part)))
        return flaws

    def complete(self, exprs: Sequence[Expr] | None = None) -> tuple["Values", Tally]:
        """The rows with nothing missing, and their tally. An impossible value among them is an error.

        If only `exprs` are wanted afterwards, the others need not be copied.
        """
        if not (flaws := self.screen()):
            return self, Tally(self.size, self.size, Counter())
        keep, missing = ~any_of(flaw.missing for flaw in flaws), dict[str, int]()
        for expr, gaps, invalid in flaws:
            if invalid.any() and (unexcused := invalid & keep).any():
                raise invalid_error(expr, self.row_number(int(unexcused.argmax())))
            name = source_name(expr)
            missing[name] = max(missing.get(name, 0), int(np.count_nonzero(gaps)))
        kept = self.where(keep, exprs)
        return kept, Tally(self.size, kept.size, +Counter(missing))


def read_values(exprs: Sequence[Expr], rows: Rows, learned: Learned) -> Values:
    """Evaluate `exprs` on a run of rows."""
    parts = {}
    for expr in exprs:
        part = rows.columns[expr.word] if expr.kind == "column" else evaluate(expr, rows, learned)
        parts[expr] = np.asarray(part, np.float64) if isinstance(part, np.ndarray) else part
    return Values(rows, parts)


def unreadable_cells(exprs: Sequence[Expr], rows: Rows) -> list[Flaws]:
    """The invalid cells that `exprs` read. `I(x > 3)` would otherwise take one for a large number."""
    flaws = []
    for name in dict.fromkeys(name for expr in exprs if not expr.name for name in expr.columns):
        cells = rows.columns[name]
        if (invalid := cells.codes < -1 if isinstance(cells, Factor) else np.isinf(cells)).any():
            flaws.append(Flaws(column(name), np.zeros_like(invalid), invalid))
    return flaws


def any_of(masks: Iterable[Mask]) -> Mask:
    """The rows marked in any of one or more masks."""
    return reduce(np.logical_or, masks)


def source_name(expr: Expr) -> str:
    """What to call an expression when its value is missing: its column, if it has only one."""
    return expr.columns[0] if len(expr.columns) == 1 else expr.label


def invalid_error(expr: Expr, row: int) -> DataError:
    """The refusal of an infinite or undefined value."""
    key = "design.infinite" if expr.name else "design.undefined"
    return DataError(key, term=expr.name or expr.label, row=str(row))


def _is_finite(numbers: Floats) -> bool:
    """A dot product is the quickest way to look at every value: any NaN or infinity spoils it."""
    return isfinite(np.vdot(numbers, numbers))


def _take(part: Value, index: Integers) -> Value:
    if isinstance(part, Matrix):
        return Matrix(part.values[:, index], part.suffixes)
    return part[index] if isinstance(part, Factor) else part.take(index, mode="clip")  # the quickest mode
