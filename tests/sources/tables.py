"""One awkward table, for the tests that every source gives the same model."""

from itertools import pairwise

import numpy as np
import polars as pl

FORMULA = "y ~ x + log(income) + count + region + flag"


def make_table(rows):
    """Sorted by outcome, with a level only in the last rows, and a number that is missing in the first."""
    random = np.random.default_rng(rows)
    x, income, count = random.normal(size=rows), random.lognormal(10, size=rows), random.poisson(3, rows)
    y = random.random(rows) < 1 / (1 + np.exp(1 - x - 0.2 * count))
    table = pl.DataFrame(
        {
            "y": y.astype(int),
            "x": x,
            "income": income,
            "count": count,
            "region": random.choice(["north", "South", "east"], rows),
            "flag": random.random(rows) < 0.3,
            "school": random.integers(0, 40, rows),
        }
    )
    late = pl.int_range(pl.len()) >= rows - 60
    table = pl.concat([table[:-60].sort("y", maintain_order=True), table[-60:]])
    return table.with_columns(
        region=pl.when(late).then(pl.lit("abroad")).otherwise("region"),
        x=pl.when(pl.int_range(pl.len()) >= 7).then("x"),
    )


def uneven(table):
    """Pieces of 7 rows, none, one, and then some large ones."""
    cuts = [0, 7, 7, 8, table.height // 5, table.height - 60, table.height]
    return [table[start:stop] for start, stop in pairwise(cuts)]


def assert_same_fit(model, expected, **keywords):
    found, wanted = model.coefficients(**keywords), expected.coefficients(**keywords)
    assert found["term"].to_list() == wanted["term"].to_list()
    assert model.nobs == expected.nobs
    for column in ("estimate", "std_error"):
        assert ((found[column] - wanted[column]).abs() / wanted["std_error"]).max() < 1e-6
