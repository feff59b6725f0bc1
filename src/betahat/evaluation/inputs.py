"""Anyone's observed outcomes, predictions and weights, checked and turned into `Scores`."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from betahat.arrays import Mask
from betahat.design.event import Classes, choose_event, class_key
from betahat.errors import DataError, Notice
from betahat.evaluation.scores import Scores, in_threads
from betahat.language import Message
from betahat.sources.columns import check_aligned, to_column
from betahat.sources.rows import Column, Factor, number_label
from betahat.sources.threads import default_threads


@dataclass(frozen=True)
class Inputs:
    """Columns of one length, the outcome as a factor."""

    observed: Factor
    predicted: Column
    weights: NDArray[Any] | None

    @classmethod
    def of(cls, observed: object, predicted: object, weights: object) -> "Inputs":
        """Convert and check the arguments. Rows are matched by position."""
        given = {"observed": observed, "predicted": predicted} | (
            {} if weights is None else {"weights": weights}
        )
        check_aligned(given)
        columns = {name: _column(values, name) for name, values in given.items()}
        rows = len(columns["observed"])
        for name, column in columns.items():
            if len(column) != rows:
                raise DataError("evaluation.lengths", name=name, rows=len(column), observed=rows)
        if not rows:
            raise DataError("evaluation.no_rows")
        checked = None if weights is None else _numbers(columns["weights"], "weights")
        if checked is not None and (negative := checked < 0).any():
            row = int(negative.argmax())
            raise DataError("evaluation.negative_weight", row=row + 1, value=checked[row].item())
        return cls(_outcome(columns["observed"]), columns["predicted"], checked)

    def classes(self, event: object, *, allow_single: bool) -> Classes:
        """The outcome's classes. If it shows only one, predicted labels may name the other."""
        labels = _labels_by_frequency(self.observed)
        if allow_single and len(labels) == 1 and isinstance(self.predicted, Factor):
            labels += _labels_by_frequency(self.predicted) if self.predicted.order != "logical" else []
        return choose_event(labels, event, "observed", allow_single=allow_single)

    def predicted_scores(self) -> NDArray[Any]:
        """The predictions as numbers."""
        return _numbers(self.predicted, "predicted")

    def predicted_classes(self, classes: Classes) -> NDArray[Any] | None:
        """1 where the prediction is the event's label and 0 where it is the other's; None for scores."""
        predicted = self.predicted
        if not isinstance(predicted, Factor):
            labels = _two_numbers(predicted)
            if labels is None or np.isnan(classes.code(_labels_by_frequency(labels))).any():
                return None
            predicted = labels
        codes = classes.code(predicted.labels)
        if predicted.order == "logical" and np.isnan(codes).any():
            return None  # the answers to "is it the event?"
        coded = np.append(codes, np.nan).take(predicted.codes)
        if np.isnan(codes).any() and (strange := np.isnan(coded) & (predicted.codes >= 0)).any():
            row = int(strange.argmax())
            label = predicted.labels[predicted.codes[row]]
            raise DataError(
                "evaluation.not_a_class", row=row + 1, label=label, event=classes.event, other=classes.other
            )
        return coded

    def scores(self, classes: Classes, predicted: NDArray[Any]) -> tuple[Scores, list[Notice]]:
        """The complete rows' scores, and a notice if any row is not complete."""
        codes = classes.code(self.observed.labels).tolist()
        events, others = (_rows_with(self.observed, [c == code for c in codes]) for code in (1, 0))
        found = {
            "observed": ~(events | others) if self.observed.codes.min() < 0 else None,
            "predicted": _gaps(predicted, "predicted"),
            "weights": None if self.weights is None else _gaps(self.weights, "weights"),
        }
        notices = []
        if gaps := {name: gap for name, gap in found.items() if gap is not None}:
            counts = {name: int(np.count_nonzero(gap)) for name, gap in gaps.items()}
            complete = ~np.logical_or.reduce(list(gaps.values()))
            events, others = events & complete, others & complete
            where = [Message("evaluation.missing_in", name=name, rows=n) for name, n in counts.items()]
            dropped = len(complete) - int(np.count_nonzero(complete))
            notices.append(
                Notice("rows_dropped", Message("evaluation.rows_dropped", count=dropped, where=where))
            )
        if self.weights is None:
            return Scores.of(predicted, events, others, threads=default_threads()), notices
        return Scores.of(
            predicted, self.weights * events, self.weights * others, threads=default_threads()
        ), notices


