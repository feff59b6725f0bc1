"""Learning a design from all the training rows, and reading other rows through its schema."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.basis import Basis
from betahat.design.conforming import kind_of
from betahat.design.design import Design, Ledger, block_rows
from betahat.design.encoder import Encoder
from betahat.design.encoding import choose_centres, typical_outcome
from betahat.design.formula import (
    Expr,
    Formula,
    Learned,
    Matrix,
    column,
    learn,
    parse_formula,
    reference_of,
)
from betahat.design.inputs import Inputs
from betahat.design.levels import LevelSurvey, settle_levels, spelling_notices
from betahat.design.outcome import Outcome, OutcomeSurvey
from betahat.design.schema import Schema, Variable
from betahat.design.values import Tally, Values, read_values
from betahat.errors import DataError, Notice, OptionError, quoted, suggestion, unknown_column
from betahat.language import Message
from betahat.sources.rows import Factor, Rows
from betahat.sources.source import Source, Table, add

WEIGHTS_APART = "(weights)"
_WIDE = 50  # columns at which a few of the first rows must do
_IDENTIFIER = re.compile(r"(?i)(.*[_. ])?(id|folio|nid|dni)([_. ].*)?")


@dataclass(frozen=True)
class Request:
    """The user's choices that shape a design."""

    formula: str
    domain: str  # of the outcome
    weights: Any = None  # a column's name, or one number per row
    ref: Mapping[str, Any] = field(default_factory=dict)
    event: Any = None


class Learnt(NamedTuple):
    design: Design
    outcome: OutcomeSurvey | None  # None if no pass was needed
    notices: list[Notice]


class _Survey(NamedTuple):
    tally: Tally
    outcome: OutcomeSurvey
    levels: dict[Expr, LevelSurvey]

    def merge(self, other: "_Survey") -> "_Survey":
        levels = {expr: survey.merge(other.levels[expr], expr) for expr, survey in self.levels.items()}
        return _Survey(add(self.tally, other.tally), add(self.outcome, other.outcome), levels)


def learn_design(table: Table, request: Request, hopeful: bool = False) -> Learnt:
    """Parse the formula, survey the rows, and freeze the schema.

    If `hopeful`, and the first rows are complete, the survey takes all numbers to be there without
    reading them. The design's first pass then raises `Incomplete` if they are not.
    """
    if not table.names:
        raise DataError("design.no_rows")
    formula = parse_formula(request.formula, table.names)
    inputs, weights = _open(table, formula, request.weights)
    source, outcome = inputs.source, Outcome(formula, weights, request.domain)
    first_rows = source.head()
    if not first_rows.size:
        raise DataError("design.no_rows")
    exprs = tuple(dict.fromkeys(formula.variables + formula.offsets + outcome.exprs))
    size = block_rows(len(exprs), single=True)  # these passes make no block
    learned = learn(exprs, lambda task, merge: source.reduce(task, merge, size))
    head, head_tally = read_values(exprs, first_rows, learned).complete()
    whole = source.stable and source.size == first_rows.size

    hopeful = hopeful and not whole and head_tally.complete == head_tally.rows
    survey, factors = None, [expr for expr, part in head.parts.items() if isinstance(part, Factor)]
    # Least squares on numbers alone has nothing to learn.
    if whole:
        survey = _survey(head, head_tally, outcome)
    elif request.domain != "number" or factors:
        surveyed = [*factors, *outcome.exprs]
        survey = _survey_all(source, surveyed if hopeful else exprs, learned, outcome, surveyed)
        if hopeful and survey.tally.complete < survey.tally.rows:
            survey, hopeful = _survey_all(source, exprs, learned, outcome, surveyed), False
    if survey:
        check_rows(survey.tally, survey.outcome.used)
        outcome = outcome.settled(
            survey.outcome, request.event, not isinstance(head.parts[formula.response[0]], Factor)
        )
    elif request.event is not None:
        raise OptionError("design.event_not_binary", outcome=outcome.label)

    variables = _variables(formula, head, survey.levels if survey else {}, request.ref)
    kinds = {name: kind_of(values) for name, values in first_rows.columns.items()}
    schema = Schema(formula, outcome, variables, learned, kinds)
    ledger = Ledger(hopeful=hopeful)
    if survey:
        ledger.tally, ledger.event_share = survey.tally, outcome.event_share(survey.outcome)
    design = _centred_design(inputs, schema, ledger, head, whole)
    return Learnt(design, survey.outcome if survey else None, _notices(schema))


def _centred_design(inputs: Inputs, schema: Schema, ledger: Ledger, head: Values, whole: bool) -> Design:
    """The design, with centres from its first rows. If those are the `whole` of them, they stay encoded."""
    if not whole and len(schema.dense_columns) > _WIDE:
        head = head.where(np.arange(head.size) % 16 == 0)
    block = Encoder(schema, Basis.centred(np.zeros(len(schema.names)))).centred(head)
    centres, ledger.typical_outcome = choose_centres(schema, block), typical_outcome(block)
    design = Design(inputs, Encoder(schema, Basis.centred(centres)), ledger)
    if not whole:
        return design
    block.dense -= centres[block.dense_slots, None]
    return design.holding(block)


def new_inputs(schema: Schema, table: Table, exprs: Sequence[Expr]) -> Inputs:
    """The columns of another table that `exprs` read, typed as they were in training."""
    names = tuple(dict.fromkeys(name for expr in exprs for name in expr.columns))
    return Inputs(table, names, as_text=[name for name in names if schema.kinds[name] == "text"])


