"""Fits through each way in. A peer starts where we do: it too reads, encodes or drops rows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import betahat as bh
from benchmarks.cases import NO_SLOWER, Field, Options, Race, count
from benchmarks.contenders import Job, ours, python
from benchmarks.problems import Problem, as_text, make
from benchmarks.scripts import whole_process
from benchmarks.shapes import with_gaps
from benchmarks.solvers import SAME_COEFFICIENTS, Solver, fitting, python_solvers

NUMBERS = 10


def starting_from(problem: Problem, data: Any, load: Callable[[Any], pl.DataFrame]) -> Field:
    """We are handed `data`. A peer's time includes `load(data)` and building its arrays."""

    def prepare(solver: Solver) -> Job:
        solver(make(problem.kind, 50, 1))  # imports the library
        return lambda: solver(replace(problem, frame=load(data)))()

    peers = [python(name, partial(prepare, solver), slow) for name, solver, slow in python_solvers(problem)]
    return Field(ours(lambda: problem.fit(data).coefficients()), peers, SAME_COEFFICIENTS)


def polars_frame(kind: str, rows: int, _: Path) -> Field:
    problem = make(kind, rows, NUMBERS)
    return starting_from(problem, problem.frame, lambda frame: frame)


def polars_with_gaps(kind: str, rows: int, _: Path) -> Field:
    problem = with_gaps(make(kind, rows, NUMBERS))
    return starting_from(problem, problem.frame, lambda frame: frame)


def pandas_with_text(kind: str, rows: int, _: Path) -> Field:
    problem = as_text(make(kind, rows, NUMBERS - 2, levels=(3, 6)))
    return starting_from(problem, problem.frame.to_pandas(), pl.from_pandas)


def arrays(order: str, kind: str, rows: int, _: Path) -> Field:
    """The peers keep the layout that suits them."""
    problem = make(kind, rows, NUMBERS)
    x, y, fit = np.asarray(problem.number_matrix(), order=order), problem.y, getattr(bh, kind)
    return replace(fitting(problem), ours=ours(lambda: fit(X=x, y=y).coefficients()))


def file(extension: str, kind: str, rows: int, folder: Path) -> Field:
    problem, path = _as_recorded(kind, rows), folder / f"data.{extension}"
    getattr(problem.frame, f"write_{extension}")(path)
    return starting_from(problem, path, getattr(pl, f"read_{extension}"))


def command_line(kind: str, rows: int, folder: Path) -> Field:
    return whole_process(_as_recorded(kind, rows), folder)


def _as_recorded(kind: str, rows: int) -> Problem:
    """People's files hold a few decimals, not seventeen digits."""
    return make(kind, rows, NUMBERS).changed(pl.col(pl.Float64).round(4))


INTERFACES = {
    "polars": polars_frame,
    "polars with missing values": polars_with_gaps,
    "pandas with text columns": pandas_with_text,
    "arrays in C order": partial(arrays, "C"),
    "arrays in Fortran order": partial(arrays, "F"),
    "CSV": partial(file, "csv"),
    "Parquet": partial(file, "parquet"),
    "command line": command_line,
}


def cases(options: Options) -> Iterator[Race]:
    for name, field in INTERFACES.items():
        for kind in ("lm", "logit"):
            for rows in options.sizes(200, 100_000, 2_000_000):
                must = NO_SLOWER if rows > 200 else None
                yield Race(f"{kind}, {count(rows)} × {NUMBERS}, {name}", partial(field, kind, rows), must)
