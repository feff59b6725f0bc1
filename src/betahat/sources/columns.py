"""From a polars, pandas, Arrow, NumPy or plain Python column to ours.

Dates become days, and times become seconds, since 1970, as in R. A blank label is missing.
"""

import sys
import unicodedata
from collections.abc import Iterable, Mapping, Set
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from betahat.arrays import Integers
from betahat.errors import DataError
from betahat.sources.rows import CLOCKS, Column, Factor, Order, number_label

_PER_SECOND = {"ms": 1e3, "us": 1e6, "ns": 1e9}
_NATIVE = (
    pl.Float64,
    pl.Int64,
    pl.Float32,
    pl.Int32,
    pl.Int16,
    pl.Int8,
    pl.UInt64,
    pl.UInt32,
    pl.UInt16,
    pl.UInt8,
)
_EXACT = 2**53  # past this, a float no longer tells neighbouring whole numbers apart
_ROUNDED = np.dtype(np.float64, metadata={"rounded": True})
_LONG = 10_000
_FEW_ROWS = 1000  # below this, Python's own dict encodes text sooner than polars starts to


class Deferred:
    """Numbers that NumPy cannot view in place. They are converted a block at a time, never whole."""

    def __init__(self, series: pl.Series) -> None:
        self.series = series

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        start, stop, _ = rows.indices(len(self.series))
        piece, dtype = self.series.slice(start, stop - start), self.series.dtype
        if isinstance(dtype, pl.Int64 | pl.UInt64) and not self.series.has_nulls():
            return piece.to_numpy()
        if not isinstance(dtype, pl.Float64 | pl.Float32):
            piece = (piece.to_physical() if dtype.is_temporal() else piece).cast(pl.Float64)
        if len(piece) > _LONG and piece.has_nulls():  # `to_numpy` fills the gaps one row at a time
            piece = piece.zip_with(self._present.slice(start, len(piece)), _gap(piece.dtype))
        return _as_numbers(piece.to_numpy(), dtype)

    @cached_property
    def _present(self) -> pl.Series:
        return self.series.is_not_null()


def to_column(values: Any, name: str) -> Column:
    """Any one-dimensional `values` as numbers or a factor. The result may share their memory."""
    column = to_sliceable(values, name)
    return column[:] if isinstance(column, Deferred) else column


def to_sliceable(values: Any, name: str) -> Column | Deferred:
    """Like `to_column`, but puts off conversions that would copy a whole column of numbers."""
    values = _unframed(values, name)
    if isinstance(values, pl.Series):
        return _from_polars(values, name)
    if hasattr(values, "factorize"):
        return _from_pandas(values, name)
    if isinstance(values, np.ndarray) and values.dtype.kind in "fiub" and not np.ma.isMaskedArray(values):
        values = _flat(np.asarray(values), name)
        return Factor.logical(values) if values.dtype.kind == "b" else values
    return _from_polars(to_series(values, name), name)


def to_series(values: Any, name: str) -> pl.Series:
    """Any one-dimensional `values` as a polars series, with or without pyarrow."""
    values = _unframed(values, name)
    if isinstance(values, pl.Series):
        return values.alias(name)
    if hasattr(values, "factorize"):
        return _pandas_series(values, name)
    if isinstance(values, np.ndarray):
        values = _flat(values, name)
        if values.dtype.kind == "M":
            coarse = np.datetime_data(values.dtype)[0] in "YMWD"
            return pl.Series(name, values.astype("datetime64[D]" if coarse else "datetime64[us]"))
        if values.dtype.kind == "m" and np.datetime_data(values.dtype)[0] not in "YM":
            return pl.Series(name, values.astype("timedelta64[us]"))
        if values.dtype.kind in "fiub" and not np.ma.isMaskedArray(values):
            return pl.Series(name, values)
        values = values.tolist()
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        return pl.Series(name, values)
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    return _list_series(values, name)


