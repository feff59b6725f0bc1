"""Which kind of table a user's `data` is."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from betahat.errors import DataError, import_extra
from betahat.language import Message
from betahat.sources.access import Access
from betahat.sources.frames import FrameTable, arrow_frame
from betahat.sources.listing import Paths, is_paths
from betahat.sources.source import Table

if TYPE_CHECKING:
    from betahat.sources.cluster.client import Cluster

__all__ = ["Access", "open_table"]


def open_table(data: Any, access: Access, *, new: bool = False, flagging: bool = False) -> Table:
    """Open a frame of any kind, a dict of columns, a list of rows, an Arrow table, or files.

    For a model's `new` data, the reading options that were given at the fit hold only where they suit
    the file. With `flagging`, a file's cell that is not a number is infinite, so it spoils only its row.
    """
    threads = access.thread_count
    if is_paths(data):
        return _files(data, access, threads, new, flagging)
    if isinstance(data, pl.LazyFrame):
        from betahat.sources.streaming.queries import lazy_table

        return lazy_table(data, threads, access.budget)
    if hasattr(data, "__dask_graph__") and getattr(data, "ndim", None) == 2 and hasattr(data, "columns"):
        from betahat.sources.cluster.frames import dask_table

        return dask_table(data, _cluster(access), threads, access.budget)
    if isinstance(data, pl.DataFrame | Mapping) or (hasattr(data, "iloc") and hasattr(data, "columns")):
        return FrameTable(data, threads)
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return FrameTable({name: [row.get(name) for row in data] for name in names}, threads)
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        return FrameTable(arrow_frame(data), threads)
    raise DataError("sources.not_a_table", type=type(data).__name__)


def _files(paths: Paths, access: Access, threads: int, new: bool, flagging: bool) -> Table:
    from betahat.sources.files import ReadOptions
    from betahat.sources.members import Opening
    from betahat.sources.stored import FileTable

    opening = Opening(ReadOptions(**access.reading), new, flagging)
    if cluster := _cluster(access):
        from betahat.sources.cluster.files import ClusterFileTable

        return ClusterFileTable(paths, opening, cluster)
    return FileTable(paths, opening, threads, access.budget)


def _cluster(access: Access) -> "Cluster | None":
    if access.cluster is None:
        return None
    import_extra("distributed", "dask", Message("streaming.a_cluster"))
    from betahat.sources.cluster.client import Cluster

    return Cluster(access.cluster)
