"""One coefficient's profile, followed with care: a full fit at each value, and a bracket on the limit."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from math import inf, isfinite, nan, sqrt

import numpy as np

from betahat.arrays import Floats
from betahat.engine.newton import descend, tangent_step
from betahat.engine.state import Objective, State

_MOST_STEPS, _MOST_VALUES, _MOST_RETREATS = 200, 100, 6
_SETTLED, _STUCK = 1e-12, 1e-6  # deviance still to be gained, in units of the dispersion
_MOST_PASSES = 1500  # hard cases take a few hundred; a likelihood with no curvature left would never end
_WILD = 10
_ON_TARGET = 1e-9  # in the root of the deviance


@dataclass
class Path:
    """The best fits that have `contrast @ theta` at given values."""

    objective: Objective
    contrast: Floats
    anchor: State  # any sound state, from which a fit can begin afresh
    dispersion: float
    _passes: int = 0

    @np.errstate(all="ignore")  # far along a profile the information can underflow; such states are invalid
    def at(self, value: float, near: State | None = None, retreats: int = _MOST_RETREATS) -> State | None:
        """The best fit at `value`, starting from one `near` it. None if there is none to be found."""
        near = near or self.anchor
        if self._passes > _MOST_PASSES:
            return None
        starts = [self._moved(near, value)]
        if near is not self.anchor and not near.is_sound:  # a fit that runs away has no useful curvature
            starts.append(self._moved(self.anchor, value))
            if (was := np.dot(self.contrast, near.theta)) * value > 0:
                starts.append(near.theta * (value / was))
        states = [state for state in map(self._look, starts) if state.is_valid]
        found = self._settle(min(states, key=lambda state: state.deviance)) if states else None
        if found or not retreats:
            return found
        halfway = self.at((value + float(np.dot(self.contrast, near.theta))) / 2, near, retreats - 1)
        return halfway and self.at(value, halfway, 0)

    def limit(
        self, least: float, cutoff: float, side: int, value: float, unit: float, inside: float | None
    ) -> float:
        """Where, going toward `side`, the root of the deviance's rise over `least` passes `cutoff`.

        The search begins at `value`, with strides of about `unit`. `inside` is a value short of the limit.
        """
        outside, near = None, None
        for _ in range(_MOST_VALUES):
            state = self.at(value, near)
            if self._passes > _MOST_PASSES:
                return nan
            root, following = inf, nan
            if state is not None:
                near, root = state, sqrt(max(state.deviance - least, 0) / self.dispersion)
                if side * (slope := self._slope(state)) > 0:
                    following = value + (cutoff - root) * 2 * root * self.dispersion / slope
                if abs(root - cutoff) < _ON_TARGET:
                    return following if isfinite(following) else value
            inside, outside = (value, outside) if root < cutoff else (inside, value)
            if inside is None or outside is None:
                onward, unit = (side if outside is None else -side), 2 * unit
                value = following if 0 < onward * (following - value) < unit else value + onward * unit
            elif abs(outside - inside) <= 1e-13 * abs(inside):
                return value if abs(root - cutoff) < 1e-4 else nan
            else:
                value = (
                    following
                    if min(inside, outside) < following < max(inside, outside)
                    else (inside + outside) / 2
                )
        return side * inf if outside is None else nan

    def first_stride(self, stride: float, rise: float) -> float:
        """`stride` from the anchor, cut until the deviance rises by no more than about `rise`.

        Close to separation a standard error can be thousands of times the distance to a limit.
        """
        origin = float(np.dot(self.contrast, self.anchor.theta))
        for _ in range(_MOST_VALUES):
            state = self._look(self._moved(self.anchor, origin + stride))
            if state.deviance - self.anchor.deviance < _WILD * rise * self.dispersion:
                break
            stride /= 3
        return stride

    def _look(self, theta: Floats) -> State:
        """The state at `theta`; once the passes allowed are spent, an invalid one at no cost."""
        self._passes += 1
        return self.objective(theta) if self._passes <= _MOST_PASSES else replace(self.anchor, deviance=nan)

    def _moved(self, state: State, value: float) -> Floats:
        theta = state.theta + (state.step if state is self.anchor else 0)
        across = state.solve(self.contrast)
        return theta + across * ((value - np.dot(self.contrast, theta)) / np.dot(self.contrast, across))

    def _settle(self, state: State) -> State | None:
        steps = islice(descend(self._look, state, partial(tangent_step, fixed=self.contrast)), _MOST_STEPS)
        while (gain := np.dot(state.score, tangent_step(state, self.contrast)) / self.dispersion) > _SETTLED:
            step = next(steps, None)
            if step is None or (gain < _STUCK and step[0].deviance >= state.deviance):
                break
            state = step[0]
        return state if gain < _STUCK else None

    @np.errstate(all="ignore")
    def _slope(self, state: State) -> float:
        """The derivative of the profile deviance."""
        across = state.solve(self.contrast)
        return float(-2 * np.dot(across, state.score) / np.dot(across, self.contrast))
