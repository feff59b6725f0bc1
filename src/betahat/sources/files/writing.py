"""Writing a table piece by piece, as delimited text, a workbook or Parquet."""

import gzip
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from betahat.atomic import atomic_path
from betahat.errors import FileError
from betahat.sources.files.dialect import Dialect
from betahat.sources.files.reader import as_text, is_cell
from betahat.sources.files.spellings import literal

SHEET_ROWS = 1_048_575  # below the header
_SHEET_COLUMNS = 16_384
_SHEET_CHARACTERS = 32_767
_EXACT_IN_A_SHEET = 10**15
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_FORMULA = r"^\s*(=.|[-+@].*[A-DF-Za-df-z(]|[-+@][eE])"


def write_table(
    frames: Iterable[pl.DataFrame], path: str | os.PathLike[str], dialect: Dialect | None = None
) -> None:
    """Write frames of the same columns as one table, in the format of the extension; "-" is standard output.

    `dialect` is that of the text file that the rows came from, if they did.
    """
    name = os.fspath(path)
    if name == "-":
        return _write_output(frames, dialect)
    zipped = name.lower().endswith(".gz")
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix not in (_TEXT_SUFFIXES if zipped else (*_TEXT_SUFFIXES, ".xlsx", ".parquet")):
        raise FileError("files.bad_output", path=name)
    with atomic_path(path) as temporary:
        if suffix == ".xlsx":
            _write_sheet(frames, temporary, name, dialect or Dialect())
        elif suffix == ".parquet":
            _write_parquet(frames, temporary)
        else:
            with gzip.open(temporary, "wb") if zipped else temporary.open("wb") as stream:
                stream.writelines(_encoded(frames, dialect, name, "\t" if suffix == ".tsv" else None))


def _write_output(frames: Iterable[pl.DataFrame], dialect: Dialect | None) -> None:
    if sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        sys.stdout.writelines(_texts(frames, dialect, None))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(_encoded(frames, dialect, "-", None))
    sys.stdout.flush()


def _encoded(
    frames: Iterable[pl.DataFrame], dialect: Dialect | None, path: str, separator: str | None
) -> Iterator[bytes]:
    encoding = dialect.encoding if dialect else "utf-8"
    mark = "\ufeff" if dialect and dialect.bom else ""
    try:
        for text in _texts(frames, dialect, separator):
            yield (mark + text).encode(encoding)
            mark = ""
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise FileError("files.cannot_encode", path=path, name=encoding, character=character) from error


def _texts(frames: Iterable[pl.DataFrame], dialect: Dialect | None, separator: str | None) -> Iterator[str]:
    style = dialect or Dialect()
    for cells in _cells(frames, style):
        yield (cells if dialect else _each(_inert, cells)).write_csv(
            include_header=False,
            separator=separator or style.separator,
            line_terminator=style.line_end,
            decimal_comma=style.decimal == ",",
        )


def _cells(frames: Iterable[pl.DataFrame], style: Dialect) -> Iterator[pl.DataFrame]:
    """The header as a row of text, which unlike a frame's names may repeat or be blank; then the rows."""
    for number, frame in enumerate(frames):
        if number == 0:
            written = {name: cell or None for name, cell in style.headings}
            header = {literal(name): [written.get(name, name)] for name in frame.columns}
            yield pl.DataFrame(header, dict.fromkeys(header, pl.String))
        yield _each(_flat, frame)


def _each(change: Callable[[pl.Series], pl.Series], frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame({literal(one.name): change(one.alias(literal(one.name))) for one in frame})


def _flat(column: pl.Series) -> pl.Series:
    """Text for what a cell cannot hold, and NaN as an empty cell."""
    if not is_cell(column.dtype) or column.dtype in (pl.Enum, pl.Categorical):
        return as_text(column)
    return column.fill_nan(None) if column.dtype.is_float() else column


def _inert(cells: pl.Series) -> pl.Series:
    """An apostrophe before text that was inert where it came from, but would run when a CSV is opened."""
    return cells.str.replace(_FORMULA, "'$0") if cells.dtype == pl.String else cells


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    # polars cannot append to a Parquet file, so the pieces wait on disk.
    with tempfile.TemporaryDirectory(prefix=".betahat-", dir=path.parent) as folder:
        parts = []
        for number, frame in enumerate(frames):
            parts.append(Path(folder, f"{number}.arrow"))
            with parts[-1].open("wb") as stream:
                frame.write_ipc(stream, compression="lz4")
        with path.open("wb") as stream:
            (pl.scan_ipc(parts, glob=False) if parts else pl.LazyFrame()).sink_parquet(stream)


def _write_sheet(frames: Iterable[pl.DataFrame], path: Path, name: str, style: Dialect) -> None:
    import xlsxwriter

    options = {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
    with (
        tempfile.TemporaryDirectory(prefix="betahat-") as folder,
        path.open("wb") as stream,
        xlsxwriter.Workbook(stream, options | {"tmpdir": folder}) as book,
    ):
        sheet = book.add_worksheet()
        # write() would take "=1+1" and "{=A1}" for formulas, and an address for a link.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        shown = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
        styles: dict[Any, Any] = {kind: book.add_format({"num_format": form}) for kind, form in shown.items()}
        done = 0
        for frame in _cells(frames, style):
            _check_fits(frame, done, name)
            formats = [styles.get(kind.base_type()) for kind in frame.dtypes]
            for row, cells in enumerate(frame.iter_rows(), done):
                for column, cell in enumerate(cells):
                    if cell is not None:
                        long = isinstance(cell, int) and abs(cell) >= _EXACT_IN_A_SHEET
                        sheet.write(row, column, str(cell) if long else cell, formats[column])
            done += frame.height


def _check_fits(frame: pl.DataFrame, done: int, path: str) -> None:
    if done + frame.height > 1 + SHEET_ROWS or frame.width > _SHEET_COLUMNS:
        raise FileError("files.sheet_too_large", path=path, rows=SHEET_ROWS, columns=_SHEET_COLUMNS)
    for column in frame.get_columns():
        if column.dtype == pl.String and (column.str.len_chars() > _SHEET_CHARACTERS).any():
            raise FileError(
                "files.cell_too_long", path=path, column=column.name.rstrip(), limit=_SHEET_CHARACTERS
            )
