"""What every solution has: the data as matrices, and the fitted equation."""

from collections.abc import Sequence

from betahat.arrays import Floats
from betahat.document import Math, Text
from betahat.document.phrases import separated
from betahat.engine.fit import Fit
from betahat.explain.numbers.digits import USUAL, Figures, Numbers
from betahat.explain.numbers.estimates import predicting_digits
from betahat.explain.numbers.exact import is_typed
from betahat.explain.numbers.rows import MOST_LISTED, MOST_SUMMED, FirstRows
from betahat.explain.wording.page import Page, places

_MOST_FACTORS = 12
_MOST_DUMMIES = 3
_TYPED_DIGITS = 15
_MOST_SHOWN = 8  # columns of X
_LABEL_ROOM = 56  # characters of names that fit above X; past that its columns are numbered


def estimated_names(fit: Fit) -> list[str]:
    """The terms that are not aliased."""
    return [fit.schema.names[j] for j in fit.basis.columns]


def data_digits(values: Numbers, least: int = USUAL) -> int:
    """What a person typed is shown whole."""
    return _TYPED_DIGITS if is_typed(values) else least


def row_numbers(page: Page, rows: FirstRows) -> tuple[Text, list[str]]:
    """The column of a table that gives each row's place in the input."""
    return page.text("handout.row"), [str(position + 1) for position in rows.positions]


def write_data(page: Page, fit: Fit, rows: FirstRows, outcome: Text, digits: int = USUAL) -> None:
    """`outcome` is the sentence that says what y holds."""
    schema, linear = fit.schema, fit.family.is_linear

    def listed(values: Numbers, names: Sequence[str] = ()) -> Math:
        figures = Figures(values, data_digits(values, digits))
        return page.matrix(
            figures, most=(MOST_LISTED, _MOST_SHOWN), more=(not rows.complete, False), names=names
        )

    page.step("worked.data_title")
    sentences = [outcome, page.text("worked.design", rows=rows.total, count=len(schema.names))]
    sentences.append(page.text("worked.intercept" if schema.formula.intercept else "worked.no_intercept"))
    if not rows.complete or None in places(len(schema.names)):
        sentences.append(page.text("worked.elided"))
    shown = [j for j in places(len(schema.names), _MOST_SHOWN) if j is not None]
    labels = list(schema.names)
    if sum(len(labels[j]) for j in shown) > _LABEL_ROOM:
        labels = [f"({j + 1})" for j in range(len(labels))]
        key = separated(page.language, (f"{labels[j]} {schema.names[j]}" for j in shown))
        sentences.append(page.text("worked.columns", names=key))
    page.paragraph(sentences)
    page.beside(page.maths("y = #y", y=listed(rows.y)), page.maths("X = #x", x=listed(rows.x, labels)))
    _write_coding(page, fit)
    if rows.weights is not None:
        binomial = fit.family.is_binomial
        page.say("worked.weights_linear" if linear else "worked.trials" if binomial else "worked.weights")
        page.equation("w = #w" if linear else "m = #w", w=listed(rows.weights))
    if rows.offset is not None:
        page.say("worked.offset_linear" if linear else "worked.offset")
        page.equation("o = #o", o=listed(rows.offset))
    page.notices(fit.notices, "rows_dropped")


def write_equation(page: Page, fit: Fit, rows: FirstRows, left: str, estimates: Floats) -> None:
    """`left` = the fitted sum, with the terms' names."""
    factors: list[str | None] = list(estimated_names(fit))
    if fit.schema.formula.intercept:
        factors[0] = None
    terms = page.combination(
        Figures(estimates, predicting_digits(fit, rows, estimates)), factors, MOST_SUMMED
    )
    page.equation(f"{left} = #terms" + " + o" * bool(fit.schema.formula.offsets), terms=terms)


def weighted_terms(
    page: Page, rows: FirstRows, source: str, columns: Sequence[Figures], digits: int = USUAL
) -> list[Math]:
    """`source` for each row, its #a and #b from `columns`, times the row's weight if it has one."""
    named = dict(zip("ab", columns, strict=False))
    if rows.weights is not None:
        source, named["w"] = rf"#w \cdot {source}", Figures(rows.weights, data_digits(rows.weights, digits))
    terms = []
    for i in range(len(rows.y)):
        opens_negative = source.startswith("#a ") and named["a"].values[i] < 0
        numbers = {name: page.number(column.values[i], column.digits) for name, column in named.items()}
        terms.append(page.maths(source.replace("#a", "(#a)") if opens_negative else source, **numbers))
    return terms


def row_sum(page: Page, fit: Fit, rows: FirstRows, estimates: Figures) -> Math:
    """The first row's linear predictor, written out."""
    factors: list[object] = [page.number(x, estimates.digits) for x in rows.x[0, fit.basis.columns]]
    if fit.schema.formula.intercept:
        factors[0] = None
    terms = page.combination(estimates, factors, MOST_SUMMED)
    if rows.offset is None:
        return terms
    return page.maths("#terms + #offset", terms=terms, offset=page.number(rows.offset[0], estimates.digits))


def _write_coding(page: Page, fit: Fit) -> None:
    schema = fit.schema
    factors = {index: variable for index, variable in enumerate(schema.variables) if variable.levels}
    own = {s.factors[0]: s.columns for s in schema.strands if len(s.factors) == 1 and not s.numbers}
    if factors:
        page.say("worked.factors")
        columns: list[tuple[Text, list[str]]] = [
            (page.text(f"worked.{header}"), []) for header in ("factor", "reference", "dummies")
        ]
        for index, variable in factors.items():
            slots = own.get(index, (-1,))
            dummies = [schema.names[j] for j in slots if j >= 0]
            reference = (variable.levels or ())[0] if index in own and slots[0] < 0 else "—"
            listing = page.language.listing(dummies, _MOST_DUMMIES) or page.language("worked.in_products")
            for (_, cells), cell in zip(columns, (variable.expr.label, reference, listing), strict=True):
                cells.append(cell)
        page.table(columns, most=_MOST_FACTORS, align="lll")
    if any(len(term.variables) > 1 for term in schema.formula.terms):
        page.say("worked.interactions")
