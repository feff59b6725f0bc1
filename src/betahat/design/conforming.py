"""New data read as the training data was, even if a number is typed as text or a level as a number."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np

from betahat.arrays import Floats
from betahat.design.event import class_key
from betahat.design.formula import Expr
from betahat.design.schema import Kind, Schema
from betahat.design.values import Values, read_values, unreadable_cells
from betahat.sources.columns import label_of
from betahat.sources.rows import CLOCKS, Column, Factor, Rows, clock_of

_TRUTH = {"true": 1, "verdadero": 1, "t": 1, "1": 1, "false": 0, "falso": 0, "f": 0, "0": 0}
_INVALID = -2
_DAY = 86_400


def kind_of(column: Column) -> Kind:
    if isinstance(column, Factor):
        return "logical" if column.order == "logical" else "text"
    return clock_of(column) or "number"


def read_new(schema: Schema, exprs: Sequence[Expr], rows: Rows) -> Values:
    """Evaluate `exprs` on rows other than the training ones."""
    rows = conform(rows, schema.kinds)
    values = read_values(exprs, rows, schema.learned)
    values.unreadable = unreadable_cells(exprs, rows)
    return values


def conform(rows: Rows, kinds: Mapping[str, Kind]) -> Rows:
    """`rows` with each column of the kind given. A cell that cannot be converted becomes invalid."""
    changed = {
        name: _clocked(_convert(column, kinds[name]), kinds[name])
        for name, column in rows.columns.items()
        if name in kinds and kind_of(column) != kinds[name]
    }
    return Rows({**rows.columns, **changed}, rows.size, rows.offset) if changed else rows


def _clocked(column: Column, kind: Kind) -> Column:
    return np.asarray(column, np.float64).view(CLOCKS[kind]) if kind in CLOCKS else column


def _convert(column: Column, kind: Kind) -> Column:
    if not isinstance(column, Factor) and kind not in ("text", "logical"):
        if clock_of(column) is None:
            return column
        if kind == "number":
            return np.where(np.isnan(column), np.nan, np.inf)
        return column / _DAY if kind == "dates" else column * _DAY
    if not isinstance(column, Factor):
        distinct, codes = np.unique(column, return_inverse=True)
        known = distinct[distinct == distinct]
        column = Factor(np.where(codes < len(known), codes, -1), tuple(map(label_of, known.tolist())))
    if kind == "text":
        return Factor(column.codes, column.labels)
    if kind == "number":
        return _numbers(column.labels, column.order == "logical")[column.codes]
    if kind != "logical":
        return np.array([*map(_seconds, column.labels), np.nan])[column.codes] / (
            _DAY if kind == "dates" else 1
        )
    truth = [_TRUTH.get(class_key(label), _INVALID) for label in column.labels]
    return Factor(np.array([*truth, -1], np.int8)[column.codes], ("FALSE", "TRUE"), "logical")


@lru_cache(maxsize=16)
def _numbers(labels: tuple[str, ...], logical: bool) -> Floats:
    return np.array([0.0, 1.0, np.nan] if logical else [*map(_number, labels), np.nan])


def _seconds(label: str) -> float:
    try:
        moment = datetime.fromisoformat(label.strip())
    except ValueError:
        return np.inf
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _number(label: str) -> float:
    try:
        return float(label)
    except ValueError:
        return np.inf
