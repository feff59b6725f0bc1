"""The scores of the two classes: the one summary behind every order statistic of a binary outcome."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from betahat.arrays import Floats
from betahat.design.event import Classes
from betahat.errors import DataError
from betahat.inference.distribution import Distribution
from betahat.inference.tally import Tally
from betahat.sources.threads import map_reduce

Item = TypeVar("Item")
Answer = TypeVar("Answer")

EVENT, OTHER = 1, 2
_ROWS_WORTH_A_THREAD = 300_000


@dataclass(frozen=True, eq=False)
class Scores:
    """Each class's weighted scores. Build one per block with `of`, and join them in row order with `+`."""

    events: Distribution
    others: Distribution
    # Per block, each row's classes as the bits EVENT and OTHER, which pair two sets of scores.
    # None once the scores are in bins.
    outcomes: tuple[NDArray[np.uint8], ...] | None
    rows: int
    threads: int = 1  # how many may work on them

    @classmethod
    def of(
        cls,
        scores: Floats,
        events: NDArray[Any],
        others: NDArray[Any] | None = None,
        *,
        limit: int | None = None,
        threads: int = 1,
    ) -> "Scores":
        """A copy of finite `scores` (rows,), with each row's weight of either class (rows,).

        Without `others`, `events` is 0/1 or boolean and each row counts once. A row with no weight
        in either class is left out, whatever its score. Past `limit` bytes the scores go into bins.
        """
        if others is None:
            events = events.astype(bool, copy=False)
            others = ~events
        is_event, is_other = (w if w.dtype == bool else w > 0 for w in (events, others))
        outcomes = is_other.view(np.uint8) * np.uint8(OTHER)
        outcomes += is_event.view(np.uint8)
        first, second = in_threads(
            lambda w: Distribution.of(scores, w, limit=limit), (events, others), len(scores), threads
        )
        return cls(first, second, (outcomes,), len(scores), threads)._within_limit()

    def __add__(self, other: "Scores") -> "Scores":
        outcomes = None if self.outcomes is None or other.outcomes is None else self.outcomes + other.outcomes
        joined = Scores(
            self.events + other.events,
            self.others + other.others,
            outcomes,
            self.rows + other.rows,
            self.threads,
        )
        return joined._within_limit()

    @property
    def nbytes(self) -> int:
        return self.events.nbytes + self.others.nbytes + (0 if self.outcomes is None else self.rows)

    @property
    def whole(self) -> bool:
        """Whether the weights are whole numbers, without which there are no tests or intervals."""
        return self.events.whole and self.others.whole

    @property
    def size(self) -> int:
        """How many scores there are, whatever their weights."""
        return self.events.size + self.others.size

    @cached_property
    def tallies(self) -> tuple[Tally, Tally]:
        """The sorted scores of the events, and of the others."""
        events, others = in_threads(Distribution.tally, (self.events, self.others), self.size, self.threads)
        return events, others

    @property
    def exact(self) -> bool:
        """Whether nothing has been lost to bins."""
        return all(tally.exact for tally in self.tallies)

    @cached_property
    def range(self) -> tuple[float, float]:
        """The least and the greatest score."""
        filled = [scores for scores in (self.events, self.others) if scores.size]
        if not filled:
            raise DataError("evaluation.no_rows")
        return min(scores.min for scores in filled), max(scores.max for scores in filled)

    def check_both_classes(self, classes: Classes) -> None:
        """Refuse scores that lack a class."""
        if not self.size:
            raise DataError("evaluation.no_rows")
        if not (self.events.size and self.others.size):
            raise DataError(
                "evaluation.one_class", absent=classes.other if self.events.size else classes.event
            )

    def check_probabilities(self) -> None:
        """Refuse scores outside 0..1."""
        low, high = self.range
        if low < 0 or high > 1:
            raise DataError("evaluation.not_probabilities", low=low, high=high)

    def _within_limit(self) -> "Scores":
        limit = self.events.limit
        newly_binned = self.outcomes is not None and (self.events.bins or self.others.bins)
        if limit is not None and (newly_binned or self.nbytes > limit):
            return replace(self, events=self.events.binned(), others=self.others.binned(), outcomes=None)
        return self


def in_threads(
    task: Callable[[Item], Answer], items: Sequence[Item], rows: int, threads: int
) -> list[Answer]:
    """`task` on each item, on several threads if there are enough `rows` to repay them."""
    if rows < _ROWS_WORTH_A_THREAD or threads == 1:
        return [task(item) for item in items]
    return map_reduce(lambda item: [task(item)], list.__add__, items, threads)
