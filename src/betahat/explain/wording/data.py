"""What every solution has: the data as matrices, and the fitted equation."""

from collections.abc import Sequence

import numpy as np

from betahat.document import Math, Text
from betahat.engine.fit import Fit
from betahat.errors import quoted
from betahat.explain.numbers.digits import USUAL, Figures, Numbers
from betahat.explain.numbers.exact import is_typed
from betahat.explain.numbers.rows import MOST_LISTED, FirstRows
from betahat.explain.wording.page import Page, places

_MOST_FACTORS = 4
_MOST_EQUATION_TERMS = 12
_TYPED_DIGITS = 15


def estimated_names(fit: Fit) -> list[str]:
    """The terms that are not aliased."""
    return [fit.schema.names[j] for j in fit.basis.columns]


def data_digits(values: Numbers, least: int = USUAL) -> int:
    """What a person typed is shown whole."""
    return _TYPED_DIGITS if is_typed(values) else least


def row_numbers(page: Page, rows: FirstRows) -> tuple[Text, list[str]]:
    """The column of a table that gives each row's place in the input."""
    return page.text("worked.row"), [str(position + 1) for position in rows.positions]


def write_data(page: Page, fit: Fit, rows: FirstRows, outcome: Text, digits: int = USUAL) -> None:
    """`outcome` is the sentence that says what y holds."""
    schema, linear = fit.schema, fit.family.is_linear

    def listed(values: Numbers, names: Sequence[str] = ()) -> Math:
        figures = Figures(values, data_digits(values, digits))
        return page.matrix(figures, most=(MOST_LISTED, 8), more=(not rows.complete, False), names=names)

    page.step("worked.data_title")
    sentences = [outcome, page.text("worked.design", rows=rows.total, count=len(schema.names))]
    sentences.append(page.text("worked.intercept" if schema.formula.intercept else "worked.no_intercept"))
    if not rows.complete or None in places(len(schema.names)):
        sentences.append(page.text("worked.elided"))
    page.paragraph(sentences)
    page.equation(r"y = #y \qquad X = #x", y=listed(rows.y), x=listed(rows.x, schema.names))
    _write_coding(page, fit)
    if rows.weights is not None:
        binomial = fit.family.is_binomial
        page.say("worked.weights_linear" if linear else "worked.trials" if binomial else "worked.weights")
        page.equation("w = #w" if linear else "m = #w", w=listed(rows.weights))
    if rows.offset is not None:
        page.say("worked.offset_linear" if linear else "worked.offset")
        page.equation("o = #o", o=listed(rows.offset))
    page.notices(fit.notices, "rows_dropped")


def write_equation(page: Page, fit: Fit, left: str, estimates: Numbers) -> None:
    """`left` = the fitted sum, with the terms' names."""
    factors: list[str | None] = list(estimated_names(fit))
    if fit.schema.formula.intercept:
        factors[0] = None
    terms = page.combination(Figures(estimates), factors, _MOST_EQUATION_TERMS)
    page.equation(f"{left} = #terms" + " + o" * bool(fit.schema.formula.offsets), terms=terms)


def row_sum(page: Page, fit: Fit, rows: FirstRows, estimates: Figures) -> Math:
    """The first row's linear predictor, written out."""
    factors: list[object] = [page.number(x, estimates.digits) for x in rows.x[0, fit.basis.columns]]
    if fit.schema.formula.intercept:
        factors[0] = None
    terms = page.combination(estimates, factors, _MOST_EQUATION_TERMS)
    if rows.offset is None:
        return terms
    return page.maths("#terms + #offset", terms=terms, offset=page.number(rows.offset[0], estimates.digits))


def _write_coding(page: Page, fit: Fit) -> None:
    schema, sentences = fit.schema, []
    factors = [(index, variable) for index, variable in enumerate(schema.variables) if variable.levels]
    for index, variable in factors[:_MOST_FACTORS]:
        levels = variable.levels or ()
        own = [s for s in schema.strands if s.factors == (index,) and not s.numbers]
        values = {"name": variable.expr.label, "levels": quoted(levels), "reference": quoted(levels[:1])}
        if not own:
            sentences.append(page.text("worked.factor_in_products", **values))
            continue
        columns = np.array(own[0].columns)
        key = "worked.factor" if columns[0] < 0 else "worked.factor_full"
        sentences.append(page.text(key, column=schema.names[columns[1]], level=quoted(levels[1:2]), **values))
    if len(factors) > _MOST_FACTORS:
        sentences.append(page.text("worked.other_factors"))
    if any(len(term.variables) > 1 for term in schema.formula.terms):
        sentences.append(page.text("worked.interactions"))
    if sentences:
        page.paragraph(sentences)
