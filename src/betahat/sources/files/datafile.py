"""An open data file, whatever its format."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import polars as pl

from betahat.errors import FileError, Notice, unknown_column
from betahat.sources.files.columnar import Columnar
from betahat.sources.files.delimited import Delimited
from betahat.sources.files.dialect import Dialect
from betahat.sources.files.layout import Sums
from betahat.sources.files.options import ReadOptions
from betahat.sources.files.reader import Reader
from betahat.sources.files.spellings import literal
from betahat.sources.files.stored import Stored
from betahat.sources.files.typist import Typist

Block = TypeVar("Block")


class DataFile:
    """A table in a file. Only the columns that are asked for are typed, and only they can raise.

    Names are the file's own here, and `literal` in the reader and the typist.
    """

    def __init__(self, stored: Stored, reader: Reader, options: ReadOptions) -> None:
        self.path = stored.name
        self.names = tuple(map(str.rstrip, reader.header.names))
        self.notices: list[Notice] = reader.notices  # grows as columns are read
        self.repeated = frozenset(
            map(str.rstrip, reader.header.repeated)
        )  # names that more than one column has
        self.declares_text = reader.declares_text
        self.labelled = tuple(name.rstrip() for name, coding in reader.codebook.items() if coding.meanings)
        self.location = stored.path  # absolute
        self.stamp = stored.stamp  # its size in bytes, and when it was written
        self._stored = stored
        self._reader = reader
        self._options = options
        self._lenient = self._typist()

    @cached_property
    def dialect(self) -> Dialect | None:
        """How to write text the way this file is written; None if it is not text."""
        if not isinstance(self._reader, Delimited):
            return None
        reader, text, decimal = self._reader, self._reader.text, self._lenient.marks.of_file
        headings = tuple((name.rstrip(), cell.rstrip()) for name, cell in reader.header.headings)
        return Dialect(reader.separator, decimal, text.encoding, text.bom, text.line_end[-2:], headings)

    @cached_property
    def height(self) -> int | None:
        """The number of rows of a Parquet or Arrow file; None for the formats that have to be parsed."""
        return self._reader.height() if isinstance(self._reader, Columnar) else None

    def part(self, start: int, rows: int) -> "DataFile":
        """Up to `rows` rows from `start`, of a file that has a `height`."""
        assert isinstance(self._reader, Columnar)
        return DataFile(self._stored, self._reader.part(start, rows), self._options)

    def read(self, columns: Sequence[str] | None = None, text: Collection[str] = ()) -> pl.DataFrame:
        """The typed `columns`, or all. Those in `text` stay text whatever they look like."""
        frames = list(self._typed(columns, text, whole=True))
        return frames[0] if len(frames) == 1 else pl.concat(frames, how="vertical_relaxed")

    def batches(
        self, columns: Sequence[str] | None = None, text: Collection[str] = ()
    ) -> Iterator[pl.DataFrame]:
        """`read` in one or more pieces of the same types, so the numbers of a text file are all Float64."""
        for frame in self._typed(columns, text, whole=False):
            yield frame.cast({pl.Int64: pl.Float64}) if isinstance(self._reader, Delimited) else frame

    def raw_batches(self) -> Iterator[pl.DataFrame]:
        """The rows of `batches` with every cell as it is stored, row names too."""
        return map(_as_named, self._watched(self._reader.blocks(self._reader.header.kept, {})))

    def tolerant_batches(self) -> Iterator[tuple[pl.DataFrame, list[int]]]:
        """`raw_batches` that a ragged row does not stop, each with the positions in it of such rows.

        Their cells may be in the wrong columns. A short row is padded; a long one's last cell holds the rest.
        """
        blocks = self._watched(self._reader.tolerant_blocks(self._reader.header.kept))
        return ((_as_named(block), ragged) for block, ragged in blocks)

    def numbers(self, raw_column: pl.Series) -> pl.Series:
        """A raw column as Float64: null where it is missing, NaN where it is not a number."""
        return self._lenient.numbers(raw_column.alias(self._single(raw_column.name)))

    def labels(self, raw_column: pl.Series) -> pl.Series:
        """A raw column as trimmed text, or as its value labels: null where it is missing."""
        return self._lenient.labels(raw_column.alias(self._single(raw_column.name)))

    def estimated_bytes(self, columns: Sequence[str] | None = None) -> int:
        """Roughly the memory that `read(columns)` would hold."""
        self._stored.check_unchanged()
        return self._reader.estimated_bytes(self._checked(columns))

    def _typist(self) -> Typist:
        return Typist(self._reader, self._options, self.path)

    def _typed(
        self, columns: Sequence[str] | None, text: Collection[str], whole: bool
    ) -> Iterator[pl.DataFrame]:
        names = self._checked(columns)
        typist, sums, done = self._typist(), Sums(keeps=whole), 0
        # With no column asked for, any one gives the number of rows.
        blocks = self._reader.blocks(names or self._reader.header.kept[:1], typist.hints, whole)
        for block in self._watched(blocks):
            typed = {
                name: typist.labels(block[name])
                if name.rstrip() in text and block[name].dtype != pl.Enum
                else typist.typed(block[name], done)
                for name in names
            }
            frame = pl.DataFrame(typed) if typed else pl.DataFrame(height=block.height)
            if typed and not self.declares_text:
                sums.add(frame)
            yield _as_named(frame)
            done += block.height
        if sums.in_last_row():
            raise FileError("files.sums", path=self.path, row=done)

    def _watched(self, blocks: Iterator[Block]) -> Iterator[Block]:
        self._stored.check_unchanged()
        for block in blocks:
            self._stored.check_unchanged()
            yield block

    def _checked(self, columns: Sequence[str] | None) -> list[str]:
        names = list(dict.fromkeys(self.names if columns is None else columns))
        known = set(self.names)
        for name in names:
            if name not in known:
                raise unknown_column(name, self.names)
        return [self._single(name) for name in names]

    def _single(self, name: str) -> str:
        if name in self.repeated:
            raise FileError("files.repeated_header", path=self.path, column=name)
        return literal(name)


def _as_named(frame: pl.DataFrame) -> pl.DataFrame:
    if any(name.endswith(" ") for name in frame.columns):
        return pl.DataFrame({column.name.rstrip(): column for column in frame})
    return frame
