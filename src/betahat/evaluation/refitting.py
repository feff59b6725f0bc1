"""A model fitted again to each of several draws of its rows.

On many rows every draw's maximum is close to the fit's own, so the draws step there together and
share each pass. Any that is not plainly regular goes to the engine, as all do on few rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.design.gram import Gram, gram
from betahat.engine import algebra
from betahat.engine.fit import Fit, Predictor
from betahat.engine.fitting import fit_design
from betahat.engine.maximum import AS_R_ROWS
from betahat.errors import DataError
from betahat.evaluation.fitted import Judge
from betahat.evaluation.resampling import Draw
from betahat.progress import Advance

_LEAST_PIVOT = 0.05  # of the whole fit's: under it, a draw may have lost the rows that identify a column
_CLOSE = 1e-7  # the error left in a typical row's eta, in units of its own noise
_SLOW, _MOST_PASSES = 0.5, 12


class Refit(NamedTuple):
    judge: Judge | None  # None if there was no fit
    separated: bool = False


def refit(fit: Fit, draws: Sequence[Draw], advance: Advance) -> list[Refit]:
    """The fit to the training rows of each draw. It advances by one for each, in all."""
    regular = fit.converged and fit.separation is None and fit.settings.method == "ml" and fit.dispersion > 0
    solved: dict[int, Floats] = {}
    judge, left, refits = Judge.of(fit), 1.0, []
    if regular and fit.totals.rows > AS_R_ROWS:
        for newly in _together(fit, draws):
            solved |= newly
            left /= 2  # how many passes are still to come is not known
            advance(left * len(draws))
    for k, draw in enumerate(draws):
        predictor = Predictor(fit.basis.to_centred(solved[k]), None) if k in solved else None
        refits.append(Refit(replace(judge, predictor=predictor)) if predictor else _alone(fit, draw))
        advance(left)
    return refits


def _alone(fit: Fit, draw: Draw) -> Refit:
    try:
        again = fit_design(draw.design(fit.rows), fit.family, fit.settings)
    except DataError:  # no rows were drawn, or no start suits them
        return Refit(None)
    return Refit(Judge.of(again) if again.converged else None, again.separation is not None)


def _together(fit: Fit, draws: Sequence[Draw]) -> Iterator[dict[int, Floats]]:
    """After each pass, theta for the draws on which Newton's steps, with the first Hessian, have settled."""
    thetas: dict[int, Floats] = {}
    roots, lengths = {}, {}
    for k, (score, root) in _first_pass(fit, draws).items():
        step = algebra.solve(root, score)
        thetas[k], roots[k], lengths[k] = fit.theta + step, root, _length(fit, root, step)
    yield thetas if fit.family.is_linear else {}
    for _ in range(_MOST_PASSES):
        if fit.family.is_linear or not thetas:
            break
        solved: dict[int, Floats] = {}
        scores = _scores(fit, [(draws[k], theta) for k, theta in thetas.items()])
        for k, score in zip(list(thetas), scores, strict=True):
            step = algebra.solve(roots[k], score)
            theta, before, length = thetas.pop(k) + step, lengths[k], _length(fit, roots[k], step)
            # What is left after this step is about its length times the rate at which steps shrink.
            if 2 * length * length <= _CLOSE * before:
                solved[k] = theta
            elif length < _SLOW * before:
                thetas[k], lengths[k] = theta, length
        yield solved


def _length(fit: Fit, root: Floats, step: Floats) -> float:
    return float(np.linalg.norm(root @ step) / np.sqrt(fit.dispersion * fit.totals.rows))


def _first_pass(fit: Fit, draws: Sequence[Draw]) -> dict[int, tuple[Floats, Floats]]:
    """The score and the root of the information at the fit's own theta, for each draw of full rank."""
    family, theta = fit.family, fit.theta

    def sums(block: Block) -> tuple[Floats, Gram]:
        _, score, weight = family.working(block.eta(theta), block.y, block.weights, pooled=True)
        return block.transpose_dot(score), gram(block, weight)

    # A fold's training rows are the whole less the fold, which is far quicker to sum.
    whole, *parts = fit.design.reduce(lambda block: (sums(block), *(sums(d.picked(block)) for d in draws)))
    information, found = whole[1].matrix(), {}
    least = _LEAST_PIVOT * algebra.forced_cholesky(information).diagonal() ** 2
    for k, (draw, (score, part)) in enumerate(zip(draws, parts, strict=True)):
        root = algebra.cholesky(information - part.matrix() if draw.is_fold else part.matrix())
        if root is not None and (root.diagonal() ** 2 > least).all():
            found[k] = whole[0] - score if draw.is_fold else score, root
    return found


def _scores(fit: Fit, points: list[tuple[Draw, Floats]]) -> Floats:
    family, draws, thetas = fit.family, [draw for draw, _ in points], np.array([theta for _, theta in points])

    def task(block: Block) -> Floats:
        etas = block.eta(thetas)
        for draw, eta in zip(draws, etas, strict=True):
            drawn = draw.training(block)
            deviance, score, _ = family.working(eta, drawn.y, drawn.weights, pooled=True)
            eta[:] = score if np.isfinite(deviance.sum()) else np.nan
        return block.transpose_dot(etas)

    return fit.design.reduce(task)
