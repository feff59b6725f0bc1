"""Which of a model's assumptions need attention.

On many rows every test is significant, so a test asks for attention only if what it finds is also large.
"""

from collections import defaultdict
from dataclasses import dataclass
from math import sqrt
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl

from betahat.engine.fit import Fit
from betahat.errors import quoted
from betahat.inference.assumptions import breusch_pagan, has_residuals, normality
from betahat.inference.autocorrelation import durbin_watson
from betahat.inference.collinearity import inflation
from betahat.inference.influence import most_influential
from betahat.inference.residuals import Residuals
from betahat.inference.result import Spoken
from betahat.inference.tails import chi_squared_tail
from betahat.language import Language, Message

Status: TypeAlias = Literal["attention", "minor", "ok"]

SIGNIFICANT = 0.05
HIGH_INFLATION = 10  # a VIF, for each degree of freedom
HIGH_COOK = 0.5
_VARIANCE_SPREAD = 0.2
_AUTOCORRELATION = 0.1
_SKEWNESS, _KURTOSIS = 1.0, 2.0  # on many rows, where only prediction intervals suffer
_MANY_ROWS = 200
_DISPERSION = 1.2
_EVENTS_EACH = 10  # Peduzzi and others (1996)
_NAMED_ROWS = 8


@dataclass(frozen=True)
class Finding:
    """The outcome of one check. "minor" is significant, but too small to matter."""

    check: str
    status: Status
    wording: Message
    advice: Message | None = None
    p_value: float | None = None
    rows: tuple[int, ...] = ()  # from 1

    def text(self, language: Language) -> str:
        """What was found and, if anything, what to do."""
        test = "" if self.p_value is None else p_equals(language, self.p_value, 2)
        found = language(self.wording.key, **self.wording.values, p=test)
        return found if self.advice is None else f"{found} {language.word(self.advice)}"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Diagnosis(Spoken):
    """The checks that apply to a model."""

    findings: tuple[Finding, ...]

    @property
    def attention(self) -> list[str]:
        """The names of the checks that need attention."""
        return [finding.check for finding in self.findings if finding.status == "attention"]

    @property
    def table(self) -> pl.DataFrame:
        """`check, status, message`."""
        language = Language.of(self.lang)
        rows = [(finding.check, finding.status, finding.text(language)) for finding in self.findings]
        return pl.DataFrame(rows, dict.fromkeys(("check", "status", "message"), pl.String), orient="row")


def p_equals(language: Language, p_value: float, digits: int = 4) -> str:
    """A p-value as it stands in a sentence: "p = 0.03", or "p < 2e-16"."""
    text = language.p_value(p_value, digits)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def diagnose(fit: Fit) -> Diagnosis:
    """Every check that applies to the fit's family."""
    checks = [_convergence, _separation, _aliasing, _collinearity, _events, _influence, _overdispersion]
    if fit.family.is_linear:
        checks += [_variance, _autocorrelation, _normality] if has_residuals(fit) else [_no_residuals]
    return Diagnosis(findings=tuple(finding for check in checks if (finding := check(fit))))


def _attention(check: str, key: str = "", rows: tuple[int, ...] = (), /, **values: Any) -> Finding:
    key = key or check
    wording, advice = Message(f"diagnosis.{key}_found", **values), Message(f"diagnosis.{key}_advice")
    return Finding(check, "attention", wording, advice, rows=rows)


def _fine(check: str, **values: Any) -> Finding:
    return Finding(check, "ok", Message(f"diagnosis.{check}_ok", **values))


def _tested(check: str, p_value: float, is_large: bool, advice: str = "advice", **values: Any) -> Finding:
    status: Status = "ok" if not p_value < SIGNIFICANT else "attention" if is_large else "minor"
    if status != "attention":
        return Finding(check, status, Message(f"diagnosis.{check}_{status}", **values), None, p_value)
    wording = Message(f"diagnosis.{check}_found", **values)
    return Finding(check, status, wording, Message(f"diagnosis.{check}_{advice}"), p_value)


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")


def _convergence(fit: Fit) -> Finding | None:
    return None if fit.converged else _attention("convergence")


def _no_residuals(fit: Fit) -> Finding:
    return _attention("residuals")


def _separation(fit: Fit) -> Finding | None:
    if fit.separation is None:
        return _fine("separation") if fit.family.can_separate and fit.settings.method == "ml" else None
    names = quoted(fit.schema.names[j] for j in np.flatnonzero(fit.separation.limits != 0))
    has_firth = fit.family.is_logistic
    return _attention("separation", "separation_logit" if has_firth else "", names=names)


