"""An analysis as the object that `--json` prints. Its keys are the same in every language."""

from collections.abc import Callable
from typing import Any

from betahat.evaluation.confusion import Confusion
from betahat.evaluation.hosmer_lemeshow import HosmerLemeshow
from betahat.evaluation.roc import Roc
from betahat.inference.statistics import model_statistics
from betahat.inference.wald import coefficient_table
from betahat.report.analysis import Analysis


def record(analysis: Analysis) -> dict[str, Any]:
    """Every key is always there; a result that does not apply is None."""
    fit, level, odds_ratios = analysis.fit, analysis.level, analysis.odds_ratios
    classes = fit.schema.outcome.classes
    return {
        "formula": fit.schema.formula.text,
        "family": fit.family.name,
        "link": fit.family.link.name,
        "method": fit.settings.method,
        "event": classes and classes.event,
        "reference_levels": {v.expr.label: v.levels[0] for v in fit.schema.variables if v.levels},
        "converged": fit.converged,
        "coefficients": coefficient_table(fit, analysis.covariance).to_dicts(),
        "vcov": analysis.covariance.kind,
        "clusters": analysis.covariance.clusters,
        "statistics": model_statistics(fit),
        "level": level,
        "interval_method": analysis.intervals.method,
        "confint": analysis.intervals.table().to_dicts(),
        "per": analysis.per or {},
        "odds_ratios": None if odds_ratios is None else odds_ratios.to_dicts(),
        **_evaluations(level, analysis.roc, analysis.confusion, analysis.hosmer_lemeshow),
        **_judged(analysis, held_out=False),
        **{key: _part(analysis, part, shape) for key, (part, shape) in _PARTS.items()},
        "test": None if analysis.test is None else _held_out(analysis),
        "notices": [{"code": notice.code, "message": notice.text()} for notice in analysis.all_notices],
    }


def _held_out(analysis: Analysis) -> dict[str, Any]:
    results = analysis.test_roc, analysis.test_confusion, analysis.test_hosmer_lemeshow
    errors = analysis.test_errors
    return _evaluations(analysis.level, *results) | {
        **_judged(analysis, held_out=True),
        "errors": errors and _fields(errors, "nobs", "rmse", "mae", "r_squared"),
    }


def _evaluations(
    level: float, roc: Roc | None, confusion: Confusion | None, test: HosmerLemeshow | None
) -> dict[str, Any]:
    return {
        "roc": roc
        and _fields(roc, "auc", "gini", "ks", "events", "others")
        | dict(zip(("auc_lower", "auc_upper"), roc.auc_interval(level), strict=True)),
        "confusion": confusion
        and _fields(confusion, "threshold", "tp", "fp", "fn", "tn") | confusion.statistics(level),
        "hosmer_lemeshow": test
        and _fields(test, "statistic", "df", "p_value") | {"table": test.table.to_dicts()},
    }


def _judged(analysis: Analysis, held_out: bool) -> dict[str, Any]:
    """Calibration and gains, on the fitted rows or on the hold-out."""
    line, gains = (
        next((result for result in analysis.extras.get(part) or () if result.held_out is held_out), None)
        for part in ("calibration", "gains")
    )
    figures = ("brier", "intercept", "slope", "in_the_large", "mean_prediction", "observed_rate")
    return {"calibration": line and _tabled(line, *figures), "gains": gains and gains.table.to_dicts()}


def _part(analysis: Analysis, part: str, shape: Callable[[Any], Any]) -> Any:
    result = analysis.extras.get(part)
    return None if result is None else shape(result)


def _tabled(result: Any, *names: str) -> dict[str, Any]:
    return _fields(result, *names) | {"table": result.table.to_dicts()}


def _residual_tests(results: dict[str, Any]) -> dict[str, Any]:
    return {
        name: test and {key: value for key, value in vars(test).items() if key != "lang"}
        for name, test in results.items()
    }


def _fields(result: object, *names: str) -> dict[str, Any]:
    return {name: getattr(result, name) for name in names}


# Each key's optional part, and the shape of its result.
_PARTS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "anova": ("anova", lambda r: _fields(r, "kind", "test") | {"table": r.table().to_dicts()}),
    "comparison": (
        "compare",
        lambda r: (
            _fields(r, "test", "statistic", "df", "p_value", "deviance")
            | {"smaller": r.smaller._asdict(), "larger": r.larger._asdict()}
        ),
    ),
    "roc_comparison": (
        "compare_roc",
        lambda r: (
            _fields(r, "difference", "std_error", "statistic", "p_value", "paired", "held_out")
            | {"aucs": list(r.aucs)}
        ),
    ),
    "hypothesis": ("hypothesis", lambda r: _tabled(r, "test", "statistic", "df", "p_value")),
    "diagnosis": ("diagnose", lambda r: r.table.to_dicts()),
    "vif": ("vif", lambda table: table.to_dicts()),
    "influence": ("influence", lambda table: table.to_dicts()),
    "residual_tests": ("residual_tests", _residual_tests),
    "marginal_effects": ("marginal_effects", lambda table: table.to_dicts()),
    "odds_table": ("odds_table", lambda r: r.table.to_dicts()),
    "validation": ("validate", lambda r: _tabled(r, "method", "folds", "repeats", "seed")),
}
