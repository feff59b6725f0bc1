"""Delimited text. polars parses the regular pieces; the `csv` module takes those typed by hand."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeAlias

import numpy as np
import polars as pl

from betahat.errors import FileError
from betahat.sources.ahead import one_ahead
from betahat.sources.files.dialect import find_separator
from betahat.sources.files.layout import (
    EDGE_ROWS,
    Header,
    Row,
    find_body,
    find_footer,
    find_header,
    tidy_rows,
)
from betahat.sources.files.numbers import is_number
from betahat.sources.files.options import ReadOptions
from betahat.sources.files.reader import Hint, Reader, blank_rows
from betahat.sources.files.stored import Stored
from betahat.sources.files.text import Text

_Ragged: TypeAlias = dict[int, list[str]]  # the cells of rows that have too few or too many, by position

_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n')  # the line that tells Excel the separator
_END = "end of text"
_POINT = "\x1f"  # stands in for a point while polars parses
_ZLIB_MAGIC = b"x^"  # polars would try to decompress a piece that starts so
_TAIL_BYTES = 1 << 12
_USUAL_MARKS = {",": ".", ";": ","}


class Delimited(Reader):
    """A text file, read piece by piece."""

    def __init__(self, stored: Stored, options: ReadOptions) -> None:
        self._stored = stored
        self.text = Text(stored, options.encoding)
        start, complete = self.text.start()
        if re.match(r"(?is)\s*(<(!doctype|html|\?xml|table)|%PDF|\[?\s*\{\s*\")|.{0,200}[\x01-\x08]", start):
            raise FileError("files.not_text", path=stored.name)
        declared = _DECLARED.match(start)
        stream = io.StringIO(start, newline="")
        stream.seek(declared.end() if declared else 0)
        found = options.separator or (declared[1] if declared else find_separator(start[: 1 << 16]))
        self.separator = found or (";" if "," in start else ",")
        records = [(record, stream.tell()) for record in islice(self._records(stream), 2 * EDGE_ROWS)]
        rows = tidy_rows([record for record, _ in records])
        at = find_header(rows, stored.name)
        first, notices = find_body(rows, at)
        self._skip = len(start[: records[first - 1][1]].encode("utf-8"))
        self._top = [row for row in rows[first:] if any(row)][:EDGE_ROWS]
        self._row_bytes = records[-1][1] / len(records)
        cells = _aligned(rows[at], self._top, quoted=start.startswith('"', records[at][1]))
        self._needed = max(place for place, cell in enumerate(cells) if cell) + 1
        empty = [
            place for place in range(len(cells)) if not any(any(row[place : place + 1]) for row in rows[at:])
        ]
        header = Header.of(cells, empty, complete and not stream.read(1))
        super().__init__(header, pl.DataFrame(), notices, usual_mark=_USUAL_MARKS.get(found or ""))

    def blocks(
        self, columns: Sequence[str], hints: Mapping[str, Hint], whole: bool = False
    ) -> Iterator[pl.DataFrame]:
        done = 0
        for frame, ragged in self._parsed(columns, hints, whole):
            for at, row in ragged.items():
                cells = {"count": len(row), "expected": self._needed, "text": self.separator.join(row)[:80]}
                raise FileError("files.ragged", path=self._stored.name, row=done + at + 1, **cells)
            done += frame.height
            yield frame

    def tolerant_blocks(self, columns: Sequence[str]) -> Iterator[tuple[pl.DataFrame, list[int]]]:
        return ((frame, list(ragged)) for frame, ragged in self._parsed(columns, {}, whole=False))

    def estimated_bytes(self, columns: Sequence[str]) -> int:
        places = [self.header.columns.index(name) for name in columns]
        cells = [cell for row in self._top[:10] for place in places for cell in row[place : place + 1]]
        sample = sum(8 if not cell or is_number(cell) else 16 + len(cell) for cell in cells)
        return int(sample / max(len(self._top[:10]), 1) * self._stored.expanded_size() / self._row_bytes)

    def _parsed(
        self, columns: Sequence[str], hints: Mapping[str, Hint], whole: bool
    ) -> Iterator[tuple[pl.DataFrame, _Ragged]]:
        skip = self._skip
        for piece, last in one_ahead(self.text.pieces(whole)):
            piece, skip = piece[skip:], 0
            if last:
                piece = self._without_footer(piece)
            regular = self._regular(piece, columns, hints)
            frame, ragged = self._irregular(piece) if regular is None else (regular, {})
            yield frame[list(columns)], ragged

    def _records(self, lines: io.StringIO) -> Iterator[list[str]]:
        aligned = self.separator == " "
        source = (line.strip() + "\n" for line in lines) if aligned else lines
        spaced = aligned or f'{self.separator} "' in lines.getvalue()
        try:
            yield from csv.reader(source, delimiter=self.separator, skipinitialspace=spaced)
        except csv.Error as error:
            raise FileError("files.open_quote", path=self._stored.name) from error

    def _without_footer(self, piece: bytes) -> bytes:
        piece = piece.removesuffix(b"\x1a")
        start = end = _end_of_text(piece, b" \t\r\n" + self.separator.encode())
        for _ in range(EDGE_ROWS):
            start = max(piece.rfind(b"\n", 0, start), 0)
        start += bool(start)
        lines = piece[start:end].split(b"\n")
        # A line with an odd number of quotes is part of a cell, and so is all that comes before it.
        first = max((at + 1 for at, line in enumerate(lines) if line.count(b'"') % 2), default=0)
        rows = [
            next(self._records(io.StringIO(self.text.decode(line), newline="")), []) for line in lines[first:]
        ]
        kept, notices = find_footer(tidy_rows(rows), self._top)
        self.notices.extend(notice for notice in notices if notice not in self.notices)
        end = start + sum(len(line) + 1 for line in lines[: first + kept])
        return piece[:end] if end <= len(piece) else piece + b"\n"

    def _regular(
        self, piece: bytes, columns: Sequence[str], hints: Mapping[str, Hint]
    ) -> pl.DataFrame | None:
        """The piece, if every row has all its cells and quotes are used as the standard says."""
        quoted = self.text.quoted and b'"' in piece
        if not piece or self.separator == " " or (quoted and f'{self.separator} "'.encode() in piece):
            return None
        every = self.header.columns
        mark = "," if any(hint.mark == "," for hint in hints.values()) and self.separator != "," else "."
        usable = {name: hint for name, hint in hints.items() if hint.whole or hint.mark == mark}
        for wanted, typed in ({*columns, every[-1]}, usable), (set(every), {}):
            with suppress(pl.exceptions.PolarsError):
                frame = self._parse(piece, wanted, typed, comma=bool(typed) and mark == ",")
                if self._is_ragged(piece, frame):
                    return None
                blank = blank_rows(frame)
                if not blank.any():
                    return frame
                if not typed and frame.width == len(every):
                    return frame.filter(~blank)
        return None

    def _parse(self, piece: bytes, wanted: set[str], hints: Mapping[str, Hint], comma: bool) -> pl.DataFrame:
        every = self.header.columns
        types = {name: pl.Int64 if hint.whole else pl.Float64 for name, hint in hints.items()}
        # With a decimal comma polars still takes a point for one, and would read 12.000 as twelve.
        hidden = comma and b"." in piece
        if hidden and _POINT.encode() in piece:
            return self._parse(piece, wanted, {}, comma=False)
        piece = piece.replace(b".", _POINT.encode()) if hidden else piece
        frame = pl.read_csv(
            b"\n" + piece if piece.startswith(_ZLIB_MAGIC) else piece,
            skip_lines=piece.startswith(_ZLIB_MAGIC),
            has_header=False,
            separator=self.separator,
            schema={name: types.get(name, pl.String) for name in every},
            columns=[at for at, name in enumerate(every) if name in wanted],
            null_values={name: hint.missing for name, hint in hints.items() if hint.missing} or None,
            decimal_comma=comma,
            truncate_ragged_lines=False,
        )
        return (
            frame.with_columns(pl.col(pl.String).str.replace_all(_POINT, ".", literal=True))
            if hidden
            else frame
        )

    def _is_ragged(self, piece: bytes, frame: pl.DataFrame) -> bool:
        """polars pads a short row, with a null last cell, and refuses a long one only if it reads all."""
        every = self.header.columns
        padded, partial = frame[every[-1]].has_nulls(), frame.width < len(every)
        if not (padded or partial):
            return False
        data = np.frombuffer(piece, np.uint8)
        if b'"' in piece:
            runs = np.diff(np.flatnonzero(data == ord('"')), prepend=0, append=len(data))
            data = data * np.repeat(np.arange(len(runs)) % 2 == 0, runs)
        separators = data == ord(self.separator)
        if np.count_nonzero(separators) != frame.height * (len(every) - 1):
            return True
        if padded and partial:  # a long row could make up for a short one
            before = np.searchsorted(np.flatnonzero(separators), np.flatnonzero(data == ord("\n")))
            return bool((np.diff(before, prepend=0) != len(every) - 1).any())
        return False

    def _irregular(self, piece: bytes) -> tuple[pl.DataFrame, _Ragged]:
        width = len(self.header.columns)
        *records, end = self._records(io.StringIO(f"{self.text.decode(piece)}\n{_END}", newline=""))
        if " ".join(end) != _END:
            raise FileError("files.open_quote", path=self._stored.name)
        rows = [record for record in records if "".join(record).strip()]
        ragged = {
            at: row for at, row in enumerate(rows) if len(row) < self._needed or "".join(row[width:]).strip()
        }
        for at, row in ragged.items():
            rows[at] = [*row[: width - 1], self.separator.join(row[width - 1 :])]
        cells = {
            name: [row[at] or None if at < len(row) else None for row in rows]
            for at, name in enumerate(self.header.columns)
        }
        return pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String)), ragged


def _end_of_text(piece: bytes, blanks: bytes) -> int:
    """Where the last line that holds more than `blanks` ends. It copies no more than a tail of the piece."""
    tail = piece[-_TAIL_BYTES:]
    filled = len(tail.rstrip(blanks))
    end = piece.find(b"\n", len(piece) - len(tail) + filled if filled else len(piece.rstrip(blanks)))
    return end if end >= 0 else len(piece)


def _aligned(header: Row, rows: Sequence[Row], quoted: bool) -> Row:
    """The header with a cell for each of the rows' own, where R's row names or a last separator add one."""
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(header)
    if not any(header[width:]) and not any(any(row[len(header) :]) for row in rows):
        return [*header, *[""] * width][:width]
    labels = [row[0] for row in rows]
    # An unquoted decimal comma also adds a cell to every row, but leaves no column of row names.
    named = quoted or not any(map(is_number, labels)) or labels == [str(at + 1) for at in range(len(rows))]
    if width == len(header) + 1 and named and len(set(labels)) == len(labels):
        return ["", *header]
    return header
