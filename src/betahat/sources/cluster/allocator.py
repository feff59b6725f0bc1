"""Letting a Dask worker reuse its freed memory during a pass.

Dask starts workers with MALLOC_TRIM_THRESHOLD_, under which glibc takes every array of a block from the
system and hands it straight back. The page faults then cost more than the arithmetic.
"""

import ctypes
import os
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_TRIM, _MMAP = -1, -3  # the parameters of mallopt(3)
_ROOMY = {_TRIM: 1 << 26, _MMAP: 1 << 25}  # the most that glibc would reach by itself
_DEFAULT_MMAP = 1 << 17
_lock = threading.Lock()
_holders = 0


@contextmanager
def reusing_memory() -> Iterator[None]:
    """The setting is process-wide, so only the last holder puts the worker's own back."""
    _hold(1)
    try:
        yield
    finally:
        _hold(-1)


def _hold(change: int) -> None:
    global _holders
    if own := _own_settings():
        with _lock:
            _holders += change
            for parameter, value in (_ROOMY if _holders else own).items():
                ctypes.CDLL(None).mallopt(parameter, value)


@cache
def _own_settings() -> dict[int, int] | None:
    trim, mmap = (
        os.getenv("MALLOC_TRIM_THRESHOLD_", ""),
        os.getenv("MALLOC_MMAP_THRESHOLD_", str(_DEFAULT_MMAP)),
    )
    applies = trim.isdigit() and mmap.isdigit() and platform.libc_ver()[0] == "glibc"
    return {_TRIM: int(trim), _MMAP: int(mmap)} if applies else None
