"""What the rest of the package asks of data, wherever it lives."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from betahat.errors import Notice
from betahat.sources.rows import Rows

if TYPE_CHECKING:
    import polars as pl

Summary = TypeVar("Summary")


class Source(Protocol):
    """Some columns of a table, ready for any number of passes."""

    @property
    def stable(self) -> bool:
        """Whether the rows are a private copy, which nothing the user does can change."""

    def head(self) -> Rows:
        """The first few thousand rows; none only if the table is empty."""

    def reduce(
        self, task: Callable[[Rows], Summary], merge: Callable[[Summary, Summary], Summary], block_rows: int
    ) -> Summary:
        """One pass: `task` on runs of at most `block_rows` rows, merged in row order.

        Tasks may run at once, and in other processes. `merge` must be associative, and may change
        and return its first argument. An empty table gives `task` one run of no rows.
        """


class Table(Protocol):
    """The user's data, opened but not yet read."""

    @property
    def names(self) -> tuple[str, ...]:
        """The names of all its columns."""

    @property
    def notices(self) -> Sequence[Notice]:
        """What reading has found so far that the user should know."""

    def source(self, columns: Sequence[str]) -> Source:
        """The named columns."""

    def frames(self) -> Iterator["pl.DataFrame"]:
        """Every row and column in order, in as many pieces as memory calls for."""


def add(left: Any, right: Any) -> Any:
    """The usual merge: tuples merge item by item, numbers and arrays add, lists join, None stays."""
    if isinstance(left, tuple):
        items = map(add, left, right)
        return left._make(items) if hasattr(left, "_make") else tuple(items)
    return None if left is None else left + right
