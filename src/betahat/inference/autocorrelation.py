"""Durbin and Watson's (1950, 1971) test, with the p-value of lmtest::dwtest.

The statistic is e'Ae / e'e, where A = D'D and D takes the differences of neighbouring rows. Rows that
the fit dropped are skipped, and a weighted model's rows are multiplied by the roots of their weights.
"""

from dataclasses import dataclass
from functools import cached_property
from math import pi, sqrt
from typing import Any

import numpy as np
from scipy import special

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.engine.fit import Fit
from betahat.errors import check_choice
from betahat.inference.assumptions import unit_residuals
from betahat.inference.result import Spoken
from betahat.language import using

ALTERNATIVES = ("greater", "two-sided", "less")
EXACT_ROWS = 100  # from here on, lmtest too takes the normal approximation

_MOST_DUMMIES = 100  # more than this are not written out
_STEP, _REACH = 0.02, 45  # of the trapezoid rule


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class DurbinWatson(Spoken):
    """`method` is "exact" or "normal". The `alternative` "greater" is a positive autocorrelation."""

    __slots__ = ("_fit",)  # out of `vars`, which gives the figures alone

    statistic: float
    method: str
    alternative: str
    autocorrelation: float  # of neighbouring residuals
    _fit: Fit

    @cached_property
    def p_value(self) -> float:
        """It needs the differences of every column, which take several times as long as the statistic."""
        with using(self.lang):
            below, above = (_exact_tails if self.method == "exact" else _normal_tails)(
                self._fit, self.statistic
            )
        return {"greater": below, "less": above, "two-sided": 2 * min(below, above)}[self.alternative]

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the p-value, and none of the rows."""
        return vars(self) | {"p_value": self.p_value}


@dataclass
class _Run:
    """Consecutive rows of some columns. Runs merge in row order."""

    head: Floats  # the first two rows, or as many as there are
    tail: Floats  # the last two
    first: Floats  # the cross-products of the first differences
    second: Floats  # and of the second

    @classmethod
    def of(cls, rows: Any, twice: bool = True) -> "_Run":
        """`rows` is a dense or a sparse matrix. Without `twice`, `second` means nothing."""
        steps = rows[1:] - rows[:-1]
        bends = steps[1:] - steps[:-1] if twice else steps[:0]
        parts = rows[:2].copy(), rows[-2:].copy(), _squared(steps), _squared(bends)
        return cls(*(part if isinstance(part, np.ndarray) else part.toarray() for part in parts))

    def __add__(self, other: "_Run") -> "_Run":
        seam = np.vstack([self.tail, other.head])
        self.first += other.first + _squared(other.head[:1] - self.tail[-1:])
        self.second += other.second + _squared(np.diff(seam, 2, axis=0))
        self.head, self.tail = np.vstack([self.head, other.head])[:2], np.vstack([self.tail, other.tail])[-2:]
        return self


def durbin_watson(fit: Fit, alternative: str = "greater", lazy: bool = False) -> DurbinWatson:
    """The rows are taken in the order of the input. If `lazy`, the p-value waits until it is read."""
    check_choice("alternative", alternative, ALTERNATIVES)
    of_block, rows = unit_residuals(fit, "durbin_watson()"), fit.totals.rows
    run = fit.design.reduce(lambda block: _Run.of(of_block(block)[:, None], twice=False))
    statistic = float(run.first[0, 0] / rows)
    test = DurbinWatson(
        statistic=statistic,
        method="exact" if rows < EXACT_ROWS else "normal",
        alternative=alternative,
        autocorrelation=float(1 - statistic / 2 - (run.head[0, 0] ** 2 + run.tail[-1, 0] ** 2) / (2 * rows)),
        _fit=fit,
    )
    if not lazy:
        _ = test.p_value
    return test


def _squared(rows: Any) -> Any:
    return np.dot(rows.T, rows) if isinstance(rows, np.ndarray) else rows.T @ rows


def _dense(block: Block) -> Floats:
    """(rows, width), times the roots of the weights."""
    columns = block.dense.T if np.array_equal(block.dense_slots, np.arange(block.width)) else block.matrix()
    return columns if block.weights is None else columns * np.sqrt(block.weights)[:, None]


def _sparse(block: Block) -> Any:
    from scipy import sparse

    ones = np.ones(block.size)
    slots = np.vstack(
        [np.repeat(block.dense_slots[:, None], block.size, axis=1), *(s.slots[s.cells] for s in block.strips)]
    )
    values = np.vstack([block.dense, *(strip.times(ones) for strip in block.strips)])
    values *= ones if block.weights is None else np.sqrt(block.weights)
    starts = np.arange(block.size + 1) * len(slots)
    return sparse.csr_array((values.T.ravel(), slots.T.ravel(), starts), (block.size, block.width + 1))[
        :, :-1
    ]


def _normal_tails(fit: Fit, statistic: float) -> tuple[float, float]:
    """From the statistic's exact mean and variance, which are traces of A and A² in the residuals' space."""
    rows, df = fit.totals.rows, fit.df_residual
    sparse = fit.rank - len(fit.schema.dense_columns) > _MOST_DUMMIES
    lay_out, outputs = (_sparse, 0) if sparse else (_dense, 3 * fit.rank)
    run = fit.design.reduce(lambda block: _Run.of(lay_out(block)), outputs=outputs)
    ends = np.vstack([np.diff(run.head, axis=0), np.diff(run.tail, axis=0)])
    once, twice = run.first @ fit.covariance, run.second + _squared(ends)
    trace = 2 * (rows - 1) - once.trace()
    trace_of_square = 2 * (3 * rows - 4) - 2 * np.vdot(twice, fit.covariance) + np.vdot(once, once.T)
    variance = 2 * (trace_of_square - trace**2 / df) / (df * (df + 2))
    z = (statistic - trace / df) / sqrt(variance) if variance > 1e-9 / rows else 0.0
    return float(special.ndtr(z)), float(special.ndtr(-z))


def _exact_tails(fit: Fit, statistic: float) -> tuple[float, float]:
    columns = np.vstack(fit.design.reduce(lambda block: [_dense(block)]))
    free = np.linalg.qr(columns, mode="complete")[0][:, columns.shape[1] :]
    weights = np.linalg.eigvalsh(_squared(np.diff(free, axis=0))) - statistic
    if np.abs(weights).max() < 1e-12:  # the design leaves the statistic no room to vary
        return 0.5, 0.5
    side = 1 if weights.sum() > 0 else -1
    smaller = _negative(side * weights)
    return (smaller, 1 - smaller) if side > 0 else (1 - smaller, smaller)


def _negative(weights: Floats) -> float:
    """The chance that a sum of χ²₁ variables times `weights` is negative.

    It inverts their moment generating function along a line through the saddle point, where nothing
    cancels, so that small tails keep their digits (Rice 1980).
    """
    if weights.min() >= 0:
        return 0.0

    def log_integrand(points: Any) -> Any:
        return -0.5 * np.log(1 + 2 * points[:, None] * weights).sum(axis=1) - np.log(points)

    pole = -0.5 / weights.min()
    grid = pole * np.linspace(0, 1, 202)[1:-1]
    saddle = grid[log_integrand(grid).argmin()]
    scale, steps = min(saddle, pole - saddle), np.arange(_STEP / 2, _REACH, _STEP)
    heights = np.exp(log_integrand(saddle + 1j * scale * np.sinh(steps))).real
    return float(np.dot(heights, np.cosh(steps)) * scale * _STEP / pi)
