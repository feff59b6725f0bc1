"""Which of an outcome's two values is the event."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real

import numpy as np

from betahat.arrays import Floats
from betahat.errors import DataError, fold, quoted, suggestion
from betahat.sources.rows import number_label

# The event first. Where one word is in two pairs, the first gives the name of an absent class.
_PAIRS = (
    ("1", "0"),
    ("TRUE", "FALSE"),
    ("yes", "no"),
    ("sí", "no"),
    ("y", "n"),
    ("s", "n"),
    ("verdadero", "falso"),
    ("T", "F"),
    ("V", "F"),
)
_SAME_TRUTH = {"1": "true", "true": "1", "0": "false", "false": "0"}


@dataclass(frozen=True)
class Classes:
    """The two values of a binary outcome, as they are shown."""

    event: str
    other: str

    def code(self, labels: Iterable[str]) -> Floats:
        """For each label, 1 if it is a spelling of the event, 0 if of the other class, and else NaN.

        Booleans stand for the classes 0 and 1, and those numbers for booleans.
        """
        codes = {class_key(self.event): 1.0, class_key(self.other): 0.0}
        if codes.keys() <= _SAME_TRUTH.keys():
            codes = {_SAME_TRUTH[key]: code for key, code in codes.items()} | codes
        return np.array([codes.get(class_key(label), math.nan) for label in labels], dtype=float)


def choose_event(
    labels: Sequence[str], event: object | None, outcome: str, *, allow_single: bool = False
) -> Classes:
    """The classes of the column `outcome`, whose distinct `labels` come most frequent first.

    `event` is the user's choice; without it only 0/1, booleans and yes/no words have an event.
    `allow_single` lets one class stand alone if it is such a value, so that the other can be named.
    """
    shown = _spellings(labels)
    if allow_single and len(shown) == 1:
        shown |= _absent_class(next(iter(shown)), event)
    if len(shown) != 2:
        raise _not_two_classes(list(shown.values()), outcome)
    first, second = shown
    chosen = _usual_event(first, second) if event is None else _find(event, shown)
    if chosen is not None:
        return Classes(shown[chosen], shown[second if chosen == first else first])
    values = sorted(shown.values())
    if event is None:
        raise DataError(
            "event.ambiguous", outcome=outcome, values=quoted(values), literal=_literal(values[1])
        )
    hint = suggestion(str(event), values)
    raise DataError("event.not_a_value", outcome=outcome, event=str(event), values=quoted(values), hint=hint)


@lru_cache(maxsize=256)
def class_key(label: str) -> str:
    """What all spellings of one class share: no case, accents or outer spaces, and "1.0" as "1"."""
    number = _number(label)
    return fold(label.strip()) if number is None else f"{number + 0.0:.15g}"


def _number(label: str) -> float | None:
    try:
        number = float(label)
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in label else None


def _spellings(labels: Sequence[str]) -> dict[str, str]:
    """The spelling to show for each class, by its key. A blank label is missing, not a class."""
    shown: dict[str, str] = {}
    for label in labels:
        key, text = class_key(label), label.strip()
        if key and (key not in shown or text == "Sí"):
            shown[key] = text
    return shown


_EVENT_OF_PAIR = {frozenset(map(class_key, pair)): class_key(pair[0]) for pair in _PAIRS}


def _usual_event(first: str, second: str) -> str | None:
    return _EVENT_OF_PAIR.get(frozenset((first, second)))


def _find(event: object, keys: Collection[str]) -> str | None:
    """The key that the user's `event` names. True and 1 stand for each other, as they do in Python."""
    is_number = isinstance(event, Real) and not isinstance(event, bool)
    key = class_key(number_label(float(event)) if is_number else str(event))  # type: ignore[arg-type]
    return next((k for k in (key, _SAME_TRUTH.get(key)) if k in keys), None)


def _absent_class(key: str, event: object | None) -> dict[str, str]:
    for pair in _PAIRS:
        spelt = {class_key(word): word for word in pair}
        if key in spelt and (event is None or _find(event, spelt)):
            return {k: word for k, word in spelt.items() if k != key}
    return {}


def _not_two_classes(values: list[str], outcome: str) -> DataError:
    if not values:
        return DataError("event.no_values", outcome=outcome)
    if len(values) == 1:
        return DataError("event.one_class", outcome=outcome, value=values[0])
    name = outcome if outcome.isidentifier() else f"`{outcome}`"
    test = f"I({name} == {_literal(values[0])})"
    return DataError(
        "event.many_classes", outcome=outcome, count=len(values), values=quoted(values), test=test
    )


def _literal(label: str) -> str:
    """`label` as it is typed in a formula or in Python."""
    return label if _number(label) is not None else f'"{label}"'
