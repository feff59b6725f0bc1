"""Parquet and Arrow files, which carry their own types."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import copy

import polars as pl

from betahat.sources.files.layout import Header
from betahat.sources.files.reader import Hint, Reader, row_bytes
from betahat.sources.files.spellings import tidy
from betahat.sources.files.stored import Stored

BLOCK_CELLS = 3 << 22


class Columnar(Reader):
    """A file that polars scans. `kind` is "parquet", "arrow" or "arrow_stream"."""

    def __init__(self, stored: Stored, kind: str) -> None:
        self._stored = stored
        with self._failing():
            if kind == "parquet":
                scan = pl.scan_parquet(stored.path, glob=False, hive_partitioning=False)
            elif kind == "arrow":
                scan = pl.scan_ipc(stored.path, glob=False, hive_partitioning=False)
            else:
                with stored.open() as stream:
                    scan = pl.read_ipc_stream(stream).lazy()
            written = scan.collect_schema().names()
            header = Header.of([tidy(name) for name in written])
            self._scan = scan.rename(dict(zip(written, header.columns, strict=True)))
        super().__init__(header, pl.DataFrame(), [], declares_text=True)

    def blocks(
        self, columns: Sequence[str], hints: Mapping[str, Hint], whole: bool = False
    ) -> Iterator[pl.DataFrame]:
        scan = self._select(columns)
        with self._failing():
            if whole:
                yield scan.collect()
                return
            # Not `collect_batches`, which holds whole row groups, and more of them on more cores.
            # Slices are a power of two long, as row groups often are.
            rows = 1 << (BLOCK_CELLS // len(columns) // 2).bit_length()
            for start in range(0, max(self.height(), 1), rows):
                yield scan.slice(start, rows).collect()

    def estimated_bytes(self, columns: Sequence[str]) -> int:
        with self._failing():
            return int(row_bytes(self._select(columns).head(1000).collect()) * self.height())

    def height(self) -> int:
        with self._failing():
            return self._scan.select(pl.len()).collect().item()

    def part(self, start: int, rows: int) -> "Columnar":
        part = copy(self)
        part._scan = self._scan.slice(start, rows)
        return part

    def _select(self, columns: Sequence[str]) -> pl.LazyFrame:
        # By position, since polars takes a name such as "^a$" or "*" for a pattern.
        return self._scan.select(pl.nth([self.header.columns.index(name) for name in columns]))

    def _failing(self) -> AbstractContextManager[None]:
        return self._stored.failing(pl.exceptions.PolarsError, pl.exceptions.PanicException)