def _column(values: Any, name: str) -> Column:
    if values is None or isinstance(values, str | Mapping | Set):
        raise DataError("evaluation.not_a_series", name=name, kind=type(values).__name__)
    if isinstance(values, list | tuple) and values and isinstance(values[0], list | tuple | np.ndarray):
        values = np.array(values, dtype=object)
    shape: tuple[int, ...] = getattr(values, "shape", ())
    if name == "predicted" and shape[1:] == (2,):
        raise DataError("evaluation.two_columns")
    return to_column(values, name)


def _numbers(column: Column, name: str) -> NDArray[Any]:
    if isinstance(column, Factor):
        if column.order == "logical":
            return np.array([0, 1, np.nan]).take(column.codes)
        labels = _labels_by_frequency(column)
        # A stray word turns a whole column of numbers into text: it is the one to show.
        words = (label for label in labels if not class_key(label).lstrip("-")[:1].isdigit())
        raise DataError("evaluation.not_numbers", name=name, example=next(words, labels[0] if labels else ""))
    return column


def _gaps(numbers: NDArray[Any], name: str) -> Mask | None:
    """The rows that are missing, or None if none is. An infinite value is an error."""
    halves = np.array_split(numbers, 2)
    if all(in_threads(lambda half: np.isfinite(half).all(), halves, len(numbers) // 4, default_threads())):
        return None
    if (infinite := np.isinf(numbers)).any():
        raise DataError("evaluation.infinite", name=name, row=int(infinite.argmax()) + 1)
    return np.isnan(numbers)


def _outcome(column: Column) -> Factor:
    factor = column if isinstance(column, Factor) else _two_numbers(column)
    if factor is None:
        distinct = np.unique(np.asarray(column))
        distinct = distinct[~np.isnan(distinct)]
        examples = [number_label(value) for value in distinct[:3].tolist()]
        raise DataError("evaluation.not_binary", count=len(distinct), examples=examples)
    return factor


def _two_numbers(numbers: NDArray[Any]) -> Factor | None:
    """`numbers` as a factor, or None if they have more than two distinct values."""
    zeros, ones = in_threads(lambda value: numbers == value, (0, 1), len(numbers) // 4, default_threads())
    if np.count_nonzero(zeros) + np.count_nonzero(ones) == len(numbers):
        return Factor(ones.view(np.int8), ("0", "1"), "number")
    left = ~np.isnan(numbers)
    labels: list[str] = []
    codes = np.full(len(numbers), -1, np.int8)
    while left.any():
        if len(labels) == 2:
            return None
        value = numbers[left.argmax()]
        labels.append(number_label(float(value)))
        same = numbers == value
        codes += same * np.int8(len(labels))
        left &= ~same
    return Factor(codes, tuple(labels), "number")


def _labels_by_frequency(factor: Factor) -> list[str]:
    size = len(factor.labels)
    if size <= 8:
        counts = [int(np.count_nonzero(factor.codes == code)) for code in range(size)]
    else:
        counts = np.bincount(factor.codes[factor.codes >= 0], minlength=size).tolist()
    return [factor.labels[code] for code in sorted(range(size), key=lambda c: -counts[c]) if counts[code]]


def _rows_with(factor: Factor, wanted: list[bool]) -> Mask:
    """The rows whose label is wanted."""
    if sum(wanted) == 1:
        return factor.codes == wanted.index(True)
    return np.array([*wanted, False]).take(factor.codes)
