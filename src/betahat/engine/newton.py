"""The one iteration behind every non-linear fit: Fisher scoring, with steps halved until they help."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from betahat.arrays import Floats
from betahat.engine.state import Objective, State

_MOST_HALVINGS = 60
_REMEMBERED = 8
_NEAR = 1e-4  # the share of the deviance still to be gained


def descend(
    objective: Objective,
    state: State,
    propose: Callable[[State], Floats] | None = None,
    rounding: float = 1e-12,
) -> Iterator[tuple[State, int]]:
    """Each next state and how often its step was halved, until no step lowers the deviance.

    `propose` gives a step other than Newton's. `rounding` is the relative rise in the
    deviance that is put down to rounding.
    """
    while True:
        step = propose(state) if propose else state.step
        ceiling = state.deviance + rounding * (abs(state.deviance) + 0.1)
        for halvings in range(_MOST_HALVINGS):
            trial = objective(state.theta + step * 0.5**halvings)
            if trial.deviance <= ceiling and trial.is_valid:
                break
        else:
            return
        state = trial
        yield state, halvings


class Secant:
    """Scoring steps corrected by the last few changes in the score (Nocedal's L-BFGS).

    With a link that is not canonical the expected information is not the Hessian, and a few badly
    fitted rows can make plain scoring crawl or swing for hundreds of steps.
    """

    def __init__(self, propose: Callable[[State], Floats]) -> None:
        self._propose = propose
        self._last: State | None = None
        self._pairs: deque[tuple[Floats, Floats]] = deque(maxlen=_REMEMBERED)

    def __call__(self, state: State) -> Floats:
        last, self._last = self._last, state
        step: Floats = self._propose(state)
        # Far from the maximum, earlier changes say little about the curvature here.
        if last is None or step is not state.step or last.decrement**2 > _NEAR * state.deviance:
            self._pairs.clear()
            return step
        moved: Floats = state.theta - last.theta
        changed: Floats = last.score - state.score
        if (curvature := np.dot(moved, changed)) > 0:
            self._pairs.append((moved / np.sqrt(curvature), changed / np.sqrt(curvature)))
        score: Floats = state.score
        shares = []
        for moved, changed in reversed(self._pairs):
            shares.append(np.dot(moved, score))
            score = score - shares[-1] * changed
        step = state.solve(score)
        for (moved, changed), share in zip(self._pairs, reversed(shares), strict=True):
            step = step + (share - np.dot(changed, step)) * moved
        return step


def tangent_step(state: State, fixed: Floats) -> Floats:
    """Newton's step among the points with the same `fixed @ theta`."""
    across = state.solve(fixed)
    step = state.step - across * (np.dot(fixed, state.step) / np.dot(fixed, across))
    # Near a singular information those two terms are huge, and leave some rounding behind.
    return step - across * (np.dot(fixed, step) / np.dot(fixed, across))
