"""The likelihood at one point, found in one pass."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite, sqrt
from typing import NamedTuple, TypeAlias

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.gram import Gram, gram
from betahat.engine import algebra
from betahat.engine.absorption import Absorbed
from betahat.engine.reach import Reach
from betahat.families import Family

_LEAST_PIVOT = 1e-9
_FACTORISATION = ("absorbed", "exact_root", "root", "half", "covariance")


class Totals(NamedTuple):
    """Sums over the rows that count. They merge by `add`."""

    rows: int
    weight: float
    outcome: float  # weighted

    @classmethod
    def of(cls, block: Block) -> "Totals":
        if block.weights is None:
            return cls(block.size, block.size, float(block.y.sum()))
        return cls(block.size, float(block.weights.sum()), float(np.dot(block.weights, block.y)))


@dataclass(frozen=True)
class State:
    """The deviance at `theta`, with minus half its gradient and half its expected Hessian."""

    theta: Floats
    deviance: float
    score: Floats  # X' W z, for the working residuals z
    information: Floats  # X' W X
    totals: Totals
    kept_from: Floats | None = None  # the theta of the state whose information this one keeps, if any
    reach: Reach | None = None  # if the pass was asked for it
    lone: Integers | None = None  # columns whose block of the information is diagonal

    @cached_property
    def absorbed(self) -> Absorbed | None:
        """A quicker way to solve than by `root`, if there is one."""
        return None if self.lone is None else Absorbed.of(self.information, self.lone)

    @cached_property
    def exact_root(self) -> Floats | None:
        return algebra.cholesky(self.information)

    @cached_property
    def root(self) -> Floats:
        return algebra.forced_cholesky(self.information) if self.exact_root is None else self.exact_root

    @cached_property
    def half(self) -> Floats:
        """The inverse of `root`."""
        return algebra.invert_root(self.root)

    @cached_property
    def covariance(self) -> Floats:
        """The inverse of the information."""
        return self.absorbed.inverse() if self.absorbed else algebra.inverse(self.root, self.half)

    def solve(self, right: Floats) -> Floats:
        """The inverse of the information times the vector `right`."""
        return self.absorbed.solve(right) if self.absorbed else algebra.solve(self.root, right)

    @cached_property
    def step(self) -> Floats:
        """Newton's step."""
        return self.solve(self.score)

    @property
    def decrement(self) -> float:
        """The step's length in standard errors of unit dispersion: the root of the deviance to gain."""
        return sqrt(max(np.dot(self.score, self.step), 0))

    @property
    def is_valid(self) -> bool:
        return isfinite(self.deviance) and isfinite(self.score.sum() + self.information.trace())

    @property
    def least_pivot(self) -> float:
        """The least share of a column's information that those solved before it leave; 0 if singular."""
        diagonal = self.information.diagonal()
        if self.absorbed:
            return float((self.absorbed.root.diagonal() ** 2 / diagonal[self.absorbed.rest]).min(initial=1))
        return (
            0.0 if self.exact_root is None else float((self.root.diagonal() ** 2 / diagonal).min(initial=1))
        )

    @property
    def is_sound(self) -> bool:
        """Whether the information is far enough from singular for the step to mean anything."""
        return self.least_pivot > _LEAST_PIVOT

    @property
    def weighed_at(self) -> Floats:
        """The theta at which the information was found."""
        return self.theta if self.kept_from is None else self.kept_from

    def of_columns(self, keep: Integers) -> "State":
        """The same state in fewer working columns. Those left out must have had a theta of 0."""
        information = self.information[np.ix_(keep, keep)]
        lone = None if self.lone is None else np.flatnonzero(np.isin(keep, self.lone))
        return replace(
            self, theta=self.theta[keep], score=self.score[keep], information=information, lone=lone
        )

    def with_ridge(self, ridge: Floats) -> "State":
        """This state with `ridge` added to the diagonal of its information."""
        information = self.information.copy()
        np.fill_diagonal(information, information.diagonal() + ridge)
        return replace(self, information=information)

    def with_information_of(self, other: "State") -> "State":
        """This state with another's information, and the factorisation already made of it."""
        state = replace(self, information=other.information, lone=other.lone, kept_from=other.weighed_at)
        vars(state).update({name: made for name, made in vars(other).items() if name in _FACTORISATION})
        return state


Objective: TypeAlias = Callable[[Floats], State]


def evaluate(
    design: Design,
    family: Family,
    theta: Floats,
    *,
    reuse: State | None = None,
    single: bool = False,
    reach: bool = False,
) -> State:
    """The state at `theta`. With `reuse` the pass is cheaper: it keeps that state's information."""
    fresh = reuse is None

    def task(block: Block) -> tuple[float, Floats, Totals, Reach | None, Gram | None]:
        deviance, score, weight = family.working(block.eta(theta), block.y, block.weights, pooled=True)
        sums = float(deviance.sum()), block.transpose_dot(score), Totals.of(block)
        return *sums, Reach.of(block) if reach else None, gram(block, weight, spend=True) if fresh else None

    with np.errstate(all="ignore"):
        deviance, score, totals, reached, products = design.reduce(task, single=single)
    information, lone = (products.matrix(), products.lone) if products else (np.empty((0, 0)), None)
    state = State(theta, deviance, score, information, totals, reach=reached, lone=lone)
    return state if reuse is None else state.with_information_of(reuse)


def start(design: Design, family: Family) -> State:
    """R's start, at means taken from the outcomes. Its theta is 0, and its step the first estimate."""

    def task(block: Block) -> tuple[float, Floats, Gram, Totals]:
        with np.errstate(all="ignore"):
            trials = block.weights if block.trials is None else block.trials
            eta = family.link.eta(family.distribution.start(block.y, 1.0 if trials is None else trials))
            if not np.isfinite(eta.sum()):  # a Gaussian outcome outside its link's range
                block, eta = block.where(np.isfinite(eta)), eta[np.isfinite(eta)]
            deviance, score, weight = family.working(eta, block.y, block.weights)
            pulled = block.transpose_dot(
                score + weight * (eta if block.offset is None else eta - block.offset)
            )
            return float(deviance.sum()), pulled, gram(block, weight, spend=True), Totals.of(block)

    deviance, score, information, totals = design.reduce(task)
    return State(
        np.zeros(design.basis.width), deviance, score, information.matrix(), totals, lone=information.lone
    )
