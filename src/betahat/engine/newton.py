"""The one iteration behind every non-linear fit: Fisher scoring, with steps halved until they help."""

from collections.abc import Callable, Iterator

import numpy as np

from betahat.arrays import Floats
from betahat.engine import algebra
from betahat.engine.state import Objective, State

_MOST_HALVINGS = 60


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


def tangent_step(state: State, fixed: Floats) -> Floats:
    """Newton's step among the points with the same `fixed @ theta`."""
    across = algebra.solve(state.root, fixed)
    step = state.step - across * (np.dot(fixed, state.step) / np.dot(fixed, across))
    # Near a singular information those two terms are huge, and leave some rounding behind.
    return step - across * (np.dot(fixed, step) / np.dot(fixed, across))