def held_out_design(schema: Schema, centres: Floats, table: Table) -> Design:
    """Other rows with their outcomes. They count once each unless they have the training weights' column."""
    outcome = schema.outcome
    are_shares = outcome.is_binomial and outcome.classes is None and len(schema.formula.response) == 1
    if outcome.weights and outcome.weights.name not in table.names:
        if are_shares:
            raise DataError("design.holdout_needs_weights", name=outcome.weights.columns[0])
        schema = replace(schema, outcome=replace(outcome, weights=None))
    return Design(
        new_inputs(schema, table, schema.exprs), Encoder(schema, Basis.centred(centres), foreign=True)
    )


def check_rows(tally: Tally, used: int) -> None:
    """Refuse a table of which no row can be used."""
    if not tally.rows:
        raise DataError("design.no_rows")
    if not tally.complete:
        raise DataError("design.no_complete_rows", columns=missing_counts(tally))
    if not used:
        raise DataError("design.no_weight")


def dropped_notices(tally: Tally) -> list[Notice]:
    """The notice of rows with missing values, if there were any."""
    if tally.complete == tally.rows:
        return []
    count = tally.rows - tally.complete
    return [
        Notice(
            "rows_dropped",
            Message("design.rows_dropped", count=count, rows=tally.rows, columns=missing_counts(tally)),
        )
    ]


def missing_counts(tally: Tally) -> list[Message]:
    return [
        Message("design.missing_in", name=name, count=count) for name, count in tally.missing.most_common()
    ]


def _open(table: Table, formula: Formula, weights: Any) -> tuple[Inputs, Expr | None]:
    factors = (expr.operands[0] for expr in formula.variables if expr.calls("factor", "as.factor", "relevel"))
    labelled = [expr.name for expr in factors if expr.name]
    if isinstance(weights, str):
        return Inputs(table, tuple(dict.fromkeys((*formula.columns, weights))), or_text=labelled), column(
            weights
        )
    inputs = Inputs(table, formula.columns, or_text=labelled)
    return (
        (inputs, None)
        if weights is None
        else (inputs.with_values(WEIGHTS_APART, weights), column(WEIGHTS_APART))
    )


def _survey(values: Values, tally: Tally, outcome: Outcome) -> _Survey:
    parts = ((expr, values.parts.get(expr)) for expr in outcome.formula.variables)
    levels = {expr: LevelSurvey.of(expr, part) for expr, part in parts if isinstance(part, Factor)}
    return _Survey(tally, outcome.survey(values), levels)


def _survey_all(
    source: Source,
    exprs: Sequence[Expr],
    learned: Learned,
    outcome: Outcome,
    surveyed: Sequence[Expr],
) -> _Survey:
    def task(rows: Rows) -> _Survey:
        return _survey(*read_values(exprs, rows, learned).complete(surveyed), outcome)

    return source.reduce(task, _Survey.merge, block_rows(len(exprs), single=True))


def _variables(
    formula: Formula, head: Values, levels: Mapping[Expr, LevelSurvey], ref: Mapping[str, Any]
) -> tuple[Variable, ...]:
    _check_references(ref, formula, list(levels))
    columns = head.rows.columns
    single = {
        name
        for name, values in columns.items()
        if isinstance(values, np.ndarray) and values.dtype.char in "fe"
    }
    variables = []
    for expr in formula.variables:
        part = head.parts[expr]
        if isinstance(part, Factor):
            reference = next(
                (ref[key] for key in _reference_keys(expr, part) if key in ref), reference_of(expr)
            )
            variables.append(Variable(expr, settle_levels(expr, levels[expr], part.order, reference)))
        else:
            suffixes = part.suffixes if isinstance(part, Matrix) else ("",)
            variables.append(Variable(expr, None, suffixes, not single.isdisjoint(expr.columns)))
    return tuple(variables)


def _reference_keys(expr: Expr, factor: Factor | None = None) -> tuple[str, ...]:
    """The names by which `ref=` can pick a factor: its term, or its one column."""
    by_column = len(expr.columns) == 1 and (expr.name or factor is None or factor.order != "logical")
    return (expr.label, *expr.columns) if by_column else (expr.label,)


def _check_references(ref: Mapping[str, Any], formula: Formula, factors: list[Expr]) -> None:
    if not isinstance(ref, Mapping):
        raise OptionError("design.ref_not_mapping")
    keys = [key for expr in factors for key in _reference_keys(expr)]
    for name in ref:
        if name in keys:
            continue
        if name not in formula.columns:
            raise unknown_column(str(name), formula.columns)
        raise OptionError("design.ref_not_factor", name=name, hint=suggestion(name, keys))


def _notices(schema: Schema) -> list[Notice]:
    formula = schema.formula
    notices = [Notice(code, wording, serious=True) for code, wording in formula.hints]
    for variable in schema.variables:
        if variable.levels:
            notices += spelling_notices(variable.expr, variable.levels)
    if "." in formula.text:
        weights = schema.outcome.weights
        caught = [
            v.expr.name for v in schema.variables if v.expr.name and not _is_written(v.expr.name, formula)
        ]
        if suspects := [n for n in caught if _IDENTIFIER.fullmatch(n) or (weights and n == weights.name)]:
            notices.append(
                Notice("identifier", Message("design.caught_by_dot", names=quoted(suspects)), serious=True)
            )
    return notices


def _is_written(name: str, formula: Formula) -> bool:
    return (
        name in formula.text and re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", formula.text) is not None
    )
