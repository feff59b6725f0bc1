"""Pieces kept for later passes: in memory up to a limit, and past it in a temporary file.

The file has no name (on Windows it is deleted on closing), so no other user can open it, and the
system removes it however the process ends.
"""

import os
import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO, NamedTuple

import numpy as np

from betahat.errors import FileError
from betahat.sources.streaming.pieces import Kinds, Piece

_ALIGNMENT = 64


class Kept(NamedTuple):
    """What is known of a piece without loading it."""

    number: int
    size: int
    kinds: Kinds


class _Extent(NamedTuple):
    start: int
    lengths: list[int]  # of the pickle, and then of each of its arrays


class Spool:
    """Holds pieces until they pass `limit` bytes, and then moves them all to disk. Safe across threads."""

    def __init__(self, limit: int) -> None:
        self._room = limit
        self._entries: list[Piece | _Extent] = []
        self._lock = threading.Lock()

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Give the disk back at once if the block fails, since a traceback would keep the spool alive."""
        try:
            yield
        except BaseException:
            if "_file" in vars(self):
                self._file.close()
            raise

    def keep(self, piece: Piece) -> Kept:
        with self._lock:
            held = self._room > 0
            self._room -= piece.nbytes + 1
            if held and self._room <= 0:
                self._entries = [self._write(old) for old in self._entries if isinstance(old, Piece)]
            self._entries.append(piece.private() if self._room > 0 else self._write(piece))
            return Kept(len(self._entries) - 1, piece.size, piece.kinds)

    def load(self, kept: Kept) -> Piece:
        entry = self._entries[kept.number]
        if isinstance(entry, Piece):
            return entry
        # Read, not mapped: mapped pages would count as the process's own memory.
        bounds = np.cumsum([0, *map(_padded, entry.lengths)]).tolist()
        buffer = np.empty(bounds[-1], np.uint8).data
        with _failing():
            done = 0
            while done < len(buffer):
                done += self._read(buffer[done:], entry.start + done)
        head, *arrays = (buffer[at : at + length] for at, length in zip(bounds, entry.lengths, strict=False))
        return pickle.loads(head, buffers=arrays)

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(prefix="betahat-", buffering=0)  # noqa: SIM115 (it lives as the spool does)
        weakref.finalize(self, file.close)
        return file

    def _write(self, piece: Piece) -> _Extent:
        arrays: list[pickle.PickleBuffer] = []
        plain = Piece({name: column[:] for name, column in piece.columns.items()}, piece.size, piece.kinds)
        head = pickle.dumps(plain, protocol=5, buffer_callback=arrays.append)
        parts = [memoryview(head), *(array.raw() for array in arrays)]
        with _failing():
            start = self._file.seek(0, os.SEEK_END)
            for part in parts:
                for rest in (part, memoryview(bytes(_padded(len(part)) - len(part)))):
                    while rest:
                        rest = rest[self._file.write(rest) :]
        return _Extent(start, [len(part) for part in parts])

    def _read(self, buffer: memoryview, position: int) -> int:
        if hasattr(os, "preadv"):
            return os.preadv(self._file.fileno(), [buffer], position)
        with self._lock:
            self._file.seek(position)
            return self._file.readinto(buffer)  # type: ignore[attr-defined]


def _padded(length: int) -> int:
    return length + -length % _ALIGNMENT


@contextmanager
def _failing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        folder, reason = tempfile.tempdir or "", error.strerror or str(error)
        raise FileError("streaming.no_spool", folder=folder, reason=reason) from error
