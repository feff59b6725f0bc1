"""What every format gives: a header, and cells in blocks of rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from betahat.errors import Notice
from betahat.sources.files.layout import Header

if TYPE_CHECKING:
    from betahat.sources.files.codebook import Coding

_FALSE = pl.Series([False])


class Hint(NamedTuple):
    """How a column's numbers have been written so far. A reader may parse them so, if all of a block fit."""

    whole: bool
    mark: str | None
    missing: str | None


@dataclass
class Reader:
    """A table that is held whole. Formats that stream override `blocks` and `estimated_bytes`."""

    header: Header
    frame: pl.DataFrame
    notices: list[Notice]
    declares_text: bool = False  # whether the format tells text from numbers, so that text is never parsed
    codebook: Mapping[str, "Coding"] = field(default_factory=dict)
    usual_mark: str | None = None  # the decimal mark that goes with the separator

    def blocks(
        self, columns: Sequence[str], hints: Mapping[str, Hint], whole: bool = False
    ) -> Iterator[pl.DataFrame]:
        """The cells of `columns` in one or more blocks, which may be large if the `whole` will be kept.

        `hints` may change from one block to the next.
        """
        yield self.frame[list(columns)]

    def tolerant_blocks(self, columns: Sequence[str]) -> Iterator[tuple[pl.DataFrame, list[int]]]:
        """Blocks that keep the rows with too few or too many cells, each with the positions of those."""
        return ((block, []) for block in self.blocks(columns, {}))

    def estimated_bytes(self, columns: Sequence[str]) -> int:
        """Roughly the memory that `columns` take once typed."""
        return int(self.frame[list(columns)].estimated_size())


def is_cell(kind: pl.DataType) -> bool:
    """Whether a cell of a text file or a sheet can hold a value of this type."""
    return not (kind.is_nested() or kind in (pl.Binary, pl.Duration, pl.Object))


def as_text(cells: pl.Series) -> pl.Series:
    """A column of any type as text."""
    if is_cell(cells.dtype):
        return cells.cast(pl.String)
    return pl.Series(cells.name, [cell if cell is None else str(cell) for cell in cells.to_list()], pl.String)


def no_rows(height: int) -> pl.Series:
    """A mask that marks none of so many rows."""
    return _FALSE.new_from_index(0, height)


def blank_rows(frame: pl.DataFrame) -> pl.Series:
    """Which rows hold nothing but spaces."""
    if any(column.dtype != pl.String and not column.has_nulls() for column in frame):
        return no_rows(frame.height)
    blank = ~no_rows(frame.height)
    for column in reversed(frame.get_columns()):
        if not blank.any():
            break
        blank &= (
            (column.str.strip_chars() == "").fill_null(True)
            if column.dtype == pl.String
            else column.is_null()
        )
    return blank
