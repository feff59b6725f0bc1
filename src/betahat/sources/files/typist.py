"""From cells to typed columns, one block after another. What the first block decides holds for the rest."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from betahat.errors import FileError, Notice, quoted
from betahat.language import Message
from betahat.sources.files import numbers
from betahat.sources.files.kinds import Kind, kind_of
from betahat.sources.files.marks import Marks, unsettled
from betahat.sources.files.options import ReadOptions
from betahat.sources.files.reader import Hint, Reader, as_text, no_rows
from betahat.sources.files.spellings import TRUTH, MissingValues, date_format, dates, tidy
from betahat.sources.rows import number_label

_JUDGED = 20_000  # cells that decide a column's kind
_TRUTH = TRUTH | {"t": True, "f": False}


class Typist:
    """The types of one file's columns."""

    def __init__(self, reader: Reader, options: ReadOptions, path: str) -> None:
        self.marks = Marks(reader, options.decimal)
        self.hints: dict[str, Hint] = {}
        self._reader = reader
        self._path = path
        self._missing = MissingValues(options.missing)
        self._kinds: dict[str, Kind] = {}
        self._date_formats: dict[str, str | None] = {}
        self._units: dict[str, str] = {}
        self._signed: set[str] = set()  # columns of "+" and "-", where a dash is no blank

    def typed(self, cells: pl.Series, done: int) -> pl.Series:
        """A block of a column, which follows `done` rows. Raises at a cell that does not fit its kind."""
        if coding := self._reader.codebook.get(cells.name):
            return coding.typed(self._native(cells), self._notify)
        if cells.dtype != pl.String or self._reader.declares_text:
            return self._native(cells)
        kind = self._kind(cells)
        if kind == "number":
            return self._strict_numbers(cells, done)
        labels = self.labels(cells)
        if kind == "logical":
            found = _tidied(labels, self._missing)
            labels = _relabel(labels, found, set(filter(self._missing.in_numbers, found)))
            values = labels.str.to_lowercase().replace_strict(_TRUTH, default=None, return_dtype=pl.Boolean)
        elif form := self._date_formats[cells.name]:
            values = dates(labels, form)
        else:
            if kind == "doubtful" or (done and kind_of(_counts(cells, 200), self._missing) == "number"):
                self._notify("numbers_as_text", "files.doubtful", True, column=cells.name)
            return labels
        self._refuse("files.stray_value", cells, values.is_null() & labels.is_not_null(), done)
        return values

    def numbers(self, cells: pl.Series) -> pl.Series:
        """Float64, with null where a cell is missing and NaN where it is not a number."""
        if coding := self._reader.codebook.get(cells.name):
            cells = coding.without_missing(cells)
        if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
            return self._native(cells).cast(pl.Float64)
        cells = as_text(cells)
        mark = self.marks.settle(cells)
        values, bad = self._parse(cells, mark or ".")
        if mark is None and (unclear := unsettled(cells)).any():
            value = cells.filter(unclear)[0]
            self._notify("decimal_unclear", "files.unclear_mark", True, column=cells.name, value=value)
            bad |= unclear
        return values.cast(pl.Float64).set(bad, float("nan"))

    def labels(self, cells: pl.Series) -> pl.Series:
        """Tidy text, with null where a cell is missing."""
        name = cells.name
        if coding := self._reader.codebook.get(name):
            return coding.labels(self._native(cells))
        if cells.dtype == pl.Boolean:
            return cells.cast(pl.String).str.to_uppercase()
        if cells.dtype.is_float():
            values = self._native(cells)
            written = {value: number_label(value) for value in _distinct(values)}
            return values.replace_strict(written, default=None, return_dtype=pl.String)
        cells = as_text(cells)
        found = _tidied(cells, self._missing)
        if "+" in found.values():
            self._signed.add(name)
        absent = {label for label in found.values() if self._is_absent(label, name)}
        present = set(found.values()) - absent
        self._notify_absent(name, absent, present)
        if twins := sorted(label for label in present if "’" in label and label.replace("’", "'") in present):
            self._notify("similar_levels", "files.apostrophes", True, column=name, values=quoted(twins))
        return _relabel(cells, found, absent)

    def _is_absent(self, label: str, name: str) -> bool:
        if self._reader.declares_text or (label == "-" and name in self._signed):
            return not label or label in self._missing.given
        return self._missing.in_text(label)

    def _notify_absent(self, name: str, absent: set[str], rest: set[str]) -> None:
        # Among two-letter codes, NA may be North America or Namibia.
        coded = (
            "NA" in absent and len(rest - {"SI", "NO"}) > 1 and all(re.fullmatch("[A-Z]{2}", c) for c in rest)
        )
        if spellings := sorted(absent - self._missing.given - ({""} if coded else {"", "NA"})):
            self._notify("read_as_missing", "files.as_missing", coded, column=name, values=quoted(spellings))

    def _native(self, cells: pl.Series) -> pl.Series:
        if cells.dtype == pl.String:
            return _relabel(cells, _tidied(cells, self._missing), {"", *self._missing.given})
        if cells.dtype.is_decimal() or cells.dtype == pl.Null:
            cells = cells.cast(pl.Float64)
        if cells.dtype.is_numeric():
            return self._missing.without_codes(cells)
        if self._missing.given and cells.dtype in (pl.Enum, pl.Categorical):
            absent_rows = cells.cast(pl.String).is_in(list(self._missing.given))
            return cells.zip_with(~absent_rows.fill_null(True), cells.clear(len(cells)))
        return cells

    def _kind(self, cells: pl.Series) -> Kind:
        name = cells.name
        if name not in self._kinds:
            kind = self._judge(cells)
            later = self._reader.blocks([name], {})
            while kind is None and (block := next(later, None)) is not None:
                kind = self._judge(block[name])
            self._kinds[name] = kind or "number"
        return self._kinds[name]

    def _judge(self, cells: pl.Series) -> Kind | None:
        for mark in () if self._missing.given else ".,":
            plain = numbers.parse_plain(cells, mark)
            if plain.null_count() == cells.null_count() and np.isfinite(plain.to_numpy()).any():
                return "number"
        counts = _counts(cells, _JUDGED)
        kind = kind_of(counts, self._missing)
        if kind is None and len(cells) > _JUDGED:
            counts = _counts(cells.unique(maintain_order=True), _JUDGED)
            kind = kind_of(counts, self._missing)
        if kind in ("text", "doubtful"):
            present = [label for label in counts if not self._missing.in_text(label)]
            self._date_formats[cells.name] = date_format(present) if present else None
        return kind

    def _strict_numbers(self, cells: pl.Series, done: int) -> pl.Series:
        mark = self.marks.settle(cells)
        if mark is None:
            self._refuse("files.ambiguous_number", cells, unsettled(cells), done)
        values, bad = self._parse(cells, mark or ".")
        self._refuse("files.stray_text", cells, bad, done)
        if cells.name not in self.hints or cells.name in self._units:
            self._check_units(cells, values, done)
        return values

    def _parse(self, cells: pl.Series, mark: str) -> tuple[pl.Series, pl.Series]:
        """The numbers, and which cells are neither numbers nor missing. Leaves a hint if all were plain."""
        values = numbers.parse_plain(cells, mark)
        unread = values.null_count() > cells.null_count()
        bad = values.is_null() & cells.is_not_null() if unread else no_rows(len(cells))
        rest = _distinct(cells.filter(bad).head(_JUDGED)) if bad.any() else []
        if len(rest) < 20 and all(self._missing.in_numbers(tidy(cell)) for cell in rest):
            bad &= ~cells.is_in(rest) if rest else bad
        if bad.any():
            self.hints.pop(cells.name, None)
            trimmed = cells.str.strip_chars()
            values = numbers.parse(trimmed.set(trimmed.is_in(list(self._missing.given)), None), mark)
            failed = _distinct(cells.filter(values.is_null()))
            bad = cells.is_in(
                [cell for cell in failed if not self._missing.in_numbers(tidy(cell))]
            ).fill_null(False)
        elif cells.name not in self._units and (values.dtype.is_integer() or self.marks.known(cells.name)):
            self.hints[cells.name] = Hint(values.dtype.is_integer(), mark, rest[0] if rest else None)
        else:
            self.hints.pop(cells.name, None)
        return self._missing.without_codes(values), bad

    def _check_units(self, cells: pl.Series, values: pl.Series, done: int) -> None:
        """Refuse two currencies in a column, and a bare number among percentages: 12 or 12%?"""
        units = numbers.units(cells).set(values.is_null(), None)
        if found := self._units.get(cells.name) or units.drop_nulls().first():
            unit = self._units[cells.name] = str(found)
            odd = units.ne_missing(unit) & (values != 0) if unit == "%" else units != unit
            self._refuse("files.mixed_units", cells, odd, done, unit=unit)
            if unit == "%":
                self._notify("percentages", "files.percentages", False, column=cells.name)

    def _refuse(self, key: str, cells: pl.Series, bad: pl.Series, done: int, **values: str) -> None:
        if bad.any():
            at = bad.arg_true()[0]
            column, value = cells.name.rstrip(), cells[at].strip()[:60]
            raise FileError(key, path=self._path, column=column, row=done + at + 1, value=value, **values)

    def _notify(self, code: str, key: str, serious: bool, /, column: str, **values: Any) -> None:
        notices, column = self._reader.notices, column.rstrip()
        if not any(old.code == code and old.wording.values["column"] == column for old in notices):
            notices.append(Notice(code, Message(key, column=column, **values), serious))


