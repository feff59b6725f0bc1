"""What every format gives: a header, and cells in blocks of rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from betahat.errors import Notice
from betahat.sources.files.layout import Header

if TYPE_CHECKING:
    from betahat.sources.files.codebook import Coding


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
    codebook: Mapping[str, "Coding"] | None = None
    usual_mark: str | None = None  # the decimal mark that goes with the separator

    def blocks(self, columns: Sequence[str], hints: Mapping[str, Hint]) -> Iterator[pl.DataFrame]:
        """The cells of `columns`, in at least one block. `hints` may grow from one block to the next."""
        yield self.frame[list(columns)]

    def whole(self, columns: Sequence[str], hints: Mapping[str, Hint]) -> Iterator[pl.DataFrame]:
        """Like `blocks`, for a caller that will keep them all."""
        return self.blocks(columns, hints)

    def estimated_bytes(self, columns: Sequence[str]) -> int:
        """Roughly the memory that `columns` take once typed."""
        return int(self.frame[list(columns)].estimated_size())


def row_bytes(sample: pl.DataFrame) -> float:
    """The memory per row of a typed sample. A string has a view of 16 bytes besides its characters."""
    return sample.estimated_size() / max(sample.height, 1) + 16 * sample.dtypes.count(pl.String())


def blank_rows(frame: pl.DataFrame) -> pl.Series:
    """Which rows hold nothing but spaces."""
    blank = pl.Series([True]).new_from_index(0, frame.height)
    for column in reversed(frame.get_columns()):
        if not blank.any():
            break
        blank &= (
            (column.str.strip_chars() == "").fill_null(True)
            if column.dtype == pl.String
            else column.is_null()
        )
    return blank
