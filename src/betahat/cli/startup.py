"""Shortening the start of a process that is ours alone. A library must not do these things to its host."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import LazyLoader, find_spec, module_from_spec

_YOUNG_OBJECTS = 200_000
_SELDOM_USED = ("f2py", "testing")


@contextmanager
def few_collections() -> Iterator[None]:
    """Imports make many objects and no garbage: searching them as they come, and again at exit, is wasted."""
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.freeze()


def defer_numpy_tools() -> None:
    """SciPy's import touches every name in NumPy, which would load its Fortran wrapper and `unittest`."""
    import numpy

    for name in _SELDOM_USED:
        if name not in vars(numpy) and (spec := find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[spec.name] = vars(numpy)[name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