def label_of(value: object) -> str:
    """A value as the name of a level. Long whole numbers keep every digit, since they are identifiers."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    label = number_label(value)
    is_long = abs(value) >= 1e15 and Decimal(label) != Decimal(repr(value))
    return str(int(Decimal(repr(value)))) if is_long else label


def check_identifiers(numbers: NDArray[Any], name: str) -> None:
    """Refuse to group by whole numbers that lost digits when they became floats."""
    if numbers.dtype.metadata == _ROUNDED.metadata:
        raise DataError("columns.long_identifiers", name=name)


def check_aligned(columns: Mapping[str, Any]) -> None:
    """Refuse columns whose pandas indexes hold the same rows in different orders.

    Rows are matched by position, and pandas matches them by label: either may be what was meant.
    """
    indexed = [(name, values.index) for name, values in columns.items() if hasattr(values, "iloc")]
    for name, index in indexed[1:]:
        other, first = indexed[0]
        if len(index) == len(first) and not index.equals(first) and set(index) == set(first):
            raise DataError("columns.misaligned", name=name, other=other)


def _unframed(values: Any, name: str) -> Any:
    """The column of a one-column frame."""
    if isinstance(values, pl.Series | np.ndarray):  # asking a series for what it lacks is slow
        return values
    if isinstance(values, Mapping | Set):
        raise DataError("columns.no_order", name=name, type=type(values).__name__)
    if not (hasattr(values, "columns") and len(getattr(values, "shape", ())) == 2):
        return values
    if values.shape[1] != 1:
        raise DataError("sources.not_flat", name=name, shape=str(values.shape))
    return values.iloc[:, 0] if hasattr(values, "iloc") else pl.DataFrame(values).to_series()


def _list_series(values: Iterable[Any], name: str) -> pl.Series:
    """Python objects, which polars would turn into text, numbers or gaps without a word if they are mixed."""
    pandas = sys.modules.get("pandas")
    gaps = (type(pandas.NA), type(pandas.NaT)) if pandas else ()
    items = [v.item() if isinstance(v, np.generic | np.ndarray) and not v.ndim else v for v in values]
    items = [float(v) if isinstance(v, Decimal) and not v.is_finite() else v for v in items]
    items = [None if isinstance(v, gaps) or (isinstance(v, float) and v != v) else v for v in items]
    types = set(map(type, items))
    if any(issubclass(kind, int | float) for kind in types) and str not in types:
        if any(issubclass(kind, date | time | timedelta) for kind in types):
            return pl.Series(name, items, pl.Object)
    elif date in types and any(issubclass(kind, datetime) for kind in types):
        items = [datetime.combine(v, time()) if type(v) is date else v for v in items]
    series = pl.Series(name, items, strict=False)
    if series.null_count() and series.null_count() > sum(item is None for item in items):
        numeric = types <= {int, float, Decimal, type(None)}
        return (
            pl.Series(name, [v if v is None else float(v) for v in items])
            if numeric
            else pl.Series(name, items, pl.Object)
        )
    return series


def _flat(values: NDArray[Any], name: str) -> NDArray[Any]:
    if values.ndim > 1 and values.shape[1:] != (1,):
        raise DataError("sources.not_flat", name=name, shape=str(values.shape))
    return values.reshape(-1)


def _from_polars(series: pl.Series, name: str) -> Column | Deferred:
    dtype = series.dtype
    if type(dtype) in _NATIVE and not series.has_nulls() and series.n_chunks() == 1:
        return series.to_numpy()
    if dtype.is_numeric() or isinstance(dtype, pl.Date | pl.Datetime | pl.Duration | pl.Null):
        return Deferred(series)
    if isinstance(dtype, pl.Boolean):
        missing = series.is_null().to_numpy() if series.has_nulls() else None
        return Factor.logical((series if missing is None else series.fill_null(False)).to_numpy(), missing)
    if isinstance(dtype, pl.Enum):
        return _factor(_codes(series), dtype.categories.to_list(), "declared")
    if not isinstance(dtype, pl.String | pl.Categorical):
        raise DataError("sources.unusable_type", name=name, type=str(dtype))
    if len(series) < _FEW_ROWS:
        seen: dict[str, int] = {}
        codes = [seen.setdefault(label or "", len(seen)) for label in series.to_list()]
        return _factor(np.array(codes, np.int16), list(seen), "text")
    # Categories of its own: polars' default ones are shared by every column in the process.
    categories = pl.Categories.random()
    encoded = series.cast(pl.String).cast(pl.Categorical(categories))
    return _factor(_codes(encoded), categories.to_series().to_list(), "text")


@cache
def _gap(dtype: pl.DataType) -> pl.Series:
    return pl.Series([np.nan], dtype=dtype)


def _as_numbers(numbers: NDArray[Any], dtype: pl.DataType) -> NDArray[Any]:
    """The floats of a column of `dtype`, in our units and marked with what they were."""
    is_wide = isinstance(dtype, pl.Int64 | pl.UInt64 | pl.Int128 | pl.Decimal)
    if is_wide and (np.abs(numbers) >= _EXACT).any():
        return numbers.view(_ROUNDED)
    if isinstance(dtype, pl.Datetime | pl.Duration):
        numbers = numbers / _PER_SECOND[dtype.time_unit]
    clock = "dates" if isinstance(dtype, pl.Date) else "times" if isinstance(dtype, pl.Datetime) else None
    return numbers.view(CLOCKS[clock]) if clock else numbers


def _codes(series: pl.Series) -> Integers:
    codes = series.to_physical()
    return (codes.cast(pl.Int32).fill_null(-1) if codes.has_nulls() else codes).to_numpy()


def _from_pandas(series: Any, name: str) -> Column | Deferred:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        return to_sliceable(series.to_numpy(), name)
    if dtype.name == "category":
        values = getattr(series, "array", series)
        return _factor(values.codes, map(label_of, dtype.categories.tolist()), "declared")
    if dtype.kind in "OU" and (factorized := _factorized(series)):
        codes, uniques = factorized
        labels = uniques.tolist()
        if all(isinstance(label, str) for label in labels):
            return _factor(codes, labels, "text")
    return _from_polars(_pandas_series(series, name), name)


def _pandas_series(series: Any, name: str) -> pl.Series:
    dtype = series.dtype
    if (isinstance(dtype, np.dtype) and dtype.kind != "O") or hasattr(dtype, "fill_value"):
        return to_series(series.to_numpy(), name)
    if dtype.kind in "fiub":
        numbers = pl.Series(name, series.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)))
        return numbers.set(pl.Series(np.asarray(series.isna())), None)
    if not (factorized := _factorized(series)):
        return pl.Series(name, series.tolist(), pl.Object)
    codes, uniques = factorized
    distinct = to_series([*uniques.tolist(), None], name)
    if dtype.name == "category":
        levels = list(dict.fromkeys(map(label_of, dtype.categories.tolist())))
        distinct = pl.Series(name, [*map(label_of, uniques.tolist()), None], pl.Enum(levels))
    return distinct.gather(codes)


def _factorized(series: Any) -> tuple[Any, Any] | None:
    """Codes and distinct values; None for cells such as lists, which cannot be hashed."""
    try:
        codes, uniques = series.factorize()
    except TypeError:
        return None
    return codes, uniques


def _factor(codes: Integers, labels: Iterable[str], order: Order) -> Factor:
    """A factor in the narrowest codes, with blanks missing and one spelling of each accent."""
    distinct: dict[str, int] = {}
    recode = [
        distinct.setdefault(unicodedata.normalize("NFC", label), len(distinct)) if label.strip() else -1
        for label in labels
    ]
    narrow = np.min_scalar_type(-len(recode) - 1)
    if len(distinct) < len(recode):
        codes = np.array([*recode, -1], narrow)[codes]
    return Factor(codes.astype(narrow), tuple(distinct), order)
