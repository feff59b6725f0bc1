"""A table in a file."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from betahat.sources.columns import to_sliceable
from betahat.sources.files import ReadOptions, open_file
from betahat.sources.memory import MemorySource


class FileTable:
    def __init__(self, path: str | os.PathLike[str], reading: Mapping[str, Any], threads: int) -> None:
        self._file = open_file(path, ReadOptions(**reading))
        self._threads = threads
        self.names = self._file.names
        self.notices = self._file.notices

    def source(
        self, columns: Sequence[str], as_text: Collection[str] = (), or_text: Collection[str] = ()
    ) -> MemorySource:
        frame = self._file.read(columns, text=as_text)
        converted = {series.name: to_sliceable(series, series.name) for series in frame}
        return MemorySource(converted, frame.height, self._threads, stable=True)

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self._file.read()
