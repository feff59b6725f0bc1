"""What a user must know about a fit before reading its estimates."""

import numpy as np

from betahat.arrays import Floats
from betahat.design.schema import INTERCEPT
from betahat.engine.fit import Fit, Separation
from betahat.engine.rank import uncentred
from betahat.errors import Notice, quoted
from betahat.language import Message

_MOST_STATED = 5  # dependencies written out
_MOST_TERMS = 8  # in one of them


def fit_notices(fit: Fit) -> list[Notice]:
    notices = []
    if fit.df_residual <= 0 and (fit.family.estimates_dispersion or len(fit.aliasing.columns)):
        wording = Message(
            "fit.no_residual_df", rows=fit.totals.rows, count=fit.rank + len(fit.aliasing.columns)
        )
        notices.append(Notice("no_residual_df", wording, serious=True))
    if len(fit.aliasing.columns):
        notices.append(Notice("aliased", _aliased(fit), serious=True))
    if fit.separation is not None:
        notices.append(Notice("separation", _separated(fit, fit.separation), serious=True))
    if not fit.converged:
        notices.append(
            Notice("not_converged", Message("fit.not_converged", count=fit.iterations), serious=True)
        )
    return notices


def _aliased(fit: Fit) -> Message:
    names, columns = fit.schema.names, fit.aliasing.columns
    null = uncentred(fit.aliasing.null, fit.basis.centres)
    stated = [
        _dependency(names, column, row) for column, row in zip(columns[:_MOST_STATED], null, strict=False)
    ]
    more = [Message("common.more", count=len(columns) - len(stated))] * (len(columns) > len(stated))
    return Message(
        "fit.aliased", count=len(columns), names=[names[j] for j in columns], equations=stated + more
    )


def _dependency(names: tuple[str, ...], column: int, null: Floats) -> Message:
    """The aliased column in terms of the others, as "c = a + 2 b"."""
    others = sorted((j for j in np.flatnonzero(null) if j != column), key=lambda j: names[j] == INTERCEPT)
    right: Message | str = ""
    for j in others[:_MOST_TERMS]:
        size = float(f"{abs(null[j]):.6g}")
        term = (
            size
            if names[j] == INTERCEPT
            else names[j]
            if size == 1
            else Message("fit.times", size=size, name=names[j])
        )
        sign = (" - " if right else "-") if null[j] > 0 else (" + " if right else "")
        right = Message("fit.joined", left=right, sign=sign, right=term)
    if len(others) > _MOST_TERMS:
        right = Message("fit.joined", left=right, sign=" + ", right="…")
    return Message("fit.joined", left=names[column], sign=" = ", right=right or 0)


def _separated(fit: Fit, separation: Separation) -> Message:
    schema, limits = fit.schema, separation.limits
    columns = np.flatnonzero(limits)
    terms = dict.fromkeys(schema.formula.terms[t].label for j in columns if (t := schema.term_of[j]) >= 0)
    estimates = [
        Message(
            "fit.either_sign" if np.isnan(limits[j]) else "fit.runs_to",
            name=schema.names[j],
            limit=float(limits[j]),
        )
        for j in columns
    ]
    complete = separation.rows == fit.totals.rows
    kind = "complete" if complete else "quasi" if fit.family.is_binomial else "zeros"
    firth = fit.family.is_logistic
    return Message(
        f"fit.separation_{kind}",
        terms=quoted(terms or [INTERCEPT]),
        outcome=schema.outcome.label,
        rows=Message("fit.rows_of", count=separation.rows, rows=fit.totals.rows),
        levels=_pure_level(fit, limits),
        estimates=estimates,
        mend=Message("fit.offer_firth" if firth else "fit.offer_merging"),
    )


def _pure_level(fit: Fit, limits: Floats) -> Message | str:
    """If the intercept is finite, an infinite dummy is simply a level with one outcome: say which."""
    schema, classes = fit.schema, fit.schema.outcome.classes
    found = []
    for strand in schema.strands:
        if (
            len(strand.factors) == 1
            and not strand.numbers
            and not (schema.formula.intercept and limits[0] != 0)
        ):
            variable = schema.variables[strand.factors[0]]
            for level, j in zip(variable.levels or (), strand.columns, strict=True):
                if j >= 0 and np.isinf(limits[j]) and set(np.flatnonzero(limits)) <= set(strand.columns):
                    value = (
                        (classes.event if limits[j] > 0 else classes.other) if classes else int(limits[j] > 0)
                    )
                    values = {"name": variable.expr.label, "level": level, "value": value}
                    found.append(Message("fit.pure_level", outcome=schema.outcome.label, **values))
    return Message("fit.pure_levels", levels=found) if found else ""
