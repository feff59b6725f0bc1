"""What the user allows for reading data: threads, memory, a cluster, and how files are to be read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from numbers import Real
from typing import Any

from betahat.errors import OptionError
from betahat.sources.threads import default_threads

_DEFAULT_BUDGET = 1 << 30  # ten million rows of a dozen numbers
_DEFAULT_ORDER_BUDGET = 1 << 28  # keeps a streamed model, with its evaluation, under 1 GB in all
_ORDER_PEAK = 2.3  # order statistics peak at this many times what they keep
_FEWEST_BYTES = 1000  # a smaller bare number was meant as megabytes or gigabytes
_AMOUNT = re.compile(r"(?i)\s*(\d+(?:\.\d*|,\d\d?)?|\.\d+)(e\d\d?)?\s*(?:([kmgt])(i?))?(b?)\s*")


@dataclass(frozen=True)
class Access:
    """`reading` holds the keywords of `bh.read`. `cluster` is a Dask scheduler's address, or a client."""

    threads: int | None = None
    memory: str | int | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    cluster: Any = None

    def __post_init__(self) -> None:
        if self.threads is not None and not (isinstance(self.threads, int) and self.threads > 0):
            raise OptionError("sources.bad_threads", value=repr(self.threads))
        if self.memory is not None:
            _bytes(self.memory)
        is_address = isinstance(self.cluster, str) and self.cluster.strip()
        if not (self.cluster is None or is_address or hasattr(self.cluster, "scheduler_info")):
            raise OptionError("streaming.bad_cluster", value=repr(self.cluster))

    @property
    def thread_count(self) -> int:
        """How many threads a pass may use."""
        return self.threads or default_threads()

    @property
    def budget(self) -> int:
        """The bytes that may be spent on holding rows."""
        return _DEFAULT_BUDGET if self.memory is None else _bytes(self.memory)

    @property
    def order_budget(self) -> int:
        """The bytes that order statistics may keep while they are exact."""
        return _DEFAULT_ORDER_BUDGET if self.memory is None else int(self.budget / _ORDER_PEAK)


def _bytes(memory: object) -> int:
    amount, has_unit = 0.0, False
    if isinstance(memory, str) and (found := _AMOUNT.fullmatch(memory)):
        digits, exponent, prefix, binary, unit = found.groups("")
        power = "kmgt".index(prefix.lower()) + 1 if prefix else 0
        amount = float(digits.replace(",", ".") + exponent) * (1024 if binary else 1000) ** power
        has_unit = bool(prefix or unit)
    elif isinstance(memory, Real) and not isinstance(memory, bool):
        amount = float(memory)
    if not 1 <= amount < inf:
        raise OptionError("streaming.bad_memory", value=repr(memory))
    if amount < _FEWEST_BYTES and not has_unit:
        raise OptionError("streaming.too_little_memory", value=repr(memory))
    return int(amount)
