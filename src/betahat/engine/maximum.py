"""The search for a likelihood's maximum: where it starts, and when it stops."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import numpy as np

from betahat.arrays import Floats
from betahat.design.design import Design
from betahat.engine.approach import FRESH
from betahat.engine.fit import Iteration, Settings
from betahat.engine.leash import Leash
from betahat.engine.newton import Secant, descend
from betahat.engine.rank import Aliasing, find_basis, sharper_basis
from betahat.engine.reach import Reach, reach_of
from betahat.engine.state import State, evaluate, start
from betahat.engine.warm_start import warm_start
from betahat.errors import DataError
from betahat.families import Family

AS_R_ROWS = 20_000  # up to here the search takes R's very steps
_R_ITERATIONS = 25  # where R gives up
STILL = 0.01  # a step that moves no row's eta by more than this is not running away
_NEWTON_STEP = 1e-3  # in standard errors
_LAST_STEP = 0.05  # in standard errors; Newton's method leaves an error of this times half its travel
_LAST_SCORING_STEP = 1e-7
_LONG_SEARCH, _MOST_SHARPENINGS = 50, 3
_PATIENCE = 4  # steps of undiminished length on many rows, before separation is suspected


@dataclass(frozen=True)
class Search:
    """A search as far as it has gone."""

    design: Design
    family: Family
    settings: Settings
    aliasing: Aliasing
    as_r: bool
    reach: Reach
    previous: State
    state: State
    trace: tuple[Iteration, ...]
    iterations: int

    @property
    def theta(self) -> Floats:
        """On many rows the last step is tiny, and is taken without a pass to look at where it leads."""
        return self.state.theta + self.state.step if self._takes_last_step else self.state.theta

    @property
    def deviance(self) -> float:
        return self.state.deviance - self.state.decrement**2 * self._takes_last_step

    @property
    def weighed(self) -> State:
        """The state whose weights give the covariance: in R, that of the last solve, one step behind."""
        return self.previous if self.as_r else self.state

    @cached_property
    def travel(self) -> float:
        """The most that the next step could move any row's eta."""
        return self.reach.bound(self.state.step)

    @property
    def is_running(self) -> bool:
        """Whether the steps are still long, however little deviance they gain."""
        return self.family.can_separate and self.travel >= STILL

    @property
    def may_be_separated(self) -> bool:
        """If not, the corrected residuals are weights that prove a finite maximum (Stiemke's lemma)."""
        return self.is_running or (self.family.can_separate and not self.state.is_sound)

    @cached_property
    def converged(self) -> bool:
        state, tol = self.state, self.settings.tol
        gain = abs(self.previous.deviance - state.deviance) if self.as_r else state.decrement**2
        if not gain < tol * (abs(state.deviance) + 0.1):
            return False
        length = state.decrement / self._unit()
        if self.as_r:
            return length < _NEWTON_STEP
        # With any link but the canonical one, scoring only shrinks the error of its last step.
        logarithmic = self.family.link.open_ends[0]
        if length > (_LAST_STEP if self.family.canonical and logarithmic else _LAST_SCORING_STEP):
            return False
        return (
            not logarithmic
            or length < 1e-10
            or self.reach.travel(state.theta + state.step - state.weighed_at) <= FRESH
        )

    def continued(self, suspicious: bool = True) -> "Search":
        """Step on to convergence. A `suspicious` search stops where separation may be what keeps it going."""
        search, design, family = self, self.design, self.family

        def objective(theta: Floats) -> State:
            kept = (
                not self.as_r
                and family.link.open_ends[0]
                and self.reach.travel(theta - search.state.weighed_at) < FRESH / 2
            )
            return evaluate(design, family, theta, reuse=search.state if kept else None)

        leash = Leash(design, family, self.reach)
        hastened = leash if family.canonical else Secant(leash)

        def propose(state: State) -> Floats:
            return state.step if self.as_r and search.iterations < _R_ITERATIONS else hastened(state)

        steps = descend(objective, self.state, propose)
        while search.iterations < self.settings.max_iter:
            if search.converged and (suspicious or not search.is_running):
                break
            if suspicious and not self.as_r and search.is_running and search._is_running_away():
                break
            if suspicious and search.iterations >= _LONG_SEARCH and not search.state.is_sound:
                break  # its steps are noise: it is separated, or needs to be `sharpened`
            state, halvings = next(steps, (None, 0))
            if state is None:
                break
            trace = (*search.trace, Iteration(state.theta, state.deviance, halvings))
            search = replace(
                search, previous=search.state, state=state, trace=trace, iterations=search.iterations + 1
            )
        return search

    def sharpened(self) -> "Search":
        """The search, carried on in other columns if its latest weights have cost it digits."""
        search = self
        for _ in range(_MOST_SHARPENINGS if self.iterations > 1 else 0):
            if not (found := sharper_basis(search.design.basis, search.state)):
                break
            design, moved = search.design.in_basis(found[0]), found[1]
            previous, state = (
                evaluate(design, self.family, moved @ old.theta) for old in (search.previous, search.state)
            )
            trace = tuple(i if i.theta is None else i._replace(theta=moved @ i.theta) for i in search.trace)
            search = replace(
                search, design=design, reach=reach_of(design), previous=previous, state=state, trace=trace
            ).continued(suspicious=False)
        return search

    @property
    def _takes_last_step(self) -> bool:
        return not self.as_r and self.converged

    def _is_running_away(self) -> bool:
        steady = self.travel > 0.7 * self.reach.bound(self.previous.step)
        return bool(self.iterations > _PATIENCE and steady)

    def _unit(self) -> float:
        """A rough square root of the dispersion, kept above the rounding in a perfect fit."""
        if not self.family.estimates_dispersion:
            return 1.0
        state = self.state
        signal = np.dot(state.theta**2, state.information.diagonal()) + state.totals.weight
        return sqrt(max(state.deviance / max(state.totals.rows, 1), 1e-18 * signal, 1e-300))


def search_maximum(design: Design, family: Family, settings: Settings) -> Search:
    """Search until it converges, runs out of iterations or seems to be running away."""
    as_r = design.tally.complete <= AS_R_ROWS
    warm = None if as_r else warm_start(design, family, settings.access.thread_count)
    if warm is None:
        design, first, aliasing = find_basis(design, lambda design: start(design, family))
    else:
        design, aliasing, (theta, reach, passes) = warm
        state = None if theta is None else evaluate(design, family, theta)
        if state is not None and reach is not None and state.is_valid:
            trace: tuple[Iteration, ...] = (Iteration(state.theta, state.deviance),)
            return Search(
                design, family, settings, aliasing, as_r, reach, state, state, trace, passes + 1
            ).continued()
        first = start(design, family)
    state = first_state(design, family, first)
    trace = (Iteration(None, first.deviance), Iteration(state.theta, state.deviance))
    return Search(
        design, family, settings, aliasing, as_r, reach_of(design), first, state, trace, 1
    ).continued()


def first_state(design: Design, family: Family, first: State) -> State:
    """Where R's first step leads; or, if that gives impossible means, the model of one common mean."""
    state = evaluate(design, family, first.step)
    if not state.is_valid and design.schema.formula.intercept:
        theta = np.zeros(design.basis.width)
        with np.errstate(all="ignore"):
            theta[0] = family.link.eta(np.array(state.totals.outcome / state.totals.weight))
        state = evaluate(design, family, theta)
    if not state.is_valid:
        raise DataError("fit.no_start", family=family.name, link=family.link.name)
    return state
