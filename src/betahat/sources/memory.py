"""Sources over columns that are in memory."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from betahat.errors import DataError
from betahat.sources.columns import Deferred
from betahat.sources.rows import Column, Rows
from betahat.sources.source import HEAD_ROWS, Source, Summary
from betahat.sources.threads import even_runs, map_reduce


@dataclass(frozen=True)
class MemorySource:
    """Columns of equal length. `offset` places them in a longer input, of which they are one piece."""

    columns: Mapping[str, Column | Deferred]
    size: int
    threads: int = 1
    stable: bool = False
    offset: int = 0

    def head(self) -> Rows:
        return self._rows(0, min(self.size, HEAD_ROWS))

    def reduce(
        self, task: Callable[[Rows], Summary], merge: Callable[[Summary, Summary], Summary], block_rows: int
    ) -> Summary:
        runs = even_runs(self.size, block_rows, self.threads)
        return map_reduce(lambda run: task(self._rows(*run)), merge, runs, self.threads)

    def _rows(self, start: int, stop: int) -> Rows:
        run = slice(start, stop)
        return Rows(
            {name: column[run] for name, column in self.columns.items()}, stop - start, self.offset + start
        )


@dataclass(frozen=True)
class WithColumn:
    """A source with one further column that the user gave apart, one value per input row."""

    source: Source
    name: str
    values: Column

    @property
    def stable(self) -> bool:
        return self.source.stable

    @property
    def size(self) -> int:
        return len(self.values)

    def head(self) -> Rows:
        return _joined(self.source.head(), self.name, self.values)

    def reduce(
        self, task: Callable[[Rows], Summary], merge: Callable[[Summary, Summary], Summary], block_rows: int
    ) -> Summary:
        name, values = self.name, self.values  # the task may travel, and must not take the source along
        size, summary = self.source.reduce(
            lambda rows: (rows.size, task(_joined(rows, name, values))),
            lambda left, right: (left[0] + right[0], merge(left[1], right[1])),
            block_rows,
        )
        if size != len(values):
            raise _wrong_length(name, values)
        return summary


def is_in_place(source: Source) -> bool:
    """Whether a run of rows, however long, is handed over without a copy."""
    return isinstance(source, MemorySource) and Deferred not in map(type, source.columns.values())


def with_column(source: Source, name: str, values: Column) -> Source:
    """`source` with `values` as its column `name`."""
    if source.size not in (None, len(values)):
        raise _wrong_length(name, values)
    return WithColumn(source, name, values)


def _joined(rows: Rows, name: str, values: Column) -> Rows:
    if rows.offset + rows.size > len(values):
        raise _wrong_length(name, values)
    return Rows({**rows.columns, name: values[rows.offset : rows.offset + rows.size]}, rows.size, rows.offset)


def _wrong_length(name: str, values: Column) -> DataError:
    return DataError("sources.wrong_length", name=name.strip("()"), count=len(values))
