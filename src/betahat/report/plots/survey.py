"""The user's own columns behind a model's terms: their ranges, levels and typical values, in one pass."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from betahat.arrays import Floats, Integers
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.formula.tree import columns_of
from betahat.design.formula.values import Operand
from betahat.design.learning import check_rows
from betahat.design.outcome import count_labels
from betahat.design.schema import Schema
from betahat.language import Language
from betahat.report.plots.sampling import MOST_POINTS, sampled
from betahat.sources.columns import label_of
from betahat.sources.rows import Column, Factor, clock_of, sort_labels

_MOST_CELLS = 5_000_000


@dataclass(frozen=True)
class Variate:
    """A column of the data. It has `levels` if the model sees it as a factor, or if it has two values."""

    name: str
    sample: NDArray[Any]  # numbers, or labels
    low: float
    high: float
    levels: dict[Any, int]  # rows at each label or number, in the levels' order
    dtype: np.dtype[Any] | None = None  # of levels that are numbers
    labels: dict[Any, str] = field(default_factory=dict)  # the model's, for the levels of its factors

    def label(self, level: Any, words: Language) -> str:
        """A level as it is shown."""
        if isinstance(level, str):
            return level
        return (self.labels.get(level) or label_of(level)).replace(".", words.decimal)

    def column(self, values: Sequence[Any]) -> Column:
        """New rows. Levels keep their dtype: as doubles, long identifiers and float32 would be others."""
        if not isinstance(values[0], str):
            return np.array(values, self.dtype if self.labels.keys() >= set(values) else float)
        labels, codes = np.unique(np.array(values, object), return_inverse=True)
        return Factor(codes, tuple(labels))

    @property
    def typical(self) -> Any:
        """The commonest level, or the median."""
        if self.levels:
            return max(self.levels, key=self.levels.__getitem__)
        known = self.sample[np.isfinite(self.sample)]
        return float(np.median(known)) if len(known) else self.low

    def commonest(self, most: int) -> list[Any]:
        """Up to `most` levels, in their order."""
        kept = dict(Counter(self.levels).most_common(most))
        return [level for level in self.levels if level in kept]


@dataclass(frozen=True)
class Survey:
    """Some columns and the outcome, with their values in all the rows or in a sample."""

    design: Design
    variates: dict[str, Variate]
    outcome: Variate
    weights: Floats
    rows: int

    @property
    def is_whole(self) -> bool:
        return len(self.weights) == self.rows


class _Seen(NamedTuple):
    samples: list[NDArray[Any]]
    low: float
    high: float
    counts: Counter[Any] | None  # None once there are too many values for levels

    def __add__(self, other: Any) -> "_Seen":
        counts = None if self.counts is None or other.counts is None else self.counts + other.counts
        low, high = min(self.low, other.low), max(self.high, other.high)
        return _Seen(self.samples + other.samples, low, high, counts)


def predictor_columns(schema: Schema, offsets: bool = False) -> tuple[str, ...]:
    """The data's columns that the terms read, and with `offsets` those that any prediction needs."""
    return columns_of(schema.predictors if offsets else [variable.expr for variable in schema.variables])


def survey(design: Design, names: Sequence[str], rows: int) -> Survey:
    """Look at the columns `names` of a design that has about `rows` rows."""
    share, most = min(MOST_POINTS, _MOST_CELLS // len(names)) / max(rows, 1), dict.fromkeys(names, 2)
    for variable in design.schema.variables:
        for name in most.keys() & variable.expr.columns:
            most[name] = max(most[name], len(variable.levels or ()))

    def task(block: Block) -> tuple[list[_Seen], int]:
        chosen = np.flatnonzero(sampled(block.positions, share))
        weights = np.ones(block.size) if block.weights is None else block.weights
        seen = [_see(block.column(name), chosen, limit) for name, limit in most.items()]
        return [*seen, _see(block.y, chosen, 0), _see(weights, chosen, 0)], block.size

    def merge(left: tuple[list[_Seen], int], right: tuple[list[_Seen], int]) -> tuple[list[_Seen], int]:
        return [a + b for a, b in zip(left[0], right[0], strict=True)], left[1] + right[1]

    (*seen, outcome, weights), used = design.reduce(task, merge)
    check_rows(design.tally, used)
    variates = {
        name: _variate(design.schema, name, one, most[name]) for name, one in zip(most, seen, strict=True)
    }
    response = Variate("", np.concatenate(outcome.samples, dtype=float), outcome.low, outcome.high, {})
    return Survey(design, variates, response, np.concatenate(weights.samples, dtype=float), used)


def places(column: Column, levels: Sequence[Any]) -> Integers:
    """Each row's place among `levels`, or −1."""
    known = {level: place for place, level in enumerate(levels)}
    if isinstance(column, Factor):
        return np.array([*(known.get(label, -1) for label in column.labels), -1]).take(column.codes)
    found = np.full(len(column), -1)
    for level, place in known.items():
        found[column == level] = place
    return found


def _see(column: Column, chosen: Integers, most: int) -> _Seen:
    if isinstance(column, Factor):
        labels = np.array([*column.labels, None], object).take(column.codes[chosen])
        known = column if column.codes.min(initial=0) >= 0 else column[column.codes >= 0]
        return _Seen([labels], 0, 0, count_labels(known))
    counts = None
    if most and len(np.unique(column[:256])) <= most + 1:
        values, sizes = np.unique(column[column == column], return_counts=True)
        counts = (
            Counter(dict(zip(values.tolist(), sizes.tolist(), strict=True))) if len(values) <= most else None
        )
    finite = column if np.isfinite(column.sum(dtype=float)) else column[np.isfinite(column)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (np.inf, -np.inf)
    return _Seen([column[chosen]], low, high, counts)


def _variate(schema: Schema, name: str, seen: _Seen, most: int) -> Variate:
    counts, sample = seen.counts or Counter(), np.concatenate(seen.samples)
    if sample.dtype == object:
        order = sort_labels(counts, "text")
    else:
        order = sorted(counts) if len(counts) <= most else []
        sample = sample if order else sample.astype(float)
    dtype = seen.samples[0].dtype if clock_of(seen.samples[0]) else np.dtype(sample.dtype.str)
    labels: dict[Any, Any] = {}
    for variable in schema.variables:
        if variable.expr.columns == (name,) and variable.levels and order:
            named = (
                order if sample.dtype == object else Operand(variable.expr, np.array(order, dtype)).labels()
            )
            labels = dict(zip(order, named, strict=True))
            rank = {level: place for place, level in enumerate(variable.levels)}
            ranks = {level: rank.get(label, len(rank)) for level, label in labels.items()}
            order.sort(key=ranks.__getitem__)
    return Variate(
        name, sample, seen.low, seen.high, {level: counts[level] for level in order}, dtype, labels
    )
