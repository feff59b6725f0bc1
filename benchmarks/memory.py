"""How far a fit raises the peak resident memory of a fresh process that already holds the data."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.cases import Figure
from benchmarks.contenders import Unavailable, run
from benchmarks.problems import Problem, make

ALLOWANCE = 64e6  # bytes, beside the matrices
MATRICES_PER_THREAD = 4
RESET_PEAK = Path("/proc/self/clear_refs")


def growth(problem: Problem, folder: Path) -> list[Figure]:
    if not RESET_PEAK.exists():
        raise Unavailable("needs Linux to reset the peak")
    columns = {column.name: column.to_physical().to_numpy() for column in problem.frame}
    np.savez(folder / "columns.npz", **columns)
    grown = int(run(sys.executable, "-m", "benchmarks.memory", problem.kind, folder / "columns.npz"))
    limit = ALLOWANCE + MATRICES_PER_THREAD * os.cpu_count() * problem.width**2 * 8
    return [Figure(grown / 1e6, limit / 1e6, "MB")]


def _load(path: str) -> pl.DataFrame:
    """Arrays are read in place: a reader's freed buffers would give the fit room that is not counted."""
    columns = {}
    for name, values in np.load(path).items():
        if name.startswith("f"):
            levels = pl.Enum([f"level{code:04}" for code in range(int(values.max()) + 1)])
            values = pl.Series(levels.categories, dtype=levels).gather(values)
        columns[name] = values
    return pl.DataFrame(columns)


def _peak() -> int:
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text(encoding="utf-8"))[1])


def _measure(kind: str, path: str) -> int:
    problem = Problem(kind, _load(path))
    make(kind, 50, 1).fit().coefficients()  # loads the code, which is not the fit's memory
    RESET_PEAK.write_text("5", encoding="utf-8")
    before = _peak()
    problem.fit().coefficients()
    return _peak() - before


if __name__ == "__main__":
    print(_measure(*sys.argv[1:]))
