"""How much each row bears on the fit, as R's hatvalues, cooks.distance, rstandard and rstudent."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.engine.fit import Fit
from betahat.inference.leverage import Hat


class Measures(NamedTuple):
    """Each (rows,). A row of leverage one has NaN for the other three."""

    leverage: Floats
    cooks_distance: Floats
    standardized: Floats
    studentized: Floats


@dataclass(frozen=True)
class Influence:
    """Gives the measures for blocks of `Fit.design`. It can go to any worker."""

    hat: Hat
    rank: int
    dispersion: float
    deviance: float
    df_residual: int

    @classmethod
    def of(cls, fit: Fit) -> "Influence":
        return cls(Hat.of(fit), fit.rank, fit.dispersion, fit.deviance, fit.df_residual)

    def __call__(self, block: Block) -> Measures:
        family, parts = self.hat.family, self.hat.parts(block)
        leverage = self.hat.leverage(block, parts.weight)
        with np.errstate(all="ignore"):
            inflation = 1 / np.where(leverage < 1, 1 - leverage, np.nan)
            pull = parts.pearson**2 * inflation * leverage
            own = np.maximum(parts.deviance, 0)
            deleted = own * inflation
            # Williams (1987): the fall in deviance, to one step, on leaving the row out.
            fall = deleted if family.is_linear else own + pull
            if family.estimates_dispersion:
                fall = fall / (np.maximum(self.deviance - deleted, 0) / (self.df_residual - 1 or np.nan))
            return Measures(
                leverage,
                pull * inflation / (self.dispersion * self.rank),
                np.copysign(np.sqrt(deleted / self.dispersion), parts.pearson),
                np.copysign(np.sqrt(fall), parts.pearson),
            )


def influence_table(fit: Fit) -> pl.DataFrame:
    """One row for each input row; NaN where it was dropped, has no weight, or is separated."""
    of_block = Influence.of(fit)
    columns = fit.design.per_row(lambda block: np.array(of_block(block)))
    return pl.DataFrame(dict(zip(Measures._fields, columns, strict=True)))


def most_influential(fit: Fit, count: int = 10) -> pl.DataFrame:
    """`row` (from 1) and the measures of the largest Cook's distances, after any rows of leverage one."""
    of_block = Influence.of(fit)

    def leading(numbers: Floats) -> Floats:
        """The first `count` of (row and measures, rows), in order."""
        size = np.where(numbers[1] == 1, np.inf, np.fmax(numbers[2], -1))
        least = np.partition(size, -count)[-count] if len(size) > count else -1
        near = np.flatnonzero(size >= least)
        return numbers[:, near[np.argsort(-size[near], kind="stable")[:count]]]

    rows, *columns = fit.design.reduce(
        lambda block: leading(np.array([block.positions + 1, *of_block(block)])),
        lambda left, right: leading(np.hstack([left, right])),
    )
    return pl.DataFrame({"row": rows.astype(np.int64), **dict(zip(Measures._fields, columns, strict=True))})
