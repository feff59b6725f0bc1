"""The files of SPSS, Stata and SAS (pyreadstat) and of R (rdata)."""

import lzma
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from betahat.errors import FileError, import_extra, quoted, suggestion
from betahat.language import Message
from betahat.sources.files.codebook import Coding
from betahat.sources.files.layout import Header
from betahat.sources.files.options import ReadOptions
from betahat.sources.files.reader import Reader
from betahat.sources.files.spellings import tidy
from betahat.sources.files.stored import Stored

_EXTRA = "stats-files"


def read_labelled(stored: Stored, kind: str, options: ReadOptions) -> Reader:
    """A file that pyreadstat's function `read_<kind>` reads."""
    library = import_extra("pyreadstat", _EXTRA, Message("files.reading", path=stored.name))
    keywords: dict[str, Any] = {"user_missing": True} if kind == "sav" else {}
    if options.encoding and kind != "por":
        keywords["encoding"] = options.encoding
    with stored.failing(library.ReadstatError, library.PyreadstatError, UnicodeError):
        with stored.open() as stream:
            frame, about = getattr(library, f"read_{kind}")(stream, output_format="polars", **keywords)
        meanings = about.variable_value_labels
        catalogues = [stored.path.with_suffix(".sas7bcat"), stored.path.with_name("formats.sas7bcat")]
        if kind == "sas7bdat" and (catalogue := next((p for p in catalogues if p.is_file()), None)):
            formats = library.read_sas7bcat(catalogue, output_format="dict")[1].value_labels
            meanings = {name: formats.get(form, {}) for name, form in about.variable_to_label.items()}
    codebook = {}
    for name in frame.columns:
        ranges = [(span["lo"], span["hi"]) for span in about.missing_ranges.get(name, [])]
        if ranges or meanings.get(name):
            codebook[name] = Coding(meanings.get(name, {}), ranges)
    return _reader(frame, codebook)


def read_r(stored: Stored, options: ReadOptions) -> Reader:
    """The data frame in an .rds or .RData file; `sheet` names one of several."""
    library = import_extra("rdata", _EXTRA, Message("files.reading", path=stored.name))
    constructors = {
        "data.frame": lambda columns, _: _Frame(columns),
        "factor": _factor,
        "Date": lambda days, _: _series(days).cast(pl.Int32, strict=False).cast(pl.Date),
        "POSIXct": lambda seconds, _: (
            (_series(seconds) * 1e6).cast(pl.Int64, strict=False).cast(pl.Datetime("us"))
        ),
        "haven_labelled": _labelled,
    }
    failures = (ValueError, NotImplementedError, AssertionError, IndexError, TypeError, lzma.LZMAError)
    with stored.failing(*failures), warnings.catch_warnings(action="ignore"):
        content = library.read_rds(
            stored.path, constructor_dict=constructors, default_encoding=options.encoding
        )
        objects = content if type(content) is dict else {stored.path.stem: content}
        frames = {str(name): found for name, found in objects.items() if isinstance(found, _Frame)}
        columns = {str(name): values for name, values in _chosen(frames, options.sheet, stored.name).items()}
        codebook = {name: values[1] for name, values in columns.items() if isinstance(values, tuple)}
        series = {
            name: _series(values[0] if name in codebook else values) for name, values in columns.items()
        }
        return _reader(pl.DataFrame(series), codebook)


class _Frame(dict[str, Any]):
    """The columns of an R data frame, as against any other named list."""


def _chosen(frames: Mapping[str, _Frame], sheet: str | int | None, path: str) -> _Frame:
    if not frames:
        raise FileError("files.no_frame", path=path)
    if sheet is None and len(frames) == 1:
        return next(iter(frames.values()))
    if sheet not in frames:
        hint = suggestion(str(sheet), frames) if sheet else ""
        raise FileError("files.which_frame", path=path, names=quoted(frames), hint=hint)
    return frames[str(sheet)]


def _series(values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    if isinstance(values, list) or np.ndim(values) != 1:  # a list or matrix column, which no model can use
        return pl.Series([None] * len(values))
    data = np.ma.getdata(values)
    series = pl.Series(data.tolist(), dtype=pl.String) if data.dtype.kind in "OU" else pl.Series(data)
    if data.dtype.kind in "if":
        series = series.cast(pl.Int64) if data.dtype.kind == "i" else series.fill_nan(None)
    return series.set(pl.Series(np.ma.getmaskarray(values)), None)


def _factor(codes: Any, attributes: Mapping[str, Any]) -> pl.Series:
    levels = _series(attributes["levels"])
    return levels.cast(pl.Enum(levels.drop_nulls())).gather(_series(codes) - 1)


def _labelled(codes: Any, attributes: Mapping[str, Any]) -> tuple[pl.Series, Coding]:
    labels = attributes.get("labels")  # a named vector, which rdata gives as an xarray
    meanings = (
        {}
        if labels is None
        else dict(zip(labels.values.tolist(), labels[labels.dims[0]].values.tolist(), strict=True))
    )
    ranges = [(code, code) for code in np.asarray(attributes.get("na_values", [])).tolist()]
    if "na_range" in attributes:
        ranges.append(tuple(attributes["na_range"].tolist()))
    return _series(codes), Coding(meanings, ranges)


def _reader(frame: pl.DataFrame, codebook: Mapping[str, Coding]) -> Reader:
    header = Header.of([tidy(name) for name in frame.columns])
    names = dict(zip(frame.columns, header.columns, strict=True))
    codebook = {names[name]: coding for name, coding in codebook.items()}
    return Reader(header, frame.rename(names), [], declares_text=True, codebook=codebook)
