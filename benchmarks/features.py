"""Everything that follows a fit, beside its counterpart. Each run starts from a newly fitted model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import betahat as bh
from benchmarks import outputs
from benchmarks.cases import NO_SLOWER, Budget, Field, Options, Race, Target, count, relative
from benchmarks.contenders import in_r, on_fresh, ours
from benchmarks.problems import Problem, clusters, make
from benchmarks.solvers import LARGE

COLUMNS, MOST_ROWS = 20, 1_000_000
LM, LOGIT, BOTH = ("lm",), ("logit",), ("lm", "logit")
STORED = "the peer keeps its design matrix"  # where reading the rows again is nearly all of our time


@dataclass(frozen=True)
class Feature:
    """`use` gives, from our model, the figures that the `counterpart` in counterparts.py also gives."""

    counterpart: str
    kinds: tuple[str, ...]
    use: Callable[[Any], Any]
    ratio: float = 3  # to be reached on the most rows
    peer: str = "statsmodels"
    note: str = ""
    tolerance: float = 1e-4
    slow: tuple[str, ...] = ()  # the kinds for which the peer takes half a minute or so on the most rows
    pair: Callable[[Problem], Any] | None = None  # fits the two nested models that `use` then takes


def _summary(model: Any) -> list[float]:
    str(model.summary())
    return list(model.coef.values())


def _roc(model: Any) -> float:
    curve = model.roc()
    curve.auc_interval()
    return curve.auc


def _confusion(model: Any) -> list[float]:
    matrix = model.confusion()
    matrix.statistics()
    return [matrix.tn, matrix.fp, matrix.fn, matrix.tp]


def _calibration(model: Any) -> list[float]:
    curve = model.calibration()
    return [*curve.table["observed"], curve.brier, curve.slope]


def _errors(model: Any) -> list[float]:
    errors = model.errors()
    return [errors.rmse, errors.mae, errors.r_squared]


def _compare(pair: tuple[Any, Any]) -> float:
    return bh.compare(*pair).statistic


def _limits(table: Any) -> Any:
    return table.select("lower", "upper")


def _features(problem: Problem | None = None) -> list[Feature]:
    """`problem` has the rows to predict; the names can be listed without it."""
    return [
        Feature("predict", BOTH, lambda m: m.predict(problem.frame)),
        Feature("predict_interval", LM, lambda m: m.predict_interval(problem.frame)["lower"], 1),
        Feature("augment", LOGIT, lambda m: m.augment(problem.frame)["prediction"], 1),
        Feature("residuals", BOTH, lambda m: m.residuals(), 1, note=STORED),
        Feature("summary", BOTH, _summary, 1),
        Feature("confint", LM, lambda m: _limits(m.confint()), 1),
        Feature("odds_ratios", LOGIT, lambda m: _limits(m.odds_ratios(method="wald")), 1, note="Wald"),
        Feature("roc", LOGIT, _roc, peer="scikit-learn"),
        Feature("confusion", LOGIT, _confusion, 1),
        Feature("hosmer_lemeshow", LOGIT, lambda m: m.hosmer_lemeshow().statistic, 1),
        Feature("calibration", LOGIT, _calibration, peer="scikit-learn"),
        Feature("gains", LOGIT, lambda m: m.gains().table["events"], peer="pandas"),
        Feature("errors", LM, _errors, peer="scikit-learn", note=STORED),
        Feature("anova", BOTH, lambda m: m.anova()["statistic"], slow=LOGIT),
        Feature("anova_type2", BOTH, lambda m: m.anova("type2")["statistic"], slow=LOGIT),
        Feature("compare", BOTH, _compare, note="one table", pair=_nested_models),
        Feature("compare", BOTH, _compare, note="two copies", pair=_models_of_copies),
        Feature("wald_test", LM, lambda m: m.wald_test(["x1 = x2", "x3 = 0"]).statistic),
        Feature("robust", LM, lambda m: m.coefficients("HC3")["std_error"], note="HC3"),
        Feature("robust", LOGIT, lambda m: m.coefficients("HC0")["std_error"], note="HC0", tolerance=1e-3),
        Feature("clustered", BOTH, lambda m: m.coefficients(cluster=clusters(m.nobs))["std_error"]),
        Feature("vif", LM, lambda m: m.vif()["gvif"], slow=LM),
        Feature("influence", BOTH, lambda m: m.influence()["cooks_distance"], tolerance=1e-3),
        Feature("breusch_pagan", LM, lambda m: m.breusch_pagan().statistic),
        Feature("durbin_watson", LM, lambda m: m.durbin_watson().statistic, note=f"the statistic; {STORED}"),
        Feature("normality", LM, lambda m: m.normality().skewness, note=STORED),
        Feature("marginal_effects", LOGIT, lambda m: m.marginal_effects().select("estimate", "std_error")),
        Feature("odds_ratio_table", LOGIT, lambda m: m.odds_ratio_table(method="wald").table["crude_lower"]),
        Feature("validate", BOTH, lambda m: m.validate().table["validated"][0], peer="scikit-learn"),
    ]


@lru_cache(maxsize=1)
def _problem(kind: str, rows: int) -> Problem:
    return make(kind, rows, COLUMNS)


def _nested_models(problem: Problem) -> tuple[Any, Any]:
    return replace(problem, frame=problem.frame.drop(problem.numbers[-1])).fit(), problem.fit()


def _models_of_copies(problem: Problem) -> tuple[Any, Any]:
    """Tables that share no memory, so that only their rows can show them to be the same."""
    copy = pl.DataFrame({column.name: column.to_numpy().copy() for column in problem.frame})
    return replace(problem, frame=copy.drop(problem.numbers[-1])).fit(), problem.fit()


def _beside_python(at: int, kind: str, rows: int, _: Path) -> Field:
    problem = _problem(kind, rows)
    feature = _features(problem)[at]

    def study() -> Any:
        return import_module("benchmarks.counterparts").study(problem, nested=bool(feature.pair))

    def use(study: Any) -> Any:
        return getattr(import_module("benchmarks.counterparts"), feature.counterpart)(study)

    # Each library draws its own folds, which matter less the more rows there are.
    tolerance = 1.5 / np.sqrt(rows) if feature.counterpart == "validate" else feature.tolerance
    return Field(
        on_fresh("betahat", partial(feature.pair, problem) if feature.pair else problem.fit, feature.use),
        [on_fresh(feature.peer, study, use, slow=kind in feature.slow and rows >= MOST_ROWS)],
        relative(tolerance),
    )


def _profile_odds_ratios(problem: Problem) -> Field:
    setup, timed = f"fit <- glm({problem.formula}, binomial, d)", "t(suppressMessages(confint(fit)))"
    peer = in_r("confint", problem.frame, setup, timed, slow=len(problem.frame) >= LARGE)
    limits = on_fresh("betahat", problem.fit, lambda model: np.log(_limits(model.odds_ratios()).to_numpy()))
    return Field(limits, [peer], relative(1e-3))


def _compare_roc(problem: Problem) -> Field:
    def curves() -> list[Any]:
        return [bh.roc(observed=problem.frame["y"], predicted=problem.frame[name]) for name in ("x1", "x3")]

    setup = "library(pROC); r <- lapply(d[c('x1', 'x3')], roc, response = d$y, levels = 0:1, direction = '<')"
    peer = in_r("pROC", problem.frame.select("y", "x1", "x3"), setup, "roc.test(r$x1, r$x3)$statistic")
    return Field(on_fresh("betahat", curves, lambda pair: bh.compare_roc(*pair).statistic), [peer])


def _firth(problem: Problem) -> Field:
    timed = f"coef(logistf({problem.formula}, d, pl = FALSE))"
    peer = in_r("logistf", problem.frame, "library(logistf)", timed, slow=len(problem.frame) >= MOST_ROWS)
    return Field(ours(lambda: problem.fit(method="firth").coefficients()["estimate"]), [peer], relative(1e-4))


def _durbin_watson(problem: Problem) -> Field:
    peer = in_r(
        "lmtest", problem.frame, f"library(lmtest); fit <- lm({problem.formula}, d)", "dwtest(fit)$p.value"
    )
    return Field(on_fresh("betahat", problem.fit, lambda model: model.durbin_watson().p_value), [peer])


BESIDE_R = {
    "lm": {"durbin_watson (with its p-value)": _durbin_watson},
    "logit": {"odds_ratios (profile)": _profile_odds_ratios, "compare_roc": _compare_roc, "Firth": _firth},
}


def _beside_r(field: Callable[[Problem], Field], kind: str, rows: int, _: Path) -> Field:
    return field(_problem(kind, rows))


def _output(field: Callable[[Problem, Path], Field], kind: str, rows: int, folder: Path) -> Field:
    return field(_problem(kind, rows), folder)


def _races(kind: str, rows: int) -> Iterator[Race]:
    size, most = f"{kind}, {count(rows)} × {COLUMNS}", rows >= MOST_ROWS
    for at, feature in enumerate(_features()):
        if kind in feature.kinds:
            name = feature.counterpart + (f" ({feature.note})" if feature.note else "")
            must = Target(feature.ratio, "Python") if most else NO_SLOWER if rows >= LARGE else None
            yield Race(f"{name}, {size}", partial(_beside_python, at, kind, rows), must)
    for name, field in BESIDE_R[kind].items():
        must = Target(3) if most and field in (_compare_roc, _durbin_watson) else None
        yield Race(f"{name}, {size}", partial(_beside_r, field, kind, rows), must)
    if kind == "logit":
        for name, output in outputs.RACES.items():
            yield Race(f"{name}, {size}", partial(_output, output, kind, rows))


def cases(options: Options) -> Iterator[Race | Budget]:
    for rows in options.sizes(200, 100_000, MOST_ROWS):
        for kind in BOTH:
            yield from _races(kind, rows)
    yield from outputs.report_budgets(options)
