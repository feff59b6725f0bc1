"""Choosing a file's reader, by its first bytes where they tell and else by its extension."""

import os
from collections.abc import Collection

import polars as pl

from betahat.errors import OptionError, unknown_column, warn
from betahat.sources.files.columnar import Columnar
from betahat.sources.files.datafile import DataFile
from betahat.sources.files.delimited import Delimited
from betahat.sources.files.options import Missing, ReadOptions
from betahat.sources.files.reader import Reader
from betahat.sources.files.statistical import read_labelled, read_r
from betahat.sources.files.stored import Stored

_BY_MAGIC = {
    b"PAR1\x15": "parquet",
    b"ARROW1\0": "arrow",
    b"\xff\xff\xff\xff": "arrow_stream",
    b"PK\x03\x04": "sheet",
    b"\xd0\xcf\x11\xe0": "sheet",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
}
# Not .xls: many programs give that name to tab-separated text.
_BY_SUFFIX = {
    ".parquet": "parquet",
    ".arrow": "arrow",
    ".feather": "arrow",
    ".sav": "sav",
    ".por": "por",
    ".dta": "dta",
    ".sas7bdat": "sas7bdat",
    ".xpt": "xport",
    ".rds": "r",
    ".rda": "r",
    ".rdata": "r",
}
_DEFAULTS = ReadOptions()


def open_file(path: str | os.PathLike[str], options: ReadOptions = _DEFAULTS) -> DataFile:
    """Open a local data file, or standard input for "-". Text, Parquet and Arrow are not yet read."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise OptionError("files.bad_path", kind=type(path).__name__)
    stored = Stored(os.fspath(path))
    return DataFile(stored, _reader(stored, options), options)


def read(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Missing = None,
    text: str | Collection[str] = (),
) -> pl.DataFrame:
    """The table in a data file, as a fit would see it.

    Reads delimited text, workbooks, Parquet, Arrow, SPSS, Stata, SAS and R files. `sheet` is a name, or a
    number from 1. `separator`, `decimal` and `encoding` are found from the file unless given. `missing`
    adds spellings or codes of a missing value, and `text` names columns to keep as text.
    """
    file = open_file(path, ReadOptions(sheet, separator, decimal, encoding, missing))
    as_text = [text] if isinstance(text, str) else text
    for name in as_text:
        if name not in file.names:
            raise unknown_column(name, file.names)
    frame = file.read(text=as_text)
    warn(file.notices)
    return frame


def _reader(stored: Stored, options: ReadOptions) -> Reader:
    by_magic = (kind for magic, kind in _BY_MAGIC.items() if stored.magic.startswith(magic))
    kind = next(by_magic, _BY_SUFFIX.get(stored.suffix, "text"))
    if kind == "sheet":
        from betahat.sources.files.sheets import read_sheet

        return read_sheet(stored, options)
    if kind == "r":
        return read_r(stored, options)
    if kind == "text":
        return Delimited(stored, options)
    if kind in ("parquet", "arrow", "arrow_stream"):
        return Columnar(stored, kind)
    return read_labelled(stored, kind, options)
