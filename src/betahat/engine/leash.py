"""Steps that keep a rare level from overshooting.

A start from a sample knows nothing of a level with three rows. Newton's step may throw that level's
coefficient to 50 while the other rows still lower the deviance, and the way back is then e⁵⁰ long.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from betahat.arrays import Floats, Mask
from betahat.design.design import Design
from betahat.engine.reach import Reach
from betahat.engine.state import State
from betahat.families import Family

_LONGEST = 3.0  # in eta
_LITTLE_INFORMATION = 25  # that of about a hundred rows


@dataclass(frozen=True)
class Leash:
    """Called on a state, gives Newton's step with a ridge on the few columns that need one."""

    design: Design
    family: Family
    reach: Reach

    def __call__(self, state: State) -> Floats:
        step = state.step
        if not self.family.link.open_ends[0] or np.abs(step * self.reach.sizes).max(initial=0) <= _LONGEST:
            return step
        weak = state.information.diagonal() < _LITTLE_INFORMATION * self._spreads**2
        wild = (np.abs(step) * self._spreads > _LONGEST) & (weak | self._of_factors)
        if not wild.any():
            return step
        ridge = wild * np.abs(state.score) * self._spreads / _LONGEST
        return state.with_ridge(ridge).step

    @cached_property
    def _spreads(self) -> Floats:
        return self.design.head().spreads()

    @cached_property
    def _of_factors(self) -> Mask:
        columns = [j for strand in self.design.schema.strands if strand.factors for j in strand.columns]
        return np.isin(self.design.basis.columns, columns)