def _aliasing(fit: Fit) -> Finding | None:
    names = quoted(fit.schema.names[j] for j in fit.aliasing.columns)
    return _attention("aliasing", names=names) if names else None


def _collinearity(fit: Fit) -> Finding | None:
    """Among predictors: that x goes with x² or with x:z comes from the formula, and harms nothing."""
    formula = fit.schema.formula
    groups: dict[frozenset[str], list[int]] = defaultdict(list)
    for place, term in enumerate(formula.terms):
        if len(term.variables) == 1:
            groups[frozenset(formula.variables[term.variables[0]].columns)].append(place)
    df, gvif = inflation(fit, list(groups.values()))
    each = np.where(np.isfinite(gvif), gvif ** (1 / np.maximum(df, 1)), 0)
    if np.count_nonzero(each) < 2:
        return None
    labels = [formula.terms[places[0]].label for places in groups.values()]
    names = quoted(labels[k] for k in np.flatnonzero(each > HIGH_INFLATION))
    if not names:
        return _fine("collinearity", vif=_rounded(each.max()))
    return _attention("collinearity", names=names, vif=_rounded(each.max()), wider=_rounded(sqrt(each.max())))


def _influence(fit: Fit) -> Finding | None:
    top = most_influential(fit, 2 * _NAMED_ROWS)
    if not (fit.df_residual and fit.basis.width) or (fit.family.is_linear and not has_residuals(fit)):
        return None
    distances = top["cooks_distance"].fill_nan(0)
    heavy = tuple(top["row"].filter(distances > HIGH_COOK)[:_NAMED_ROWS])
    pinned = tuple(top["row"].filter(top["leverage"] == 1)[:_NAMED_ROWS])
    largest = _rounded(distances.to_numpy().max(initial=0))
    if not (rows := heavy or pinned):
        return _fine("influence", distance=largest)
    key, named = "influence" if heavy else "leverage", [str(row) for row in rows]
    return _attention("influence", key, rows, rows=named, count=len(rows), distance=largest)


def _events(fit: Fit) -> Finding | None:
    slopes = fit.rank - fit.schema.formula.intercept
    if fit.family.name != "binomial" or not slopes:
        return None
    rarer = min(fit.totals.outcome, fit.totals.weight - fit.totals.outcome)
    values = {"events": round(rarer), "each": _rounded(rarer / slopes)}
    return _attention("events", **values) if rarer < _EVENTS_EACH * slopes else _fine("events", **values)


def _overdispersion(fit: Fit) -> Finding | None:
    """Only counts can be overdispersed: an outcome of two classes has its variance fixed by its mean."""
    df = fit.df_residual
    if fit.separation is not None:
        df = fit.totals.rows - fit.separation.rows - fit.basis.width
    if fit.family.estimates_dispersion or fit.schema.outcome.classes or df < 1:
        return None
    of_block = Residuals.of(fit, "pearson")
    squares = fit.rows.reduce(lambda block: float(np.square(of_block(block)).sum()))
    p_value, ratio = float(chi_squared_tail(squares, df)), squares / df
    advice = "advice_binomial" if fit.family.is_binomial else "advice"
    return _tested("overdispersion", p_value, ratio > _DISPERSION, advice, ratio=_rounded(ratio))


def _variance(fit: Fit) -> Finding | None:
    if fit.rank <= fit.schema.formula.intercept:
        return None
    test = breusch_pagan(fit)
    # Many columns explain some of the squared residuals by chance alone.
    beyond_chance = test.spread * sqrt(1 - test.df / max(test.statistic, test.df))
    return _tested("variance", test.p_value, beyond_chance > _VARIANCE_SPREAD)


def _autocorrelation(fit: Fit) -> Finding:
    test = durbin_watson(fit, "two-sided")
    size = test.autocorrelation
    return _tested("autocorrelation", test.p_value, abs(size) > _AUTOCORRELATION, size=_rounded(size))


def _normality(fit: Fit) -> Finding | None:
    if fit.totals.rows < 3:
        return None
    test, many = normality(fit), fit.totals.rows >= _MANY_ROWS
    size = max(abs(test.skewness) / _SKEWNESS, abs(test.excess_kurtosis) / _KURTOSIS)
    return _tested(
        "normality",
        test.p_value,
        not many or size > 1,
        "advice_many" if many else "advice",
        test=Message(f"diagnosis.{test.method}"),
        skewness=_rounded(test.skewness),
        kurtosis=_rounded(test.excess_kurtosis),
    )
