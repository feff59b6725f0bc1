"""One file of a table: reading the columns that a model wants from it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import polars as pl

from betahat.errors import BetahatError, FileError, Notice
from betahat.sources.files import DataFile, ReadOptions, open_file
from betahat.sources.files.new_data import open_new_file
from betahat.sources.listing import Key, Listed, Paths, as_names, list_files
from betahat.sources.streaming.pieces import Piece
from betahat.sources.streaming.streams import Pieces
from betahat.sources.verbatim import Contents, verbatim_batches

Result = TypeVar("Result")

_NOT_NUMBERS = ("files.stray_text", "files.ambiguous_number")
_MIXED = (
    *_NOT_NUMBERS,
    "files.stray_value",
    "files.mixed_units",
    "streaming.kinds_differ",
    "streaming.long_codes",
)
_JOINED_CELLS = 1 << 22  # in so few, one copy costs less than slicing chunks in every pass
_EXACT = 2.0**53  # doubles cannot tell larger whole numbers apart


class Opening(NamedTuple):
    """How a table's files are opened."""

    options: ReadOptions
    new: bool = False  # the options were given for another file, at the fit
    flagging: bool = False  # a cell that is not a number spoils only its own row


@dataclass(frozen=True)
class Wanted:
    """Columns to read. See `Table.source` for `text` and `or_text`; in `flagged`, a bad cell is infinite."""

    columns: tuple[str, ...]
    text: frozenset[str] = frozenset()
    or_text: frozenset[str] = frozenset()
    flagged: frozenset[str] = frozenset()

    def only(self, columns: Iterable[str]) -> "Wanted":
        return replace(self, columns=tuple(columns))

    def settle(self, attempt: Callable[["Wanted"], Result], flagging: bool) -> Result:
        """`attempt`, started again for each column that turns out not to be cleanly numbers, if it may."""
        try:
            return attempt(self)
        except BetahatError as error:
            key, column = error.wording.key, str(error.wording.values.get("column"))
            if key in _MIXED and column in self.or_text - self.text:
                wanted = replace(self, text=self.text | {column})
            elif key in _NOT_NUMBERS and flagging and column not in self.flagged:
                wanted = replace(self, flagged=self.flagged | {column})
            else:
                raise
        return wanted.settle(attempt, flagging)


@dataclass(frozen=True)
class Member:
    """A file, and the columns that its folders' names add to it."""

    file: DataFile
    keys: Mapping[str, Key]

    @classmethod
    def open(cls, listed: Listed, opening: Opening) -> "Member":
        file = (open_new_file if opening.new else open_file)(listed.path, opening.options)
        return cls(file, {name: key for name, key in listed.keys.items() if name not in file.names})

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.file.names, *self.keys)

    def part(self, start: int, rows: int) -> "Member":
        """Some rows of a file that knows its `height`."""
        return Member(self.file.part(start, rows), self.keys)

    def is_empty(self) -> bool:
        return not self.file.names or not any(frame.height for frame, _ in self.file.tolerant_batches())

    def estimated_bytes(self, wanted: Wanted) -> int:
        own = self._own(wanted)
        return self.file.estimated_bytes(own) * len(wanted.columns) // len(own) if own else 0

    def read(self, wanted: Wanted) -> Piece:
        frame = self.file.read(self._own(wanted), wanted.text | wanted.flagged)
        return self._piece(frame.rechunk() if frame.height * frame.width <= _JOINED_CELLS else frame, wanted)

    def pieces(self, wanted: Wanted) -> Pieces:
        """`read` in one or more pieces."""
        for frame in self.file.batches(self._own(wanted), wanted.text | wanted.flagged):
            yield self._piece(frame, wanted)

    def frames(self, contents: Contents, alone: bool) -> Iterator[pl.DataFrame]:
        """Every row and column, with nothing altered."""
        for frame in verbatim_batches(self.file, contents):
            if not alone:  # the type of a column with no values must not decide that of other files' rows
                blank = [column for column in frame if column.null_count() == frame.height]
                frame = frame.with_columns(
                    pl.Series(one.name, dtype=pl.Null).clear(len(one)) for one in blank
                )
            yield self.with_keys(frame)

    def with_keys(self, frame: pl.DataFrame, text: Collection[str] = ()) -> pl.DataFrame:
        """Rows of the file with the columns from its folders' names. Those in `text` are as written."""
        cells = (key.text if name in text else key.typed for name, key in self.keys.items())
        return frame.hstack([cell.new_from_index(0, frame.height) for cell in cells])

    def _own(self, wanted: Wanted) -> list[str]:
        return [name for name in wanted.columns if name not in self.keys]

    def _piece(self, frame: pl.DataFrame, wanted: Wanted) -> Piece:
        frame = self.with_keys(frame, wanted.text)
        columns = {name: self._column(frame, name, wanted) for name in wanted.columns}
        return Piece.of_frame(pl.DataFrame(columns)) if columns else Piece({}, frame.height, {})

    def _column(self, frame: pl.DataFrame, name: str, wanted: Wanted) -> pl.Series:
        series = frame[name]
        if name in wanted.flagged:
            return self.file.numbers(series).fill_nan(float("inf"))
        may_be_codes = name in wanted.or_text and series.dtype.is_numeric() and not self.file.declares_text
        if may_be_codes and (((codes := series.alias("")).abs() >= _EXACT) & codes.is_finite()).any():
            raise FileError("streaming.long_codes", path=self.path, column=name)
        return series


def open_member(listed: Listed, opening: Opening, alone: bool) -> Member | None:
    """None for a file with nothing in it, unless it is the only one."""
    try:
        return Member.open(listed, opening)
    except FileError as error:
        if alone or error.wording.key != "files.empty":
            raise
        return None


def open_members(paths: Paths, opening: Opening) -> list[Member]:
    """The files of a table, at least one."""
    listed = list_files(paths)
    members = [member for one in listed if (member := open_member(one, opening, alone=len(listed) == 1))]
    if not members:
        raise FileError("streaming.all_empty", path=as_names(paths))
    if len({frozenset(member.names) for member in members}) > 1:  # an empty file need not have the columns
        return [member for member in members if not member.is_empty()] or members[:1]
    return members


def check_columns(files: Sequence[tuple[str, Collection[str]]], columns: Iterable[str]) -> None:
    """Refuse a column that only some of the files, given by path and names, have."""
    for column in columns:
        if lacking := [path for path, names in files if column not in names]:
            other = next(path for path, names in files if column in names)
            raise FileError("streaming.lacks_column", column=column, other=other, paths=lacking)


def worth_telling(notices: Iterable[Notice], labelled: Collection[str]) -> list[Notice]:
    """Each notice once, but for the doubt about text in a column that was meant as labels."""
    return [
        notice
        for notice in dict.fromkeys(notices)
        if not (notice.code == "numbers_as_text" and notice.wording.values["column"] in labelled)
    ]
