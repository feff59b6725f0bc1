"""A fitted model as numbers: what every later question starts from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from betahat.arrays import Floats, Mask
from betahat.design.basis import Basis
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.schema import Schema
from betahat.engine.rank import Aliasing
from betahat.engine.state import Totals
from betahat.errors import ModelError, Notice, OptionError, check_choice
from betahat.families import Family
from betahat.sources.opening import Access

FAR = 100.0  # an eta at which a separated row's deviance is zero to double precision


@dataclass(frozen=True)
class Settings:
    """How to fit. `tol` is R's `epsilon`, and `command` the R function whose conventions apply."""

    command: Literal["lm", "glm"] = "glm"
    method: Literal["ml", "firth"] = "ml"
    tol: float = 1e-8
    max_iter: int = 100
    access: Access = field(default_factory=Access)

    def __post_init__(self) -> None:
        check_choice("method", self.method, ("ml", "firth"))
        if not (isinstance(self.tol, int | float) and 0 < self.tol < np.inf):
            raise OptionError("fit.bad_tol", value=repr(self.tol))
        if not (isinstance(self.max_iter, int | np.integer) and self.max_iter > 0):
            raise OptionError("fit.bad_max_iter", value=repr(self.max_iter))


class Iteration(NamedTuple):
    """Where one step of the fit arrived. The first has no theta if the fit began from R's starting means."""

    theta: Floats | None
    deviance: float
    halvings: int = 0


@dataclass(frozen=True)
class Separation:
    """A direction in which the likelihood rises for ever. It acts on blocks of the centred design."""

    direction: Floats  # (design columns,)
    tolerance: float
    limits: Floats  # (design columns,): 0 for a finite estimate, else +inf, -inf, or NaN if either will do
    rows: int  # how many it fits exactly

    def sides(self, block: Block) -> Floats:
        """+1 or -1 for each row whose eta runs off to that infinity, 0 for the rest."""
        along = block.dot(self.direction)
        return np.sign(along) * (np.abs(along) > self.tolerance)

    def spares(self, block: Block) -> Mask:
        """The rows that keep a finite eta."""
        return self.sides(block) == 0


@dataclass(frozen=True)
class Predictor:
    """The linear predictor on blocks of the centred design. It is small enough to send to any worker."""

    coefficients: Floats
    separation: Separation | None

    def eta(self, block: Block, bound: float = np.inf) -> Floats:
        """Separated rows get ±`bound`. `Family.working` needs a finite one: give `FAR`."""
        eta = block.eta(self.coefficients, ties=True)
        if self.separation is None:
            return eta
        sides = self.separation.sides(block)
        return np.where(sides == 0, eta, np.copysign(bound, sides))


@dataclass(frozen=True)
class Fit:
    """Under separation, `basis`, `theta` and `covariance` are those of the rows that it spares."""

    schema: Schema
    family: Family
    settings: Settings
    basis: Basis
    theta: Floats
    covariance: Floats  # of theta, for a dispersion of one
    estimates: Floats  # one for each of `schema.names`: NaN if aliased, and see `Separation.limits`
    variances: Floats  # of the estimates, for a dispersion of one; NaN where there is no finite estimate
    aliasing: Aliasing
    separation: Separation | None
    totals: Totals
    rank: int
    deviance: float
    null_deviance: float
    explained: float  # null deviance less deviance, without the cancellation where that can be avoided
    dispersion: float
    log_likelihood: float
    converged: bool = True
    trace: tuple[Iteration, ...] = ()
    iterations: int = 0
    notices: tuple[Notice, ...] = ()
    training: Design | None = None  # None in a loaded model

    @property
    def df_residual(self) -> int:
        return self.totals.rows - self.rank

    @property
    def df_null(self) -> int:
        return self.totals.rows - self.schema.formula.intercept

    @property
    def df_test(self) -> float:
        """The degrees of freedom of Wald statistics: infinite unless the dispersion is estimated."""
        return self.df_residual if self.family.estimates_dispersion else np.inf

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor(self.basis.to_centred(self.theta), self.separation)

    @property
    def rows(self) -> Design:
        """All the fitted rows as centred blocks, for `predictor`. `basis.apply` gives working columns."""
        if self.training is None:
            raise ModelError("fit.no_rows")
        return self.training

    @property
    def design(self) -> Design:
        """The rows and working columns on which `theta` is the maximum."""
        design = self.rows.in_basis(self.basis)
        return design if self.separation is None else design.reweighted(self.separation.spares)


def coefficient_variances(basis: Basis, covariance: Floats) -> Floats:
    """The diagonal of the coefficients' covariance, from theta's."""
    if len(basis.rebuilt):
        return basis.to_coefficients(basis.to_coefficients(covariance).T).diagonal().copy()
    variances = basis.to_centred(covariance.diagonal())
    if basis.centres.any():  # only the intercept is not one of theta's own entries
        intercept = basis.to_working(np.eye(1, len(variances))[0])
        variances[0] = intercept @ covariance @ intercept
    return variances


def blank_dropped(basis: Basis, values: Floats) -> Floats:
    """`values`, one for each design column, with NaN for the columns that `basis` leaves out."""
    if basis.width == len(values):
        return values
    blanked = np.full(len(values), np.nan)
    blanked[basis.columns] = values[basis.columns]
    return blanked
