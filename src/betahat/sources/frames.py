"""Tables that are already in memory: polars and pandas frames, dicts of columns, arrays."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from operator import or_
from typing import Any

import numpy as np
import polars as pl

from betahat.errors import DataError, ModelError, Notice, quoted
from betahat.sources.columns import Deferred, check_aligned, to_column, to_series, to_sliceable
from betahat.sources.memory import MemorySource
from betahat.sources.rows import Column, Factor
from betahat.sources.threads import map_reduce

# A table of up to this many cells is copied. A larger one is shared, and audited by later passes.
_COPIED_CELLS = 250_000
_HELD_CELLS = 3_000_000  # of numbers that need converting; the rest are converted again in each pass


class FrameTable:
    """A polars or pandas frame, or a mapping of names to columns. Columns are converted on first use."""

    notices: Sequence[Notice] = ()

    def __init__(self, data: Any, threads: int = 1) -> None:
        self._threads = threads
        self._converted: dict[str, Column | Deferred] = {}
        self._copied: set[str] = set()
        self._held: list[str] = []
        keys = list(data) if isinstance(data, Mapping) else list(data.columns)
        self.names = tuple(map(str, keys))
        self._keys = dict(zip(self.names, keys, strict=True))
        if len(self._keys) < len(keys):
            repeated = [name for name, count in Counter(self.names).items() if count > 1]
            raise DataError("sources.repeated_names", names=quoted(repeated))
        self._data: Any
        if isinstance(data, Mapping):
            self._data, self._size = _even_columns(data)
        else:
            self._size = len(data)
            # Shallow copies: they keep today's columns if the user assigns to the frame.
            self._data = data.clone() if isinstance(data, pl.DataFrame) else data.copy(deep=self._small(keys))

    def source(
        self, columns: Sequence[str], as_text: Collection[str] = (), or_text: Collection[str] = ()
    ) -> MemorySource:
        small = self._small(columns)
        new = {name: self._data[self._keys[name]] for name in columns if name not in self._converted}
        if small:
            self._copied.update(new)
        self._converted |= self._convert(new, small)
        converted = {name: self._converted[name] for name in columns}
        return MemorySource(converted, self._size, self._threads, self._copied.issuperset(columns))

    def frames(self) -> Iterator[pl.DataFrame]:
        # polars shares the memory of the NumPy arrays that it was given, which their owner can still change.
        for name in self._copied:
            if isinstance(column := self._converted[name], np.ndarray):
                now = to_column(self._data[self._keys[name]], name)
                if isinstance(now, Factor) or not np.array_equal(column, now, equal_nan=True):
                    raise ModelError("sources.changed", names=quoted([name]))
        if isinstance(self._data, pl.DataFrame):
            yield self._data
        else:
            yield pl.DataFrame([to_series(self._data[key], name) for name, key in self._keys.items()])

    def check_beside(self, name: str, values: Any) -> None:
        """Refuse a pandas series, given apart from the table, that has its rows in another order."""
        own = self._data if isinstance(self._data, Mapping) else {"data": self._data}
        check_aligned({**own, name: values})

    def _convert(self, columns: Mapping[str, Any], copy: bool) -> dict[str, Column | Deferred]:
        if copy:
            return {name: private_copy(to_column(values, name)) for name, values in columns.items()}
        # Encoding text, or filling gaps, takes as long as a pass, so such columns are done side by side.
        found = {name: to_sliceable(values, name) for name, values in columns.items() if _is_numeric(values)}
        room = _HELD_CELLS // self._size - len(self._held)
        held = [name for name, column in found.items() if isinstance(column, Deferred)][: max(room, 0)]
        self._held += held
        if slow := [*(name for name in columns if name not in found), *held]:

            def convert(name: str) -> dict[str, Column | Deferred]:
                return {name: (to_column if name in found else to_sliceable)(columns[name], name)}

            found |= map_reduce(convert, or_, slow, self._threads)
        return found

    def _small(self, columns: Sequence[Any]) -> bool:
        return self._size * len(columns) <= _COPIED_CELLS


def arrow_frame(table: Any) -> pl.DataFrame:
    """An Arrow table, with the levels of its ordered dictionaries, which polars would forget."""
    frame = pl.DataFrame(table)
    for name in getattr(table, "column_names", ()):
        column = table[name]
        if getattr(column.type, "ordered", False) and frame[name].dtype == pl.Categorical:
            chunks = getattr(column, "chunks", [column])
            levels = dict.fromkeys(level for chunk in chunks for level in chunk.dictionary.to_pylist())
            frame = frame.with_columns(frame[name].cast(pl.String).cast(pl.Enum(list(levels))))
    return frame


def private_copy(column: Column) -> Column:
    """A column that shares no memory with the user's."""
    return (
        Factor(column.codes.copy(), column.labels, column.order)
        if isinstance(column, Factor)
        else column.copy()
    )


def _even_columns(data: Mapping[Any, Any]) -> tuple[dict[Any, Any], int]:
    """The columns of a dict, with single values repeated to the length of the others."""
    if all(isinstance(values, Mapping) for values in data.values()):  # as pandas' `to_dict` gives
        rows = dict.fromkeys(row for values in data.values() for row in values)
        data = {key: [values.get(row) for row in rows] for key, values in data.items()}
    check_aligned(data)
    lengths = {key: len(values) for key, values in data.items() if _is_column(values)}
    if len(set(lengths.values())) > 1:
        raise DataError("sources.uneven", lengths=[f"{key}: {length}" for key, length in lengths.items()])
    size = next(iter(lengths.values()), 1 if data else 0)
    columns = {key: values if key in lengths else [values] * size for key, values in data.items()}
    return {
        key: list(values) if isinstance(values, list) else values for key, values in columns.items()
    }, size


def _is_numeric(values: Any) -> bool:
    dtype = getattr(values, "dtype", None)
    return dtype.is_numeric() if isinstance(dtype, pl.DataType) else getattr(dtype, "kind", "O") in "fiub"


def _is_column(values: Any) -> bool:
    return hasattr(values, "__len__") and not isinstance(values, str) and getattr(values, "ndim", 1) > 0
