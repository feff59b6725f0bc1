"""A text file as UTF-8 pieces that end between records, whatever its encoding and line ends."""

import codecs
import io
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import BinaryIO

import numpy as np

from betahat.errors import FileError
from betahat.sources.files.dialect import NARROW_ENCODINGS, WIDE_ENCODINGS, find_encoding
from betahat.sources.files.stored import Stored

FIRST_BYTES = 1 << 18
BLOCK_BYTES = 1 << 23
WHOLE_BLOCKS = 3.5  # larger pieces parse faster, up to the 32 MB that the allocator will reuse
_SAMPLE_BYTES = 1 << 14
_LINES_IN_A_CELL = 10_000


class Text:
    """The characters of a stored file."""

    def __init__(self, stored: Stored, encoding: str | None) -> None:
        self._stored = stored
        with stored.open() as stream:
            start = stream.read(_SAMPLE_BYTES)
        self._encoding = encoding
        if encoding is None and (b"\0" in start[:4] or start.startswith((b"\xff\xfe", b"\xfe\xff"))):
            self._encoding = find_encoding(start[:1024], WIDE_ENCODINGS, stored.name)
        if self._encoding:
            self._encoding = _with_byte_order(self._encoding, start)
        self._wide = len("a".encode(self._encoding or "ascii")) > 1
        opening = start.decode(self._encoding or "utf-8", errors="ignore")
        self.quoted = False  # whether any piece read so far has held a quote
        self.bom = opening.startswith("\ufeff")
        self.line_end = found[0] if (found := re.search("\r+\n|\n|\r", opening)) else "\n"

    @cached_property
    def encoding(self) -> str:
        """The encoding, which shows only at the first character that is not ASCII."""
        any(self._encoding for _ in self.pieces())
        return self._encoding or "utf-8"

    def start(self) -> tuple[str, bool]:
        """The first piece as text, and whether it is the whole file."""
        piece, last = next(self._joined(FIRST_BYTES))
        return self.decode(piece), last

    def pieces(self, whole: bool = False) -> Generator[tuple[bytes, bool], None, None]:
        """Each piece, and whether it is the last. The last has enough rows to tell a footer from data."""
        return self._joined(int(BLOCK_BYTES * WHOLE_BLOCKS) if whole else BLOCK_BYTES)

    def decode(self, piece: bytes) -> str:
        """A piece as text. Those of a UTF-8 file come unchecked, since polars checks them as it parses."""
        with self._decoding():
            return piece.decode("utf-8")

    def _joined(self, largest: int) -> Generator[tuple[bytes, bool], None, None]:
        pieces = self._pieces(largest)
        piece = next(pieces, b"").removeprefix(codecs.BOM_UTF8)
        for following in pieces:
            if len(following) < FIRST_BYTES // 4:
                piece += following
            else:
                yield piece, False
                piece = following
        yield piece, True

    def _pieces(self, largest: int) -> Iterator[bytes]:
        size = FIRST_BYTES
        with self._stored.open() as stream, self._decoding():
            if self._wide:
                stream = io.BufferedReader(_Lines(stream, self._encoding, "utf-8"))
            elif self.line_end not in ("\n", "\r\n"):
                # Latin-1 carries the bytes through unchanged while the line ends are translated.
                stream = io.BufferedReader(_Lines(stream, "latin-1", "latin-1"))
            while piece := _whole_lines(stream, size):
                if b'"' in piece:
                    self.quoted, piece = True, _whole_records(piece, stream)
                ready = self._wide or self._encoding == "utf-8" or piece.isascii()
                yield piece if ready else self._as_utf8(piece)
                size = min(12 * size, largest)

    def _as_utf8(self, piece: bytes) -> bytes:
        if self._encoding is None:
            first = int(np.argmax(np.frombuffer(piece, np.uint8) > 127))
            end = piece.find(b"\n", first + _SAMPLE_BYTES)
            sample = piece[piece.rfind(b"\n", 0, first) + 1 : end if end > 0 else None]
            self._encoding = codecs.lookup(find_encoding(sample, NARROW_ENCODINGS, self._stored.name)).name
        # cp1252 differs from Latin-1, which decodes ten times faster, only in the bytes 0x80 to 0x9F.
        same = self._encoding == "cp1252" and np.frombuffer(piece, np.int8).min() >= 0xA0 - 256
        return piece.decode("latin-1" if same else self._encoding).encode("utf-8")

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            raise FileError("files.wrong_encoding", path=self._stored.name, name=self._encoding) from error


class _Lines(io.RawIOBase):
    """A stream in another encoding, with every line end turned into a line feed."""

    def __init__(self, stream: BinaryIO, source: str | None, target: str) -> None:
        self._text = io.TextIOWrapper(stream, encoding=source)
        self._target = target
        self._waiting = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self._waiting = self._waiting or self._text.read(len(buffer)).encode(self._target)
        data, self._waiting = self._waiting[: len(buffer)], self._waiting[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


def _whole_lines(stream: BinaryIO, size: int) -> bytes:
    if not (isinstance(stream, io.BufferedReader) and stream.seekable()):
        return stream.read(size) + stream.readline()
    # Looking ahead for the line's end saves a copy, which is a tenth of the time of a whole read.
    start = stream.tell()
    stream.seek(start + size)
    size += len(stream.readline())
    stream.seek(start)
    return stream.read(size)


def _whole_records(lines: bytes, stream: BinaryIO) -> bytes:
    """`lines`, with as many more from `stream` as it takes to close a quoted cell."""
    parts, quotes = [lines], np.count_nonzero(np.frombuffer(lines, np.uint8) == ord('"'))
    # An odd count means a line break inside quotes, or else a lone inch sign that nothing will close.
    while quotes % 2 and parts[-1] and len(parts) < _LINES_IN_A_CELL:
        parts.append(stream.readline())
        quotes += parts[-1].count(b'"')
    return b"".join(parts)


def _with_byte_order(encoding: str, start: bytes) -> str:
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    if name in ("utf-16", "utf-32"):
        return name + ("-be" if start.startswith((b"\xfe\xff", b"\0")) else "-le")
    return name
