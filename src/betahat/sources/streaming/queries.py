"""Tables that are computed on demand, and so may come out differently each time: LazyFrames, Dask frames."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from betahat.errors import DataError, Notice
from betahat.language import Message
from betahat.progress import progress
from betahat.sources.columns import to_column
from betahat.sources.rows import Rows
from betahat.sources.source import Source, add
from betahat.sources.streaming.pieces import Piece, common_kinds, fingerprint
from betahat.sources.streaming.spool import Spool
from betahat.sources.streaming.streams import KeptSource

_BATCH_CELLS = 1 << 21
_QUERY_BYTES = 900 * 10**6
_CHECKED_ROWS = 1 << 16


class QueryTable:
    """The first run's rows are kept. A later run, for more columns, must give the same or is refused.

    `run` computes and keeps some columns; `batches` computes all of them.
    """

    notices: Sequence[Notice] = ()

    def __init__(
        self,
        names: Sequence[str],
        run: Callable[[Sequence[str]], Source],
        batches: Callable[[], Iterator[pl.DataFrame]],
    ) -> None:
        self.names = tuple(names)
        self._run, self._batches = run, batches
        self._runs: list[tuple[Sequence[str], Source]] = []  # the first and the latest

    def source(
        self, columns: Sequence[str], as_text: Collection[str] = (), or_text: Collection[str] = ()
    ) -> Source:
        for kept, source in self._runs:
            if set(columns) <= set(kept):
                return source
        first = self._runs[0][0] if self._runs else ()
        columns = list(dict.fromkeys([*first, *columns]))
        source = self._run(columns)
        if self._runs:
            self._check(source.size, _fingerprint(source, first))
        self._runs[1:] = [(columns, source)]
        return source

    def frames(self) -> Iterator[pl.DataFrame]:
        names = self._runs[0][0] if self._runs else ()
        size, sums = 0, np.zeros(len(names), np.uint64)
        for frame in self._batches():
            columns = {name: to_column(frame[name], name) for name in names}
            sums += fingerprint(Rows(columns, frame.height, size), names)
            size += frame.height
            yield frame
        if self._runs:
            self._check(size, sums)

    @cached_property
    def _expected(self) -> NDArray[np.uint64]:
        names, source = self._runs[0]
        return _fingerprint(source, names)

    def _check(self, size: int | None, sums: NDArray[np.uint64]) -> None:
        if size != self._runs[0][1].size or not np.array_equal(sums, self._expected):
            raise DataError("streaming.not_repeatable")


def lazy_table(query: pl.LazyFrame, threads: int, budget: int) -> QueryTable:
    """A LazyFrame, streamed once into memory or a spool."""
    try:
        names = query.collect_schema().names()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise _failed(error) from error

    def run(columns: Sequence[str]) -> Source:
        # By position, since polars takes a name such as "^a$" for a pattern. Any column gives the size.
        chosen = query.select(pl.nth([names.index(name) for name in columns] or [0]))
        spool, kept = query_spool(budget), []
        with spool.filling(), progress(Message("streaming.reading")) as advance:
            for frame in _batches(chosen):
                kept.append(spool.keep(Piece.of_frame(frame) if columns else Piece({}, frame.height, {})))
                advance(frame.height)
        kinds = common_kinds(columns, (("", one.kinds) for one in kept))
        return KeptSource.of_spool(spool, kept, kinds, threads)

    return QueryTable(names, run, partial(_batches, query))


def query_spool(budget: int) -> Spool:
    """A query's size shows only as it runs, so room is left for the query's own buffers."""
    return Spool(max(budget - _QUERY_BYTES, budget // 8))


def _batches(query: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    try:
        schema = query.collect_schema()
        batches = iter(query.collect_batches(chunk_size=max(_BATCH_CELLS // max(len(schema), 1), 1)))
        yield next(batches, pl.DataFrame(schema=schema))
        yield from batches
    except (pl.exceptions.PolarsError, OSError) as error:
        raise _failed(error) from error


def _failed(error: Exception) -> DataError:
    return DataError("streaming.query_failed", reason=str(error).partition("\n")[0][:200])


def _fingerprint(source: Source, names: Sequence[str]) -> NDArray[np.uint64]:
    return source.reduce(partial(fingerprint, names=names), add, _CHECKED_ROWS)
