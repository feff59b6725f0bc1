"""Each peer's fastest way to fit a `Problem`, with no standard errors where they cost extra.

A solver imports its library, builds its arrays, and returns the job to time. The job gives the
coefficients with the intercept last, or just the first of them if the factors are absorbed.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import psutil

from benchmarks.cases import Agreement, Field
from benchmarks.contenders import Contender, Job, Unavailable, in_r, ours, python
from benchmarks.problems import KINDS, Problem

Solver = Callable[[Problem], Job]
LARGE = 50_000  # rows from which slow peers are left out


def _gap(table: pl.DataFrame, theirs: Any) -> float:
    """Separated terms have no finite estimate to compare."""
    estimate, error = (np.roll(table[name].to_numpy(), -1)[: len(theirs)] for name in table.columns[1:3])
    if len(estimate) != len(theirs):
        return np.inf
    return float((np.abs(np.asarray(theirs, float) - estimate) / error)[np.isfinite(estimate)].max())


SAME_COEFFICIENTS = Agreement(_gap, 0.01, "standard errors")


def _dense(problem: Problem, ones: bool, copies: int) -> np.ndarray:
    """The design, for a peer that holds about so many `copies` of it."""
    needed = copies * len(problem.y) * problem.width * 8
    if needed > psutil.virtual_memory().available * 0.7:
        raise Unavailable(f"needs about {needed / 1e9:.0f} GB")
    return problem.matrix(ones)


def scikit_learn(problem: Problem) -> Job:
    from sklearn import linear_model

    # Given a column of ones in place of an intercept, Ridge makes no centred copy and takes sparse input.
    newton = {"solver": "newton-cholesky", "tol": 1e-7, "fit_intercept": False}
    model = {
        "lm": linear_model.Ridge(0, solver="cholesky", fit_intercept=False),
        "logit": linear_model.LogisticRegression(C=np.inf, **newton),
        "poisson": linear_model.PoissonRegressor(alpha=0, **newton),
        "gamma": linear_model.GammaRegressor(alpha=0, **newton),
    }[problem.kind]
    x, y, weights = problem.matrix(ones=True, dense=not problem.mostly_dummies), problem.y, problem.weights
    return lambda: np.roll(model.fit(x, y, sample_weight=weights).coef_.ravel(), -1)


def glum(problem: Problem) -> Job:
    import tabmat
    from glum import GeneralizedLinearRegressor

    parts = [tabmat.DenseMatrix(problem.number_matrix())]
    parts += [
        tabmat.CategoricalMatrix(codes, categories=np.arange(codes.max() + 1), drop_first=True)
        for codes in problem.codes
    ]
    parts += [tabmat.SparseMatrix(problem.slope_matrix().tocsc())] if problem.slopes else []
    x, y, weights = tabmat.SplitMatrix(parts) if problem.factors else parts[0], problem.y, problem.weights
    family, link = KINDS[problem.kind]
    model = GeneralizedLinearRegressor(family=family, link=link, alpha=0, solver="irls-ls", gradient_tol=1e-6)
    return lambda: np.append(model.fit(x, y, sample_weight=weights).coef_, model.intercept_)


def polars_ds_lm(problem: Problem) -> Job:
    import polars_ds

    frame = problem.complete.select(pl.col("y", *problem.numbers).cast(pl.Float64)).rechunk()
    for name, codes in zip(problem.factors, problem.codes, strict=True):
        dummies = {f"{name}_{at}": (codes == at) * 1.0 for at in range(1, codes.max() + 1)}
        frame = frame.with_columns(**dummies)
    options = {"solver": "cholesky", "singular_x_tol": 0.0}
    if problem.weights is not None:
        options = {"weights": pl.lit(pl.Series(problem.weights))}
    fit = polars_ds.lin_reg(*frame.columns[1:], target="y", add_bias=True, **options)
    return lambda: frame.select(fit).item().to_numpy()


def polars_ds_glm(problem: Problem) -> Job:
    # Its `logistic_reg` is slower, and stops short of the answer on mixed scales.
    from polars_ds.linear_models import GLM

    x, y = _dense(problem, ones=False, copies=4), problem.y[:, None]
    model = GLM(add_bias=True, family=KINDS[problem.kind][0])
    return lambda: np.append(model.fit(x, y).coeffs(), model.bias())


def rustystats(problem: Problem) -> Job:
    # The compiled core, which takes arrays; the public call would build them anew.
    from rustystats._rustystats import fit_glm_py

    x, y, weights = _dense(problem, ones=True, copies=4), problem.y, problem.weights
    fit = partial(fit_glm_py, y, x, *KINDS[problem.kind], weights=weights, skip_covariance=True)
    return lambda: np.roll(fit().params, -1)


def statsmodels(problem: Problem) -> Job:
    import statsmodels.api as sm

    x, y, weights = _dense(problem, ones=True, copies=8), problem.y, problem.weights
    if problem.kind == "lm":
        model = partial(sm.OLS, y, x) if weights is None else partial(sm.WLS, y, x, weights)
        options = {"method": "qr"}
    elif problem.kind == "gamma":
        model, options = partial(sm.GLM, y, x, sm.families.Gamma(sm.families.links.Log())), {}
    elif weights is not None:
        model, options = partial(sm.GLM, y, x, sm.families.Binomial(), freq_weights=weights), {}
    else:
        newton = {"logit": sm.Logit, "probit": sm.Probit, "poisson": sm.Poisson}[problem.kind]
        model, options = partial(newton, y, x, check_rank=False), {"disp": 0, "skip_hessian": True}
    return lambda: np.roll(model(hasconst=True).fit(**options).params, -1)


def python_solvers(problem: Problem) -> list[tuple[str, Solver, bool]]:
    """The name of each peer that can fit the problem, its solver, and whether it is known to be slow."""
    kind, large = problem.kind, problem.frame.height >= LARGE
    wasteful = large and problem.mostly_dummies  # for a peer with dense dummies
    peers = [
        ("polars-ds", polars_ds_lm, kind == "lm" and not problem.slopes and problem.width < 1500, wasteful),
        ("polars-ds", polars_ds_glm, kind in ("logit", "poisson") and problem.weights is None, wasteful),
        ("rustystats", rustystats, kind != "probit", wasteful),
        ("scikit-learn", scikit_learn, kind != "probit", False),
        ("glum", glum, kind != "probit", False),
        ("statsmodels", statsmodels, True, wasteful or (large and (kind == "lm" or problem.width > 500))),
    ]
    return [(name, solver, slow) for name, solver, able, slow in peers if able]


def python_peers(problem: Problem) -> list[Contender]:
    return [python(name, partial(solver, problem), slow) for name, solver, slow in python_solvers(problem)]


def r_peers(problem: Problem) -> list[Contender]:
    """For an unweighted linear or logistic model."""
    large = problem.frame.height >= LARGE
    wasteful = large and problem.mostly_dummies
    design = f"X <- model.matrix({problem.formula}, d); X <- X[, c(2:ncol(X), 1)]"

    def dense(name: str, package: str, call: str, slow: bool) -> Contender:
        return in_r(name, problem.frame, f"library({package}); {design}", f"{call}$coefficients", slow)

    if problem.kind == "lm":
        cholesky = "speedlm.fit(d$y, X, method = 'Cholesky', eigendec = FALSE, sparse = FALSE)"
        return [
            dense("speedglm", "speedglm", cholesky, False),
            dense("lm.fit", "stats", ".lm.fit(X, d$y)", large),
        ]
    peers = [
        dense("fastglm", "fastglm", "fastglmPure(X, d$y, binomial(), method = 2)", wasteful),
        dense("speedglm", "speedglm", "speedglm.wfit(d$y, X, family = binomial(), sparse = FALSE)", wasteful),
        dense("glm.fit", "stats", "glm.fit(X, d$y, family = binomial())", wasteful),
    ]
    if problem.factors:
        numbers, factors = "d[startsWith(names(d), 'x')]", "d[startsWith(names(d), 'f')]"
        setup = f"library(fixest); X <- as.matrix({numbers}); f <- {factors}"
        call = "feglm.fit(d$y, X, f, 'logit', nthreads = 0, only.coef = TRUE)"
        peers.insert(0, in_r("fixest, absorbed", problem.frame, setup, call))
    return peers


def fitting(problem: Problem, with_r: bool = False) -> Field:
    """Us from the frame and formula to standard errors, beside the peers on prebuilt arrays."""
    peers = python_peers(problem) + (r_peers(problem) if with_r else [])
    return Field(ours(lambda: problem.fit().coefficients()), peers, SAME_COEFFICIENTS)
