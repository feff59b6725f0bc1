"""The first rows of the data, and what the model makes of them."""

import math
from collections.abc import Mapping

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.document import Table
from betahat.engine.fit import Fit
from betahat.language import Language
from betahat.report import digits
from betahat.sources.rows import Column, Factor

MOST_LISTED = 40  # up to here every row is shown
_FIRST_ROWS = 15
_MOST_COLUMNS = 6
_DATA_DIGITS = 10


def data_table(fit: Fit, language: Language) -> Table:
    """The columns that the model reads, dropped rows included."""
    if not fit.rows.inputs.source.stable:
        fit.rows.reduce(lambda block: 0)  # only a whole pass refuses rows that have changed since the fit
    head, total = fit.rows.inputs.source.head(), fit.rows.tally.rows
    shown, names = min(_shown(total), head.size), list(head.columns)
    columns = {name: _cells(head.columns[name][:shown], language) for name in names[:_MOST_COLUMNS]}
    notes = [language("handout.other_columns", shown=_MOST_COLUMNS, total=len(names))] * (
        len(names) > _MOST_COLUMNS
    )
    return _listing(np.arange(shown), columns, total, language("handout.data_caption"), notes, language)


def fitted_table(fit: Fit, language: Language) -> Table:
    """Each row's outcome beside its linear predictor, its odds if it has any, and its fitted mean."""
    block = fit.rows.head()
    block = block.where(np.arange(min(_shown(fit.totals.rows), block.size)))
    eta, family, classes = fit.predictor.eta(block), fit.family, fit.schema.outcome.classes
    mu = family.mu(eta)
    observed = (
        [classes.event if y else classes.other for y in block.y] if classes else _cells(block.y, language)
    )
    numbers: dict[str, Floats] = {}
    if family.link.name == "logit":
        with np.errstate(over="ignore"):
            numbers = {"handout.log_odds": eta, "handout.odds": np.exp(eta)}
    elif family.link.name != "identity":
        numbers = {"handout.linear_predictor": eta}
    if family.is_binomial:
        columns = {
            key: [_to_four(v, language) for v in values]
            for key, values in (numbers | {"judged.probability": mu}).items()
        }
    else:
        numbers |= {"handout.fitted": mu, "handout.residual": block.y - mu}
        columns = {key: digits.quartiles(language, values) for key, values in numbers.items()}
    labelled = {language(key): cells for key, cells in ({"judged.observed": observed} | columns).items()}
    return _listing(
        block.positions, labelled, fit.totals.rows, language("handout.fitted_caption"), [], language
    )


def _shown(total: int) -> int:
    return total if total <= MOST_LISTED else _FIRST_ROWS


def _listing(
    positions: Integers,
    columns: Mapping[str, list[str]],
    total: int,
    caption: str,
    notes: list[str],
    language: Language,
) -> Table:
    rows = list(zip((str(position + 1) for position in positions), *columns.values(), strict=True))
    if len(rows) < total:
        notes = [language("handout.first_rows", shown=len(rows), total=total), *notes]
    return Table([language("handout.row"), *columns], rows, caption, [" ".join(notes)] if notes else [])


def _cells(column: Column, language: Language) -> list[str]:
    if isinstance(column, Factor):
        return [column.labels[code] if code >= 0 else language.number(math.nan) for code in column.codes]
    # Typed values are shown in full; computed ones would fill the page with digits.
    values = [float(str(value)) for value in column]
    typed = all(float(f"{value:.{_DATA_DIGITS}g}") == value for value in values if math.isfinite(value))
    return (
        [language.number(value, _DATA_DIGITS) for value in values]
        if typed
        else digits.quartiles(language, np.array(values))
    )


def _to_four(value: float, language: Language) -> str:
    """Four decimals, unless they would show nothing of a tiny value or too much of a huge one."""
    return language.fixed(value) if 1e-4 <= abs(value) < 1e6 or not value else language.format(value, ".2e")
