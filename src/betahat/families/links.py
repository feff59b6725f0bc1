"""Links between the mean mu and the linear predictor eta. Callers silence NumPy's warnings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from betahat.arrays import Floats

_LOG_ROOT_2PI = float(0.5 * np.log(2 * np.pi))


class Tails(NamedTuple):
    """A probability and its complement in the forms that stay accurate when either is tiny."""

    log_mu: Floats
    log_rest: Floats  # log(1 - mu)
    up: Floats  # mu' / mu
    down: Floats  # mu' / (1 - mu)


@dataclass(frozen=True)
class Link:
    """eta = `eta(mu)`; mu = `mu(eta)`; d mu / d eta = `slope(eta)`."""

    name: str
    eta: Callable[[Floats], Floats]
    mu: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    accurate_tails: Callable[[Floats], Tails] | None = None
    # Whether mu reaches 0, and 1, only as eta runs to minus, and plus, infinity.
    open_ends: tuple[bool, bool] = (False, False)

    def tails(self, eta: Floats) -> Tails:
        if self.accurate_tails:
            return self.accurate_tails(eta)
        mu, slope = self.mu(eta), self.slope(eta)
        return Tails(np.log(mu), np.log1p(-mu), slope / mu, slope / (1 - mu))

    def __reduce__(self) -> tuple[Callable[[str], "Link"], tuple[str]]:
        return _named, (self.name,)


def _logit_tails(eta: Floats) -> Tails:
    odds = np.exp(-np.abs(eta))
    larger = 1 / (1 + odds)
    log_larger = np.log(larger)
    negative = eta < 0
    below = eta * negative
    return Tails(
        log_larger + below,
        log_larger + (below - eta),
        np.maximum(odds, negative) * larger,
        np.maximum(odds, ~negative) * larger,
    )


def _probit_tails(eta: Floats) -> Tails:
    log_smaller = special.log_ndtr(-np.abs(eta))
    log_larger = np.log1p(-np.exp(log_smaller))
    negative = eta < 0
    log_mu, log_rest = (
        np.where(negative, log_smaller, log_larger),
        np.where(negative, log_larger, log_smaller),
    )
    log_slope = -0.5 * eta * eta - _LOG_ROOT_2PI
    return Tails(log_mu, log_rest, np.exp(log_slope - log_mu), np.exp(log_slope - log_rest))


def _cloglog_tails(eta: Floats) -> Tails:
    clipped = np.clip(eta, -80, 80)  # keeps the hazard finite and above zero, in single precision too
    hazard = np.exp(clipped)
    log_mu = np.log(-np.expm1(-hazard)) + np.minimum(eta - clipped, 0)
    return Tails(log_mu, -hazard, hazard / np.expm1(hazard), hazard)


def _positive(eta: Floats) -> Floats:
    return np.where(eta > 0, eta, np.nan)


_BOTH = (True, True)
LINKS = {
    link.name: link
    for link in (
        Link("identity", lambda mu: mu, lambda eta: eta, np.ones_like),
        Link("log", np.log, np.exp, np.exp, open_ends=(True, False)),
        Link("inverse", lambda mu: 1 / mu, lambda eta: 1 / eta, lambda eta: -1 / (eta * eta)),
        Link("sqrt", np.sqrt, lambda eta: _positive(eta) ** 2, lambda eta: 2 * eta),
        Link(
            "logit",
            special.logit,
            lambda eta: 1 / (1 + np.exp(-eta)),
            lambda eta: 0.5 / (1 + np.cosh(eta)),
            _logit_tails,
            _BOTH,
        ),
        Link(
            "probit",
            special.ndtri,
            special.ndtr,
            lambda eta: np.exp(-0.5 * eta * eta - _LOG_ROOT_2PI),
            _probit_tails,
            _BOTH,
        ),
        Link(
            "cloglog",
            lambda mu: np.log(-np.log1p(-mu)),
            lambda eta: -np.expm1(-np.exp(eta)),
            lambda eta: np.exp(np.minimum(eta, 80) - np.exp(eta)),
            _cloglog_tails,
            _BOTH,
        ),
    )
}


def _named(name: str) -> Link:
    return LINKS[name]
