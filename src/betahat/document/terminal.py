"""A document as plain text, with tables as R prints them."""

import shutil
from itertools import zip_longest
from pathlib import Path

from betahat.document.characters import pad, width, wrap
from betahat.document.maths.plain import display
from betahat.document.nodes import (
    Block,
    Callout,
    Document,
    Equation,
    Figure,
    Heading,
    Items,
    KeyValues,
    Paragraph,
    Table,
    Text,
    Verbatim,
)
from betahat.document.tables import Column, Grid, plain
from betahat.language import Language

_WIDEST = 100
_NARROWEST = 40
_GAP = "  "


def render(document: Document, columns: int | None = None) -> str:
    """The text, wrapped at `columns`: by default the terminal's width, up to 100."""
    columns = columns or max(min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST), _NARROWEST)
    title = _underlined(document.title, "=", columns) + _prose(document.subtitle, columns)
    parts = [title, *(_block(block, document.language, columns) for block in document.blocks)]
    return "\n\n".join("\n".join(line.rstrip() for line in lines) for lines in parts if lines)


def files(document: Document, path: Path) -> dict[Path, bytes]:
    """The text file."""
    return {path: (render(document, _WIDEST) + "\n").encode()}


def _block(block: Block, language: Language, columns: int) -> list[str]:
    match block:
        case Heading(text, level):
            return _underlined(text, "-", columns) if level == 1 else _prose(text, columns)
        case Paragraph(text):
            return _prose(text, columns)
        case Items(items, numbered):
            marks = [f"{n + 1}. " if numbered else "- " for n in range(len(items))]
            return [
                line for mark, item in zip(marks, items, strict=True) for line in _prose(item, columns, mark)
            ]
        case Callout(text, kind):
            return _prose(text, columns, language(f"document.{kind}") + ": ")
        case KeyValues(pairs):
            labels = [plain(key) + ": " for key, _ in pairs]
            room = min(max(map(width, labels), default=0), columns // 2)
            labelled = zip(labels, pairs, strict=True)
            return [line for key, (_, value) in labelled for line in _prose(value, columns, pad(key, room))]
        case Verbatim():
            return block.lines
        case Equation(math):
            return [_GAP + line for line in display(math, columns - len(_GAP))]
        case Table():
            notes = [line for note in block.notes for line in _prose(note, columns)]
            return _prose(_leading(block.caption), columns) + _table(Grid.of(block), columns) + notes
        case Figure():
            return []


def _prose(text: Text, columns: int, label: str = "") -> list[str]:
    """Wrapped lines that hang beside `label`."""
    words, hang = plain(text), width(label)
    lines = wrap(words, max(columns - hang, columns // 3)) if words or label else []
    return [(" " * hang if n else label) + line for n, line in enumerate(lines)]


def _leading(caption: Text) -> str:
    """A caption that leads into its table, as R's "Coefficients:" does."""
    words = plain(caption)
    return words + ":" if words and words[-1] not in ".:" else words


def _underlined(text: Text, mark: str, columns: int) -> list[str]:
    lines = _prose(text, columns)
    return [*lines, mark * max(map(width, lines))] if lines else []


def _table(grid: Grid, columns: int) -> list[str]:
    """Like R, a table that is too wide goes on below, with its first column repeated."""
    natural = [max(column.widest, width(column.header)) + len(_GAP) for column in grid.columns]
    rooms = []
    for column, full in zip(grid.columns, natural, strict=True):
        spare = columns - sum(natural) + full
        rooms.append(columns if column.align != "l" else spare if spare >= columns // 3 else columns * 3 // 5)
    widths = [min(full, room + len(_GAP)) for full, room in zip(natural, rooms, strict=True)]
    panels = grid.panels(widths, columns + len(_GAP))
    return [line for shown in panels for line in ["", *_panel(grid.only(shown), [rooms[n] for n in shown])]][
        1:
    ]


def _panel(grid: Grid, rooms: list[int]) -> list[str]:
    cells = [_cells(column, room) for column, room in zip(grid.columns, rooms, strict=True)]
    widths = [max(width(line) for cell in column for line in cell) for column in cells]
    names, rules = [], []
    for group, span in grid.spans:
        name, room = plain(group.text), sum(widths[n] + len(_GAP) for n in span) - len(_GAP)
        widths[span[0]] += max(width(name) - room, 0)
        names.append(pad(name, room, "c"))
        rules.append(("-" if name else " ") * width(names[-1]))
    lines = [_GAP.join(names), _GAP.join(rules)] if grid.groups else []
    for row in list(zip(*cells, strict=True))[0 if grid.has_headers else 1 :]:
        for parts in zip_longest(*row, fillvalue=""):
            lines.append(_GAP.join(map(pad, parts, widths, (column.align for column in grid.columns))))
    return lines


def _cells(column: Column, room: int) -> list[list[str]]:
    """The lines of the header and of each cell."""
    body = (
        [_GAP * indent + line + " " * len(fill) for line in wrap(cell, room - len(_GAP) * indent)]
        for cell, fill, indent in zip(column.cells, column.fill, column.indents, strict=True)
    )
    return [[column.header], *body]
