"""Which kind of table a user's `data` is."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from betahat.errors import DataError, OptionError
from betahat.sources.frames import FrameTable
from betahat.sources.source import Table
from betahat.sources.threads import default_threads


@dataclass(frozen=True)
class Access:
    """How data is to be read: the machine's share, and the keywords of `bh.read` for a path."""

    threads: int | None = None
    memory: str | int | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.threads is not None and not (isinstance(self.threads, int) and self.threads > 0):
            raise OptionError("sources.bad_threads", value=repr(self.threads))

    @property
    def budget(self) -> int:
        """The bytes that may be spent on holding rows, or on exact order statistics."""
        return 2**31


def open_table(data: Any, access: Access) -> Table:
    """Open a frame, a dict of columns, a list of rows, an Arrow table or a path."""
    threads = access.threads or default_threads()
    if isinstance(data, str | os.PathLike):
        from betahat.sources.stored import FileTable

        return FileTable(data, access.reading, threads)
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.DataFrame | Mapping) or (hasattr(data, "iloc") and hasattr(data, "columns")):
        return FrameTable(data, threads)
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return FrameTable({name: [row.get(name) for row in data] for name in names}, threads)
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        return FrameTable(pl.DataFrame(data), threads)
    raise DataError("sources.not_a_table", type=type(data).__name__)
