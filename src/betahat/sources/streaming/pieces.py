"""Pieces of one table that were read apart, and the one kind that each column has across them."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from betahat.errors import DataError
from betahat.language import Message
from betahat.sources.columns import Deferred, to_sliceable
from betahat.sources.frames import private_copy
from betahat.sources.memory import MemorySource
from betahat.sources.rows import CLOCKS, LOGICAL_LABELS, Column, Factor, Order, Rows

# A factor's kind is its order. Dates and times are numbers in different units, so they do not mix.
Kind: TypeAlias = Order | Literal["numbers", "singles", "dates", "times", "durations"]
Kinds: TypeAlias = Mapping[str, Kind]

_TEMPORAL: dict[object, Kind] = {pl.Date: "dates", pl.Datetime: "times", pl.Duration: "durations"}
_WIDER: dict[Kind, Kind] = {"singles": "numbers", "declared": "text", "number": "text"}
_LABEL_BYTES = 80  # a short Python string and its place in a tuple
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Piece:
    """Consecutive rows. A column with nothing but missing values has no entry in `kinds`."""

    columns: Mapping[str, Column | Deferred]
    size: int
    kinds: Kinds

    @classmethod
    def of(cls, columns: Mapping[str, Column | Deferred], size: int) -> "Piece":
        kinds = {name: kind for name, column in columns.items() if (kind := _kind(column))}
        return cls(columns, size, kinds)

    @classmethod
    def of_frame(cls, frame: pl.DataFrame) -> "Piece":
        # Unnamed, since polars takes a name such as "^a$" for a pattern.
        return cls.of(
            {series.name: to_sliceable(series.alias(""), series.name) for series in frame}, frame.height
        )

    @classmethod
    def beside(cls, pieces: Sequence["Piece"]) -> "Piece":
        """One piece with the columns of several that hold the same rows."""
        columns = {name: column for piece in pieces for name, column in piece.columns.items()}
        return cls(
            columns, pieces[0].size, {name: kind for one in pieces for name, kind in one.kinds.items()}
        )

    def column(self, name: str) -> "Piece":
        kinds = {name: self.kinds[name]} if name in self.kinds else {}
        return Piece({name: self.columns[name]}, self.size, kinds)

    @property
    def nbytes(self) -> int:
        total = 0
        for column in self.columns.values():
            if isinstance(column, Factor):
                total += column.codes.nbytes + _LABEL_BYTES * len(column.labels)
            else:
                total += 8 * self.size if isinstance(column, Deferred) else column.nbytes
        return total

    def private(self) -> "Piece":
        """The piece in arrays of its own."""
        columns = {name: private_copy(column[:]) for name, column in self.columns.items()}
        return Piece(columns, self.size, self.kinds)

    def source(self, kinds: Kinds, offset: int = 0, threads: int = 1) -> MemorySource:
        """The piece at its place in a table whose columns have these `kinds`; others stay as they are."""
        odd = {name: kind for name, kind in kinds.items() if self.kinds.get(name) != kind}
        columns = {**self.columns, **{name: _as_kind(self.columns[name], kind) for name, kind in odd.items()}}
        return MemorySource(columns, self.size, threads, True, offset)


def common_kinds(names: Sequence[str], places: Iterable[tuple[str | Message, Kinds]]) -> Kinds:
    """The kind of each column, from its kinds in each place. Places that disagree are named."""
    seen: dict[str, dict[Kind, str | Message]] = {name: {} for name in names}
    for place, kinds in places:
        for name, kind in kinds.items():
            seen[name].setdefault(kind, place)
    return {name: _common_kind(name, found) for name, found in seen.items()}


def fingerprint(rows: Rows, names: Sequence[str]) -> NDArray[np.uint64]:
    """(names,): checksums of values and their positions. Those of a table's runs add up to the table's."""
    places = np.arange(rows.offset + 1, rows.offset + rows.size + 1, dtype=np.uint64) * _GOLDEN
    places ^= places >> np.uint64(32)
    places |= np.uint64(1)
    sums = np.zeros(len(names), np.uint64)
    for at, name in enumerate(names):
        column = rows.columns[name]
        if isinstance(column, Factor):
            hashes = [zlib.crc32(label.encode(errors="replace")) for label in column.labels]
            column = np.array([*hashes, np.nan])[column.codes]
        bits = np.ascontiguousarray(column, np.float64).view(np.uint64)
        sums[at] = np.dot(bits ^ (bits >> 32), places)  # whole numbers differ only in their high bits
    return sums


def _kind(column: Column | Deferred) -> Kind | None:
    if isinstance(column, Factor):
        return column.order if column.codes.max(initial=-1) >= 0 else None
    if isinstance(column, Deferred):
        series = column.series
        if series.null_count() == len(series) or (_all_nan(column[:1]) and _all_nan(column[:])):
            return None
        return "singles" if series.dtype == pl.Float32 else _TEMPORAL.get(type(series.dtype), "numbers")
    if _all_nan(column[:1]) and _all_nan(column):
        return None
    return "singles" if column.dtype == np.float32 else "numbers"


def _all_nan(numbers: NDArray[np.generic]) -> bool:
    return bool(np.isnan(numbers).all())


def _common_kind(name: str, found: Mapping[Kind, str | Message]) -> Kind:
    if len(found) < 2:
        return next(iter(found), "numbers")
    (kind, place), *others = ((_WIDER.get(kind, kind), place) for kind, place in found.items())
    for other, other_place in others:
        if other != kind:
            raise DataError(
                "streaming.kinds_differ",
                column=name,
                kind=Message(f"streaming.kind_{kind}"),
                place=place,
                other_kind=Message(f"streaming.kind_{other}"),
                other_place=other_place,
            )
    return kind


def _as_kind(column: Column | Deferred, kind: Kind) -> Column:
    """A column that is of a narrower kind, or all missing."""
    if kind == "logical":
        return Factor(np.full(len(column), -1, np.int8), LOGICAL_LABELS, kind)
    if kind == "text" or kind == "declared" or kind == "number":
        if isinstance(column, Factor) and column.order != "logical":
            return Factor(column.codes, column.labels, kind)
        return Factor(np.full(len(column), -1, np.int8), (), kind)
    dtype = CLOCKS.get(kind, np.dtype(np.float32 if kind == "singles" else np.float64))
    return np.full(len(column), np.nan, dtype) if isinstance(column, Factor) else column[:].astype(dtype)
