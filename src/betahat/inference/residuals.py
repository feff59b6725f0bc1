"""Residuals of the fitted rows, as R defines them."""

from dataclasses import dataclass

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.engine.fit import FAR, Fit, Predictor
from betahat.errors import check_choice
from betahat.families import Family
from betahat.inference.distribution import Distribution

KINDS = ("deviance", "pearson", "response", "working")


@dataclass(frozen=True)
class Residuals:
    """Gives one kind of residual for blocks of the centred design."""

    family: Family
    predictor: Predictor
    kind: str

    @classmethod
    def of(cls, fit: Fit, kind: str) -> "Residuals":
        check_choice("kind", kind, KINDS)
        return cls(fit.family, fit.predictor, kind)

    def __call__(self, block: Block) -> Floats:
        family, eta = self.family, self.predictor.eta(block, FAR)
        response = block.y - family.mu(eta)
        if self.kind == "response" or (family.is_linear and self.kind == "working"):
            return response
        if family.is_linear:
            unit = response
        else:
            deviance, score, weight = family.working(eta, block.y, None)
            if self.kind == "deviance":
                unit = np.copysign(np.sqrt(np.maximum(deviance, 0)), response)
            else:
                with np.errstate(all="ignore"):
                    if self.kind == "working":
                        return np.where(score == 0, 0.0, score / weight)
                    unit = np.where(score == 0, 0.0, np.copysign(score / np.sqrt(weight), response))
        return unit if block.weights is None else unit * np.sqrt(block.weights)


def residuals(fit: Fit, kind: str) -> Floats:
    """One for each input row; NaN where the row was dropped."""
    return fit.rows.with_zero_weights().per_row(Residuals.of(fit, kind))


def residual_distribution(fit: Fit, kind: str = "deviance") -> Distribution:
    """The residuals of the rows that count, for their quantiles."""
    of_block, limit = Residuals.of(fit, kind), fit.settings.access.order_budget
    return fit.rows.reduce(lambda block: Distribution.of(of_block(block), limit=limit))
