"""The left-hand side: what a pass learns of the outcome and its weights, and how they become numbers."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats, Mask
from betahat.design.event import Classes, choose_event
from betahat.design.formula import Expr, Formula, Matrix
from betahat.design.values import Values
from betahat.errors import DataError, OptionError, quoted
from betahat.sources.rows import Factor, number_label

_SHOWN_VALUES = 12  # of a numeric outcome that should have had two
_WHOLE = 1e-3  # how far a count may be from a whole number, as in R


class Response(NamedTuple):
    """Each row's outcome and prior weight. `trials` differs from `weights` only for a weighted cbind()."""

    y: Floats
    weights: Floats | None
    trials: Floats | None = None


class OutcomeSurvey(NamedTuple):
    """What a pass learns of the outcome. It merges by `add`."""

    labels: Counter[str]  # rows per class, if the outcome should be binary
    outside: int  # numbers that cannot be proportions
    fractional: int  # rows whose counts are not whole numbers
    used: int  # rows of positive weight
    weight: float
    total: float  # of weight times outcome, for an outcome of numbers


@dataclass(frozen=True)
class Outcome:
    """How to read the outcome. `classes` is set when it is a pair of values, one of them the event."""

    formula: Formula
    weights: Expr | None
    domain: str  # see `families.Family.domain`
    classes: Classes | None = None
    whole: bool = False  # whether all counts are known to be whole numbers

    @property
    def exprs(self) -> tuple[Expr, ...]:
        return self.formula.response + ((self.weights,) if self.weights else ())

    @property
    def label(self) -> str:
        first = self.formula.response[0]
        return (len(self.formula.response) == 1 and first.name) or self.formula.response_label

    @property
    def is_binomial(self) -> bool:
        return self.domain in ("binary", "proportion")

    def read(self, values: Values, surveyed: bool = False) -> Response:
        """The response of complete rows. Unless they were `surveyed`, an impossible outcome is an error."""
        weights = self._weights(values)
        if len(self.formula.response) == 2:
            return self._read_counts(values, weights)
        if self.classes:
            return Response(self._read_classes(values, self.classes, surveyed), weights)
        y = as_numbers(values, self.formula.response[0])
        if self.domain != "number":
            wrong = y <= 0 if self.domain == "positive" else (y < 0) | (self.is_binomial & (y > 1))
            kind = "proportion" if self.is_binomial else self.domain
            _refuse(f"design.outcome_not_{kind}", self.label, y, wrong, values)
        return Response(y, weights)

    def survey(self, values: Values) -> OutcomeSurvey:
        """Look at complete rows before the classes are known."""
        part = values.parts[self.formula.response[0]]
        labels, outside = Counter[str](), 0
        y: Floats
        if self.is_binomial and len(self.formula.response) == 1 and not self.classes:
            weights = self._weights(values)
            counted = part if weights is None or isinstance(part, Matrix) else part[weights > 0]
            if isinstance(counted, Factor) and isinstance(part, Factor):
                labels, y = count_labels(counted), np.zeros(len(part))
            else:
                y = as_numbers(values, self.formula.response[0])
                labels, outside = _count_numbers(y if weights is None else y[weights > 0])
        else:
            y, weights, _ = self.read(values)
        if weights is None:
            fractional = _fractions(y) if self.domain == "count" else 0
            return OutcomeSurvey(labels, outside, fractional, len(y), len(y), y.sum())
        counts = (y,) if self.domain == "count" else (weights, weights * y) if self.is_binomial else ()
        used = int(np.count_nonzero(weights))
        return OutcomeSurvey(
            labels, outside, sum(map(_fractions, counts)), used, weights.sum(), np.dot(weights, y)
        )

    def settled(self, survey: OutcomeSurvey, event: object, numeric: bool) -> "Outcome":
        """This outcome with its classes, if it has any, now that all rows have been seen."""
        labels = [label for label, _ in sorted(survey.labels.items(), key=lambda item: (-item[1], item[0]))]
        may_be_shares = self.weights is not None or self.domain == "proportion"
        shares = numeric and may_be_shares and not survey.outside and not {*labels} <= {"0", "1"}
        if labels and not (shares and event is None):
            if numeric and len(labels) > 2 and not survey.outside:
                raise DataError("design.shares_need_weights", outcome=self.label)
            if numeric and len(labels) >= _SHOWN_VALUES:
                raise DataError("design.not_binary", outcome=self.label, term=self.formula.response_label)
            return replace(self, classes=choose_event(labels, event, self.label), whole=not survey.fractional)
        if event is not None:
            raise OptionError("design.event_not_binary", outcome=self.label)
        if self.domain != "number" and survey.total in (0, survey.weight if self.is_binomial else 0):
            raise DataError(
                "design.no_events" if survey.total == 0 else "design.only_events", outcome=self.label
            )
        return replace(self, whole=not survey.fractional)

    def event_share(self, survey: OutcomeSurvey) -> float | None:
        """The share of the surveyed rows that are events, if there are classes."""
        if self.classes is None:
            return None
        return (
            float(np.dot(self.classes.code(survey.labels), list(survey.labels.values())))
            / survey.labels.total()
        )

    def _weights(self, values: Values) -> Floats | None:
        if self.weights is None:
            return None
        weights = as_numbers(values, self.weights, "design.weights_not_numbers")
        _refuse("design.negative_weight", self.weights.name or "", weights, weights < 0, values)
        return weights

    def _read_counts(self, values: Values, weights: Floats | None) -> Response:
        if not self.is_binomial:
            raise DataError("design.cbind_needs_binomial", outcome=self.label)
        events, others = (as_numbers(values, expr) for expr in self.formula.response)
        for expr, counts in zip(self.formula.response, (events, others), strict=True):
            _refuse("design.outcome_not_count", expr.label, counts, counts < 0, values)
        trials = events + others
        y = events / np.where(trials > 0, trials, 1)
        return Response(y, trials) if weights is None else Response(y, trials * weights, trials)

    def _read_classes(self, values: Values, classes: Classes, surveyed: bool) -> Floats:
        part = values.parts[self.formula.response[0]]
        if not isinstance(part, Factor):
            numbers = as_numbers(values, self.formula.response[0])
            if (classes.event, classes.other) == ("1", "0") and (
                surveyed or np.array_equal(numbers, numbers > 0)
            ):
                return numbers
            distinct, codes = np.unique(numbers, return_inverse=True)
            part = Factor(codes, tuple(map(number_label, distinct)))
        y = classes.code(part.labels).take(part.codes)
        if np.isnan(y.sum()):
            weights = self._weights(values)
            unknown = np.isnan(y) if weights is None else np.isnan(y) & (weights > 0)
            if unknown.any():
                first = int(unknown.argmax())
                raise DataError(
                    "design.unknown_class",
                    outcome=self.label,
                    value=part.labels[part.codes[first]],
                    row=str(values.row_number(first)),
                    classes=quoted((classes.other, classes.event)),
                )
        return y


