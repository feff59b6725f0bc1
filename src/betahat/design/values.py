"""A run of rows evaluated through a formula, and screened for missing and impossible values."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, reduce
from math import isfinite
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats, Integers, Mask
from betahat.design.formula import Expr, Learned, Matrix, Value, evaluate
from betahat.errors import DataError
from betahat.sources.rows import Factor, Rows

MOST_BLOCK_ROWS = 1 << 17
_SIGNATURE_TOLERANCE = 1e-12  # far above the rounding of a sum, far below any edit that matters


@dataclass(frozen=True)
class Tally:
    """What a pass saw of the rows. Two passes over the same data agree on it."""

    rows: int
    complete: int
    missing: Counter[str]  # by column
    signature: Floats  # (expressions,): sums of the values, each row with a multiplier of its own
    magnitude: Floats  # the scale of the signature's rounding errors

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.rows + other.rows,
            self.complete + other.complete,
            self.missing + other.missing,
            self.signature + other.signature,
            self.magnitude + other.magnitude,
        )

    @property
    def is_signed(self) -> bool:
        """Whether it has a signature. Rows that are a private copy need none."""
        return bool(self.magnitude.any())

    def differences(self, other: "Tally") -> Mask:
        """Which expressions' values were not the same in the two passes."""
        moved = np.abs(self.signature - other.signature) > _SIGNATURE_TOLERANCE * self.magnitude
        return moved | ((self.rows, self.complete) != (other.rows, other.complete))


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
    sums: list[float] = field(default_factory=list)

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
        return Values(self.rows, parts, index if self.kept is None else self.kept[index], self.sums)

    def screen(self, sign: bool = False) -> list[Flaws]:
        """Find the unusable values. With `sign`, the same sweep leaves the rows' signature in `sums`."""
        probe = _probe()[self.rows.offset % MOST_BLOCK_ROWS :][: self.size] if sign else None
        flaws, self.sums = [], []
        for expr, part in self.parts.items():
            if isinstance(part, Factor):
                if part.codes.min(initial=0) < 0:
                    flaws.append(Flaws(expr, part.codes == -1, part.codes < -1))
                self.sums.append(
                    0.0 if probe is None else np.dot(_hashes(part.labels).take(part.codes), probe)
                )
                continue
            numbers = part.values.sum(axis=0) if isinstance(part, Matrix) else part
            # A dot product is the quickest way to look at every value: any NaN or infinity spoils it.
            total = float(np.vdot(numbers, numbers if probe is None else probe))
            if not isfinite(total):
                bad = ~np.isfinite(numbers)
                cells = np.atleast_2d(part.values if isinstance(part, Matrix) else part)
                invalid = any_of(np.isinf(cells))
                flaws.append(Flaws(expr, bad & ~invalid, invalid))
                total = 0.0 if probe is None else float(np.vdot(np.where(bad, 0.0, numbers), probe))
            self.sums.append(0.0 if probe is None else total)
        return flaws

    def complete(self, sign: bool = False, exprs: Sequence[Expr] | None = None) -> tuple["Values", Tally]:
        """The rows with nothing missing, and their tally. An impossible value among them is an error.

        If only `exprs` are wanted afterwards, the others need not be copied.
        """
        flaws, values, missing = self.screen(sign), self, Counter[str]()
        if flaws:
            keep = ~any_of(flaw.missing for flaw in flaws)
            for flaw in flaws:
                if (invalid := flaw.invalid & keep).any():
                    raise invalid_error(flaw.expr, self.row_number(int(invalid.argmax())))
                missing |= Counter({source_name(flaw.expr): int(np.count_nonzero(flaw.missing))})
            values = self.where(keep, exprs)
        signature = np.array(self.sums)
        return values, Tally(self.size, values.size, missing, signature, np.abs(signature))


def read_values(exprs: Sequence[Expr], rows: Rows, learned: Learned) -> Values:
    """Evaluate `exprs` on a run of rows."""
    parts = {}
    for expr in exprs:
        part = rows.columns[expr.word] if expr.kind == "column" else evaluate(expr, rows, learned)
        parts[expr] = np.ascontiguousarray(part, np.float64) if isinstance(part, np.ndarray) else part
    return Values(rows, parts)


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


def _take(part: Value, index: Integers) -> Value:
    return Matrix(part.values[:, index], part.suffixes) if isinstance(part, Matrix) else part[index]


@cache
def _probe() -> Floats:
    """Multipliers that differ from row to row, so that a signature notices rows that change places."""
    return np.tile(0.5 + np.arange(MOST_BLOCK_ROWS) * 0.6180339887498949 % 1, 2)


@lru_cache(maxsize=64)
def _hashes(labels: tuple[str, ...]) -> Floats:
    """A number for each label, whatever its code in this run, and then for the two negative codes."""
    return np.array([*(zlib.crc32(label.encode(errors="replace")) for label in labels), 0, 0], float)
