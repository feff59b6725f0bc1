"""Worker threads for passes, with BLAS held to one thread while they run."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache, reduce
from typing import Any, TypeVar

import numpy as np

from betahat.sources.source import Summary

Item = TypeVar("Item")

_MOST_THREADS = 8  # past this, the interpreter lock and memory bandwidth leave nothing to gain
_POOL_THREADS = 1024  # so that passes from many of the user's threads never wait for each other
_LARGEST_PIECE = 24 << 20
_lock = threading.Lock()
_holders = 0
_counts: list[int] = []  # BLAS's own, while it is held


def default_threads() -> int:
    """How many threads a pass uses unless told."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


@cache
def _blas() -> list[Any]:
    import scipy.linalg  # noqa: F401 - it brings a BLAS of its own, which must be loaded to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The limit is process-wide, so the first holder sets it and only the last one lifts it."""
    global _holders
    with _lock:
        if _holders == 0:
            _counts[:] = [library.get_num_threads() for library in _blas()]
            for library in _blas():
                library.set_num_threads(1)
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                for library, count in zip(_blas(), _counts, strict=True):
                    library.set_num_threads(count)


def even_runs(rows: int, most: int, threads: int) -> list[tuple[int, int]]:
    """The starts and stops of runs of at most `most` rows: one, or the same number for each thread."""
    count = max(1, -(-rows // most))
    count = min(count + -count % threads, rows) if count > 1 else 1
    return [(rows * run // count, rows * (run + 1) // count) for run in range(count)]


def map_reduce(
    task: Callable[[Item], Summary],
    merge: Callable[[Summary, Summary], Summary],
    items: Sequence[Item],
    threads: int,
) -> Summary:
    """`task` on every item, merged in order. Each thread takes one run of neighbouring items."""
    _keep_freed_memory()
    if len(items) == 1:
        return task(items[0])
    threads = min(threads, len(items))
    runs = [items[len(items) * i // threads : len(items) * (i + 1) // threads] for i in range(threads)]
    abandoned = threading.Event()

    def work(run: Sequence[Item]) -> Summary:
        summary = task(run[0])
        for item in run[1:]:
            if abandoned.is_set():
                break
            summary = merge(summary, task(item))
        return summary

    with single_threaded_blas():
        # The context carries the language of errors and NumPy's error state.
        others = [_pool(os.getpid()).submit(copy_context().run, work, run) for run in runs[1:]]
        try:
            return reduce(merge, (future.result() for future in others), work(runs[0]))
        finally:
            abandoned.set()
            wait(others)


@cache
def _keep_freed_memory() -> None:
    """glibc hands freed memory back to the system once there is twice the largest piece yet freed.

    Every block's arrays would then be paged in afresh, which can triple a pass. This piece is never touched.
    """
    np.empty(_LARGEST_PIECE, np.uint8)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Threads start only when none is idle. A forked process inherits none, so it gets a pool of its own."""
    return ThreadPoolExecutor(_POOL_THREADS, "betahat")
