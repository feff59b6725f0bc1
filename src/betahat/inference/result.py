"""What the results of inference and evaluation have in common."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from betahat.arrays import Floats
from betahat.printable import Printable

if TYPE_CHECKING:
    from betahat.document import Shown


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Spoken(Printable):
    """A result that prints in its model's language."""

    lang: str | None = None  # None for the language in force

    def summary(self, lang: str | None = None, decimal: str = ".") -> "Shown":
        """The result as text for a terminal, which a notebook shows as rich output."""
        return super().summary(lang or self.lang, decimal)


class Savable(Spoken):
    """A result that can also be written to a file."""

    def save(self, path: str | os.PathLike[str], lang: str | None = None, decimal: str = ".") -> Path:
        """Write the result as .docx, .html, .tex, .md, .xlsx or .txt, by the extension of `path`."""
        return self.summary(lang, decimal).save(path)


def term_table(terms: Sequence[str], **columns: Floats | Sequence[str]) -> pl.DataFrame:
    """A `term` column and then the others. A figure that does not exist is NaN, never null."""
    series = [pl.Series(name, values) for name, values in columns.items()]
    return pl.Series("term", terms, pl.String).to_frame().hstack(series, in_place=True)


def ratio(numerator: float, denominator: float) -> float:
    """A quotient that is NaN when there is nothing to divide by."""
    return numerator / denominator if denominator else nan
