"""Parquet and Arrow files, which carry their own types."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import copy
from functools import cache
from importlib.util import find_spec

import polars as pl

from betahat.errors import Notice
from betahat.language import Message
from betahat.sources.files.categories import pandas_levels
from betahat.sources.files.layout import Header
from betahat.sources.files.reader import Hint, Reader
from betahat.sources.files.spellings import tidy
from betahat.sources.files.stored import Stored

BLOCK_CELLS = 3 << 22
_SAMPLED_ROWS = 1000


class Columnar(Reader):
    """A file that polars scans. `kind` is "parquet", "arrow" or "arrow_stream"."""

    def __init__(self, stored: Stored, kind: str) -> None:
        self._stored, self._kind = stored, kind
        self._levels: dict[str, list[str] | None] = {}
        with self._failing():
            if kind == "parquet":
                scan = pl.scan_parquet(stored.path, glob=False, hive_partitioning=False)
            elif kind == "arrow":
                scan = pl.scan_ipc(stored.path, glob=False, hive_partitioning=False)
            else:
                with stored.open() as stream:
                    scan = pl.read_ipc_stream(stream).lazy()
            schema = scan.collect_schema()
            header = Header.of([tidy(name) for name in schema])
            self._written = dict(zip(header.columns, schema.items(), strict=True))
            self._scan = scan.rename(dict(zip(schema, header.columns, strict=True)))
        super().__init__(header, pl.DataFrame(), [], declares_text=True)

    def blocks(
        self, columns: Sequence[str], hints: Mapping[str, Hint], whole: bool = False
    ) -> Iterator[pl.DataFrame]:
        with self._failing():
            scan = self._select(columns)
            for name in columns:
                if levels := self._declared_levels(name):
                    scan = scan.with_columns(
                        pl.nth(columns.index(name)).cast(pl.String).cast(pl.Enum(levels))
                    )
            if whole:
                yield scan.collect()
                return
            # Not `collect_batches`, which holds whole row groups, and more of them on more cores.
            # Slices are a power of two long, as row groups often are.
            rows = 1 << (BLOCK_CELLS // len(columns) // 2).bit_length()
            yield (first := _whole_groups(scan.head(rows).collect(), rows))
            rows, height = first.height or rows, self.height()
            del first
            for start in range(rows, height, rows):
                yield scan.slice(start, rows).collect()

    def estimated_bytes(self, columns: Sequence[str]) -> int:
        types = [self._written[name][1] for name in columns]
        row: float = sum(map(_cell_bytes, types))
        if texts := [name for name, dtype in zip(columns, types, strict=True) if dtype == pl.String]:
            with self._failing():
                sample = self._select(texts).head(_SAMPLED_ROWS).collect()
            row += sample.estimated_size() / max(sample.height, 1)
        return int(row * self.height())

    def height(self) -> int:
        with self._failing():
            return self._scan.select(pl.len()).collect().item()

    def part(self, start: int, rows: int) -> "Columnar":
        part = copy(self)
        part._scan = self._scan.slice(start, rows)
        return part

    def _declared_levels(self, name: str) -> list[str] | None:
        written, dtype = self._written[name]
        if dtype == pl.Categorical and name not in self._levels:
            self._levels[name] = None
            if self._kind == "parquet" and "pandas" not in pl.read_parquet_metadata(self._stored.path):
                return None
            if find_spec("pyarrow"):
                self._levels[name] = pandas_levels(self._stored, self._kind, written)
            else:
                wording = Message("files.order_lost", column=name.rstrip())
                self.notices.append(Notice("order_lost", wording, serious=True))
        return self._levels.get(name)

    def _select(self, columns: Sequence[str]) -> pl.LazyFrame:
        # By position, since polars takes a name such as "^a$" or "*" for a pattern.
        return self._scan.select(pl.nth([self.header.columns.index(name) for name in columns]))

    def _failing(self) -> AbstractContextManager[None]:
        return self._stored.failing(pl.exceptions.PolarsError, pl.exceptions.PanicException)


def _whole_groups(block: pl.DataFrame, rows: int) -> pl.DataFrame:
    """A full block without the start of a further row group, which shows as a short last chunk.

    A slice reads all of each row group that it touches, so blocks of this length cost about half as much.
    """
    lengths = block.to_series().chunk_lengths()
    return block[: -lengths[-1]] if block.height == rows and 2 * lengths[-1] < lengths[0] else block


@cache
def _cell_bytes(dtype: pl.DataType) -> int:
    """A string takes a view of 16 bytes, besides its characters."""
    size = pl.Series(dtype=dtype).clear(_SAMPLED_ROWS).estimated_size()
    return 16 if dtype == pl.String else max(int(size) // _SAMPLED_ROWS, 1)
