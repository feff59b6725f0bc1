"""Where the table is among a file's rows: its header, and the titles, notes and totals around it."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias

import polars as pl

from betahat.errors import FileError, Notice
from betahat.language import Message
from betahat.sources.files.numbers import is_number
from betahat.sources.files.spellings import MissingValues, literal, tidy

Row: TypeAlias = Sequence[str]  # tidy cells

EDGE_ROWS = 60  # how far from each end titles and notes are looked for
_INDEX = re.compile(r"|Unnamed: 0(\.\d+)?|\.\.\.1|__index_level_\d+__")
_TOTAL = re.compile(r"(?i)(grand |gran |sub)?(total(es|s)?|suma?|promedio|average|mean)( general| total)?:?")
_NOTE = re.compile(r"(?i)(fuente|source|notas?|notes?)\s*[:.]|elaboraci[oó]n |\*+ ?\w|# |```|\(\d+ \w+\)$")
_UNIT = re.compile(r"|-|[(\[]\D.*[)\]]")
_USUAL = MissingValues()
_FEWEST_TERMS = 4  # a sum of fewer cells, its own among them, may be chance


@dataclass(frozen=True)
class Header:
    """The names of a table's columns, each made `literal`."""

    columns: tuple[str, ...]  # a distinct one for every position
    names: tuple[str, ...]  # those that hold variables
    kept: tuple[str, ...]  # those that hold anything, row names too
    repeated: frozenset[str]
    headings: tuple[tuple[str, str], ...]  # each name that we made up, and the cell that it stands for

    @classmethod
    def of(cls, cells: Row, empty: Collection[int] = (), complete: bool = True) -> "Header":
        """From the header's cells. Columns at `empty` hold nothing in the rows seen: all, if `complete`."""
        cells = [literal(cell) for cell in cells]
        first = next((at for at, cell in enumerate(cells) if cell or at not in empty), 0)
        columns: list[str] = []
        names, kept, taken, seen = [], [], set(cells), set()
        for at, cell in enumerate(cells):
            name = cell
            if cell in seen or not (cell or at == first):
                name = f"{cell}_{at + 1}" if cell else f"V{at + 1}"
                while name in taken:
                    name += "_"
            unused = not cell and at in empty
            row_names = _INDEX.fullmatch(cell) if cell else at == first
            if not (unused or row_names or cell in seen):
                names.append(name)
            if not (unused and complete):
                kept.append(name)
            columns.append(name)
            taken.add(name)
            seen |= {cell} - {""}
        repeated = frozenset(cell for cell, count in Counter(cells).items() if cell and count > 1)
        headings = tuple(pair for pair in zip(columns, cells, strict=True) if pair[0] != pair[1])
        return cls(tuple(columns), tuple(names), tuple(kept), repeated, headings)


