"""Small stand-ins for a source and the encoder, so that formulas are tested on their own."""

from functools import reduce

import numpy as np

from betahat.design.formula import Matrix, evaluate, full_coding, learn, parse_formula, reference_of
from betahat.sources.rows import Factor, Rows, sort_labels


def as_column(values):
    if isinstance(values, np.ndarray | Factor):
        return values
    if isinstance(values[0], bool):
        return Factor.logical(np.array(values))
    if isinstance(values[0], str):
        return as_factor(values, dict.fromkeys(filter(None, values)))
    return np.array(values, dtype=float)


def as_factor(values, labels, order="text"):
    labels = tuple(labels)
    return Factor(np.array([labels.index(value) if value else -1 for value in values]), labels, order)


def rows_of(**columns):
    columns = {name: as_column(values) for name, values in columns.items()}
    return Rows(columns, len(next(iter(columns.values()))))


def passes(rows, block_rows=7):
    blocks = [
        Rows(
            {name: column[start : start + block_rows] for name, column in rows.columns.items()},
            min(block_rows, rows.size - start),
            start,
        )
        for start in range(0, rows.size, block_rows)
    ]
    return lambda task, merge: reduce(merge, map(task, blocks))


def variable(text, rows):
    return parse_formula(f"response ~ {text}", ("response", *rows.columns)).variables[0]


def value_of(text, new=None, **columns):
    """The value of `text` on `new`, or else on the rows that it learned from."""
    rows = rows_of(**columns)
    expr = variable(text, rows)
    return evaluate(expr, rows_of(**new) if new else rows, learn([expr], passes(rows)))


def model_matrix(formula, rows, learned):
    """The design's columns, as pairs of a name and values."""
    values = [evaluate(expr, rows, learned) for expr in formula.variables]
    coding = full_coding(formula, [isinstance(value, Factor) for value in values])
    design = [("(Intercept)", np.ones(rows.size))] * formula.intercept
    for term, fulls in zip(formula.terms, coding, strict=True):
        product = [((), 1.0)]
        for i, full in zip(term.variables, fulls, strict=True):
            expr = formula.variables[i]
            product = [
                ((*names, expr.label + suffix), so_far * column)
                for suffix, column in _columns(values[i], full, reference_of(expr))
                for names, so_far in product
            ]
        design += [(":".join(names), column) for names, column in product]
    return design


def _columns(value, full, reference):
    if isinstance(value, Matrix):
        return zip(value.suffixes, value.values, strict=True)
    if not isinstance(value, Factor):
        return [("", value)]
    used = [label for code, label in enumerate(value.labels) if value.order != "text" or code in value.codes]
    levels = sorted(sort_labels(used, value.order), key=lambda level: level != reference)
    return [
        (level, np.where(value.codes < 0, np.nan, value.codes == value.labels.index(level)))
        for level in levels[0 if full else 1 :]
    ]
