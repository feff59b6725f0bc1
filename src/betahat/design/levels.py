"""A factor's levels: their order, their reference, and the signs that it should not be a factor at all."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from betahat.design.formula import Expr, is_explicit_factor
from betahat.design.outcome import count_labels
from betahat.design.schema import MOST_COLUMNS
from betahat.errors import DataError, Notice, OptionError, fold, quoted, suggestion
from betahat.language import Message
from betahat.sources.columns import label_of
from betahat.sources.rows import LOGICAL_LABELS, Factor, Order, sort_labels

_NUMBER = re.compile(r"\s*[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?\s*")
_DATE = re.compile(
    r"\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[^\W\d]{3,10}\.?)[-/. ]\d\d(\d\d)?)([ T].*)?"
)
_CENSORED = re.compile(
    rf"\s*[<≤]=?{_NUMBER.pattern}"
)  # below a limit of detection; ">5" is often a top category
_FEW_LEVELS = 10  # up to here, labels that look like numbers are taken as codes


class LevelSurvey(NamedTuple):
    """What a pass learns of one factor. It merges by `merge`."""

    counts: Counter[str]
    orders: frozenset[
        tuple[str, ...]
    ]  # the declared orders seen: pieces of one table may each have their own

    @classmethod
    def of(cls, expr: Expr, factor: Factor) -> "LevelSurvey":
        survey = cls(count_labels(factor), frozenset([factor.labels] if factor.order == "declared" else []))
        return survey.checked(expr)

    def merge(self, other: "LevelSurvey", expr: Expr) -> "LevelSurvey":
        self.counts.update(other.counts)
        return LevelSurvey(self.counts, self.orders | other.orders).checked(expr)

    def checked(self, expr: Expr) -> "LevelSurvey":
        """Refuse at once what could never be fitted, before its labels fill the memory."""
        if len(self.counts) > MOST_COLUMNS:
            _refuse_disguised(expr, self.counts)
            raise DataError("design.too_many_levels", name=_name(expr), limit=MOST_COLUMNS)
        return self


def settle_levels(expr: Expr, survey: LevelSurvey, order: Order, reference: object) -> tuple[str, ...]:
    """The levels of a factor, the reference first."""
    counts = survey.counts
    if order == "logical":
        levels = list(LOGICAL_LABELS)
    elif order == "declared":
        levels = [label for label in _declared_order(expr, survey.orders) if label in counts]
    else:
        levels = sort_labels(counts, order)
    if order == "text" and not is_explicit_factor(expr):
        _refuse_disguised(expr, counts)
    if len(levels) < 2:
        raise DataError("design.one_level", name=_name(expr), level=levels[0])
    if reference is not None:
        label = label_of(reference.item() if hasattr(reference, "item") else reference)
        if label not in levels:
            hint = suggestion(label, levels)
            raise OptionError(
                "design.bad_reference", name=_name(expr), level=label, hint=hint, levels=quoted(levels)
            )
        levels.insert(0, levels.pop(levels.index(label)))
    return tuple(levels)


def spelling_notices(expr: Expr, levels: Iterable[str]) -> list[Notice]:
    """A notice if some levels differ only in case, accents, spaces or a last full stop."""
    groups: dict[str, list[str]] = {}
    for level in levels:
        plain = level.lower() if level.isascii() else fold(unicodedata.normalize("NFKC", level))
        key = " ".join(plain.split()).removesuffix(".")
        groups.setdefault(key, []).append(level)
    alike = [level for group in groups.values() if len(group) > 1 for level in group]
    wording = Message("design.similar_levels", name=_name(expr), levels=quoted(alike))
    return [Notice("similar_levels", wording, serious=True)] if alike else []


def _name(expr: Expr) -> str:
    return expr.name or expr.label


def _declared_order(expr: Expr, orders: frozenset[tuple[str, ...]]) -> Iterable[str]:
    longest = max(orders, key=len)
    if len(orders) == 1:
        return longest
    sorter = TopologicalSorter[str](dict.fromkeys(sort_labels(set[str]().union(*orders), "text"), ()))
    for order in sorted(orders):
        for before, after in pairwise(order):
            sorter.add(after, before)
    try:
        return list(sorter.static_order())
    except CycleError as error:
        raise DataError(
            "design.orders_disagree", name=_name(expr), levels=quoted(error.args[1][1:])
        ) from None


def _refuse_disguised(expr: Expr, counts: Counter[str]) -> None:
    """Text that is really dates, numbers or an identifier must not become dummies unasked."""
    if is_explicit_factor(expr):
        return
    labels, rows = list(counts), counts.total()
    values = {"name": _name(expr), "term": expr.label, "example": labels[0]}
    if 2 * sum(bool(_DATE.fullmatch(label)) for label in labels) > len(labels):
        raise DataError("design.text_dates", **values)
    others = [label for label in labels if not _NUMBER.fullmatch(label)]
    decimals = sum("." in label or "," in label for label in labels)
    censored = bool(others) and all(map(_CENSORED.fullmatch, others)) and len(labels) > 2 * len(others)
    numeric = censored or (
        4 * len(others) <= len(labels) and (len(labels) > _FEW_LEVELS or 2 * decimals > len(labels))
    )
    numeric = numeric or (not others and len(labels) == rows > _FEW_LEVELS // 2)
    if numeric and others:
        raise DataError("design.text_with_stray", **values | {"example": others[0]})
    if numeric:
        raise DataError("design.text_numbers", **values)
    if (len(labels) > _FEW_LEVELS and len(labels) >= 0.9 * rows) or (len(labels) == rows > _FEW_LEVELS // 2):
        raise DataError("design.identifier", levels=len(labels), rows=rows, **values)
