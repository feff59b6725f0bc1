"""What runs on a Dask worker: holding a partition, summarising it, and merging summaries.

Dask may run any step twice, and hands a step the stored results of others. So summaries pass between
steps pickled, and each merge works on copies of its own. A `BetahatError` passes as a value, which
makes the first in row order the one that the user sees, and keeps it out of the workers' logs.
"""

import pickle
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

import cloudpickle  # type: ignore[import-untyped, unused-ignore]
import numpy as np

from betahat.errors import BetahatError, DataError, Notice
from betahat.language import using
from betahat.sources.cluster.allocator import reusing_memory
from betahat.sources.rows import Rows
from betahat.sources.source import add
from betahat.sources.streaming.pieces import Kinds, Piece, fingerprint

Result = TypeVar("Result")

_CHECKED_ROWS = 1 << 15


class Census(NamedTuple):
    """All that the client learns of a partition when it is made."""

    size: int
    kinds: list[Kinds]
    checksum: bytes
    notices: Sequence[Notice]


@dataclass(frozen=True)
class Partition:
    """Rows that stay on a worker, in one or more pieces."""

    pieces: list[Piece]
    census: Census

    @classmethod
    def of(cls, pieces: Iterable[Piece], notices: Sequence[Notice] = ()) -> "Partition":
        own = [piece.private() for piece in pieces]
        size, checksum = 0, np.zeros(len(own[0].columns), np.uint64)
        for piece in own:
            task = partial(fingerprint, names=list(piece.columns))
            checksum += piece.source({}, size).reduce(task, add, _CHECKED_ROWS)
            size += piece.size
        kinds = [piece.kinds for piece in own]
        return cls(
            [piece for piece in own if piece.size] or own[:1],
            Census(size, kinds, checksum.tobytes(), notices),
        )

    def __sizeof__(self) -> int:
        """Dask goes by this when it spills to disk or moves data."""
        return sum(piece.nbytes for piece in self.pieces)


class Job(NamedTuple):
    """One pass, as it travels to the workers."""

    task: Callable[[Rows], Any]
    merge: Callable[[Any, Any], Any]
    block_rows: int
    kinds: Kinds
    lang: str
    float_errors: Any  # NumPy's error state


def guarded(lang: str, function: Callable[..., Result], *arguments: Any) -> Result | BetahatError:
    """The result, or the error in the user's language. An error among the arguments is passed on."""
    for argument in arguments:
        if isinstance(argument, BetahatError):
            return argument
    with using(lang), reusing_memory():
        try:
            return function(*arguments)
        except BetahatError as error:
            return error.with_traceback(None)


def census_of(partition: Partition) -> Census:
    return partition.census


def head_of(partition: Partition, kinds: Kinds) -> Rows:
    return partition.pieces[0].source(kinds).head()


def summarise(pickled_job: bytes, partition: Partition, offset: int, expected: tuple[int, bytes]) -> bytes:
    """A partition's summary. After a worker's death the partition is a new one, which must be the same."""
    if (partition.census.size, partition.census.checksum) != expected:
        raise DataError("streaming.not_repeatable")
    job: Job = pickle.loads(pickled_job)
    starts = accumulate((piece.size for piece in partition.pieces), initial=offset)
    summaries = (
        piece.source(job.kinds, start).reduce(job.task, job.merge, job.block_rows)
        for piece, start in zip(partition.pieces, starts, strict=False)
    )
    return _merged(job, summaries)


def combine(pickled_job: bytes, *summaries: bytes) -> bytes:
    return _merged(pickle.loads(pickled_job), map(pickle.loads, summaries))


def packed(value: object) -> bytes:
    """Tasks and summaries may hold closures, which plain pickling refuses."""
    return cloudpickle.dumps(value)


def _merged(job: Job, summaries: Iterable[Any]) -> bytes:
    with np.errstate(**job.float_errors):
        return packed(reduce(job.merge, summaries))
