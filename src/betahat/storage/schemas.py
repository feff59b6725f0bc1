"""A schema as entries of a model's file: how a row of data becomes the model's columns."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from betahat.design.conforming import conform
from betahat.design.event import Classes, class_key
from betahat.design.formula import Expr, Formula, Matrix, column, parse_formula
from betahat.design.formula.signatures import AGGREGATES
from betahat.design.outcome import Outcome
from betahat.design.schema import Kind, Schema, Variable
from betahat.design.values import read_values
from betahat.errors import BetahatError
from betahat.sources.rows import Factor, Rows
from betahat.storage.entries import Entry


def schema_entries(schema: Schema) -> dict[str, Any]:
    outcome = schema.outcome
    return {
        "expanded_formula": schema.formula.expanded,
        "columns": schema.kinds,
        "classes": outcome.classes and {"event": outcome.classes.event, "other": outcome.classes.other},
        "weights": outcome.weights and outcome.weights.name,
        "variables": {variable.expr.label: _variable_entries(variable) for variable in schema.variables},
        "transforms": schema.learned,
    }


def read_schema(text: Entry, entry: Entry, domain: str) -> Schema:
    """The schema in `entry`, whose formula the user wrote as `text`."""
    kinds = {name: entry["columns"][name].choice(get_args(Kind)) for name in entry["columns"].names()}
    formula = _formula(text, entry["expanded_formula"], tuple(kinds))
    weights = None if entry["weights"].value is None else column(entry["weights"].choice(kinds))
    outcome = Outcome(formula, weights, domain, _classes(entry["classes"]))
    entry["classes"].require(not outcome.classes or (outcome.is_binomial and len(formula.response) == 1))
    _check_names(entry["variables"], formula.variables)
    variables = tuple(_variable(expr, entry["variables"][expr.label]) for expr in formula.variables)
    learners = list(_learners(formula.response + formula.variables + formula.offsets))
    _check_names(entry["transforms"], learners)
    learned = {expr.label: _state(expr, entry["transforms"][expr.label]) for expr in learners}
    try:
        schema = Schema(formula, outcome, variables, learned, kinds)
        agrees = _evaluates(schema)
    except BetahatError as error:
        raise entry.damaged("storage.refused", reason=error.wording) from error
    entry["variables"].require(agrees, "storage.not_the_formulas")
    return schema


def _variable_entries(variable: Variable) -> dict[str, Any]:
    if variable.levels:
        return {"levels": variable.levels}
    suffixes = {"suffixes": variable.suffixes} if variable.suffixes != ("",) else {}
    return {"precision": "single" if variable.single else "double", **suffixes}


def _variable(expr: Expr, entry: Entry) -> Variable:
    if "levels" in entry:
        levels = entry["levels"].labels()
        entry["levels"].require(len(levels) > 1)
        return Variable(expr, levels)
    suffixes = entry["suffixes"].labels() if "suffixes" in entry else ("",)
    entry.require(suffixes)
    return Variable(expr, None, suffixes, entry["precision"].choice(("single", "double")) == "single")


def _formula(text: Entry, expanded: Entry, columns: tuple[str, ...]) -> Formula:
    source = expanded.text()
    try:
        formula = parse_formula(source, columns)
    except BetahatError as error:
        raise expanded.damaged("storage.refused", reason=error.wording) from error
    return replace(formula, text=text.text())


def _classes(entry: Entry) -> Classes | None:
    if entry.value is None:
        return None
    classes = Classes(entry["event"].text(), entry["other"].text())
    entry.require(class_key(classes.event) != class_key(classes.other))
    return classes


def _check_names(entry: Entry, exprs: Iterable[Expr]) -> None:
    entry.require(set(entry.names()) == {expr.label for expr in exprs}, "storage.not_the_formulas")


def _learners(exprs: Iterable[Expr]) -> Iterator[Expr]:
    """The calls that learned something from the training rows."""
    for expr in exprs:
        yield from _learners(expr.operands)
        if expr.stage and all(operand.stage < expr.stage for operand in expr.operands):
            yield expr


def _state(call: Expr, entry: Entry) -> Any:
    """What one call learned."""
    if call.calls("quantile"):
        return entry.vector(finite=False).tolist()
    if call.calls(*AGGREGATES):
        return entry.number(finite=False)
    if call.calls("scale"):
        return {name: entry[name].number(finite=False) for name in ("center", "scale")}
    if entry.value is None:
        return None
    if call.calls("poly"):
        shifts = entry["shifts"].vector().tolist()
        return {
            "center": entry["center"].number(),
            "scale": entry["scale"].number(0),
            "rows": entry["rows"].count(1),
            "shifts": shifts,
            "norms": entry["norms"].vector(len(shifts)).tolist(),
        }
    return entry.vector().tolist() if call.calls("cut") else list(entry.labels())


def _evaluates(schema: Schema) -> bool:
    """Whether, on a table of no rows, each variable comes out as the factor or the numbers that it claims."""
    rows = conform(Rows(dict.fromkeys(schema.kinds, np.empty(0)), 0), schema.kinds)
    try:
        parts = read_values(schema.exprs, rows, schema.learned).parts
    except (TypeError, IndexError):  # a poly() with no recurrence, or with one of another degree
        return False
    for variable in schema.variables:
        part = parts[variable.expr]
        width = len(part.values) if isinstance(part, Matrix) else 1
        if isinstance(part, Factor) != bool(variable.levels) or width != len(variable.suffixes):
            return False
    return True
