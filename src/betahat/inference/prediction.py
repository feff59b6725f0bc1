"""Predictions, their intervals, and the input rows with both beside them."""

from typing import Any

import numpy as np
import polars as pl

from betahat.arrays import Floats
from betahat.design.learning import new_inputs
from betahat.engine.fit import Fit
from betahat.errors import Notice, OptionError, check_choice, check_level, warn
from betahat.inference.covariance import Covariance
from betahat.inference.intervals import check_logit
from betahat.inference.scoring import Scored, Scorer, score_rows
from betahat.inference.tails import critical_value
from betahat.language import Language, Message
from betahat.sources.source import Table

SCALES = ("response", "link", "odds")


def predict(fit: Fit, new: Table | None, scale: str = "response") -> Floats:
    """One value for each row of `new`, or of the training input; NaN for a row with a missing value."""
    _check_scale(fit, scale)
    return on_scale(fit, _numbers(fit, new, None)[0], scale)


def predict_interval(
    fit: Fit, new: Table | None, covariance: Covariance, kind: str, level: float, scale: str, weights: Any
) -> pl.DataFrame:
    """Limits are found for eta and then transformed. `std_error` is of the estimate, whatever the `kind`."""
    check_choice("kind", kind, ("confidence", "prediction"))
    check_level(level)
    _check_scale(fit, scale)
    eta, variance = _numbers(fit, new, covariance.working)
    spread = variance + _noise(fit, weights, len(eta)) if kind == "prediction" else variance
    margin = critical_value(level, covariance.df) * np.sqrt(spread)
    low, high = on_scale(fit, eta - margin, scale), on_scale(fit, eta + margin, scale)
    if scale == "response" and fit.family.link.name in ("inverse", "sqrt"):
        # An interval for eta that reaches zero has left the range of these links.
        low = np.where((eta > 0) & (eta <= margin), np.inf if fit.family.link.name == "inverse" else 0.0, low)
    with np.errstate(all="ignore"):
        slope = (
            1.0 if scale == "link" else np.exp(eta) if scale == "odds" else np.abs(fit.family.link.slope(eta))
        )
    return pl.DataFrame(
        {
            "estimate": on_scale(fit, eta, scale),
            "std_error": slope * np.sqrt(variance),
            "lower": np.minimum(low, high),
            "upper": np.maximum(low, high),
        }
    )


def augment(fit: Fit, new: Table | None) -> pl.DataFrame:
    """Every input row, then its `prediction_columns`."""
    if new is None:
        design = fit.rows
        design.reduce(lambda block: 0)  # refuses rows that have changed
        table, scored = design.inputs.table, score_rows(fit, design.inputs, exprs=fit.schema.exprs)
    else:
        table, scored = new, score_rows(fit, new_inputs(fit.schema, new, fit.schema.predictors))
        warn(scored.notices)
    return beside(pl.concat(table.frames(), how="diagonal_relaxed"), prediction_columns(fit, scored))


def prediction_columns(fit: Fit, scored: Scored) -> pl.DataFrame:
    """`link`, `prediction`, `odds` for a logit model, and `status`: "ok", or why the others are null."""
    eta, words = scored.numbers[0], Language.of()
    columns = {"link": eta, "prediction": on_scale(fit, eta, "response")}
    if fit.family.link.name == "logit":
        columns["odds"] = on_scale(fit, eta, "odds")
    statuses, codes = {"ok": 0}, np.zeros(len(eta), np.uint32)
    for problem in reversed(scored.problems):
        codes[problem.positions] = statuses.setdefault(words.word(problem.status), len(statuses))
    if (impossible := np.isnan(columns["prediction"]) & (codes == 0)).any():
        codes[impossible] = statuses.setdefault(words("inference.impossible_mean"), len(statuses))
    return pl.DataFrame(columns, nan_to_null=True).with_columns(
        status=pl.Series(list(statuses)).gather(codes)
    )


def beside(rows: pl.DataFrame, added: pl.DataFrame) -> pl.DataFrame:
    """`rows` and then `added`. A new column whose name is taken gets a number."""
    taken, columns = set(rows.columns), []
    for series in added:
        name, repeat = series.name, 1
        while name in taken:
            name, repeat = f"{series.name}_{repeat + 1}", repeat + 1
        columns.append(series.alias(name))
    return pl.DataFrame({series.name: series for series in (*rows, *columns)})  # a list would rename ""


def on_scale(fit: Fit, eta: Floats, scale: str) -> Floats:
    if scale == "odds":
        with np.errstate(over="ignore"):
            return np.exp(eta)
    return eta if scale == "link" else fit.family.mu(eta)


def _check_scale(fit: Fit, scale: str) -> None:
    check_choice("scale", scale, SCALES)
    if scale == "odds":
        check_logit(fit)


def _numbers(fit: Fit, new: Table | None, covariance: Floats | None) -> Floats:
    if new is None:
        return fit.rows.with_zero_weights().per_row(Scorer.of(fit, covariance).numbers)
    scored = score_rows(fit, new_inputs(fit.schema, new, fit.schema.predictors), covariance)
    scored.raise_first()
    warn(scored.notices)
    return scored.numbers


def _noise(fit: Fit, weights: Any, rows: int) -> Floats | float:
    """The variance of a new outcome about its mean."""
    if not fit.family.is_linear:
        raise OptionError("inference.prediction_needs_lm")
    if weights is None:
        if fit.schema.outcome.weights:
            warn([Notice("unit_weights", Message("inference.unit_weights"), serious=True)])
        return fit.dispersion
    weights = np.asarray(weights)
    if weights.dtype.kind not in "fiu" or weights.shape not in ((), (rows,)) or not (weights > 0).all():
        raise OptionError("inference.bad_new_weights")
    return fit.dispersion / weights
