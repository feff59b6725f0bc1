"""The cone of separating directions (Albert and Anderson 1984), by linear programs on a few rows at a time.

A direction d separates if s x·d ≥ 0 for each row that an infinite eta fits exactly, s being the sign
of that infinity, and x·d = 0 for every other row. Each pass returns only the rows that the current
direction treats worst, and they join the program's constraints.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from betahat.arrays import GOLDEN, Floats
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.engine import algebra
from betahat.families import Family

_ZERO = 1e-8  # the length under which a row has no part in a subspace
_FEWEST_ROWS = 100
_MOST_ROUNDS = 500


@dataclass
class Cone:
    """The directions `d @ span` with `rows @ d ≥ 0` for all rows of the design, of which a few are held."""

    design: Design
    family: Family
    span: Floats  # (k, design columns)
    direction: Floats  # (k,): strictly inside
    rows: Floats  # (held, k), each of length one
    _limits: dict[bytes, float] = field(default_factory=dict)

    def limit(self, move: Floats) -> float:
        """+inf or -inf if `move @ d` has that sign throughout the cone, and NaN if it has both."""
        side = float(np.sign(move @ self.direction))
        move = side * move / np.linalg.norm(move)
        key = move.round(9).tobytes()
        if side and key not in self._limits:
            self._limits[key] = np.nan if self._reverses(move) else np.inf
        return side * self._limits[key] if side else np.nan

    def worst(self, direction: Floats, margin: float, unit: bool = True) -> Floats:
        """The distinct rows, made `unit` long, that fall furthest short of `row @ direction ≥ margin`."""
        family, span, most = self.family, self.span, max(_FEWEST_ROWS, 4 * len(self.span))

        def lowest(rows: Floats) -> Floats:
            if len(rows) > most:  # a factor repeats the same few rows, which must not crowd out the others
                keys = rows @ (1 + np.arange(len(span)) * GOLDEN % 1)
                rows = rows[np.unique(keys.round(12), return_index=True)[1]]
            if len(rows) <= most:
                return rows
            margins = rows @ direction
            if margins.min() == margins.max():
                return rows[:: -(-len(rows) // most)]
            return rows[np.argpartition(margins, most)[:most]]

        def task(block: Block) -> Floats:
            rows, sides = block.dot(span).T, family.side(block.y)
            rows = np.concatenate([rows * np.where(sides == 0, 1, sides)[:, None], -rows[sides == 0]])
            lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
            rows, lengths = rows[lengths > _ZERO], lengths[lengths > _ZERO, None]
            rows = rows / lengths if unit else rows
            return lowest(rows[rows @ direction < margin])

        return self.design.reduce(task, lambda a, b: lowest(np.concatenate([a, b])), outputs=2 * len(span))

    def central(self) -> Floats:
        """The direction that gives the separated rows the widest margin for its weighted spread over them.

        New rows in the gap between the classes fall on one side of it. Unlike `direction`, it does not
        depend on the rows' order or the columns' units. It is a least-distance problem (Lawson and
        Hanson 1974, ch. 23).
        """
        if _on_axes(self.rows):
            return self.direction
        from scipy.optimize import nnls

        span = self.span

        def spread(block: Block) -> Floats:
            rows = block.dot(span)
            return (rows if block.weights is None else rows * block.weights) @ rows.T

        half = algebra.invert_root(algebra.forced_cholesky(self.design.reduce(spread, outputs=len(span))))
        rows, target = self.worst(self.direction, np.inf, unit=False), np.eye(len(span) + 1)[-1]
        for _ in range(_MOST_ROUNDS):
            system = np.vstack([(rows @ half).T, np.ones(len(rows))])
            system[:-1] /= np.abs(system[:-1]).max()
            try:
                direction = half @ (system[:-1] @ nnls(system, target, maxiter=30 * len(rows))[0])
            except RuntimeError:  # out of iterations
                break
            if not (margin := (rows @ direction).min()) > 0:
                break
            if not len(short := self.worst(direction / margin, 1 - 1e-6, unit=False)):
                return direction / margin
            rows = np.concatenate([rows, short])
        return self.direction

    def _reverses(self, move: Floats) -> bool:
        """Whether some direction in the cone has `move @ d < 0`."""
        if len(move) == 1 or (self.rows @ move).max() > 1 - 1e-14:
            return False
        for _ in range(_MOST_ROUNDS):
            found = _solve(move, -self.rows, [(-1, 1)] * len(move))
            if found is None or move @ found > -_ZERO:
                return False
            if not len(broken := self.worst(found, -1e-9)):
                break
            self.rows = np.concatenate([self.rows, broken])
        return True


def widest_cone(design: Design, family: Family, span: Floats) -> Cone | None:
    """The separating directions within `span`, with one that separates every row that any does."""
    cone = Cone(design, family, span, np.zeros(len(span)), np.empty((0, len(span))))
    for _ in range(_MOST_ROUNDS):
        if not len(short := cone.worst(cone.direction, 0.5)):
            return cone if len(cone.rows) else None
        cone.rows = np.concatenate([cone.rows, short])
        cone.direction = _separate_most(cone.rows)
        tied = cone.rows @ cone.direction < 0.5
        if tied.any():
            # No direction separates these rows, so every separating direction is zero on them.
            _, lengths, axes = np.linalg.svd(np.linalg.qr(cone.rows[tied], mode="r"))
            free = axes[np.count_nonzero(lengths > _ZERO) :]
            if not len(free):
                return None
            rows = cone.rows[~tied] @ free.T
            lengths = np.linalg.norm(rows, axis=1)
            cone.span, cone.direction = free @ cone.span, free @ cone.direction
            cone.rows = rows[lengths > _ZERO] / lengths[lengths > _ZERO, None]
    return None


def _separate_most(rows: Floats) -> Floats:
    """A direction with `row @ d ≥ 1` for as many rows as can be, and 0 for the others."""
    count, width = rows.shape
    if _on_axes(rows):
        return (rows > 0).any(axis=0).astype(float) - (rows < 0).any(axis=0)
    from scipy import sparse

    constraints = sparse.hstack([sparse.csr_array(-rows), sparse.eye_array(count)])
    costs = np.concatenate([np.zeros(width), -np.ones(count)])
    found = _solve(costs, constraints, [(None, None)] * width + [(0, 1)] * count)
    return np.zeros(width) if found is None else found[:width]


def _on_axes(rows: Floats) -> bool:
    """Whether each row lies along one axis, as those of separated levels do."""
    return bool((np.count_nonzero(rows, axis=1) == 1).all())


def _solve(costs: Floats, constraints: Any, bounds: list[Any]) -> Floats | None:
    """Minimise `costs @ x` with `constraints @ x ≤ 0`."""
    from scipy.optimize import linprog

    tight = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    for options in (tight, {"presolve": False}):
        result = linprog(costs, constraints, np.zeros(constraints.shape[0]), bounds=bounds, options=options)
        if result.success:
            return result.x
    return None