def _distinct(cells: pl.Series) -> list[Any]:
    found = dict.fromkeys(cells.to_list()) if len(cells) < 500 else cells.unique().to_list()
    return [cell for cell in found if cell is not None]


def _tidied(cells: pl.Series, missing: MissingValues) -> dict[str, str]:
    """Each distinct cell, made tidy. Of a great many, only those that may change or be missing."""
    if len(cells) > _JUDGED:
        cells = cells.unique()
    if len(cells) > _JUDGED:
        suspect = cells.str.contains(r"^\s|\s$|[^ -~À-ÿ]|^\D{0,10}$|^#") | cells.is_in(list(missing.given))
        cells = cells.filter(suspect)
    return {cell: tidy(cell) for cell in _distinct(cells)}


def _counts(cells: pl.Series, limit: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for cell, count in Counter(cells.drop_nulls().head(limit).to_list()).items():
        counts[tidy(cell)] += count
    return counts


def _relabel(cells: pl.Series, labels: Mapping[str, str], absent: set[str]) -> pl.Series:
    changes: dict[str, str | None] = {cell: label for cell, label in labels.items() if label != cell}
    changes |= {cell: None for cell, label in labels.items() if label in absent}
    return (
        cells.replace(list(changes), pl.Series(list(changes.values()), dtype=pl.String)) if changes else cells
    )
