"""Files' rows to hand back to the user: numbers where that loses nothing, and else the cells as written."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, TypeAlias

import polars as pl

from betahat.sources.files import DataFile

# What each column of text holds. One with nothing but missing values has no entry.
Contents: TypeAlias = Mapping[str, Literal["whole", "decimal", "text"]]

_WIDENING = ("whole", "decimal", "text")
# A leading zero or plus sign, more digits than a double holds, or a unit: the number would not say it all.
_MORE_THAN_A_NUMBER = r"^\s*(\+|-?0\d|-?[\d ]{16,}$)|[^\d\s.,eE+-]"


def contents_of(file: DataFile) -> Contents:
    """A reading of the whole file, unless its format declares its types."""
    found: Contents = dict.fromkeys(file.repeated, "text")
    for raw in () if file.declares_text else file.raw_batches():
        open_names = (name for name in file.names if found.get(name) != "text")
        found = widest([found, *(_contents(file, raw[name]) for name in open_names)])
    return found


def widest(contents: Iterable[Contents]) -> Contents:
    """What the columns hold over several files or batches."""
    pairs = (pair for one in contents for pair in one.items())
    return dict(sorted(pairs, key=lambda pair: _WIDENING.index(pair[1])))


def verbatim_batches(file: DataFile, contents: Contents) -> Iterator[pl.DataFrame]:
    """Every row and column. No cell can make it fail."""
    types = {
        name: pl.Int64 if held == "whole" else pl.Float64 for name, held in contents.items() if held != "text"
    }
    parsed = [] if file.declares_text else [name for name in file.names if name in types]
    for raw in file.raw_batches():
        texts = (name for name in parsed if raw[name].dtype == pl.String)
        numbers = (file.numbers(raw[name]).cast(types[name]).alias(name) for name in texts)
        yield with_labels(file, raw.with_columns(*numbers))


def with_labels(file: DataFile, raw: pl.DataFrame) -> pl.DataFrame:
    """A raw batch with value labels in place of their codes."""
    return raw.with_columns(file.labels(raw[name]).alias(name) for name in file.labelled)


def _contents(file: DataFile, cells: pl.Series) -> Contents:
    if cells.dtype != pl.String:
        return {}
    numbers = file.numbers(cells)
    present = cells.alias(numbers.name).filter(numbers.is_not_null())
    if numbers.is_nan().any() or present.str.contains(_MORE_THAN_A_NUMBER).any():
        return {cells.name: "text"}
    if present.is_empty():
        return {}
    return {cells.name: "decimal" if present.str.contains("[.,eE]").any() else "whole"}
