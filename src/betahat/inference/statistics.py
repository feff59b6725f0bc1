"""The figures that describe a model as a whole."""

from math import expm1, log, sqrt

from scipy import special

from betahat.engine.fit import Fit
from betahat.inference.result import ratio
from betahat.inference.tails import f_tail

_GAUSSIAN_ITERATIONS = 2  # R's glm solves once, and once more to see that nothing changes


def model_statistics(fit: Fit) -> dict[str, float]:
    """Only the figures that apply to the fit's family; NaN for one that applies but is undefined."""
    family, rows = fit.family, fit.totals.rows
    figures: dict[str, float] = {
        "nobs": rows,
        "df_residual": fit.df_residual,
        "df_null": fit.df_null,
        "deviance": fit.deviance,
        "null_deviance": fit.null_deviance,
        "dispersion": fit.dispersion,
    }
    if family.has_likelihood:
        parameters, minus_twice = fit.rank + family.estimates_dispersion, -2 * fit.log_likelihood
        figures["log_likelihood"] = fit.log_likelihood
        figures["aic"], figures["bic"] = minus_twice + 2 * parameters, minus_twice + log(rows) * parameters
    if fit.settings.command == "glm":
        figures["iterations"] = _GAUSSIAN_ITERATIONS if family.is_linear else fit.iterations
    if family.is_linear:
        figures |= _linear(fit)
    elif family.name == "binomial":
        figures |= _binomial(fit)
    elif family.name == "poisson":
        figures["mcfadden"] = ratio(fit.explained, fit.explained - 2 * fit.log_likelihood)
    return {name: value if isinstance(value, int) else float(value) for name, value in figures.items()}


def _linear(fit: Fit) -> dict[str, float]:
    """Without an intercept, these compare the model with zero rather than with the mean, as in R."""
    df_model, unexplained = fit.df_null - fit.df_residual, ratio(fit.deviance, fit.null_deviance)
    figures = {
        "sigma": sqrt(fit.dispersion),
        "r_squared": ratio(fit.explained, fit.null_deviance),
        "adj_r_squared": 1 - unexplained * ratio(fit.df_null, fit.df_residual),
    }
    if df_model:
        statistic = fit.explained / df_model / fit.dispersion if fit.dispersion else float("inf")
        figures |= {
            "f_statistic": statistic,
            "f_p_value": float(f_tail(statistic, df_model, fit.df_residual)),
        }
    return figures


def _binomial(fit: Fit) -> dict[str, float]:
    """Each trial counts as a row, so that grouping the data does not change these."""
    trials, null = fit.totals.weight, fit.null_deviance
    if fit.schema.outcome.classes is None:
        share = fit.totals.outcome / trials
        null = 2 * trials * (special.entr(share) + special.entr(1 - share))
        if fit.schema.formula.offsets or not fit.schema.formula.intercept:
            return {}
    return {
        "mcfadden": ratio(fit.explained, null),
        "nagelkerke": ratio(expm1(-fit.explained / trials), expm1(-null / trials)),
    }
