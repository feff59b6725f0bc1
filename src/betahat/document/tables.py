"""What every format needs to know of a table: full rows, each column's alignment, and how it fits a page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from betahat.document.characters import decimal_fill, width
from betahat.document.maths.plain import linear
from betahat.document.nodes import Group, KeyValues, Row, Styled, Table, Text, pieces

_STARTS_AS_NUMBER = re.compile(r"[(\[]?[<>]? ?[-−+]?(\d|Inf\b|NA\b)")
_SHORT_HEADER = 11  # such as "IC del 95 %", which reads badly wrapped
_PADDING = 2  # characters between printed columns
_SMALLEST_TYPE = 0.72  # of the usual size; a table that would need less is cut into panels


def plain(text: Text) -> str:
    """`text` without styles, its maths on one line."""
    return "".join(
        piece if isinstance(piece, str) else piece.text if isinstance(piece, Styled) else linear(piece)
        for piece in pieces(text)
    )


def key_share(block: KeyValues, total: float) -> float:
    """The share of a page `total` characters wide that the labels of `block` take."""
    return min((max((width(plain(key)) for key, _ in block.pairs), default=0) + _PADDING) / total, 0.5)


@dataclass(frozen=True)
class Column:
    """A column's header and cells as plain text, and how they align."""

    header: str
    cells: list[str]
    align: str
    fill: list[str]  # for each cell, what must follow it unseen for the decimal marks to line up
    indents: list[int]

    @cached_property
    def widest(self) -> int:
        """The width of the longest cell."""
        laid_out = zip(self.cells, self.fill, self.indents, strict=True)
        return max((width(cell + fill) + 2 * indent for cell, fill, indent in laid_out), default=0)

    @property
    def narrowest(self) -> int:
        """The width that the column needs if its words wrap."""
        cells = min(self.widest, 24) if self.align == "l" else self.widest
        words = [self.header] if width(self.header) <= _SHORT_HEADER else self.header.split()
        return max(cells, *(min(width(word) + 1, 16) for word in words))


@dataclass(frozen=True)
class Grid:
    """A table with nothing left implicit. Its groups, if it has any, cover every column."""

    headers: Sequence[Text]
    rows: list[Row]
    columns: list[Column]
    groups: list[Group]

    @classmethod
    def of(cls, table: Table) -> "Grid":
        """Lay out `table`."""
        given = [row if isinstance(row, Row) else Row(row) for row in table.rows]
        headers = table.headers or [""] * max((len(row.cells) for row in given), default=1)
        count = len(headers)
        rows = [replace(row, cells=[*row.cells, *[""] * (count - len(row.cells))]) for row in given]
        columns = []
        texts = zip(headers, *(row.cells for row in rows), strict=True)
        for n, (header, *cells) in enumerate([plain(text) for text in column] for column in texts):
            align = table.align[n] if table.align else _natural(cells) if n else "l"
            fill = decimal_fill(cells) if align == "." else [""] * len(cells)
            indents = [0 if n else row.indent for row in rows]
            columns.append(Column(header, cells, align.replace(".", "r"), fill, indents))
        spare = count - sum(group.span for group in table.groups)
        groups = [*table.groups, Group("", spare)] if 0 < spare < count else [*table.groups]
        return cls(headers, rows, columns, groups)

    @property
    def has_headers(self) -> bool:
        """Whether there is a header row to show."""
        return any(column.header for column in self.columns)

    @property
    def is_long(self) -> bool:
        """Whether the table may break across pages."""
        return len(self.rows) > 15

    @property
    def spans(self) -> list[tuple[Group, range]]:
        """Each group, and the columns under it."""
        ends = accumulate(group.span for group in self.groups)
        return [(group, range(end - group.span, end)) for group, end in zip(self.groups, ends, strict=True)]

    def is_section(self, row: int) -> bool:
        """Whether `row` is a bold title for those below it, which may run across the table."""
        return self.rows[row].bold and not any(column.cells[row] for column in self.columns[1:])

    def keeps_with_next(self, row: int) -> bool:
        """Whether a page may not end after `row`."""
        return row < len(self.rows) - 1 and (self.rows[row].bold or not self.is_long)

    def only(self, shown: Sequence[int]) -> "Grid":
        """The same table with only the columns `shown`."""
        groups = [Group(group.text, sum(n in span for n in shown)) for group, span in self.spans]
        return Grid(
            [self.headers[n] for n in shown],
            [replace(row, cells=[row.cells[n] for n in shown]) for row in self.rows],
            [self.columns[n] for n in shown],
            [group for group in groups if group.span] if any(g.span and g.text for g in groups) else [],
        )

    def panels(self, widths: Sequence[float], total: float) -> list[list[int]]:
        """The columns in sets that fit `total`, each led by the first. A group stays whole if it can."""
        starts = {span[0]: sum(widths[n] for n in span) for group, span in self.spans if group.text}
        panels = [[0]]
        for n in range(1, len(widths)):
            needed = starts[n] if n in starts and widths[0] + starts[n] <= total else widths[n]
            overflows = sum(widths[shown] for shown in panels[-1]) + needed > total
            # A column without a header, such as significance stars, stays beside the one that it qualifies.
            if overflows and len(panels[-1]) > 1 and (self.columns[n].header or not self.has_headers):
                panels.append([0])
            panels[-1].append(n)
        return panels

    def pages(self, total: float) -> Iterator[tuple["Grid", list[float], float]]:
        """Panels for a page `total` characters wide: each with its columns' widths and its scale of type."""
        least = [float(column.narrowest + _PADDING) for column in self.columns]
        full = [max(c.widest, width(c.header) + 1, c.narrowest) + _PADDING for c in self.columns]
        for group, span in self.spans:
            lacking = max(width(plain(group.text)) + 1 + _PADDING - sum(full[n] for n in span), 0)
            for n in span:
                full[n] += -(-lacking // len(span))
        for shown in self.panels(least, total / _SMALLEST_TYPE):
            low, high = sum(least[n] for n in shown), sum(full[n] for n in shown)
            # Slightly smaller type reads better than many wrapped cells.
            room = max(low, total if high <= total else min(high, total / 0.88))
            share = min((room - low) / (high - low), 1) if high > low else 1
            widths = [least[n] + share * (full[n] - least[n]) for n in shown]
            yield self.only(shown), widths, min(total / sum(widths), 1)


def _natural(cells: Sequence[str]) -> str:
    worded = [cell for cell in cells if any(c.isalnum() for c in cell)]
    numbers = sum(bool(_STARTS_AS_NUMBER.match(cell)) for cell in worded)
    return "." if numbers and 2 * numbers >= len(worded) else "l"
