"""A file's raw cells as the model's columns, without stopping at one that is not what it should be."""

from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from betahat.design.schema import Kind
from betahat.sources.files import DataFile
from betahat.sources.files.spellings import date_format, dates

_DATE = r"^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_TRIED_DATES = 50


class Typed(NamedTuple):
    values: pl.Series  # null where a cell is missing or unreadable
    unreadable: pl.Series  # of truth values


@dataclass
class Cells:
    """The typing of one file's batches."""

    file: DataFile
    _date_formats: dict[str, str] = field(default_factory=dict)

    def typed(self, cells: pl.Series, kind: Kind) -> Typed:
        """A raw column as a column of this `kind` in training."""
        if kind in ("text", "logical") or cells.dtype.is_temporal():
            values = self.file.labels(cells) if kind in ("text", "logical") else cells
            return Typed(values, pl.repeat(False, len(cells), eager=True))
        values = self.file.numbers(cells)
        unreadable = values.is_nan().fill_null(False)
        if not unreadable.any():
            return Typed(values, unreadable)
        labels = self.file.labels(cells)
        if kind != "number" and (form := self._date_format(labels.filter(unreadable), values.count())):
            days = dates(labels, form)
            return Typed(days, values.is_not_null() & days.is_null())
        return Typed(values.fill_nan(None), unreadable)

    def _date_format(self, others: pl.Series, present: int) -> str | None:
        """How the column writes dates, if its cells that are not numbers show that it holds them."""
        if others.name not in self._date_formats:
            alike = others.filter(others.str.contains(_DATE))
            if 2 * len(alike) <= present:
                return None
            labels = alike.unique(maintain_order=True).to_list()
            forms = {date_format(labels)}
            if forms == {None}:  # one impossible date must not cost the others their format
                forms = {date_format([label]) for label in labels[:_TRIED_DATES]}
            if len(found := [form for form in forms if form]) == 1:
                self._date_formats[others.name] = found[0]
        return self._date_formats.get(others.name)
