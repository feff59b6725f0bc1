"""Workbooks: xlsx, xls, xlsb and ods."""

from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import Any

import fastexcel
import polars as pl

from betahat.errors import FileError, Notice, quoted, suggestion
from betahat.language import Message
from betahat.sources.files.layout import EDGE_ROWS, Header, find_body, find_footer, find_header, tidy_rows
from betahat.sources.files.numbers import ambiguous, marked, shown_mark
from betahat.sources.files.options import ReadOptions
from betahat.sources.files.reader import Reader, blank_rows
from betahat.sources.files.stored import Stored


def read_sheet(stored: Stored, options: ReadOptions) -> Reader:
    """The table on one sheet. Columns whose cells are all of one type keep it; the others are text."""
    with stored.failing(fastexcel.FastExcelError, pl.exceptions.PanicException), stored.open() as stream:
        book = fastexcel.read_excel(stream.read())
        name, texts = _chosen(book, options.sheet, stored.name)
        rows = tidy_rows(texts.head(2 * EDGE_ROWS).rows())
        at = find_header(rows, stored.name)
        first, above = find_body(rows, at)
        body = texts[first:]
        end = int(filled[-1]) + 1 if len(filled := (~blank_rows(body)).arg_true()) else 0
        last = tidy_rows(body[:end].tail(EDGE_ROWS).rows())
        kept, notices = find_footer(last, [row for row in rows[first:] if any(row)][:EDGE_ROWS])
        body = body[: end - len(last) + kept]

        filled_columns = [place for place, text in enumerate(body.get_columns()) if text.count()]

        @cache
        def load(dtype: Any) -> pl.DataFrame:
            sheet = book.load_sheet(
                name,
                header_row=None,
                skip_rows=first,
                n_rows=body.height,
                schema_sample_rows=None,
                use_columns=lambda column: column.index in filled_columns,  # fastexcel logs an empty one
                dtypes=dtype,
            )
            return pl.DataFrame(sheet)

        columns = [_column(text, load, options.decimal) for text in body.get_columns()]
    header = Header.of(rows[at], [place for place, column in enumerate(columns) if not column.count()])
    frame = pl.DataFrame(dict(zip(header.columns, columns, strict=True))).filter(~blank_rows(body))
    if options.sheet is None and len(book.sheet_names) > 1:
        wording = Message("files.sheet_read", name=name, names=quoted(book.sheet_names))
        notices.insert(0, Notice("sheet_chosen", wording))
    return Reader(header, frame, above + notices)


def _chosen(book: fastexcel.ExcelReader, sheet: str | int | None, path: str) -> tuple[str, pl.DataFrame]:
    """The sheet asked for, or the first visible one that holds a table; and its cells as text."""
    names = book.sheet_names
    if sheet is not None:
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        name = str(sheet) if sheet in names else by_number.get(str(sheet), str(sheet))
        if name not in names:
            raise FileError(
                "files.no_sheet", path=path, name=name, hint=suggestion(name, names), names=quoted(names)
            )
        names = [name]
    found = []
    for name in names:
        loaded = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        texts = pl.DataFrame(loaded) if loaded.width else pl.DataFrame()
        if loaded.visible == "visible" and sum(column.count() > 1 for column in texts.get_columns()) > 1:
            return name, texts
        found.append((name, texts))
    return max(found, key=lambda pair: pair[1].height)


def _column(text: pl.Series, load: Callable[[str | None], pl.DataFrame], decimal: str | None) -> pl.Series:
    if not text.count():
        return text
    cells = load(None)[text.name]
    if cells.dtype.is_float():
        whole = cells.cast(pl.Int64, strict=False)
        return whole if whole.cast(pl.Float64).equals(cells) else cells
    if cells.dtype == pl.Datetime:
        return cells.dt.date() if (cells == cells.dt.truncate("1d")).all() else cells
    if cells.dtype != pl.String:
        return cells
    if not text.cast(pl.Float64, strict=False).count():
        return text
    # As text, fastexcel rounds a number to 9 decimals. As a number, it takes the text "12.000" for twelve;
    # only a true number can also be loaded as a date.
    values = load("float")[text.name]
    native = values.is_not_null() & (~ambiguous(text) | load("datetime")[text.name].is_not_null())
    fractions = (
        native & (values != values.floor()) & text.cast(pl.Float64, strict=False).is_finite()
    ).arg_true()
    typed = marked(text.filter(~native))
    mark = decimal or shown_mark(typed) or (None if ambiguous(typed).any() else ".")
    written = [_written(value, mark) for value in values.gather(fractions)]
    return text.clone().scatter(fractions, pl.Series(written, dtype=pl.String))


def _written(value: float, mark: str | None) -> str:
    """A fraction as text that reads back exactly, and that shows no decimal mark but `mark`."""
    exact = Decimal(repr(value))
    places = -int(exact.as_tuple().exponent)
    if mark is None:
        return f"{exact.scaleb(places):f}e-{places}"
    return f"{exact:.{places + (places == 3)}f}".replace(".", mark)
