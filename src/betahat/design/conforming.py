"""New data read as the training data was, even if a number is typed as text or a level as a number."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from betahat.arrays import Floats
from betahat.design.event import class_key
from betahat.design.schema import Kind
from betahat.sources.rows import Column, Factor, Rows, number_label

_TRUTH = {"true": 1, "verdadero": 1, "t": 1, "1": 1, "false": 0, "falso": 0, "f": 0, "0": 0}
_INVALID = -2


def kind_of(column: Column) -> Kind:
    if isinstance(column, Factor):
        return "logical" if column.order == "logical" else "text"
    return "number"


def conform(rows: Rows, kinds: Mapping[str, Kind]) -> Rows:
    """`rows` with each column of the kind given. A cell that cannot be converted becomes invalid."""
    changed = {
        name: _convert(column, kinds[name])
        for name, column in rows.columns.items()
        if name in kinds and kind_of(column) != kinds[name]
    }
    return Rows({**rows.columns, **changed}, rows.size, rows.offset) if changed else rows


def _convert(column: Column, kind: Kind) -> Column:
    if not isinstance(column, Factor):
        distinct, codes = np.unique(column, return_inverse=True)
        known = distinct[distinct == distinct]
        column = Factor(np.where(codes < len(known), codes, -1), tuple(map(number_label, known.tolist())))
    if kind == "text":
        return Factor(column.codes, column.labels)
    if kind == "number":
        return _numbers(column.labels, column.order == "logical")[column.codes]
    truth = [_TRUTH.get(class_key(label), _INVALID) for label in column.labels]
    return Factor(np.array([*truth, -1], np.int8)[column.codes], ("FALSE", "TRUE"), "logical")


@lru_cache(maxsize=16)
def _numbers(labels: tuple[str, ...], logical: bool) -> Floats:
    return np.array([0.0, 1.0, np.nan] if logical else [*map(_number, labels), np.nan])


def _number(label: str) -> float:
    try:
        return float(label)
    except ValueError:
        return np.inf
