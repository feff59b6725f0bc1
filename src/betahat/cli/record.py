"""An analysis as the object that `--json` prints. Its keys are the same in every language."""

from typing import Any

from betahat.errors import Notice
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
        "test": None if analysis.test is None else _held_out(analysis),
        "notices": [{"code": notice.code, "message": notice.text()} for notice in all_notices(analysis)],
    }


def all_notices(analysis: Analysis) -> list[Notice]:
    """Those of the fit and of every result, each once."""
    results = (
        *(analysis.roc, analysis.confusion, analysis.hosmer_lemeshow),
        *(analysis.test_roc, analysis.test_confusion, analysis.test_hosmer_lemeshow, analysis.test_errors),
    )
    theirs = [notice for result in results if result for notice in result.notices]
    return list(dict.fromkeys(analysis.notices + theirs))


def _held_out(analysis: Analysis) -> dict[str, Any]:
    results = analysis.test_roc, analysis.test_confusion, analysis.test_hosmer_lemeshow
    errors = analysis.test_errors
    return _evaluations(analysis.level, *results) | {
        "errors": errors and _fields(errors, "nobs", "rmse", "mae", "r_squared")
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


def _fields(result: object, *names: str) -> dict[str, Any]:
    return {name: getattr(result, name) for name in names}
