"""The passes in which transforms learn from all the input rows, before any is dropped."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from betahat.arrays import Floats
from betahat.design.formula import factors, transforms
from betahat.design.formula.evaluation import prepare
from betahat.design.formula.moments import Moments
from betahat.design.formula.signatures import AGGREGATES, CASTS
from betahat.design.formula.tree import Expr
from betahat.design.formula.values import Call, Learned, Operand
from betahat.errors import DataError, FormulaError
from betahat.sources.rows import Rows
from betahat.sources.source import add

Reduce: TypeAlias = Callable[[Callable[[Rows], Any], Callable[[Any, Any], Any]], Any]

MAX_RANKED_ROWS = 10_000_000  # a median or quantile holds its column in memory

_GLANCE = 1000  # rows in which to look for distinct values before sorting them all


class _Survey(NamedTuple):
    """What a first pass finds out about one transform's input."""

    call: Call  # its options, and its input's type; no rows
    levels: dict[str, bool] | None = None
    moments: Moments = Moments()
    distinct: frozenset[float] = frozenset()  # enough of them to tell whether a degree is too high
    missing: int = 0
    held: tuple[Floats, ...] = ()  # all the values, for a median or quantile


def learn(exprs: Sequence[Expr], reduce: Reduce) -> Learned:
    """What the transforms in `exprs` need. `reduce(task, merge)` makes one pass over the rows."""
    learned: Learned = {}
    stateful = [expr for expr in exprs if expr.stage]
    if not stateful:
        return learned
    learners = list(dict.fromkeys(learner for expr in stateful for learner in _learners(expr)))
    for stage in sorted({learner.stage for learner in learners}):
        ready = [learner for learner in learners if learner.stage == stage]
        surveys = reduce(partial(_survey_all, ready, learned), _merge_all)
        learned = learned | {survey.call.expr.label: _settle(survey) for survey in surveys}
        polys = [s.call for s in surveys if s.call.expr.word == "poly" and not s.call.flag("raw")]
        while polys:
            sums = reduce(partial(_poly_sums, [call.expr for call in polys], learned), add)
            polys = [
                call
                for call, total in zip(polys, sums, strict=True)
                if not transforms.advance_poly(learned[call.expr.label], total, transforms.degree_of(call))
            ]
    return learned


def _learners(expr: Expr) -> Iterator[Expr]:
    for operand in expr.operands:
        yield from _learners(operand)
    if expr.stage > max((operand.stage for operand in expr.operands), default=0):
        yield expr


def _survey_all(exprs: Sequence[Expr], learned: Learned, rows: Rows) -> list[_Survey]:
    with np.errstate(all="ignore"):
        return [_survey(prepare(expr, rows, learned), rows.offset) for expr in exprs]


def _survey(call: Call, offset: int) -> _Survey:
    expr, x = call.expr, call.x
    rowless = Call(expr, [Operand(x.expr, x.column()[np.empty(0, int)]), *call.operands[1:]])
    if expr.word in CASTS and not (x.is_text or factors.is_explicit_factor(x.expr)):
        return _Survey(rowless)
    if expr.word in (*CASTS, "factor", "relevel"):
        return _Survey(rowless, factors.levels_seen(x, keep_unused=expr.word != "factor"))
    if expr.word == "cut" and len(call.operands[1].numbers()) > 1:
        return _Survey(rowless)
    numbers = x.numbers()
    present = _present(numbers)
    bad = np.isinf(numbers) if x.invalid is None else np.isinf(numbers) | x.invalid
    if bad.any():
        row = offset + int(bad.argmax()) + 1
        raise DataError("formula.not_finite", call=expr.label, term=x.expr.label, row=row)
    distinct = _some_distinct(present, transforms.degree_of(call) + 1) if expr.word == "poly" else frozenset()
    held = (present.copy(),) if expr.calls("median", "quantile") else ()
    if held and offset + len(numbers) > MAX_RANKED_ROWS:
        raise DataError("formula.too_many_to_rank", call=expr.label, limit=MAX_RANKED_ROWS)
    return _Survey(rowless, None, Moments.of(present), distinct, len(numbers) - len(present), held)


def _present(numbers: Floats) -> Floats:
    missing = np.isnan(numbers)
    return numbers[~missing] if missing.any() else numbers


def _some_distinct(numbers: Floats, wanted: int) -> frozenset[float]:
    found = np.unique(numbers[:_GLANCE])
    return frozenset((found if len(found) >= wanted else np.unique(numbers))[:wanted].tolist())


def _merge_all(left: list[_Survey], right: list[_Survey]) -> list[_Survey]:
    return list(map(_merge, left, right))


def _merge(left: _Survey, right: _Survey) -> _Survey:
    if left.levels is not None and right.levels is not None:
        for label, used in right.levels.items():
            left.levels[label] = used or left.levels.get(label, False)
        return left
    distinct = frozenset(sorted(left.distinct | right.distinct)[: transforms.MAX_DEGREE + 1])
    moments = left.moments.merge(right.moments)
    return _Survey(left.call, None, moments, distinct, left.missing + right.missing, left.held + right.held)


def _settle(survey: _Survey) -> Any:
    """The state to freeze; None where the call turned out to need none."""
    call, moments = survey.call, survey.moments
    function, label = call.expr.word, call.expr.label
    if survey.levels is not None:
        return factors.settle_levels(call, [level for level, used in survey.levels.items() if used])
    if function in CASTS or call.flag("raw") or (function == "cut" and len(call.operands[1].numbers()) > 1):
        return None
    if not moments.size:
        raise DataError("formula.no_values", call=label)
    if function in AGGREGATES:
        return _aggregate(survey)
    if function == "cut":
        return factors.even_breaks(call, moments.low, moments.high)
    if function == "scale":
        return transforms.settle_scale(call, moments)
    if len(survey.distinct) <= transforms.degree_of(call):
        raise DataError("formula.degree_too_high", call=label, distinct=len(survey.distinct))
    if not 0 < moments.squares < np.inf:
        raise DataError("formula.no_spread", call=label)
    return transforms.start_poly(moments)


def _aggregate(survey: _Survey) -> float | list[float]:
    call, moments = survey.call, survey.moments
    function, label = call.expr.word, call.expr.label
    if survey.missing and not call.flag("na.rm"):
        mend = label if call.get("na.rm") is None else f"{function}({call.x.expr.label})"
        raise DataError(
            "formula.needs_na_rm", call=label, count=survey.missing, mend=f"{mend[:-1]}, na.rm = TRUE)"
        )
    if function == "median":
        return float(np.median(np.concatenate(survey.held), overwrite_input=True))
    if function == "quantile":
        given = call.get("probs")
        shares = np.linspace(0, 1, 5) if given is None else given.numbers()
        if not ((shares >= 0) & (shares <= 1)).all():
            raise FormulaError("formula.bad_shares", call=label)
        return np.quantile(np.concatenate(survey.held), shares, overwrite_input=True).tolist()
    return {"mean": moments.mean, "sd": moments.spread(), "min": moments.low, "max": moments.high}[function]


def _poly_sums(exprs: Sequence[Expr], learned: Learned, rows: Rows) -> tuple[Floats, ...]:
    with np.errstate(all="ignore"):
        calls = (prepare(expr, rows, learned) for expr in exprs)
        return tuple(transforms.poly_sums(_present(call.x.numbers()), call.state) for call in calls)
