"""Which coefficients can be read on their own, and as what."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from betahat.design.schema import Variable
from betahat.engine.fit import Fit
from betahat.engine.rank import uncentred


@dataclass(frozen=True)
class Effect:
    """A column that is a change in one predictor, with every other column staying as it is."""

    column: int
    variable: Variable
    level: str | None  # compared with the first level; None for a number

    @property
    def name(self) -> str:
        return self.variable.expr.name or self.variable.expr.label


@dataclass(frozen=True)
class Effects:
    """The readable columns, and the labels of the other terms by why they are not."""

    readable: list[Effect]
    joint: list[str]  # interactions, polynomials, and terms that share a data column with another
    own_levels: list[str]  # factors with a coefficient for each level, and so no reference
    confounded: list[str]  # in a dependency with an aliased column
    unbounded: list[str]  # without a finite estimate


def classify(fit: Fit) -> Effects:
    """Sort the model's columns, the intercept apart."""
    schema, found = fit.schema, Effects([], [], [], [], [])
    terms = [[schema.variables[index] for index in term.variables] for term in schema.formula.terms]
    uses = Counter(name for term in terms for name in {n for variable in term for n in variable.expr.columns})
    uses.update(name for offset in schema.formula.offsets for name in offset.columns)
    dependent = np.count_nonzero(uncentred(fit.aliasing.null, fit.basis.centres), axis=0)
    for index, (variable, *partners) in enumerate(terms):
        label, columns = schema.formula.terms[index].label, schema.columns_of(index)
        shared = any(uses[name] > 1 for name in variable.expr.columns)
        if partners or shared or variable.expr.calls("poly"):
            found.joint.append(label)
        elif variable.levels and len(columns) == len(variable.levels):
            found.own_levels.append(label)
        else:
            for j, level in zip(columns, variable.levels[1:] if variable.levels else [None], strict=True):
                if dependent[j]:
                    found.confounded.append(schema.names[j])
                elif np.isfinite(fit.estimates[j]):
                    found.readable.append(Effect(int(j), variable, level))
                else:
                    found.unbounded.append(schema.names[j])
    return found
