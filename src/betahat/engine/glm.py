"""A generalised linear fit, from the search for its maximum to its summary figures."""

from dataclasses import replace
from functools import partial
from itertools import islice
from math import nan
from typing import NamedTuple

from betahat.arrays import Floats
from betahat.design.basis import Basis
from betahat.design.design import Design
from betahat.design.learning import check_rows
from betahat.engine.closing import closing_figures
from betahat.engine.firth import penalised
from betahat.engine.fit import (
    Fit,
    Iteration,
    Predictor,
    Separation,
    Settings,
    blank_dropped,
    coefficient_variances,
)
from betahat.engine.maximum import AS_R_ROWS, search_maximum
from betahat.engine.newton import descend
from betahat.engine.rank import Aliasing, find_basis
from betahat.engine.separation import find_separation
from betahat.engine.state import State, Totals, evaluate, start
from betahat.families import Family

_FIRTH_STEP = 1e-8  # in standard errors


class _Maximum(NamedTuple):
    basis: Basis
    theta: Floats
    deviance: float
    weighed: State  # the state that gives the covariance
    aliasing: Aliasing
    separation: Separation | None
    rank: int
    totals: Totals
    converged: bool
    trace: tuple[Iteration, ...]
    iterations: int


def fit_glm(design: Design, family: Family, settings: Settings) -> Fit:
    found = (_maximise_firth if settings.method == "firth" else _maximise)(design, family, settings)
    basis, totals = found.basis, found.totals
    check_rows(design.tally, totals.rows)
    covariance = found.weighed.covariance
    estimates = blank_dropped(basis, basis.to_coefficients(found.theta))
    variances = blank_dropped(basis, coefficient_variances(basis, covariance))
    if found.separation is not None:
        infinite = found.separation.limits != 0
        estimates[infinite], variances[infinite] = found.separation.limits[infinite], nan
    deviance = max(found.deviance, 0.0)
    predictor = Predictor(basis.to_centred(found.theta), found.separation)
    # R's dispersion pairs the final residuals with the weights of the last solve.
    lagging = found.iterations > 1 and design.tally.complete <= AS_R_ROWS
    behind = replace(predictor, coefficients=basis.to_centred(found.weighed.theta)) if lagging else predictor
    null_deviance, log_likelihood, pearson = closing_figures(
        design, family, settings, totals, deviance, predictor, behind
    )
    df = totals.rows - found.rank
    measurable = (
        df > 0 and found.weighed.totals.rows > found.basis.width
    )  # not if every row is fitted exactly
    return Fit(
        schema=design.schema,
        family=family,
        settings=settings,
        basis=basis,
        theta=found.theta,
        covariance=covariance,
        estimates=estimates,
        variances=variances,
        aliasing=found.aliasing,
        separation=found.separation,
        totals=totals,
        rank=found.rank,
        deviance=deviance,
        null_deviance=null_deviance,
        explained=null_deviance - deviance,
        dispersion=1.0 if not family.estimates_dispersion else pearson / df if measurable else nan,
        log_likelihood=log_likelihood,
        converged=found.converged,
        trace=found.trace,
        iterations=found.iterations,
    )


def _maximise(design: Design, family: Family, settings: Settings) -> _Maximum:
    search = limit = search_maximum(design, family, settings)
    separation = None
    if search.may_be_separated:
        if separated := find_separation(search):
            separation, limit = separated
        else:
            limit = search.sharpened().continued(suspicious=False)
    limit = limit.sharpened()
    search = search if separation else limit
    return _Maximum(
        limit.design.basis,
        limit.theta,
        limit.deviance,
        limit.weighed,
        search.aliasing,
        separation,
        search.design.basis.width,
        search.state.totals,
        limit.converged and not limit.is_running,
        () if separation else search.trace,
        search.iterations,
    )


def _maximise_firth(design: Design, family: Family, settings: Settings) -> _Maximum:
    design, first, aliasing = find_basis(design, lambda design: start(design, family))
    objective = partial(penalised, design, family)
    state = objective(first.step)
    trace = [Iteration(None, first.deviance), Iteration(state.theta, state.deviance)]
    limit = min(_FIRTH_STEP, max(settings.tol, 1e-11))
    for state, halvings in islice(descend(objective, state), 5 * settings.max_iter - 1):  # noqa: B020
        trace.append(Iteration(state.theta, state.deviance, halvings))
        if state.decrement < limit:
            break
    deviance, basis = evaluate(design, family, state.theta, reuse=state).deviance, design.basis
    converged = state.decrement < 1e-5
    return _Maximum(
        basis,
        state.theta,
        deviance,
        state,
        aliasing,
        None,
        basis.width,
        state.totals,
        converged,
        tuple(trace),
        len(trace) - 1,
    )