def find_header(rows: Sequence[Row], path: str) -> int:
    """The position of the header among a file's first rows."""
    filled = [at for at, row in enumerate(rows) if any(row)]
    if not filled:
        raise FileError("files.empty", path=path)
    wide = [at for at in filled if _filled(rows[at]) > 1]
    if len(wide) * 3 <= len(filled):
        wide = filled
    body = [rows[at] for at in wide[len(wide) // 2 :][:10]]
    width = sorted(map(_filled, body))[len(body) // 2]
    numeric = _numeric_columns(body)
    wide = [at for at in wide if _filled(rows[at]) * 2 > width]
    if not numeric:
        return next((at for at in wide if _filled(rows[at]) >= width - 1), wide[0])

    def is_data(at: int) -> bool:
        return sum(column < len(rows[at]) and is_number(rows[at][column]) for column in numeric) * 2 > len(
            numeric
        )

    data = next((at for at, after in pairwise(wide) if is_data(at) and is_data(after)), wide[-1])
    above = [at for at in filled if at < data and _filled(rows[at]) >= min(width - 1, width // 2 + 1)]
    if above:
        # Of equals, the first after the last blank row: details of an export go above, and units below.
        gaps = [at for at in range(data) if not any(rows[at])]
        return max(above, key=lambda at: (_words(rows[at]), sum(gap < at for gap in gaps), -at))
    if is_data(data) and not _counts_up(rows[data]):
        raise FileError("files.no_header", path=path, text=_shown(rows[data]))
    return data


def find_body(rows: Sequence[Row], header: int) -> tuple[int, list[Notice]]:
    """The position of the first row of data, and what to say of the titles and units above it."""
    skipped = []
    if titles := [row for row in rows[:header] if any(row)]:
        skipped.append(Message("files.titles", count=len(titles), text=_shown(titles[0])))
    below = rows[header + 1] if header + 2 < len(rows) else []
    units = any(below) and set(below) != {"-"} and all(map(_UNIT.fullmatch, below))
    if units := units and bool(_numeric_columns(rows[header + 2 :][:10])):
        skipped.append(Message("files.units", text=_shown(below)))
    return header + 1 + units, [Notice("rows_skipped", wording) for wording in skipped]


def find_footer(rows: Sequence[Row], top: Sequence[Row]) -> tuple[int, list[Notice]]:
    """How many of a table's last `rows` are data, and what to say of the rest. `top` has its first rows."""
    end, notices = len(rows), []
    for at in reversed(range(len(rows))):
        if any(rows[at]):
            total = _is_total(rows[at], [*(row for row in top if row != rows[at]), *rows[:at]])
            if not (total or _is_note(rows, at, top)):
                break
            key = "files.totals" if total else "files.footnote"
            notices.append(Notice("rows_skipped", Message(key, text=_shown(rows[at])), serious=total))
        end = at
    return end, notices[::-1]


@dataclass
class Sums:
    """Whether a table's last row holds the sums of the others, as AutoSum leaves them with no label."""

    keeps: bool  # the blocks stay in memory anyway, so a column is summed only if it comes to matter
    _rows: int = 0
    _kept: list[pl.DataFrame] = field(default_factory=list)
    _totals: dict[str, float] = field(default_factory=dict)
    _terms: Counter[str] = field(default_factory=Counter)  # cells other than zero, until there are enough
    _last: dict[str, object] = field(default_factory=dict)

    def add(self, block: pl.DataFrame) -> None:
        """Take in the next typed rows."""
        self._rows += block.height
        self._last = block.row(-1, named=True) if block.height else self._last
        if self.keeps:
            self._kept.append(block)
        else:
            for column in block:
                self._count(column)

    def in_last_row(self) -> bool:
        last = {name: cell for name, cell in self._last.items() if cell is not None}
        summed = (
            isinstance(cell, int | float) and math.isclose(self._total(name), 2 * cell, rel_tol=1e-6)
            for name, cell in last.items()
        )
        return (
            self._rows >= 5 and all(summed) and sum(self._terms[name] >= _FEWEST_TERMS for name in last) > 1
        )

    def _total(self, name: str) -> float:
        for block in self._kept:
            self._count(block[name])
        return self._totals.get(name, math.nan)

    def _count(self, column: pl.Series) -> None:
        if column.dtype.is_numeric():
            self._totals[column.name] = self._totals.get(column.name, 0) + float(column.sum())
            if self._terms[column.name] < _FEWEST_TERMS:
                self._terms[column.name] += int((column != 0).sum())


def _is_total(row: Row, others: Sequence[Row]) -> bool:
    at, label = next(((at, cell) for at, cell in enumerate(row) if cell and not is_number(cell)), (0, ""))
    if not _TOTAL.fullmatch(label) or not all(is_number(cell) for cell in row if cell and cell != label):
        return False
    # "Total" is also a category, beside "Partial".
    return bool(others) and not any(label in other[at : at + 1] for other in others)


def _is_note(rows: Sequence[Row], at: int, top: Sequence[Row]) -> bool:
    row, width = rows[at], max(map(len, top), default=0)
    if width < 2 or is_number(row[0]) or not row[0]:
        return False
    if _NOTE.match(row[0]) and (_filled(row) == 1 or not any(map(is_number, row)) or len(row) != width):
        return True
    if _filled(row) > 1 or _USUAL.in_numbers(row[0]):
        return False
    before = next((earlier for earlier in reversed(rows[:at]) if _filled(earlier) != 1), row)
    # Alone, none of these tells a note from a row with only its first cell filled in, or a cut one.
    signs = not any(before), " " in row[0], len(row) == 1 or 0 in _numeric_columns(top[:10])
    return sum(signs) > 1


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _words(row: Row) -> int:
    """How many distinct cells could be names."""
    details = (
        _USUAL.in_text(cell) or is_number(cell.lstrip("<>")) or ": " in f"{cell} " for cell in set(row)
    )
    return sum(not detail for detail in details) - row[0].startswith("# ")


def _numeric_columns(rows: Sequence[Row]) -> list[int]:
    numbers = Counter(at for row in rows for at, cell in enumerate(row) if is_number(cell))
    return [at for at, count in numbers.items() if count * 2 >= len(rows)]


def _counts_up(row: Row) -> bool:
    """Whether the numbers in a row are names: years, or positions from 0."""
    numbers = [cell for cell in row if is_number(cell)]
    years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers) and numbers == sorted(set(numbers))
    return years or (len(numbers) > 1 and numbers == [str(at) for at in range(len(numbers))])


def _shown(row: Row) -> str:
    text = " | ".join(filter(None, row))
    return text if len(text) <= 60 else text[:59] + "…"


def tidy_rows(rows: Sequence[Sequence[str | None]]) -> list[Row]:
    """Rows as the functions here take them."""
    return [[tidy(cell) if cell else "" for cell in row] for row in rows]
