"""The words that stand for a missing value, for true and false, and for a date."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import cast

import polars as pl

from betahat.sources.files.options import Missing

_SHEET_ERRORS = {
    *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
    *("#n/d", "#¡div/0!", "#¡valor!", "#¡ref!", "#¿nombre?", "#¡num!", "#¡nulo!"),
}
_SIGNS = {"", ".", "..", "...", "?", "-", "--", "---", "–", "—"}
# "None", "ND" and "Na" are categories somewhere, so text columns lose fewer spellings than numbers do.
_ANYWHERE = _SHEET_ERRORS | _SIGNS | {"n/a", "n.a.", "n/d", "n.d.", "s/d", "s.d.", "<na>", "\\n"}
_EXACTLY = {"NA", "NaN", "nan", "NULL", "null"}
_AMONG_NUMBERS = _ANYWHERE | {"na", "nan", "nat", "null", "nd", "sd", "s/i", "ns/nc", "missing", "sin dato"}
_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\ufeff\x1a"), None) | {0xA0: " "}

TRUTH = {"true": True, "false": False, "verdadero": True, "falso": False}

_DAYS = {
    r"\d{4}(\W)\d\d?\1\d\d?": ("%Y{0}%m{0}%d",),
    r"\d\d?(\W)\d\d?\1\d{4}": ("%d{0}%m{0}%Y", "%m{0}%d{0}%Y"),
    r"\d\d?(\W)[A-Za-z]{3}\1\d{4}": ("%d{0}%b{0}%Y",),
}
_TIMES = ("", " %H:%M:%S%.f", "T%H:%M:%S%.f", " %H:%M")


def tidy(cell: str) -> str:
    """A cell without what cannot be seen: spaces around it, and how its accents are stored."""
    if cell.isascii() and cell.isprintable():
        return cell.strip()
    return unicodedata.normalize("NFC", cell.translate(_INVISIBLE)).strip()


def literal(name: str) -> str:
    """A name that polars can compute with: even a series' own methods take "^a$" for a pattern.

    Such a name gets a last space, which no tidy name has, so `rstrip` gives it back.
    """
    return f"{name} " if name.startswith("^") and name.endswith("$") else name


class MissingValues:
    """The usual spellings of a missing value, and the user's own spellings and codes."""

    def __init__(self, given: Missing = None) -> None:
        items = cast(Iterable[str | float], given or ())
        self.given = {tidy(str(item)) for item in items}
        self.codes: list[float] = []
        for item in self.given:
            with suppress(ValueError):
                self.codes.append(float(item.replace(",", ".")))
        self.given |= {str(int(code)) for code in self.codes if code.is_integer()}

    def in_text(self, label: str) -> bool:
        """Whether a tidy cell of a text column is missing."""
        return label in self.given or label in _EXACTLY or label.lower() in _ANYWHERE

    def in_numbers(self, label: str) -> bool:
        """Whether a tidy cell of a number column is missing."""
        return label in self.given or label.lower() in _AMONG_NUMBERS

    def without_codes(self, values: pl.Series) -> pl.Series:
        """Numbers with null for NaN and for the user's codes."""
        if values.dtype.is_float() and math.isnan(values.sum()):
            values = values.fill_nan(None)
        if not self.codes:
            return values
        precision = pl.Float32 if values.dtype == pl.Float32 else pl.Float64
        codes = pl.Series(self.codes).cast(precision).implode()
        return values.set(values.cast(precision).is_in(codes), None)


def date_format(labels: list[str]) -> str | None:
    """The one format that reads all of `labels` as dates; None if none does, or 01/02/2024 leaves two."""
    for pattern, days in _DAYS.items():
        if found := re.match(pattern, labels[0]):
            cells = pl.Series(labels)
            formats = [day.format(found[1]) + time for day in days for time in _TIMES]
            fitting = [form for form in formats if "%%" not in form and not dates(cells, form).has_nulls()]
            return fitting[0] if len(fitting) == 1 else None
    return None


def dates(cells: pl.Series, form: str) -> pl.Series:
    """Dates, or datetimes if `form` has a time; null where a cell does not fit it."""
    return cells.str.strptime(pl.Datetime("us") if "%H" in form else pl.Date, form, strict=False)
