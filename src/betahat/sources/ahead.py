"""Reading the next piece while the last is in use."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from typing import TypeVar

Item = TypeVar("Item")


def one_ahead(items: Generator[Item, None, None]) -> Generator[Item, None, None]:
    """The same items, none of them None. Each but the first is made on another thread."""
    context = copy_context()  # errors keep their language
    with closing(items), ThreadPoolExecutor(1) as pool:
        item = next(items, None)
        while item is not None:
            following = pool.submit(context.run, lambda: next(items, None))
            yield item
            item = following.result()
