"""The eight headline workloads, each with the ratio that it must reach and its goal, and their memory."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import betahat as bh
from benchmarks import memory
from benchmarks.cases import Agreement, Budget, Field, Figure, Options, Race, Target, count, relative
from benchmarks.contenders import Job, in_r, on_fresh, ours, python
from benchmarks.problems import Problem, as_text, make
from benchmarks.scripts import whole_process
from benchmarks.solvers import LARGE, SAME_COEFFICIENTS, fitting


def cases(options: Options) -> Iterator[Race | Budget]:
    size = options.size
    linear, tall, grouped, wide = size(2_000_000), size(1_000_000), size(500_000), size(100_000)
    columns, levels = size(200, 30), (10, size(50, 15), size(200, 20))
    with_factors = f"logit, {count(grouped)}, 5 numbers + factors of {', '.join(map(str, levels))} levels"
    large_fits = [
        (f"linear, {count(linear)} × 20", partial(make, "lm", linear, 20), 3, 5),
        (f"logit, {count(tall)} × 20", partial(make, "logit", tall, 20), 5, 10),
        (with_factors, partial(make, "logit", grouped, 5, levels), 5, 10),
        (f"{with_factors}, held as text", lambda: as_text(make("logit", grouped, 5, levels)), 5, 10),
        (f"logit, {count(wide)} × {columns}", partial(make, "logit", wide, columns), 2.5, 5),
    ]
    for name, problem, must, goal in large_fits:
        with_r = not options.quick or name == with_factors or name.startswith("linear")  # R starts slowly
        yield Race(name, partial(_fit, problem, with_r), Target(must), Target(goal))
    small, small_problem = "logit, 200 × 5, by formula", partial(make, "logit", 200, 5)
    yield Race(small, lambda _: by_formula(small_problem()), Target(5, "statsmodels"), Target(2, "R"))
    yield Race(
        f"profile intervals, {count(wide)} × 10",
        lambda _: profile(make("logit", wide, 10)),
        Target(30),
        Target(100),
    )
    scores = size(5_000_000)
    name = f"AUC with DeLong's interval, {count(scores)} scores"
    yield Race(name, lambda _: auc(scores), Target(2), Target(4))
    yield Race(f"{name}, 101 distinct", lambda _: auc(scores, decimals=2), Target(2), Target(4))
    yield Race(
        "whole process, 20-row CSV to summary", _tutorial, Target(2, "statsmodels"), Target(4, "statsmodels")
    )
    for name, problem, *_ in [*large_fits, (small, small_problem)]:
        if not name.endswith("text"):
            yield Budget(f"memory: {name}", partial(_memory, problem))


def _fit(problem: Callable[[], Problem], with_r: bool, _: Path) -> Field:
    return fitting(problem(), with_r)


def _memory(problem: Callable[[], Problem], folder: Path) -> list[Figure]:
    return memory.growth(problem(), folder)


def _tutorial(folder: Path) -> Field:
    return whole_process(Problem("logit", bh.datasets.load("cars")), folder, bare_fits=False)


def by_formula(problem: Problem) -> Field:
    """Here the peers start from a frame and a formula too."""

    def statsmodels() -> Job:
        import statsmodels.formula.api as smf

        frame = problem.frame.to_pandas()
        return lambda: np.roll(smf.logit(problem.formula, frame).fit(disp=0).params, -1)

    call = f"b <- {{}}({problem.formula}, data = d, family = binomial())$coefficients; c(b[-1], b[1])"
    peers = [
        python("statsmodels", statsmodels),
        in_r("glm", problem.frame, "", call.format("glm")),
        in_r("speedglm", problem.frame, "library(speedglm)", call.format("speedglm")),
    ]
    return Field(ours(lambda: problem.fit().coefficients()), peers, SAME_COEFFICIENTS)


def profile(problem: Problem) -> Field:
    """Both sides start from a fitted model. R interpolates its limits, so that they are not exact."""

    def gap(table: pl.DataFrame, theirs: np.ndarray) -> float:
        limits = table.select("lower", "upper").to_numpy().T
        return float((np.abs(theirs.reshape(2, -1) - limits) / (limits[1] - limits[0])).max())

    setup = f"fit <- glm({problem.formula}, binomial, d)"
    peer = in_r("confint", problem.frame, setup, "suppressMessages(confint(fit))")
    return Field(
        on_fresh("betahat", problem.fit, lambda model: model.confint(method="profile")),
        [peer],
        Agreement(gap, 0.002, "of the width"),
    )


def auc(rows: int, decimals: int | None = None) -> Field:
    """The Python peers give no interval."""
    random = np.random.default_rng(0)
    scores = 1 / (1 + np.exp(-random.normal(-0.5, 1.5, rows)))
    observed = (random.random(rows) < scores).astype(np.int64)
    scores = scores if decimals is None else scores.round(decimals)
    frame = pl.DataFrame({"y": observed, "score": scores})

    def with_interval() -> float:
        curve = bh.roc(observed=observed, predicted=scores)
        curve.auc_interval()
        return curve.auc

    def polars_ds() -> Job:
        from polars_ds import query_roc_auc

        return lambda: frame.select(query_roc_auc("y", "score")).item()

    def scikit_learn() -> Job:
        from sklearn.metrics import roc_auc_score

        return lambda: roc_auc_score(observed, scores)

    delong = "ci.auc(roc(d$y, d$score, levels = 0:1, direction = '<'))[2]"
    peers = [
        python("polars-ds", polars_ds),
        python("scikit-learn", scikit_learn),
        in_r("pROC", frame, "library(pROC)", delong, slow=rows >= LARGE),
    ]
    return Field(ours(with_interval), peers, relative(1e-9))
