"""A family: a distribution, a link, and whether the dispersion is estimated."""

from dataclasses import dataclass, field
from functools import cache
from typing import Literal

import numpy as np

from betahat.arrays import Floats
from betahat.errors import check_choice
from betahat.families.distributions import Binomial, Distribution, Gamma, Gaussian, Poisson, Working, logistic
from betahat.families.links import LINKS, Link

__all__ = ["Family", "Working", "choose_family"]

Domain = Literal["number", "binary", "proportion", "count", "positive"]

_BINOMIAL_LINKS = ("logit", "probit", "cloglog", "log", "identity")
_POISSON_LINKS = ("log", "identity", "sqrt")
# The first link is the canonical one, and the default.
_FAMILIES: dict[str, tuple[Distribution, Domain, tuple[str, ...]]] = {
    "gaussian": (Gaussian(), "number", ("identity", "log", "inverse")),
    "binomial": (Binomial(), "binary", _BINOMIAL_LINKS),
    "poisson": (Poisson(), "count", _POISSON_LINKS),
    "gamma": (Gamma(), "positive", ("inverse", "log", "identity")),
    "quasibinomial": (Binomial(), "proportion", _BINOMIAL_LINKS),
    "quasipoisson": (Poisson(), "count", _POISSON_LINKS),
}


@dataclass(frozen=True)
class Family:
    name: str
    link: Link
    distribution: Distribution = field(compare=False)
    domain: Domain  # what the outcome may be
    canonical: bool  # if so, Fisher scoring is Newton's method

    @property
    def is_binomial(self) -> bool:
        """Whether the mean is a probability."""
        return isinstance(self.distribution, Binomial)

    @property
    def is_linear(self) -> bool:
        """Whether the fit is least squares."""
        return self.name == "gaussian" and self.canonical

    @property
    def is_logistic(self) -> bool:
        """Whether the fit is plain logistic regression, the one that has Firth's method."""
        return self.name == "binomial" and self.canonical

    @property
    def estimates_dispersion(self) -> bool:
        return self.name not in ("binomial", "poisson")

    @property
    def has_likelihood(self) -> bool:
        return not self.name.startswith("quasi")

    @property
    def can_separate(self) -> bool:
        """Whether some outcomes are fitted best by an infinite eta."""
        return self.domain not in ("number", "positive") and self.link.open_ends[0]

    def mu(self, eta: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.link.mu(eta)

    @np.errstate(all="ignore")
    def working(self, eta: Floats, y: Floats, weights: Floats | None, pooled: bool = False) -> Working:
        """Each row's deviance, score and working weight, prior weights included.

        With `pooled`, the deviances are good only for their sum.
        """
        quick = logistic(eta, y, pooled and weights is None) if self.link.name == "logit" else None
        working = quick or self.distribution.working(self.link, eta, y)
        return working if weights is None else Working(*(part * weights for part in working))

    def saturated(self, y: Floats, weights: Floats | None, trials: Floats | None, dispersion: float) -> float:
        """The rows' log-likelihood at mu = y. A fit's is less by its deviance over twice the dispersion."""
        weights = np.ones_like(y) if weights is None else weights
        with np.errstate(all="ignore"):
            return float(
                self.distribution.saturated(
                    y, weights, weights if trials is None else trials, dispersion
                ).sum()
            )

    def side(self, y: Floats) -> Floats:
        """+1 for a row that an eta of +inf fits exactly, -1 for -inf, 0 for any other."""
        above = self.is_binomial and self.link.open_ends[1]
        return ((y == 1) & above).astype(float) - (y == 0)


@cache
def choose_family(name: str, link: str | None = None) -> Family:
    """The family and link of these names."""
    name = name.lower() if isinstance(name, str) else name
    check_choice("family", name, _FAMILIES)
    distribution, domain, links = _FAMILIES[name]
    link = link or links[0]
    check_choice(f"link ({name})", link, links)
    return Family(name, LINKS[link], distribution, domain, link == links[0])