def as_numbers(values: Values, expr: Expr, key: str = "design.outcome_not_numbers") -> Floats:
    """An expression that must be one number per row. Anything else is the error `key`."""
    part = values.parts[expr]
    if isinstance(part, np.ndarray):
        return part
    if isinstance(part, Factor) and part.order == "logical":
        return part.codes.astype(np.float64)
    if isinstance(part, Matrix) and len(part.values) == 1:
        return part.values[0]
    shown = part.labels if isinstance(part, Factor) else part.suffixes
    raise DataError(key, name=expr.name or expr.label, values=quoted(shown[:3]))


def count_labels(factor: Factor) -> Counter[str]:
    """The rows that hold each label, in the labels' own order. Nothing may be missing."""
    counts = np.bincount(factor.codes, minlength=len(factor.labels))
    used = np.flatnonzero(counts)
    return Counter(dict(zip((factor.labels[code] for code in used), counts[used].tolist(), strict=True)))


def _count_numbers(y: Floats) -> tuple[Counter[str], int]:
    ones, nonzero = np.count_nonzero(y == 1), np.count_nonzero(y != 0)
    if ones == nonzero:
        return +Counter({"0": int(len(y) - ones), "1": int(ones)}), 0
    distinct, counts = np.unique(y, return_counts=True)
    labels = Counter(dict(zip(map(number_label, distinct[:_SHOWN_VALUES]), counts.tolist(), strict=False)))
    return labels, int(distinct[0] < 0 or distinct[-1] > 1)


def _fractions(counts: Floats) -> int:
    return int(np.count_nonzero(np.abs(counts - np.round(counts)) > _WHOLE))


def _refuse(key: str, name: str, numbers: Floats, wrong: Mask, values: Values) -> None:
    if wrong.any():
        first = int(wrong.argmax())
        raise DataError(key, name=name, value=float(numbers[first]), row=str(values.row_number(first)))
