"""A document's tables as an xlsx workbook, one to a sheet. Numbers are numbers; text is never a formula."""

import io
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import xlsxwriter

from betahat.document.characters import width
from betahat.document.nodes import Callout, Document, KeyValues, Table
from betahat.document.tables import Grid, plain

_ALIGN = {"l": "left", "c": "center", "r": "right"}
_NOT_IN_A_NAME = re.compile(r"[\[\]:*?/\\']")
_HEAD_ROW = 2


def files(document: Document, path: Path) -> dict[Path, bytes]:
    """The workbook. Labelled values, notes and warnings, which qualify the tables, go on a last sheet."""
    content, language = io.BytesIO(), document.language
    tables = [block for block in document.blocks if isinstance(block, Table)]
    pairs = [pair for block in document.blocks if isinstance(block, KeyValues) for pair in block.pairs]
    notes = [block.labelled(language) for block in document.blocks if isinstance(block, Callout)]
    if pairs or notes or not tables:
        tables.append(Table(["", ""], pairs, language("document.untitled"), notes, align="l."))
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": plain(document.title)})
        style = cache(lambda **properties: book.add_format(properties))
        for n, table in enumerate(tables, 1):
            caption = plain(table.caption or document.title)
            name = f"{n} {_NOT_IN_A_NAME.sub(' ', caption)}".encode("utf-16-le")[:62].decode(
                "utf-16-le", "ignore"
            )
            sheet = book.add_worksheet(name.strip())
            sheet.write_string(0, 0, caption, style(bold=True))
            grid = Grid.of(table)
            first = _write_head(sheet, grid, style)
            _write_body(sheet, grid, first, style, language.decimal)
            for row, note in enumerate(table.notes, first + len(grid.rows) + 1):
                sheet.write_string(row, 0, plain(note), style(italic=True))
    return {path: content.getvalue()}


def _write_head(sheet: Any, grid: Grid, style: Callable[..., Any]) -> int:
    """Write the headers, and give the row after them."""
    for group, span in grid.spans:
        look = style(bold=True, align="center", bottom=int(bool(group.text)))
        if len(span) > 1:
            sheet.merge_range(_HEAD_ROW, span[0], _HEAD_ROW, span[-1], "", look)
        sheet.write_string(_HEAD_ROW, span[0], plain(group.text), look)
    row = _HEAD_ROW + bool(grid.groups)
    for n, column in enumerate(grid.columns):
        sheet.set_column(n, n, min(max(column.widest, width(column.header)) + 3, 80))
        if grid.has_headers:
            sheet.write_string(row, n, column.header, style(bold=True, bottom=1, align=_ALIGN[column.align]))
    return row + grid.has_headers


def _write_body(sheet: Any, grid: Grid, first: int, style: Callable[..., Any], decimal: str) -> None:
    # No leading zeros and at most 15 digits: anything else is an identifier, which a number would change.
    number = re.compile(rf"-?(?:0|[1-9]\d{{0,14}})(?:{re.escape(decimal)}(\d+))?(e[-+]\d+)?", re.ASCII)
    for n, column in enumerate(grid.columns):
        for at, (row, text, indent) in enumerate(
            zip(grid.rows, column.cells, column.indents, strict=True), first
        ):
            look = {"bold": row.bold, "align": _ALIGN[column.align], "indent": indent}
            digits = re.sub(r"(?<=\d) (?=\d{3}\b)", "", text)
            if column.align == "r" and (found := number.fullmatch(digits)):
                shape = ("0." + "0" * len(found[1]) if found[1] else "0") + "E+00" * bool(found[2])
                sheet.write_number(
                    at, n, float(digits.replace(decimal, ".")), style(num_format=shape, **look)
                )
            elif text:
                sheet.write_string(at, n, text, style(num_format="@", **look))
