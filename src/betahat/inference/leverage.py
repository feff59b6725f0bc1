"""Each row's working weight, score and leverage at the fit: what influence and robust errors start from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.engine.fit import Fit
from betahat.engine.maximum import AS_R_ROWS
from betahat.engine.state import evaluate
from betahat.families import Family

_ROUNDING = 1e-10
_LAG = 1e-4  # how far, on many rows, the weights behind a fit's covariance may be from its final ones


class Parts(NamedTuple):
    """Each (rows,), with the prior weights in them."""

    deviance: Floats
    score: Floats  # the working residual times the weight
    weight: Floats
    pearson: Floats


@dataclass(frozen=True)
class Hat:
    """The hat matrix of the fit's last weighted solve, on blocks of `Fit.design`. It can go to any worker."""

    family: Family
    theta: Floats
    weighed: Floats | None  # the theta of that solve's weights, if it is not the final one
    inverse: Floats  # (X' W X)⁻¹
    slack: float  # a leverage this close to one is one

    @classmethod
    def of(cls, fit: Fit) -> "Hat":
        family, theta = fit.family, fit.theta
        if family.is_linear:
            return cls(family, theta, None, fit.covariance, _ROUNDING)
        if fit.settings.method == "ml":
            if fit.rows.tally.complete > AS_R_ROWS:
                return cls(family, theta, None, fit.covariance, _LAG)
            if len(fit.trace) > 2:  # as in R, the weights are one step behind the estimates
                return cls(family, theta, fit.trace[-2].theta, fit.covariance, _ROUNDING)
        return cls(family, theta, None, evaluate(fit.design, family, theta).covariance, _ROUNDING)

    def parts(self, block: Block) -> Parts:
        eta, prior = block.eta(self.theta), block.weights
        if self.family.is_linear:
            residual = block.y - eta
            if prior is None:
                return Parts(residual * residual, residual, np.ones(block.size), residual)
            return Parts(prior * residual * residual, prior * residual, prior, np.sqrt(prior) * residual)
        deviance, score, weight = self.family.working(eta, block.y, prior)
        root = np.sqrt(np.maximum(weight, np.finfo(float).tiny))
        # A falling link turns the score against the residual.
        pearson = score / (-root if self.family.link.name == "inverse" else root)
        if self.weighed is not None:
            weight = self.family.working(block.eta(self.weighed), block.y, prior).weight
            score = score / root * (weight / root)
        return Parts(deviance, score, weight, pearson)

    def leverage(self, block: Block, weight: Floats) -> Floats:
        """The diagonal, exactly one for a row that the model fits whatever its outcome."""
        leverage = block.quadratic(self.inverse) * weight
        leverage[leverage > 1 - self.slack] = 1
        return leverage
