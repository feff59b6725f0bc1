"""The figures of a GLM that its last state does not hold."""

from math import inf, nan
from typing import NamedTuple

import numpy as np
from scipy import special

from betahat.design.block import Block
from betahat.design.design import Design
from betahat.engine.fit import FAR, Predictor, Settings
from betahat.engine.maximum import search_maximum
from betahat.engine.state import Totals
from betahat.families import Family


class Figures(NamedTuple):
    """They merge by `add`. One that the family lacks is NaN."""

    null_deviance: float
    log_likelihood: float
    pearson: float


def closing_figures(
    design: Design,
    family: Family,
    settings: Settings,
    totals: Totals,
    deviance: float,
    fitted: Predictor,
    weighed: Predictor,
) -> Figures:
    """At most one pass, which reads the predictors only if it must. `weighed` gives Pearson's weights."""
    formula, outcome = design.schema.formula, design.schema.outcome
    mean = np.array([totals.outcome / totals.weight])
    rounded = family.name == "binomial" and not outcome.whole
    if (
        family.name == "binomial"
        and outcome.classes
        and formula.intercept
        and not (rounded or formula.offsets)
    ):
        return Figures(
            2 * totals.weight * float((special.entr(mean) + special.entr(1 - mean))[0]), -deviance / 2, nan
        )

    null = design.intercept_only()
    with np.errstate(all="ignore"):
        null_eta = float(family.link.eta(mean)[0]) if formula.intercept else 0.0
    if formula.intercept and formula.offsets:
        null_eta = float(search_maximum(null, family, settings).theta[0])
    scale = deviance / (totals.rows if family.name == "gaussian" else totals.weight)
    dispersion = scale if family.estimates_dispersion else 1.0

    def task(block: Block) -> Figures:
        y, weights = block.y, block.weights
        # One eta serves for every row, and broadcasts.
        eta = np.array([null_eta]) if block.offset is None else null_eta + block.offset
        null_deviance, likelihood, pearson = float(family.working(eta, y, weights).deviance.sum()), nan, nan
        if rounded:
            likelihood = _rounded_likelihood(family, block, fitted)
        elif family.has_likelihood and dispersion > 0:
            likelihood = family.saturated(y, weights, block.trials, dispersion)
        if family.estimates_dispersion:
            _, score, weight = family.working(fitted.eta(block, FAR), y, weights)
            residuals = np.divide(score, weight, out=np.zeros_like(y), where=weight > 0)
            weight = (
                family.working(weighed.eta(block, FAR), y, weights).weight
                if weighed is not fitted
                else weight
            )
            pearson = float(np.dot(weight, residuals**2))
        return Figures(null_deviance, likelihood, pearson)

    figures = (design.plain() if rounded or family.estimates_dispersion else null).reduce(task)
    if rounded or not family.has_likelihood:
        return figures
    return figures._replace(
        log_likelihood=figures.log_likelihood - deviance / (2 * dispersion) if dispersion > 0 else inf
    )


def _rounded_likelihood(family: Family, block: Block, fitted: Predictor) -> float:
    """R's binomial log-likelihood, which rounds the numbers of trials and of successes."""
    weights = np.ones(block.size) if block.weights is None else block.weights
    trials = weights if block.trials is None else block.trials
    whole = np.maximum(np.round(trials), 1)
    y, weights = np.round(trials * block.y) / whole, weights / trials * np.round(trials)
    deviance = family.working(fitted.eta(block, FAR), y, weights).deviance.sum()
    return family.saturated(y, weights, whole, 1.0) - float(deviance) / 2
