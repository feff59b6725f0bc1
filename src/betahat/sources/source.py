"""What the rest of the package asks of data, wherever it lives."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from betahat.errors import Notice
from betahat.sources.rows import Rows

if TYPE_CHECKING:
    import polars as pl

Summary = TypeVar("Summary")
HEAD_ROWS = 4096


class Source(Protocol):
    """Some columns of a table, ready for any number of passes."""

    @property
    def stable(self) -> bool:
        """Whether the rows are a private copy, which nothing the user does can change."""

    @property
    def size(self) -> int | None:
        """The number of rows, if it is known without a pass."""

    def head(self) -> Rows:
        """Up to `HEAD_ROWS` of the first rows; none only if the table is empty."""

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

    def source(
        self, columns: Sequence[str], as_text: Collection[str] = (), or_text: Collection[str] = ()
    ) -> Source:
        """The named columns.

        Where a file leaves types open, those in `as_text` are text whatever they look like, and
        those in `or_text` may be text if they are not cleanly numbers.
        """

    def frames(self) -> Iterator["pl.DataFrame"]:
        """Every row and column in order, in as many pieces as memory calls for."""


def add(left: Any, right: Any) -> Any:
    """The usual merge: tuples merge item by item, numbers and arrays add, lists join, None stays."""
    if isinstance(left, tuple):
        items = map(add, left, right)
        return left._make(items) if hasattr(left, "_make") else tuple(items)
    return None if left is None else left + right
