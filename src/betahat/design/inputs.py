"""The columns that a model reads: some of the user's table, and any that were given apart from it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from betahat.errors import unknown_column
from betahat.sources.columns import to_column
from betahat.sources.frames import FrameTable, private_copy
from betahat.sources.memory import with_column
from betahat.sources.rows import Column
from betahat.sources.source import Source, Table


@dataclass(frozen=True)
class Inputs:
    """See `Table.source` for `as_text` and `or_text`."""

    table: Table
    columns: tuple[str, ...]
    apart: Mapping[str, Column] = field(default_factory=dict)
    as_text: Collection[str] = ()
    or_text: Collection[str] = ()

    @cached_property
    def source(self) -> Source:
        known = set(self.table.names)
        for name in self.columns:
            if name not in known:
                raise unknown_column(name, self.table.names)
        source = self.table.source(self.columns, self.as_text, self.or_text)
        for name, values in self.apart.items():
            source = with_column(source, name, values)
        return source

    def with_columns(self, names: Iterable[str]) -> "Inputs":
        """With further columns of the table, which may be labels as well as numbers."""
        new = tuple(name for name in dict.fromkeys(names) if name not in self.columns)
        return replace(self, columns=self.columns + new, or_text=(*self.or_text, *new))

    def with_values(self, name: str, values: Any) -> "Inputs":
        """With a copy of `values`, one for each input row, as the column `name`."""
        if isinstance(self.table, FrameTable):
            self.table.check_beside(name.strip("()"), values)
        return replace(self, apart={**self.apart, name: private_copy(to_column(values, name.strip("()")))})
