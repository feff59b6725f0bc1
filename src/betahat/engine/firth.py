"""Firth's (1993) penalised logistic likelihood, whose maximum is finite even under separation."""

from dataclasses import replace

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.gram import Gram, gram
from betahat.engine.state import State, evaluate
from betahat.families import Family


def penalised(design: Design, family: Family, theta: Floats) -> State:
    """The state of the deviance less log |information|, in two passes.

    Its information counts each row's leverage as that much more of a row, which is nearer to the
    penalised Hessian than the plain one.
    """
    state = evaluate(design, family, theta)
    if not state.is_valid or state.exact_root is None:
        return replace(state, deviance=np.inf)
    covariance = state.covariance

    def task(block: Block) -> tuple[Floats, Gram]:
        mu = family.mu(eta := block.eta(theta))
        variance = family.working(eta, block.y, None).weight
        leverage = block.quadratic(covariance) * variance * (1 if block.weights is None else block.weights)
        return block.transpose_dot(leverage * (0.5 - mu)), gram(
            block, np.abs(leverage) * variance, spend=True
        )

    pull, added = design.reduce(task)
    deviance = state.deviance - 2 * float(np.log(state.root.diagonal()).sum())
    return State(theta, deviance, state.score + pull, state.information + added.matrix(), state.totals)
