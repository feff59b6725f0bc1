"""The middle of the sandwich: the scores' sum of squares, by row or by cluster.

MacKinnon and White (1985) for rows; Zeileis, Köll and Graham (2020) for clusters.
"""

from contextlib import nullcontext
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.design.block import Block
from betahat.design.gram import Gram, gram
from betahat.engine import algebra
from betahat.engine.fit import Fit
from betahat.errors import DataError, ModelError
from betahat.inference.clusters import Clusters, column_sums
from betahat.inference.leverage import Hat
from betahat.sources.threads import single_threaded_blas

POWERS = {"HC0": 0.0, "HC1": 0.0, "HC2": 0.5, "HC3": 1.0}  # of 1 - leverage, by which a score is divided

_NO_RESIDUAL = 1e-4  # in standard deviations
_THREADED_NUMBERS = 10_000  # on fewer, BLAS starts no threads and limiting it would only cost time


@dataclass(frozen=True)
class Scores:
    """Gives each row's score and weight for blocks of `Fit.design`."""

    hat: Hat
    firth: bool
    spread: float

    @classmethod
    def of(cls, fit: Fit) -> "Scores":
        return cls(Hat.of(fit), fit.settings.method == "firth", sqrt(fit.dispersion))

    def __call__(self, block: Block) -> tuple[Floats, Floats]:
        hat, parts = self.hat, self.hat.parts(block)
        if not self.firth:
            return parts.score, parts.weight
        penalty = hat.leverage(block, parts.weight) * (0.5 - hat.family.mu(block.eta(hat.theta)))
        return parts.score + penalty, parts.weight

    def pinned(self, block: Block, score: Floats, weight: Floats) -> list[int]:
        """The rows, from 1, of leverage one. Only a row with no residual needs looking at."""
        exact = np.flatnonzero(score * score <= (_NO_RESIDUAL * self.spread) ** 2 * weight)
        if not len(exact):
            return []
        few = block.where(exact)
        return list((few.positions[self.hat.leverage(few, weight[exact]) == 1] + 1).tolist())


def row_meat(fit: Fit, scores: Scores, kind: str) -> tuple[Floats, list[int]]:
    """The meat, and the rows of leverage one."""
    power = POWERS[kind]

    def task(block: Block) -> tuple[Gram, list[int]]:
        score, weight = scores(block)
        if power:
            left = 1 - scores.hat.leverage(block, weight)
            pinned = (block.positions[left == 0] + 1).tolist()
            score = score / np.where(left == 0, 1, left) ** power
        else:
            pinned = scores.pinned(block, score, weight)
        return gram(block, score * score, spend=True), pinned

    meat, pinned = fit.design.reduce(task)
    if pinned and power:
        raise ModelError("robust.leverage_one", kind=kind, count=len(pinned), rows=[str(r) for r in pinned])
    return meat.matrix() * (fit.totals.rows / fit.df_residual if kind == "HC1" else 1), pinned


def cluster_meat(fit: Fit, scores: Scores, kind: str, cluster: Any) -> tuple[Floats, list[int], int]:
    """The meat, the rows of leverage one, and the number of clusters."""
    width, power, clusters = fit.basis.width, POWERS[kind], Clusters.of(fit.design, cluster)

    def summing(block: Block, index: Integers, count: int) -> tuple[Floats, list[int]]:
        score, weight = scores(block)
        sums = column_sums(block, score, index, count)
        if not power:
            return sums, scores.pinned(block, score, weight)
        weighted = column_sums(block, score * weight, index, count)
        return np.hstack([sums, weighted, _cross_products(block, weight, index, count)]), []

    meat, pinned, count = np.zeros((width, width)), [], 0
    for batch, rows in clusters.sums(summing, 2 * width * (width + 1) if power else width):
        # On a busy machine, BLAS's threads spend far longer waiting for each other than on this thin product.
        with single_threaded_blas() if batch.size > _THREADED_NUMBERS else nullcontext():
            sums = _adjusted(batch.T, scores.hat, kind) if power else batch.T
            meat += np.dot(sums, sums.T)
        pinned += rows
        count += sums.shape[1]
    if fit.separation is not None:  # separated rows have no score, but their clusters count
        count = Clusters.of(fit.rows, cluster).count()
    if count < 2:
        raise DataError("robust.one_cluster", name=clusters.name.strip("()"))
    if not power:
        meat *= count / (count - 1)
    return meat * ((fit.totals.rows - 1) / fit.df_residual if kind == "HC1" else 1), sorted(pinned), count


def _cross_products(block: Block, weight: Floats, index: Integers, count: int) -> Floats:
    """(clusters, 2 width²): X' X and X' W X within each cluster."""
    rows, order, sizes = block.matrix(), np.argsort(index), np.bincount(index, minlength=count)
    starts, sums = np.cumsum(sizes) - sizes, np.empty((count, 2, block.width, block.width))
    for size in np.unique(sizes):
        alike = np.flatnonzero(sizes == size)
        members = order[starts[alike, None] + np.arange(size)]
        stacked = rows[members]
        sums[alike, 0] = stacked.transpose(0, 2, 1) @ stacked
        sums[alike, 1] = stacked.transpose(0, 2, 1) @ (stacked * weight[members, None])
    return sums.reshape(count, 2 * block.width**2)


def _adjusted(batch: Floats, hat: Hat, kind: str) -> Floats:
    """X' f(H) s for each cluster, where s are its scores, H = X C X' W, and f(h) is a power of 1 / (1 - h).

    With f(h) = 1 + h g(h), that is X's + X'X g(C X'WX) C X'Ws, which needs no matrix of rows by rows.
    """
    width, root = len(hat.inverse), algebra.forced_cholesky(hat.inverse)
    products = batch[2 * width :].T.reshape(batch.shape[1], 2, width, width)
    shares, axes = np.linalg.eigh(root @ products[:, 1] @ root.T)
    if (shares > 1 - hat.slack).any():
        raise ModelError("robust.cluster_leverage_one", kind=kind)
    left = 1 - shares
    along = np.einsum("gij,ig->gj", axes, root @ batch[width : 2 * width])
    along /= left if kind == "HC3" else left + np.sqrt(left)
    return batch[:width] + np.einsum(
        "gij,gj->ig", products[:, 0], np.einsum("gij,gj->gi", axes, along) @ root
    )
