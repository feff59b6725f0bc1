"""The lines that give R the model's data, as the frame `d`."""

import codecs
import csv
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import numpy as np

from betahat.design.inputs import Inputs
from betahat.engine.fit import Fit
from betahat.language import Language
from betahat.report import r_text as r
from betahat.sources.files.dialect import Dialect
from betahat.sources.rows import Column, Factor, Rows
from betahat.sources.source import HEAD_ROWS
from betahat.sources.stored import FileTable

_EXPORTED = "model-data.csv"
_MOST_CELLS = 50_000
_MISSING = ("", "NA")
# From text to what a formula sees. R ignores what follows a time, so a bare date gets its midnight.
CONVERSIONS = {
    "logical": "as.logical({})",
    "dates": "as.numeric(as.Date({}))",
    "times": 'as.numeric(as.POSIXct(paste(sub("T", " ", {}), "0:0:0"), "UTC", format = "%F %H:%M:%OS"))',
}
_TRUTH = {"TRUE": "TRUE", "true": "TRUE", "T": "TRUE", "FALSE": "FALSE", "false": "FALSE", "F": "FALSE"}


def data_lines(fit: Fit, language: Language, most_embedded: int, portable: bool) -> list[str]:
    """Read the model's own file if R reads it alike; else hold the rows, if few; else read an export.

    A `portable` script prefers to hold its rows, and names a file without its folder.
    """
    if fit.training is None:
        return [r.comment(language("rscript.provide", path=_EXPORTED)), _read(fit, _EXPORTED, Dialect())]
    inputs, total = fit.training.inputs, fit.training.tally.rows
    head = inputs.source.head()
    small = head.size == total <= most_embedded and total * len(head.columns) <= _MOST_CELLS
    if not (portable and small) and (plain := _plain_file(inputs, head)):
        path, dialect = plain
        return [_read(fit, path.name if portable else path.as_posix(), dialect)]
    if small:
        columns = (f"  {r.text(name)} = {r.values(values, 2)}," for name, values in head.columns.items())
        return ["d <- list2DF(list(", "\n".join(columns).removesuffix(","), "))"]
    export = "model.augment()"
    for name in inputs.apart:
        export += f'.with_columns(polars.Series("{name}", weights))'
    return [
        r.comment(language("rscript.export")),
        f'#   {export}.write_csv("{_EXPORTED}")',
        _read(fit, _EXPORTED, Dialect()),
    ]


def _read(fit: Fit, path: str, dialect: Dialect) -> str:
    """A call to `read.csv` that keeps names as they are, and labels such as 01 as text."""
    first = [r.text(path), f"sep = {r.text(dialect.separator)}", f"dec = {r.text(dialect.decimal)}"]
    if (encoding := codecs.lookup(dialect.encoding).name) != "utf-8" or dialect.bom:
        first.append(f"fileEncoding = {r.text('UTF-8-BOM' if encoding == 'utf-8' else encoding.upper())}")
    else:
        first.append('encoding = "UTF-8"')
    lines = [
        ", ".join(first),
        f"na.strings = {r.vector(map(r.text, _MISSING))}, strip.white = TRUE, check.names = FALSE",
    ]
    if texts := [
        f'{r.text(name)} = "character"' for name, kind in fit.schema.kinds.items() if kind == "text"
    ]:
        lines.append(f"colClasses = {r.vector(texts, 2)}")
    kinds = {f"d[[{r.text(name)}]]": kind for name, kind in fit.schema.kinds.items() if kind in CONVERSIONS}
    converted = "".join(f"\n{column} <- {CONVERSIONS[kind].format(column)}" for column, kind in kinds.items())
    return "d <- read.csv(\n  " + ",\n  ".join(lines) + "\n)" + converted


def _plain_file(inputs: Inputs, head: Rows) -> tuple[Path, Dialect] | None:
    """The model's text file, if reading its first rows by R's plain rules gives what the fit saw."""
    file = inputs.table.only_file if isinstance(inputs.table, FileTable) else None
    if file is None or file.path == "-" or inputs.apart or (dialect := file.dialect) is None:
        return None
    encoding = codecs.lookup(dialect.encoding).name
    if encoding not in ("utf-8", "cp1252"):
        return None
    path = file.location
    try:
        with path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="") as stream:
            header, *rows = islice(
                filter(None, csv.reader(stream, delimiter=dialect.separator)), HEAD_ROWS + 1
            )
        cells = dict(zip(header, zip(*rows, strict=True), strict=True))
        alike = len(rows) == head.size and _same(cells, head.columns, dialect.decimal)
    except (
        OSError,
        ValueError,
        csv.Error,
    ):  # gone, compressed, ragged, or with numbers that R would not read
        return None
    return (path, dialect) if alike else None


def _same(cells: Mapping[str, tuple[str, ...]], columns: Mapping[str, Column], decimal: str) -> bool:
    return all(
        name in cells and _same_column(cells[name], column, decimal) for name, column in columns.items()
    )


def _same_column(cells: tuple[str, ...], column: Column, decimal: str) -> bool:
    if isinstance(column, Factor):
        labels = [*column.labels, None]
        read = [
            None if c in _MISSING else _TRUTH.get(c, c) if column.order == "logical" else c for c in cells
        ]
        return read == [labels[code] for code in column.codes]
    swap = str.maketrans(",.", ".,") if decimal == "," else {}
    numbers = [np.nan if cell in _MISSING else float(cell.translate(swap)) for cell in cells]
    return np.array_equal(numbers, column, equal_nan=True)
