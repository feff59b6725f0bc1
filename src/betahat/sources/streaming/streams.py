"""Sources that visit a table piece by piece on this machine."""

from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from functools import reduce
from itertools import accumulate, count
from typing import TypeAlias

from betahat.errors import DataError
from betahat.language import Message
from betahat.progress import Advance, progress
from betahat.sources.ahead import one_ahead
from betahat.sources.memory import MemorySource
from betahat.sources.rows import Rows
from betahat.sources.source import Source, Summary
from betahat.sources.streaming.pieces import Kinds, Piece
from betahat.sources.streaming.spool import Kept, Spool
from betahat.sources.threads import map_reduce, single_threaded_blas

Pieces: TypeAlias = Generator[Piece, None, None]

_PIECES_PER_THREAD = 4  # with fewer, threads share each piece, since some would be left idle


class Passes:
    """Counts the passes over a source, and shows each one's progress."""

    def __init__(self) -> None:
        self._numbers = count(1)

    def next(self, rows: int) -> AbstractContextManager[Advance]:
        return progress(Message("streaming.pass", number=next(self._numbers), rows=rows), rows)


class KeptSource:
    """Pieces that can be loaded in any order, from memory or from a spool. There is at least one."""

    stable = True

    def __init__(
        self, load: Callable[[int], Piece], sizes: Sequence[int], kinds: Kinds, threads: int
    ) -> None:
        self._load, self._kinds, self._threads = load, kinds, threads
        self._starts = [0, *accumulate(sizes)]
        self._used = [at for at, size in enumerate(sizes) if size] or [0]
        self._passes = Passes()
        self.size = self._starts[-1]

    @classmethod
    def of_spool(cls, spool: Spool, kept: Sequence[Kept], kinds: Kinds, threads: int) -> "KeptSource":
        return cls(lambda at: spool.load(kept[at]), [one.size for one in kept], kinds, threads)

    def head(self) -> Rows:
        return self._piece(self._used[0], 1).head()

    def reduce(
        self, task: Callable[[Rows], Summary], merge: Callable[[Summary, Summary], Summary], block_rows: int
    ) -> Summary:
        many = len(self._used) >= _PIECES_PER_THREAD * self._threads
        with self._passes.next(self.size) as advance:

            def run(at: int) -> Summary:
                piece = self._piece(at, 1 if many else self._threads)
                summary = piece.reduce(task, merge, block_rows)
                advance(piece.size)
                return summary

            if many:
                return map_reduce(run, merge, self._used, self._threads)
            return reduce(merge, map(run, self._used))

    def _piece(self, at: int, threads: int) -> MemorySource:
        return self._load(at).source(self._kinds, self._starts[at], threads)


@dataclass(frozen=True)
class StreamSource:
    """Pieces that are read again for every pass, each while the one before it is being summarised."""

    read: Callable[[], Pieces]
    first: Piece  # has rows, if any piece has
    size: int
    kinds: Kinds
    threads: int
    passes: Passes = field(default_factory=Passes)
    stable = False

    def head(self) -> Rows:
        return self.first.source(self.kinds).head()

    def reduce(
        self, task: Callable[[Rows], Summary], merge: Callable[[Summary, Summary], Summary], block_rows: int
    ) -> Summary:
        if not self.size:
            return task(self.head())

        def summaries(pieces: Pieces, advance: Advance) -> Iterator[Summary]:
            offset = 0
            for piece in pieces:
                if piece.size:
                    yield piece.source(self.kinds, offset, self.threads).reduce(task, merge, block_rows)
                    offset += piece.size
                    advance(piece.size)

        with (
            self.passes.next(self.size) as advance,
            single_threaded_blas(),
            closing(one_ahead(self.read())) as pieces,
        ):
            return reduce(merge, summaries(pieces, advance))


@dataclass(frozen=True)
class InFiles:
    """A source over several files, whose errors about a row also give its file and its place there."""

    source: Source
    paths: Sequence[str]
    sizes: Sequence[int]

    @property
    def stable(self) -> bool:
        return self.source.stable

    @property
    def size(self) -> int | None:
        return self.source.size

    def head(self) -> Rows:
        return self.source.head()

    def reduce(
        self, task: Callable[[Rows], Summary], merge: Callable[[Summary, Summary], Summary], block_rows: int
    ) -> Summary:
        try:
            return self.source.reduce(task, merge, block_rows)
        except DataError as error:
            row = str(error.wording.values.get("row"))
            if not row.isdigit():
                raise
            starts = [0, *accumulate(self.sizes)][:-1]
            at = bisect_right(starts, int(row) - 1) - 1
            own = str(int(row) - starts[at])
            raise DataError("streaming.in_file", error=error.wording, row=own, path=self.paths[at]) from None
