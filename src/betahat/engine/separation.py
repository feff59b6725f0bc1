"""Exact separation: the rows that the model can fit perfectly, and the limit that the fit tends to.

Newton's step points out the suspect rows. If the other rows have a finite maximum, a separating
direction must be zero on all of them, so the linear program needs only their null space, which is
usually one dimension or none.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats, Mask
from betahat.design.basis import Basis
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.engine.cone import Cone, widest_cone
from betahat.engine.fit import Separation, Settings
from betahat.engine.maximum import STILL, Search, search_maximum
from betahat.engine.rank import uncentred
from betahat.families import Family

_FITTED = 1e-6  # a row's deviance under which its weight may be too small to steer Newton's step
_NARROW, _NARROW_ROUNDS, _MOST_ROUNDS = 100, 2, 12
_TOLERANCE = 1e-9


class Separated(NamedTuple):
    separation: Separation
    limit: Search  # on the rows that are spared


@dataclass(frozen=True)
class _Suspects:
    """The rows that a search was carrying off to infinity when it stopped."""

    family: Family
    theta: Floats  # of the centred design
    step: Floats
    blind: bool  # the step cannot be trusted to show them all

    @classmethod
    def of(cls, search: Search) -> "_Suspects":
        theta, step = (search.design.basis.to_centred(v) for v in (search.state.theta, search.state.step))
        return cls(search.family, theta, step, not search.state.is_sound)

    def spares(self, block: Block) -> Mask:
        sides = self.family.side(block.y)
        suspect = sides * block.dot(self.step) >= STILL
        if self.blind:
            suspect |= (sides != 0) & (
                self.family.working(block.eta(self.theta), block.y, None).deviance < _FITTED
            )
        return ~suspect


def find_separation(search: Search) -> Separated | None:
    """The separation behind a search that has not settled, if there is one."""
    family, whole = search.family, search.design.restricted(search.design.basis.columns)
    settings = replace(
        search.settings, tol=min(search.settings.tol, 1e-14), max_iter=max(search.settings.max_iter, 100)
    )
    rest, design, suspects = search, whole, []
    for _ in range(_NARROW_ROUNDS if whole.basis.width <= _NARROW else _MOST_ROUNDS):
        suspects.append(_Suspects.of(rest))
        smaller = design.reweighted(suspects[-1].spares)
        if smaller.reduce(lambda block: block.size) == rest.state.totals.rows:
            break
        design, rest = smaller, search_maximum(smaller, family, settings)
        if not rest.may_be_separated:
            break
    else:
        return _solve(search, whole, None, [], settings)
    if rest is search or not len(rest.aliasing.columns):
        return None
    return _solve(search, whole, rest, suspects, settings)


def _solve(
    search: Search, whole: Design, rest: Search | None, suspects: list[_Suspects], settings: Settings
) -> Separated | None:
    """The linear program on the suspect rows in the null space of the `rest`, or else on everything."""
    family, centres, rows = search.family, whole.basis.centres, search.state.totals.rows
    candidates = whole.plain()
    if rest is None:
        null: Floats = np.eye(len(centres))[whole.basis.columns]
    else:
        null = rest.aliasing.null
        candidates = candidates.reweighted(
            lambda block: ~np.logical_and.reduce([s.spares(block) for s in suspects])
        )
    spreads = whole.plain().head().spreads()
    cone = widest_cone(candidates, family, null / (np.abs(null) @ spreads)[:, None])
    if cone is None:
        return None
    direction = cone.central() @ cone.span
    tolerance = _TOLERANCE * float(np.abs(direction) @ spreads)
    separation = Separation(direction, tolerance, _limits(cone, whole.basis, spreads), 0)
    count = whole.plain().reduce(lambda block: int(np.count_nonzero(separation.sides(block))))
    if rest is None or rest.state.totals.rows != rows - count:
        rest = search_maximum(whole.reweighted(separation.spares), family, settings)
    return Separated(replace(separation, rows=count), rest.continued(suspicious=False))


def _limits(cone: Cone, basis: Basis, spreads: Floats) -> Floats:
    """For each coefficient: 0 if the cone leaves it alone, else the infinity that it runs to."""
    span = cone.span * (np.abs(cone.span) * spreads > _TOLERANCE)
    moves = uncentred(span, basis.centres)
    return np.array([cone.limit(move) if move.any() else 0.0 for move in moves.T])
