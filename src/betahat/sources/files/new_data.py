"""Opening new data for a model, with those of the fit's reading options that suit the new file."""

from dataclasses import replace

import polars as pl

from betahat.errors import FileError
from betahat.sources.files.datafile import DataFile
from betahat.sources.files.formats import open_file
from betahat.sources.files.numbers import shown_mark
from betahat.sources.files.options import ReadOptions

_JUDGED_ROWS = 1000


def open_new_file(path: str, options: ReadOptions) -> DataFile:
    """An option is dropped where the file itself shows it wrong. `missing` always holds."""
    plain = ReadOptions(missing=options.missing)
    if options == plain or path == "-":  # standard input can be opened only once
        return open_file(path, options)
    try:
        found = open_file(path, plain)
    except FileError:
        return open_file(path, options)
    if dialect := found.dialect:
        if dialect.encoding.startswith("utf"):
            options = replace(options, encoding=None)
        if (
            options.separator
            and len(found.names) > 1
            and not any(options.separator in n for n in found.names)
        ):
            options = replace(options, separator=None)
    try:
        file = open_file(path, options)
    except FileError:
        file = open_file(path, options := replace(options, sheet=None, encoding=None))
    if options.decimal and (marks := _marks(file)) and options.decimal not in marks:
        return open_file(path, replace(options, decimal=None))
    return file


def _marks(file: DataFile) -> set[str | None]:
    first = next(file.tolerant_batches())[0].head(_JUDGED_ROWS)
    return {shown_mark(cells.drop_nulls()) for cells in first if cells.dtype == pl.String} - {None}
