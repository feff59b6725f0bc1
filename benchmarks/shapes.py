"""Fits of awkward shapes and other families. None may be slower than the fastest Python peer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.cases import NO_SLOWER, Field, Options, Race, count
from benchmarks.problems import Problem, make
from benchmarks.solvers import fitting


@dataclass(frozen=True)
class Shape:
    name: str
    change: Callable[[Problem], Problem] = lambda problem: problem
    numbers: int = 10
    levels: tuple[int, ...] = ()
    intercept: float = -0.5
    kinds: tuple[str, ...] = ("lm", "logit")
    rows: tuple[int, ...] = (100_000, 1_000_000)
    all_peers: bool = False  # the quick ones solve the normal equations, and may all be wrong


def weighted(problem: Problem) -> Problem:
    return problem.changed(pl.Series("w", np.random.default_rng(1).integers(1, 6, len(problem.frame)) * 1.0))


def with_gaps(problem: Problem) -> Problem:
    """One value in a hundred is missing from every predictor."""
    random = np.random.default_rng(1)
    kept = {name: pl.Series(random.random(len(problem.frame)) > 0.01) for name in problem.numbers}
    return problem.changed(*(pl.when(mask).then(name) for name, mask in kept.items()))


def in_order(problem: Problem) -> Problem:
    return replace(problem, frame=problem.frame.sort("y", "x1"))


def whole_numbers(problem: Problem) -> Problem:
    return problem.changed((pl.col(problem.numbers) * 100).round().cast(pl.Int32))


def single_precision(problem: Problem) -> Problem:
    return problem.changed(pl.col(problem.numbers).cast(pl.Float32))


def in_chunks(problem: Problem) -> Problem:
    return replace(problem, frame=pl.concat(problem.frame.iter_slices(500), rechunk=False))


def nearly_collinear(problem: Problem) -> Problem:
    """x2 is x1 but for a hundred-thousandth of its spread."""
    return problem.changed((pl.col("x1") + 1e-6 * pl.col("x2")).alias("x2"))


def separated(problem: Problem) -> Problem:
    return problem.changed(pl.col("y") * (pl.col("f1") != "level0003"))


def shapes(options: Options) -> list[Shape]:
    columns, levels = options.size(1000, 50), options.size(2000, 40)
    return [
        Shape("2 columns", numbers=2),
        Shape(f"{columns:,} columns", numbers=columns, rows=(100_000,)),
        Shape(f"a factor of {levels:,} levels", numbers=5, levels=(levels,)),
        Shape("a factor of 50 levels by a number", partial(replace, slopes=True), numbers=5, levels=(50,)),
        Shape("weights", weighted),
        Shape("missing values", with_gaps),
        Shape("sorted rows", in_order),
        Shape("0.1% events", intercept=-4 if options.quick else -7.2, kinds=("logit",)),
        Shape("integer columns", whole_numbers),
        Shape("float32 columns", single_precision),
        Shape("chunks of 500 rows", in_chunks),
        Shape("nearly collinear columns", nearly_collinear, all_peers=True),
        Shape("a separated level", separated, levels=(10,), kinds=("logit",)),
        Shape("10 columns", kinds=("poisson", "gamma", "probit")),
    ]


def cases(options: Options) -> Iterator[Race]:
    for shape in shapes(options):
        for kind in shape.kinds:
            for rows in options.sizes(*shape.rows):
                yield Race(
                    f"{kind}, {count(rows)}, {shape.name}", partial(_field, shape, kind, rows), NO_SLOWER
                )


def _field(shape: Shape, kind: str, rows: int, _: Path) -> Field:
    field = fitting(shape.change(make(kind, rows, shape.numbers, shape.levels, shape.intercept)))
    if shape.all_peers:
        return replace(field, peers=[replace(peer, slow=False) for peer in field.peers])
    return field
