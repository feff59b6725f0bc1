"""Everything that applies to a model's predictions for one set of rows, from a single pass."""

from dataclasses import dataclass, replace

from betahat.errors import Notice, check_level
from betahat.evaluation.calibration import Calibration, calibration
from betahat.evaluation.confusion import Confusion, confusion
from betahat.evaluation.fitted import ModelScores
from betahat.evaluation.gains import Gains, gains
from betahat.evaluation.hosmer_lemeshow import HosmerLemeshow, hosmer_lemeshow
from betahat.evaluation.regression import RegressionErrors
from betahat.evaluation.roc import Roc, roc
from betahat.inference.result import Savable


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Assessment(Savable):
    """How well predicted probabilities rank, match and classify the outcomes."""

    roc: Roc
    calibration: Calibration
    gains: Gains
    confusion: Confusion
    hosmer_lemeshow: HosmerLemeshow
    level: float
    held_out: bool
    notices: list[Notice]  # those of the rows and of every part, each once

    def statistics(self) -> dict[str, float]:
        """Every figure by name, those of `confusion.statistics()` among them."""
        curve, line, matrix, test = self.roc, self.calibration, self.confusion, self.hosmer_lemeshow
        lower, upper = curve.auc_interval(self.level)
        assert matrix.threshold is not None
        return {
            "n": matrix.total,
            "events": curve.events,
            "auc": curve.auc,
            "auc_lower": lower,
            "auc_upper": upper,
            "gini": curve.gini,
            "ks": curve.ks,
            "brier": line.brier,
            "calibration_intercept": line.intercept,
            "calibration_slope": line.slope,
            "calibration_in_the_large": line.in_the_large,
            "hosmer_lemeshow": test.statistic,
            "hosmer_lemeshow_df": test.df,
            "hosmer_lemeshow_p_value": test.p_value,
            "threshold": matrix.threshold,
            "tp": matrix.tp,
            "fp": matrix.fp,
            "fn": matrix.fn,
            "tn": matrix.tn,
        } | matrix.statistics(self.level)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ModelErrors(Savable, RegressionErrors):
    """How far a model's numeric predictions are from the outcomes."""

    def statistics(self) -> dict[str, float]:
        """`nobs, rmse, mae, r_squared`."""
        return {"nobs": self.nobs, "rmse": self.rmse, "mae": self.mae, "r_squared": self.r_squared}


def assess(scores: ModelScores, threshold: float, groups: int, level: float, lang: str | None) -> Assessment:
    """All the results for `scores`, which are sorted once."""
    check_level(level)
    parts = {
        "roc": scores.evaluate(roc),
        "calibration": scores.evaluate(calibration, groups, level=level),
        "gains": scores.evaluate(gains, groups),
        "confusion": scores.evaluate(confusion, threshold),
        "hosmer_lemeshow": scores.evaluate(hosmer_lemeshow, groups),
    }
    return Assessment(
        **{name: replace(part, lang=lang) for name, part in parts.items()},  # type: ignore[arg-type]
        level=level,
        held_out=scores.held_out,
        notices=list(dict.fromkeys(notice for part in parts.values() for notice in part.notices)),
        lang=lang,
    )
