"""Fits whose rows arrive in pieces of chosen sizes, to show that no answer depends on where blocks end."""

from functools import reduce
from itertools import cycle

import numpy as np
import polars as pl

from betahat.design.learning import Request
from betahat.engine.fit import Settings
from betahat.engine.fitting import fit_table
from betahat.families import choose_family
from betahat.model import Model
from betahat.sources.frames import FrameTable
from betahat.sources.rows import Rows


class PiecesTable(FrameTable):
    def __init__(self, frame, sizes):
        super().__init__(frame)
        self.sizes = sizes

    def source(self, columns, as_text=(), or_text=()):
        return _Pieces(super().source(columns), self.sizes)


class _Pieces:
    stable, size = False, None

    def __init__(self, whole, sizes):
        self.runs, start = [], 0
        for size in cycle(sizes):
            stop = min(start + size, whole.size)
            self.runs.append(Rows({k: v[start:stop] for k, v in whole.columns.items()}, stop - start, start))
            if (start := stop) == whole.size:
                break

    def head(self):
        return next(run for run in self.runs if run.size)

    def reduce(self, task, merge, block_rows):
        return reduce(merge, map(task, self.runs))


def fit_in_pieces(formula, frame, sizes, family="gaussian", tol=1e-8, **request):
    chosen = choose_family(family)
    settings = Settings("lm" if chosen.is_linear else "glm", tol=tol)
    return Model(
        fit_table(PiecesTable(frame, sizes), Request(formula, chosen.domain, **request), chosen, settings)
    )


def simulated(rows, seed=0, levels=9):
    """Numbers `x` and `z`, factors `g` and `h`, weights `w`, and outcomes `y`, `b` (0/1), `c` (counts)."""
    random = np.random.default_rng(seed)
    x, g, h = random.normal(size=rows), random.permutation(rows) % levels, random.permutation(rows) % 2
    z = 0.5 * x + random.normal(size=rows)
    eta = 0.5 * x - 0.3 * z + 0.3 * np.sin(g) + 0.2 * h
    return pl.DataFrame(
        {
            "x": x,
            "z": 50 + 5 * z,
            "g": pl.Series([f"g{k:03}" for k in range(levels)]).gather(g),
            "h": pl.Series(["left", "right"]).gather(h),
            "w": random.integers(1, 4, rows),
            "y": eta + random.normal(size=rows),
            "b": (random.random(rows) < 1 / (1 + np.exp(-eta))).astype(int),
            "c": random.poisson(np.exp(eta)),
        }
    )


def table(model):
    """The estimates and standard errors, as two rows."""
    return model.coefficients().select("estimate", "std_error").to_numpy().T
