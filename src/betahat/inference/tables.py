"""Tables with one row for each term."""

from collections.abc import Sequence

import polars as pl

from betahat.arrays import Floats


def term_table(terms: Sequence[str], **columns: Floats | Sequence[str]) -> pl.DataFrame:
    """A `term` column and then the others. A figure that does not exist is NaN, never null."""
    series = [pl.Series(name, values) for name, values in columns.items()]
    return pl.Series("term", terms, pl.String).to_frame().hstack(series, in_place=True)
