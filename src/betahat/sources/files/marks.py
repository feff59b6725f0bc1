"""Which decimal mark each column of a file uses."""

from functools import cached_property

import polars as pl

from betahat.sources.files.numbers import ambiguous, is_number, marked, shown_mark
from betahat.sources.files.reader import Reader


class Marks:
    """The user's word settles a mark; else the column's own cells, the other columns, or the separator."""

    def __init__(self, reader: Reader, given: str | None) -> None:
        self._reader = reader
        self._given = given
        self._settled: dict[str, str | None] = {}

    def known(self, name: str) -> str | None:
        """The column's mark, if any cell so far has needed one."""
        return self._given or self._settled.get(name)

    def settle(self, cells: pl.Series) -> str | None:
        """The mark to read `cells` with; None if it matters and nothing settles it."""
        name = cells.name
        if mark := self.known(name) or shown_mark(cells):
            self._settled[name] = mark
            return mark
        unclear = [cell for cell in marked(cells).head(1000).to_list() if is_number(cell.strip())]
        if not unclear:
            return "."
        if name not in self._settled:
            self._settled[name] = self._from_file(name, unclear)
        return self._settled[name]

    @cached_property
    def of_file(self) -> str:
        """The mark for numbers that are written beside this file's own."""
        shown = set(self._shown(next(self._reader.tolerant_blocks(self._reader.header.names))[0]).values())
        return self._given or (shown.pop() if len(shown) == 1 else self._reader.usual_mark or ".")

    def _from_file(self, name: str, unclear: list[str]) -> str | None:
        usual = self._reader.usual_mark
        usual = usual if usual and all(usual in cell for cell in unclear) else None
        others: set[str] = set()
        for block, _ in self._reader.tolerant_blocks(self._reader.header.names):
            shown = self._shown(block)
            others |= set(shown.values())
            if name in shown:
                return shown[name]
            if others or usual:
                break
        if len(others) == 1:
            return others.pop()
        # Nobody pads every value to three decimals by chance, but round thousands all end in zero.
        return None if all(cell.strip().endswith("0") for cell in unclear) else usual

    def _shown(self, block: pl.DataFrame) -> dict[str, str]:
        """The marks shown by the columns that hold numbers."""
        texts = [column.drop_nulls() for column in block.get_columns() if column.dtype == pl.String]
        shown = {column.name: shown_mark(column) for column in texts if _mostly_numbers(column)}
        return {name: mark for name, mark in shown.items() if mark}


def unsettled(cells: pl.Series) -> pl.Series:
    """Which cells cannot be read until the mark is settled."""
    return ambiguous(cells) & cells.str.contains(r"^[^A-Za-z<>]*$")


def _mostly_numbers(cells: pl.Series) -> bool:
    first = cells.head(50).to_list()
    return sum(is_number(cell.strip()) for cell in first) * 2 > len(first)
