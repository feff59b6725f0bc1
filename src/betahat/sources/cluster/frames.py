"""Dask frames: on the workers of a client if there is one, and else streamed through this process."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import dask
import polars as pl

from betahat.language import Message, current_code, using
from betahat.progress import progress
from betahat.sources.cluster.workers import Partition, guarded
from betahat.sources.columns import to_sliceable
from betahat.sources.frames import FrameTable
from betahat.sources.rows import Factor
from betahat.sources.source import Source
from betahat.sources.streaming.pieces import Piece, common_kinds
from betahat.sources.streaming.queries import QueryTable, query_spool
from betahat.sources.streaming.spool import Kept, Spool
from betahat.sources.streaming.streams import KeptSource

if TYPE_CHECKING:
    from betahat.sources.cluster.client import Cluster

_ONE_AT_A_TIME = ("sync", "synchronous", "single-threaded")


def dask_table(frame: Any, cluster: "Cluster | None", threads: int, budget: int) -> QueryTable:
    """Each partition is computed and converted once."""
    frame = frame.copy()  # it keeps today's columns if the user assigns to the frame
    names = FrameTable(frame._meta).names
    keys = dict(zip(names, frame.columns, strict=True))
    cluster = cluster or _users_cluster()

    def run(columns: Sequence[str]) -> Source:
        chosen = {name: keys[name] for name in columns}
        unknown = [name for name, key in chosen.items() if _has_unknown_categories(frame[key])]
        parts = frame[list(chosen.values()) or list(frame.columns[:1])].to_delayed()
        places = [Message("streaming.partition", number=at + 1) for at in range(len(parts))]
        convert = partial(_piece, keys=chosen, unknown=unknown)
        if cluster:
            return _on_workers(cluster, parts, convert, places, columns)
        kept, spool = _spooled(parts, convert, budget)
        kinds = common_kinds(columns, zip(places, (one.kinds for one in kept), strict=True))
        return KeptSource.of_spool(spool, kept, kinds, threads)

    def batches() -> Iterator[pl.DataFrame]:
        for part in frame.to_delayed():
            yield from FrameTable(part.compute(scheduler=cluster and cluster.client)).frames()

    return QueryTable(names, run, batches)


def _users_cluster() -> "Cluster | None":
    if "distributed" not in sys.modules:
        return None
    from betahat.sources.cluster.client import Cluster

    try:
        return Cluster(sys.modules["distributed"].default_client())
    except ValueError:
        return None


def _on_workers(
    cluster: "Cluster", parts: Sequence[Any], convert: Any, places: Sequence[Message], columns: Sequence[str]
) -> Source:
    from betahat.sources.cluster.client import ClusterSource

    load = dask.delayed(partial(guarded, current_code(), partial(_partition, convert)), name="betahat-rows")
    with cluster.failing():
        futures = cluster.client.compute([load(part) for part in parts])
    return ClusterSource(cluster, futures, places, columns)


def _spooled(parts: Sequence[Any], convert: Any, budget: int) -> tuple[Sequence[Kept], Spool]:
    spool, lang = query_spool(budget), current_code()
    # The spool belongs to this process, so a scheduler of other processes cannot fill it.
    scheduler = "sync" if dask.config.get("scheduler", None) in _ONE_AT_A_TIME else "threads"
    with spool.filling(), progress(Message("streaming.reading"), len(parts)) as advance:

        def keep(part: Any) -> Kept:
            with using(lang):
                kept = spool.keep(convert(part))
            advance(1)
            return kept

        step = dask.delayed(keep, name="betahat-rows", pure=False)
        return dask.compute(*map(step, parts), scheduler=scheduler), spool


def _has_unknown_categories(column: Any) -> bool:
    return column.dtype.name == "category" and not column.cat.known


def _partition(convert: Any, part: Any) -> Partition:
    return Partition.of([convert(part)])


def _piece(part: Any, keys: Mapping[str, Any], unknown: Sequence[str]) -> Piece:
    columns = {name: to_sliceable(part[key], name) for name, key in keys.items()}
    for name in unknown:
        # Each partition finds its own categories and sorts them, which declares no order for the whole.
        column, categories = columns[name], part[keys[name]].astype("category").cat.categories
        if isinstance(column, Factor) and categories.is_monotonic_increasing:
            columns[name] = replace(column, order="number" if categories.dtype.kind in "fiu" else "text")
    return Piece.of(columns, len(part))
