"""The middle of the sandwich: the scores' sum of squares, by row or by cluster.

MacKinnon and White (1985) for rows; Bell and McCaffrey (2002) for HC2 and HC3 on clusters.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.design.block import Block
from betahat.design.gram import Gram, gram
from betahat.engine import algebra
from betahat.engine.fit import Fit
from betahat.errors import DataError, ModelError
from betahat.inference.clusters import Clusters, column_sums
from betahat.inference.leverage import Hat

POWERS = {"HC0": 0.0, "HC1": 0.0, "HC2": 0.5, "HC3": 1.0}  # of 1 - leverage, by which a score is divided

_NO_RESIDUAL = 1e-4  # in standard deviations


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


def cluster_meat(fit: Fit, scores: Scores, kind: str, clusters: Clusters) -> tuple[Floats, int]:
    """The meat, and the number of clusters."""
    width, power = fit.basis.width, POWERS[kind]

    def summing(block: Block, index: Integers, count: int) -> Floats:
        score, weight = scores(block)
        sums = column_sums(block, score, index, count)
        return np.vstack([sums, _informations(block, weight, index, count)]) if power else sums

    meat, count = np.zeros((width, width)), 0
    for batch in clusters.sums(summing, width + width * width * bool(power)):
        sums = _adjusted(batch, scores.hat, kind) if power else batch
        meat += np.dot(sums, sums.T)
        count += sums.shape[1]
    if count < 2:
        raise DataError("robust.one_cluster", name=clusters.name.strip("()"))
    if not power:
        meat *= count / (count - 1)
    return meat * ((fit.totals.rows - 1) / fit.df_residual if kind == "HC1" else 1), count


def _informations(block: Block, weight: Floats, index: Integers, count: int) -> Floats:
    """(width², clusters): X' W X within each cluster."""
    order = np.argsort(index)
    rows = block.where(order).matrix() * np.sqrt(weight[order])[:, None]
    sizes = np.bincount(index, minlength=count)
    starts, sums = np.cumsum(sizes) - sizes, np.empty((count, block.width, block.width))
    for size in np.unique(sizes):
        alike = np.flatnonzero(sizes == size)
        stacked = rows[starts[alike, None] + np.arange(size)]
        sums[alike] = stacked.transpose(0, 2, 1) @ stacked
    return sums.reshape(count, block.width**2).T


def _adjusted(batch: Floats, hat: Hat, kind: str) -> Floats:
    """Each cluster's score, had its residuals been divided by a power of I - its block of the hat matrix.

    In orthonormal columns that block has the eigenvalues of the cluster's own information.
    """
    width, root = len(hat.inverse), algebra.forced_cholesky(hat.inverse)
    shares, axes = np.linalg.eigh(root @ batch[width:].T.reshape(batch.shape[1], width, width) @ root.T)
    if (shares > 1 - hat.slack).any():
        raise ModelError("robust.cluster_leverage_one", kind=kind)
    along = np.einsum("gij,ig->gj", axes, root @ batch[:width]) / (1 - shares) ** POWERS[kind]
    return algebra.invert_root(root) @ np.einsum("gij,gj->ig", axes, along)
