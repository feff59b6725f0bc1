"""The four distributions, row by row and for a prior weight of one (McCullagh and Nelder 1989, ch. 2)."""

from typing import NamedTuple, Protocol

import numpy as np
from scipy import special

from betahat.arrays import Floats
from betahat.families.links import Link

_TINY = 1e-37  # above zero in single precision too
_POOL, _MOST_ODDS, _LONG = 16, 1e18, 1000  # the product of so many odds cannot overflow


class Working(NamedTuple):
    """Each row's part in the fit at some eta. Its working residual is `score / weight`."""

    deviance: Floats  # NaN or infinite where eta gives an impossible mean
    score: Floats  # d log-likelihood / d eta = (y - mu) mu' / V(mu)
    weight: Floats  # mu'² / V(mu)


class Distribution(Protocol):
    def start(self, y: Floats, weights: Floats | float) -> Floats:
        """The means from which R starts."""

    def working(self, link: Link, eta: Floats, y: Floats) -> Working: ...

    def saturated(self, y: Floats, weights: Floats, trials: Floats, dispersion: float) -> Floats:
        """Each row's log-likelihood at mu = y. Any other fit's is less by deviance / (2 dispersion)."""


class Gaussian:
    def start(self, y: Floats, weights: Floats | float) -> Floats:
        return y

    def working(self, link: Link, eta: Floats, y: Floats) -> Working:
        residual, slope = y - link.mu(eta), link.slope(eta)
        return Working(residual * residual, residual * slope, slope * slope)

    def saturated(self, y: Floats, weights: Floats, trials: Floats, dispersion: float) -> Floats:
        return 0.5 * np.log(weights / (2 * np.pi * dispersion))


class Binomial:
    def start(self, y: Floats, weights: Floats | float) -> Floats:
        return (weights * y + 0.5) / (weights + 1)

    def working(self, link: Link, eta: Floats, y: Floats) -> Working:
        tails, rest = link.tails(eta), 1 - y
        log_likelihood = y * tails.log_mu
        log_likelihood += rest * tails.log_rest
        if np.dot(y, rest):
            log_likelihood += special.entr(y) + special.entr(rest)
        log_likelihood *= -2
        return Working(log_likelihood, y * tails.up - rest * tails.down, tails.up * tails.down)

    def saturated(self, y: Floats, weights: Floats, trials: Floats, dispersion: float) -> Floats:
        ways = -np.log1p(trials) - special.betaln(trials * y + 1, trials * (1 - y) + 1)
        return weights * (ways / trials - special.entr(y) - special.entr(1 - y))


def logistic(eta: Floats, y: Floats, pooled: bool) -> Working | None:
    """`Binomial.working` for a logit's hottest case; None unless y is 0 or 1 and no row is wildly misfitted.

    If `pooled`, the deviances are those of groups of rows, which takes far fewer logarithms.
    """
    rest = 1 - y
    if np.dot(y, rest):
        return None
    against = np.subtract(rest, y, out=rest)
    odds = against * eta
    np.exp(odds, out=odds)  # against the row's own outcome
    total = odds + 1
    if not total.max(initial=0) < _MOST_ODDS:
        return None
    odds /= total
    weight = odds / total
    odds *= np.negative(against, out=against)
    if pooled and total.shape[-1] > _LONG and total.dtype == np.float64:
        cut = total.shape[-1] % _POOL
        groups = total[..., cut:].reshape(*total.shape[:-1], _POOL, -1)
        total = np.concatenate([total[..., :cut], groups.prod(axis=-2)], axis=-1)
    deviance = np.log(total)
    deviance *= 2
    return Working(deviance, odds, weight)


class Poisson:
    def start(self, y: Floats, weights: Floats | float) -> Floats:
        return y + 0.1

    def working(self, link: Link, eta: Floats, y: Floats) -> Working:
        mu = link.mu(eta)
        log_mu, rate = (eta, 1.0) if link.name == "log" else (np.log(mu), link.slope(eta) / mu)
        residual = y - mu
        deviance = 2 * (y * (np.log(np.maximum(y, _TINY)) - log_mu) - residual)
        return Working(deviance, residual * rate, mu * rate * rate)

    def saturated(self, y: Floats, weights: Floats, trials: Floats, dispersion: float) -> Floats:
        return weights * (special.xlogy(y, y) - y - special.gammaln(y + 1))


class Gamma:
    def start(self, y: Floats, weights: Floats | float) -> Floats:
        return y

    def working(self, link: Link, eta: Floats, y: Floats) -> Working:
        mu = link.mu(eta)
        ratio, rate = y / mu, np.ones_like(mu) if link.name == "log" else link.slope(eta) / mu
        return Working(2 * (ratio - 1 - np.log(ratio)), (ratio - 1) * rate, rate * rate)

    def saturated(self, y: Floats, weights: Floats, trials: Floats, dispersion: float) -> Floats:
        shape = 1 / dispersion
        return weights * (shape * (np.log(shape) - 1) - special.gammaln(shape) - np.log(y))
