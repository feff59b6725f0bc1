"""The numbers of the optional parts. Each is computed once, and its code is imported only then."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from betahat.errors import ModelError, Notice
from betahat.evaluation.fitted import ModelScores, model_scores
from betahat.evaluation.roc import roc
from betahat.inference.units import readable_units
from betahat.language import Message
from betahat.report.asked import usual_parts

if TYPE_CHECKING:
    from betahat.report.analysis import Analysis

_HELD_OUT = ("calibration", "gains")  # a hold-out always gets these


class Extras:
    """The optional parts of one analysis."""

    def __init__(self, analysis: "Analysis") -> None:
        self._analysis = analysis
        self._found: dict[str, Any] = {}
        self._obstacles: dict[str, Message] = {}

    def get(self, part: str, full: bool = False) -> Any:
        """The part's result, or None if it is not wanted or does not apply. `full` is for a report."""
        if not (self.is_asked(part) or (full and self._usual.get(part))):
            return None
        if part not in self._found:
            try:
                self._found[part] = _COMPUTE[part](self._analysis)
            except ModelError as error:
                if self._is_essential(part):
                    raise
                self._found[part], self._obstacles[part] = None, error.wording
        return self._found[part]

    def is_asked(self, part: str) -> bool:
        """Whether the user wants the part, outright or by giving a hold-out or a second model."""
        analysis = self._analysis
        if part == "compare_roc":
            return "compare" in analysis.asked and analysis.classifies
        return part in analysis.asked or (part in _HELD_OUT and analysis.test_scores is not None)

    def obstacle(self, part: str) -> Notice | None:
        """Why a part that was asked for is missing."""
        if not self.is_asked(part) or self.get(part) is not None:
            return None
        wording = Message("handout.not_given", part=title_of(part), reason=self._obstacles[part])
        return Notice("not_applicable", wording)

    @property
    def too_slow(self) -> list[str]:
        """The parts that a report would hold if the data were smaller."""
        return [part for part, cheap in self._usual.items() if not (cheap or self.is_asked(part))]

    @property
    def notices(self) -> list[Notice]:
        """Those of the parts that were asked for."""
        found: list[Notice] = []
        for part in _COMPUTE:
            result = self.get(part)
            for each in result if isinstance(result, list) else [result]:
                found += getattr(each, "notices", [])
            found += filter(None, [self.obstacle(part)])
        return found

    @cached_property
    def _usual(self) -> dict[str, bool]:
        return usual_parts(self._analysis.fit)

    def _is_essential(self, part: str) -> bool:
        """A hypothesis or a second model that cannot be tested is bad input, unless ROC curves can be."""
        return part == "hypothesis" or (part == "compare" and self.get("compare_roc") is None)


def title_of(part: str) -> Message:
    """What to call a part in a sentence."""
    return Message(f"handout.part_{part}")


def _anova(analysis: "Analysis") -> object:
    from betahat.inference.anova import term_tests

    return term_tests(analysis.fit, analysis.asked.anova or "sequential")


def _compare(analysis: "Analysis") -> object:
    from betahat.inference.comparison import comparison

    assert analysis.asked.compare is not None
    return comparison(analysis.fit, analysis.asked.compare)


def _compare_roc(analysis: "Analysis") -> object:
    from betahat.evaluation.roc_comparison import compare_roc

    assert analysis.asked.compare is not None
    other = model_scores(analysis.asked.compare, analysis.test).evaluate(roc)
    return compare_roc(_scores(analysis)[-1].evaluate(roc), other)


def _hypothesis(analysis: "Analysis") -> object:
    from betahat.inference.combinations import read_combinations
    from betahat.inference.hypothesis import wald_test

    combinations = read_combinations(analysis.fit.schema, analysis.asked.hypothesis)
    return wald_test(analysis.fit, analysis.covariance, combinations, analysis.level)


def _diagnose(analysis: "Analysis") -> object:
    from betahat.inference.diagnosis import diagnose

    return diagnose(analysis.fit)


def _vif(analysis: "Analysis") -> object:
    from betahat.inference.collinearity import vif_table

    return vif_table(analysis.fit)


def _influence(analysis: "Analysis") -> object:
    from betahat.inference.influence import most_influential

    return most_influential(analysis.fit)


def _residual_tests(analysis: "Analysis") -> object:
    from betahat.inference.assumptions import breusch_pagan, normality
    from betahat.inference.autocorrelation import durbin_watson

    fit = analysis.fit
    constant = fit.family.is_linear and fit.rank <= fit.schema.formula.intercept
    return {
        "breusch_pagan": None if constant else breusch_pagan(fit),
        "durbin_watson": durbin_watson(fit),
        "normality": normality(fit),
    }


def _marginal_effects(analysis: "Analysis") -> object:
    from betahat.inference.effects import marginal_effects

    return marginal_effects(analysis.fit, analysis.covariance, analysis.level)


def _odds_table(analysis: "Analysis") -> object:
    from betahat.inference.odds_table import Request, odds_ratio_table

    method = "wald" if analysis.wald_notice else analysis.ci
    per = analysis.per
    if per is None and "odds_table" not in analysis.asked:  # as the report's readings have them
        units = zip(analysis.fit.schema.names, readable_units(analysis.fit), strict=True)
        per = {name: float(unit) for name, unit in units if unit != 1} or None
    request = Request(analysis.level, per, method, {}, analysis.vcov, analysis.cluster)
    return odds_ratio_table(analysis.fit, request)


def _calibration(analysis: "Analysis") -> object:
    from betahat.evaluation.calibration import calibration

    groups, cuts, level = analysis.groups, analysis.cuts, analysis.level
    return [scores.evaluate(calibration, groups, cuts, level=level) for scores in _scores(analysis)]


def _gains(analysis: "Analysis") -> object:
    from betahat.evaluation.gains import gains

    return [scores.evaluate(gains, analysis.groups) for scores in _scores(analysis)]


def _validate(analysis: "Analysis") -> object:
    from betahat.evaluation.validation import validate

    asked = analysis.asked
    folds = 10 if asked.folds is None else asked.folds
    return validate(analysis.fit, asked.validate or "kfold", folds, asked.repeats, asked.seed or 0)


def _scores(analysis: "Analysis") -> list[ModelScores]:
    """Of the fitted rows and of the hold-out. With neither, `model_scores` says why."""
    return list(filter(None, (analysis.scores, analysis.test_scores))) or [model_scores(analysis.fit)]


_COMPUTE: dict[str, Callable[["Analysis"], object]] = {
    "anova": _anova,
    "compare": _compare,
    "compare_roc": _compare_roc,
    "hypothesis": _hypothesis,
    "diagnose": _diagnose,
    "vif": _vif,
    "influence": _influence,
    "residual_tests": _residual_tests,
    "marginal_effects": _marginal_effects,
    "odds_table": _odds_table,
    "calibration": _calibration,
    "gains": _gains,
    "validate": _validate,
}
